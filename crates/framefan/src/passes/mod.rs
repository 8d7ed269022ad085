//! The engine's own GPU work.

mod import;
pub(crate) mod kit;
mod map;
mod readback;
mod scale;
mod upload;

pub(crate) use {import::Importer, map::MapPass, readback::Readback, scale::ScalePass, upload::Uploader};

use crate::Gpu;
use std::cell::OnceCell;

/// A device with the engine's pipelines, each built when first needed, and the commands that
/// are waiting to be submitted.
#[derive(Debug)]
pub(crate) struct Workshop {
    pub gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    finished: Vec<wgpu::CommandBuffer>,
    scale: OnceCell<scale::Pipelines>,
    warp: OnceCell<wgpu::RenderPipeline>,
}

impl Workshop {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, encoder: None, finished: Vec::new(), scale: OnceCell::new(), warp: OnceCell::new() }
    }

    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| self.gpu.device().create_command_encoder(&Default::default()))
    }

    /// Puts `commands` after what has been recorded.
    pub(crate) fn append(&mut self, commands: wgpu::CommandBuffer) {
        self.finished.extend(self.encoder.take().map(wgpu::CommandEncoder::finish).into_iter().chain([commands]));
    }

    /// Submits what has been recorded, if there is anything.
    pub(crate) fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        self.finished.extend(self.encoder.take().map(wgpu::CommandEncoder::finish));
        (!self.finished.is_empty()).then(|| self.gpu.queue().submit(self.finished.drain(..)))?
    }

    /// Throws away what has been recorded.
    pub(crate) fn discard(&mut self) {
        (self.encoder, self.finished) = (None, Vec::new());
    }
}
