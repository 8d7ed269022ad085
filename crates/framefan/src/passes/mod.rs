//! The engine's own GPU work.

mod import;
pub(crate) mod kit;
mod readback;
mod scale;
mod upload;

pub(crate) use {import::Importer, readback::Readback, scale::ScalePass, upload::Uploader};

use crate::Gpu;
use std::cell::OnceCell;

/// A device with the engine's pipelines, each built when first needed, and the commands that
/// are waiting to be submitted.
pub(crate) struct Workshop {
    pub gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    scale: OnceCell<scale::Pipelines>,
}

impl Workshop {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, encoder: None, scale: OnceCell::new() }
    }

    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| self.gpu.device().create_command_encoder(&Default::default()))
    }

    /// Submits what has been recorded, and says whether there was anything.
    pub(crate) fn submit(&mut self) -> bool {
        self.encoder.take().map(|encoder| self.gpu.queue().submit([encoder.finish()])).is_some()
    }

    /// Throws away what has been recorded.
    pub(crate) fn discard(&mut self) {
        self.encoder = None;
    }
}
