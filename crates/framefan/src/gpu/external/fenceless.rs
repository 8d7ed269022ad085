//! Where textures need no hand-over, and a frame is published only once it is finished.

use super::{Handle, Role};
use crate::gpu::Gpu;

pub(crate) fn open_device(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor<'_>) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}

pub(super) fn hand_overs(_: &Gpu, _: &wgpu::Texture, _: Role) -> [Option<wgpu::CommandBuffer>; 2] {
    [None, None]
}

pub(super) enum Signal {}

impl Signal {
    pub(super) fn new(_: &Gpu) -> Option<Self> {
        None
    }

    pub(super) fn after_submitted(&self) -> Option<Option<Handle>> {
        match *self {}
    }
}

pub(crate) fn await_fence(_: &Handle) -> bool {
    true
}
