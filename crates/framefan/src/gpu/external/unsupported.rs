//! Systems on which frames are shared through memory only.

use super::Handle;
use crate::{
    core::{Error, Result, Size},
    gpu::Gpu,
};

pub(super) fn identity(_: &Gpu) -> Option<String> {
    None
}

pub(super) fn export(_: &Gpu, _: Size) -> Result<(wgpu::Texture, Handle)> {
    Err(Error::gpu("textures cannot be shared on this system"))
}

pub(super) fn import(gpu: &Gpu, size: Size, _: Handle) -> Result<wgpu::Texture> {
    export(gpu, size).map(|(texture, _)| texture)
}
