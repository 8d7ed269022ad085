//! The built-in scenes. They use vertex and fragment stages only, as WebGL 2 has no others.

mod clock;
mod digits;
mod nebula;
mod testcard;

pub(crate) use {clock::Clock, nebula::Nebula, testcard::Testcard};

use framefan::{Gpu, internal as kit, wgpu};
use std::time::Duration;

/// How far `time` is through a repeating `period`, from 0 to 1. Unlike seconds in an `f32`, it
/// is as exact after a year as at the start.
fn phase(time: Duration, period: Duration) -> f32 {
    ((time.as_nanos() % period.as_nanos()) as f64 / period.as_nanos() as f64) as f32
}

/// Covers what is below by its alpha, so that with an alpha of zero it adds light.
fn blended(format: wgpu::TextureFormat) -> wgpu::ColorTargetState {
    wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() }
}

/// A pipeline whose only input is one vector, given with each draw.
struct Painter {
    pipeline: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl Painter {
    fn new(gpu: &Gpu, label: &str, wgsl: &str, entries: [&str; 2]) -> Self {
        let pipeline = kit::pipeline(gpu, &kit::shader(gpu, label, wgsl), entries, &[], gpu.canvas_format());
        let uniform = kit::uniform(gpu, &[0.0f32; 4]);
        let group = kit::bind(gpu, &pipeline, &[uniform.as_entire_binding()]);
        Self { pipeline, uniform, group }
    }

    fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, input: [f32; 4], vertices: u32) {
        gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(&input));
        kit::draw(pass, &self.pipeline, &self.group, vertices);
    }
}
