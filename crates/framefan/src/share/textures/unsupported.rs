//! Systems on which frames are shared through memory only.

use super::{Handle, Role};
use crate::{Error, Gpu, Result, Size};

pub(crate) fn open_device(_: &wgpu::Adapter, _: &wgpu::DeviceDescriptor<'_>) -> Option<(wgpu::Device, wgpu::Queue)> {
    None
}

pub(super) fn identity(_: &Gpu) -> Option<String> {
    None
}

pub(super) fn export(_: &Gpu, _: Size) -> Result<(wgpu::Texture, Handle)> {
    Err(Error::gpu("textures cannot be shared on this system"))
}

pub(super) fn import(gpu: &Gpu, size: Size, _: Handle) -> Result<wgpu::Texture> {
    export(gpu, size).map(|(texture, _)| texture)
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
