//! Textures that two devices on one GPU both have, in one process or in two.

#![allow(unsafe_code, reason = "wgpu neither exports nor imports these, so the backends go below it")]

#[cfg_attr(target_os = "linux", path = "vulkan.rs")]
#[cfg_attr(windows, path = "dx12.rs")]
#[cfg_attr(not(any(windows, target_os = "linux")), path = "unsupported.rs")]
pub(crate) mod backend;
mod crossing;
mod handle;
#[cfg(not(target_os = "linux"))]
#[path = "fenceless.rs"]
mod sync;

#[cfg(target_os = "linux")]
use backend as sync;
#[cfg(not(target_os = "linux"))]
pub(crate) use handle::fresh_name;
pub(crate) use {
    crossing::{Crossing, Exports, Imports},
    handle::Handle,
    sync::{await_fence, open_device},
};

use crate::{
    core::{Result, Size},
    gpu::{CommandBatch, Gpu},
};

/// A fixed set of slots, for another process.
pub(crate) struct Textures {
    slots: Vec<wgpu::Texture>,
    signal: Option<sync::Signal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Writer,
    Reader,
}

/// Equal for two devices if they can share textures. The error says why `gpu` cannot.
pub(crate) fn identity(gpu: &Gpu) -> Result<String, String> {
    backend::identity(gpu)
        .ok_or_else(|| format!("{} on {} does not offer them", gpu.adapter().name, gpu.adapter().backend))
}

/// Lets `copy` record one copy to or from a shared texture.
fn access(batch: &mut CommandBatch, shared: &wgpu::Texture, role: Role, copy: impl FnOnce(&mut CommandBatch)) {
    let [take, hand_back] = sync::hand_overs(&batch.gpu, shared, role);
    take.into_iter().for_each(|commands| batch.append(commands));
    copy(batch);
    hand_back.into_iter().for_each(|commands| batch.append(commands));
}

impl Textures {
    pub(crate) fn export(gpu: &Gpu, size: Size, count: usize) -> Result<(Self, Vec<Handle>)> {
        let (slots, handles) = (0..count).map(|_| backend::export(gpu, size)).collect::<Result<_>>()?;
        let signal = sync::Signal::new(gpu);
        tracing::debug!("shared textures are guarded by {}", if signal.is_some() { "semaphores" } else { "waits" });
        Ok((Self { slots, signal }, handles))
    }

    pub(crate) fn import(gpu: &Gpu, size: Size, handles: Vec<Handle>) -> Result<Self> {
        size.within(gpu.max_side())?;
        Ok(Self {
            slots: handles.into_iter().map(|handle| backend::import(gpu, size, handle)).collect::<Result<_>>()?,
            signal: None,
        })
    }

    /// Submits a copy into `slot`. Gives a fence for readers to wait on, none if the copy is
    /// done already, or else the submission that must finish before the slot is published.
    pub(crate) fn write(
        &self,
        batch: &mut CommandBatch,
        slot: usize,
        picture: &wgpu::Texture,
    ) -> Result<Option<Handle>, wgpu::SubmissionIndex> {
        let shared = &self.slots[slot];
        access(batch, shared, Role::Writer, |batch| {
            batch.encoder().copy_texture_to_texture(picture.as_image_copy(), shared.as_image_copy(), shared.size());
        });
        let Some(submission) = batch.submit() else { return Ok(None) };
        self.signal.as_ref().and_then(sync::Signal::after_submitted).ok_or(submission)
    }

    /// Lets `copy` record one copy out of `slot`.
    pub(crate) fn read(
        &self,
        batch: &mut CommandBatch,
        slot: usize,
        copy: impl FnOnce(&mut CommandBatch, &wgpu::Texture),
    ) {
        access(batch, &self.slots[slot], Role::Reader, |batch| copy(batch, &self.slots[slot]));
    }
}

#[cfg(any(windows, target_os = "linux"))]
impl Role {
    /// Each side makes one kind of copy only, so wgpu never has a reason to change the state.
    fn descriptor(self, size: Size) -> (wgpu::TextureDescriptor<'static>, wgpu::TextureUses) {
        let (usage, state) = match self {
            Self::Writer => (wgpu::TextureUsages::COPY_DST, wgpu::TextureUses::COPY_DST),
            Self::Reader => (wgpu::TextureUsages::COPY_SRC, wgpu::TextureUses::COPY_SRC),
        };
        (super::render::plain_texture("shared", size, super::render::CANVAS_FORMAT, usage), state)
    }
}
