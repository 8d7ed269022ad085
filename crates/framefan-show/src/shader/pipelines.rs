//! A program, compiled for one GPU.

use super::{
    program::{Pass, Program},
    textures::Converter,
};
use framefan::{Gpu, render, wgpu};
use std::{borrow::Cow, collections::HashMap};

pub(super) struct Pipelines {
    pub by_pass: Vec<wgpu::RenderPipeline>,
    pub converter: Converter,
}

pub(super) fn format_of(gpu: &Gpu, program: &Program, target: Option<usize>) -> wgpu::TextureFormat {
    match target.map(|buffer| program.buffers[buffer].float) {
        None => gpu.canvas_format(),
        Some(false) => wgpu::TextureFormat::Rgba8Unorm,
        Some(true) if gpu.device().features().contains(wgpu::Features::FLOAT32_FILTERABLE) => {
            wgpu::TextureFormat::Rgba32Float
        }
        Some(true) => wgpu::TextureFormat::Rgba16Float,
    }
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, program: &Program) -> Self {
        let device = gpu.device();
        let cover = render::shader(gpu, "cover", "");
        let module = |module: &naga::Module| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Naga(Cow::Owned(module.clone())),
            })
        };
        let mut made = HashMap::new();
        let pipeline = |pass: &Pass| {
            let stage = &program.stages[pass.stage];
            let format = format_of(gpu, program, pass.target);
            let create = || {
                let vertex = stage.vertex.as_ref().map_or(cover.clone(), module);
                let fragment = module(&stage.fragment);
                let images = [render::texture_type(true), render::SAMPLER_TYPE].repeat(pass.images.len());
                let layout = render::layout(gpu, &[&[render::UNIFORM_TYPE], &images[..]].concat());
                render::pipeline_of(gpu, Some(&layout), [(&vertex, None), (&fragment, None)], &[], format.into())
            };
            made.entry((pass.stage, format)).or_insert_with(create).clone()
        };
        Self {
            by_pass: program.passes.iter().map(pipeline).collect(),
            converter: Converter::new(gpu, program.is_transition),
        }
    }
}
