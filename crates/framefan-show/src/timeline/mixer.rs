//! The plain mix of two clips.

use framefan::{Frame, Gpu, NestedSource, NestedTexture, Result, render};
use std::sync::Arc;

/// One device's pipeline, and its two targets, which every transition reuses.
pub(crate) struct Mixer {
    pipeline: wgpu::RenderPipeline,
    progress: wgpu::Buffer,
    textures: [NestedTexture; 2],
}

/// A clip that could not be drawn, and why.
pub(super) type Fault = (Arc<NestedSource>, framefan::Error);

impl Mixer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = render::shader(gpu, "dissolve", include_str!("mixer.wgsl"));
        Self::with(gpu, render::pipeline(gpu, &module, ["cover", "dissolve"], &[], gpu.canvas_format()))
    }

    /// Another, which takes no compiling.
    pub(super) fn sibling(&self, gpu: &Gpu) -> Self {
        Self::with(gpu, self.pipeline.clone())
    }

    fn with(gpu: &Gpu, pipeline: wgpu::RenderPipeline) -> Self {
        Self { pipeline, progress: render::uniform(gpu, &[0f32; 4]), textures: Default::default() }
    }

    pub(super) fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        clips: &[Arc<NestedSource>; 2],
        progress: f32,
    ) -> Result<(), Fault> {
        let gpu = frame.gpu();
        let size = frame.size();
        let mut target = |side: usize| {
            let updated = self.textures[side].update(&clips[side], frame, size);
            updated.map(|(target, _)| target).map_err(|error| (clips[side].clone(), error))
        };
        let (from, to) = (target(0)?, target(1)?);
        gpu.queue().write_buffer(&self.progress, 0, bytemuck::bytes_of(&progress));
        let group =
            render::bind(gpu, &self.pipeline, &[from.binding(), to.binding(), self.progress.as_entire_binding()]);
        render::draw(&mut frame.pass(), &self.pipeline, &group, 3);
        Ok(())
    }
}
