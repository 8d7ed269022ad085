//! A program's objects on one GPU, and running its passes.

use super::{
    loader::Version,
    pipelines::{Pipelines, format_of},
    program::{Image, Pass, STANDARD_ROWS, Sampling},
    textures::{self, InputTexture},
};
use framefan::{
    Frame, Gpu, Parameter, Result, Size,
    render::{self, Target},
    wgpu,
};
use std::{collections::HashMap, sync::Arc};

/// Bind groups are made for each set of textures that a pass meets. A resize leaves old ones behind.
const MOST_GROUPS: usize = 256;

/// One version of a shader, with what its buffers hold.
pub(crate) struct ShaderResources {
    version: Arc<Version>,
    pipelines: Arc<Pipelines>,
    uniforms: Vec<wgpu::Buffer>,
    inputs: Vec<InputTexture>,
    /// The first of each pair has the latest content, and a pass draws into the second.
    buffers: Vec<Option<[Target; 2]>>,
    flats: HashMap<u8, Target>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    groups: HashMap<(usize, Vec<wgpu::TextureView>), wgpu::BindGroup>,
    /// The canvas, and how many frames have been drawn at that size.
    run: (Size, u32),
}

impl ShaderResources {
    pub(super) fn new(gpu: &Gpu, version: &Arc<Version>) -> Result<Self> {
        let program = &version.program;
        let zeros = vec![[0u32; 4]; STANDARD_ROWS + program.parameters.len()];
        Ok(Self {
            version: version.clone(),
            pipelines: version.pipelines(gpu)?,
            uniforms: program.passes.iter().map(|_| render::uniform_of(gpu, bytemuck::cast_slice(&zeros))).collect(),
            inputs: program.inputs.iter().map(|_| InputTexture::default()).collect(),
            buffers: vec![None; program.buffers.len()],
            flats: HashMap::new(),
            samplers: HashMap::new(),
            groups: HashMap::new(),
            run: Default::default(),
        })
    }

    pub(super) fn is_for(&self, version: &Arc<Version>) -> bool {
        Arc::ptr_eq(&self.version, version)
    }

    /// `rows` lack what differs from pass to pass.
    pub(super) fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        mut rows: Vec<[u32; 4]>,
        parameters: &[Parameter],
    ) -> Result<()> {
        let version = self.version.clone();
        let gpu = frame.gpu();
        let canvas = frame.size();
        let program = &version.program;
        let mut inputs = Vec::new();
        for ((texture, input), (nested, _)) in self.inputs.iter_mut().zip(&program.inputs).zip(&version.sources) {
            inputs.push(texture.update(frame, input, nested, &self.pipelines.converter)?);
        }
        self.fit_buffers(frame, parameters);
        // Feedback starts from frame zero whenever its buffers start anew.
        self.run = if self.run.0 == canvas { (canvas, self.run.1.wrapping_add(1)) } else { (canvas, 0) };
        let number = if program.keeps_state() { self.run.1 } else { frame.number() as u32 } & i32::MAX.cast_unsigned();

        for (index, pass) in program.passes.iter().enumerate() {
            let target = pass.target.and_then(|buffer| self.buffers[buffer].as_ref()).map(|pair| pair[1].clone());
            let size = target.as_ref().map_or(canvas, Target::size);
            rows[0][..2].copy_from_slice(&[size.width, size.height].map(|side| (side as f32).to_bits()));
            rows[1][..3].copy_from_slice(&[number, index as u32, target.is_none().into()]);
            gpu.queue().write_buffer(&self.uniforms[index], 0, bytemuck::cast_slice(&rows));

            let group = self.group(gpu, index, pass, &inputs);
            let vertices = if program.stages[pass.stage].vertex.is_some() { 6 } else { 3 };
            let mut onto = match &target {
                Some(target) => target.clear_pass(frame.encoder()),
                None => frame.pass(),
            };
            render::draw(&mut onto, &self.pipelines.by_pass[index], &group, vertices);
            pass.target.and_then(|buffer| self.buffers[buffer].as_mut()).into_iter().for_each(|pair| pair.swap(0, 1));
        }
        Ok(())
    }

    fn fit_buffers(&mut self, frame: &Frame<'_>, parameters: &[Parameter]) {
        let gpu = frame.gpu();
        let program = &self.version.program;
        let longest = gpu.device().limits().max_texture_dimension_2d;
        for (index, (pair, buffer)) in self.buffers.iter_mut().zip(&program.buffers).enumerate() {
            let size = buffer.size(frame.size(), parameters).unwrap_or(frame.size());
            let size = Size::new(size.width.min(longest), size.height.min(longest));
            if pair.as_ref().is_none_or(|pair| pair[0].size() != size) || self.run.0 != frame.size() {
                *pair = Some([(); 2].map(|()| Target::new(gpu, "buffer", size, format_of(gpu, program, Some(index)))));
                self.groups.clear();
            }
        }
    }

    fn group(&mut self, gpu: &Gpu, index: usize, pass: &Pass, inputs: &[wgpu::TextureView]) -> wgpu::BindGroup {
        let mut view_of = |image| match image {
            Image::Input(input) => inputs[input].clone(),
            Image::Buffer(buffer) => self.buffers[buffer].as_ref().expect("fitted before the passes")[0].view.clone(),
            Image::Flat(level) => self.flats.entry(level).or_insert_with(|| textures::flat(gpu, level)).view.clone(),
        };
        let views = pass.images.iter().map(|&(image, _)| view_of(image)).collect();
        if self.groups.len() > MOST_GROUPS {
            self.groups.clear();
        }
        let create = |(_, views): &(usize, Vec<wgpu::TextureView>)| {
            let sampler = |&(_, sampling): &(Image, Sampling)| {
                self.samplers.entry(sampling).or_insert_with(|| textures::sampler(gpu, sampling)).clone()
            };
            let samplers: Vec<_> = pass.images.iter().map(sampler).collect();
            let pairs = views.iter().zip(&samplers).flat_map(|(view, sampler)| {
                [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
            });
            render::bind(
                gpu,
                &self.pipelines.by_pass[index],
                &Vec::from_iter([self.uniforms[index].as_entire_binding()].into_iter().chain(pairs)),
            )
        };
        self.groups.entry((index, views)).or_insert_with_key(create).clone()
    }
}
