//! The shaders of smoothing. They all share one layout.

use crate::{
    core::Size,
    gpu::{
        CommandBatch, Gpu,
        render::{self, Target},
    },
};
use std::collections::HashMap;

/// Costs in the debug overlay's graph.
pub(super) const GRAPHED: usize = 60;

pub(super) const FIELD_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// The weight is filtered over many frames, which half floats would band.
pub(super) const STATE_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Float;
const IMAGES: usize = 4;

/// `Job` in the shaders.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Job {
    pub phase: f32,
    pub threshold: f32,
    pub retained: f32,
    pub reserve: f32,
    pub costs: [[f32; 4]; GRAPHED / 4],
}

pub(super) struct Passes {
    pub cheap: bool,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    pub blank: Target,
    layout: wgpu::PipelineLayout,
    modules: HashMap<bool, wgpu::ShaderModule>,
    pipelines: HashMap<(&'static str, bool), wgpu::RenderPipeline>,
    groups: HashMap<[wgpu::Texture; IMAGES + 1], wgpu::BindGroup>,
}

impl Passes {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let images = [render::texture_type(true); IMAGES];
        let types: Vec<_> = [render::UNIFORM_TYPE, render::SAMPLER_TYPE]
            .into_iter()
            .chain(images)
            .chain([render::texture_type(false)])
            .collect();
        Self {
            cheap: false,
            uniform: render::uniform(gpu, &<Job as bytemuck::Zeroable>::zeroed()),
            sampler: render::bilinear(gpu),
            blank: Target::new(gpu, "blank", Size::new(1, 1), FIELD_FORMAT),
            layout: render::layout(gpu, &types),
            modules: HashMap::new(),
            pipelines: HashMap::new(),
            groups: HashMap::new(),
        }
    }

    pub(super) fn begin(&self, gpu: &Gpu, job: &Job) {
        gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(job));
    }

    /// Lets go of textures that have been replaced.
    pub(super) fn forget(&mut self) {
        self.groups.clear();
    }

    /// It is compiled unless that is done. An entry point always draws onto one format.
    pub(super) fn pipeline(
        &mut self,
        gpu: &Gpu,
        entry: &'static str,
        cheap: bool,
        format: wgpu::TextureFormat,
    ) -> wgpu::RenderPipeline {
        let pipeline = self.pipelines.entry((entry, cheap)).or_insert_with(|| {
            let parts = [
                include_str!("shared.wgsl"),
                include_str!("flow.wgsl"),
                include_str!("compose.wgsl"),
                include_str!("detail.wgsl"),
                include_str!("overlay.wgsl"),
            ];
            let module = self.modules.entry(cheap).or_insert_with(|| {
                render::shader(gpu, "smoothing", &format!("const CHEAP = {cheap};\n{}", parts.concat()))
            });
            render::pipeline_of(
                gpu,
                Some(&self.layout),
                [(module, Some("cover")), (module, Some(entry))],
                &[],
                format.into(),
            )
        });
        pipeline.clone()
    }

    /// Draws `entry` over all of `onto`, or for the overlay over its lowest quarter.
    pub(super) fn run(
        &mut self,
        batch: &mut CommandBatch,
        entry: &'static str,
        images: &[&Target],
        state: Option<&Target>,
        onto: &Target,
    ) {
        let gpu = &batch.gpu;
        let pipeline = &self.pipeline(&batch.gpu, entry, self.cheap, onto.texture.format());
        let bound: [_; IMAGES + 1] = std::array::from_fn(|index| {
            if index == IMAGES { state } else { images.get(index).copied() }.unwrap_or(&self.blank)
        });
        let group = self.groups.entry(bound.map(|target| target.texture.clone())).or_insert_with(|| {
            let shared = [self.uniform.as_entire_binding(), wgpu::BindingResource::Sampler(&self.sampler)];
            render::bind(gpu, pipeline, &Vec::from_iter(shared.into_iter().chain(bound.map(Target::binding))))
        });
        let mut pass = onto.pass(batch.encoder(), wgpu::LoadOp::Load);
        if entry == "overlay" {
            let (width, height) = (onto.size().width as f32, onto.size().height as f32);
            pass.set_viewport(0.0, 0.8 * height, width, 0.2 * height, 0.0, 1.0);
        }
        render::draw(&mut pass, pipeline, group, 3);
    }
}
