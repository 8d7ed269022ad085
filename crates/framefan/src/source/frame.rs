use crate::{
    core::Size,
    gpu::{CommandBatch, Gpu, render::Target},
    source::Step,
};
use std::time::Duration;

/// One picture being drawn, handed to [`Source::draw`](crate::Source::draw).
///
/// Write linear light with premultiplied alpha. The engine submits the commands.
#[derive(Debug)]
pub struct Frame<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) batch: &'a mut CommandBatch,
    pub(crate) target: &'a Target,
    pub(crate) step: &'a Step,
}

impl<'a> Frame<'a> {
    /// The device that this picture is drawn on.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// The size to draw at, which may differ from the source's own.
    pub fn size(&self) -> Size {
        self.target.size()
    }

    /// The show's time at which the picture will be displayed.
    pub fn time(&self) -> Duration {
        self.step.time()
    }

    /// The [`Step::number`] of the latest step.
    pub fn number(&self) -> u64 {
        self.step.number
    }

    /// Whether it is a small stand-in for a late frame, so that speed counts for more than quality.
    pub fn is_candidate(&self) -> bool {
        self.step.is_candidate
    }

    /// Begins a pass onto the picture, cleared to transparent black.
    pub fn pass(&mut self) -> wgpu::RenderPass<'_> {
        self.target.clear_pass(self.batch.encoder())
    }

    /// The encoder, for any other passes.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.batch.encoder()
    }

    /// The picture, in [`Gpu::canvas_format`]. What it held before is undefined.
    pub fn view(&self) -> &'a wgpu::TextureView {
        &self.target.view
    }
}
