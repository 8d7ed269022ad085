//! Textures that two processes on one GPU both have.

#![allow(unsafe_code, reason = "wgpu neither exports nor imports these, so the backends go below it")]

#[cfg_attr(target_os = "linux", path = "vulkan.rs")]
#[cfg_attr(windows, path = "dx12.rs")]
#[cfg_attr(not(any(windows, target_os = "linux")), path = "unsupported.rs")]
mod backend;
#[cfg(not(target_os = "linux"))]
#[path = "fenceless.rs"]
mod sync;

#[cfg(target_os = "linux")]
use backend as sync;
pub(super) use sync::await_fence;
pub(crate) use sync::open_device;

use super::{os::Handle, slots::SLOTS};
use crate::{Gpu, Result, Size, passes::Workshop};

pub(super) struct Textures {
    slots: Vec<wgpu::Texture>,
    signal: Option<sync::Signal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Writer,
    Reader,
}

impl Textures {
    /// Equal in two processes if they can share textures. The error says why `gpu` cannot.
    pub(super) fn identity(gpu: &Gpu) -> Result<String, String> {
        backend::identity(gpu)
            .ok_or_else(|| format!("{} on {} does not offer them", gpu.adapter().name, gpu.adapter().backend))
    }

    pub(super) fn export(gpu: &Gpu, size: Size) -> Result<(Self, Vec<Handle>)> {
        let (slots, handles) = (0..SLOTS).map(|_| backend::export(gpu, size)).collect::<Result<_>>()?;
        let signal = sync::Signal::new(gpu);
        tracing::debug!("shared textures are guarded by {}", if signal.is_some() { "semaphores" } else { "waits" });
        Ok((Self { slots, signal }, handles))
    }

    pub(super) fn import(gpu: &Gpu, size: Size, handles: Vec<Handle>) -> Result<Self> {
        size.within(gpu.max_side())?;
        Ok(Self {
            slots: handles.into_iter().map(|handle| backend::import(gpu, size, handle)).collect::<Result<_>>()?,
            signal: None,
        })
    }

    /// Submits a copy into `slot`. Gives a fence for readers to wait on, none if the copy is
    /// done already, or else the submission that must finish before the slot is published.
    pub(super) fn write(
        &self,
        shop: &mut Workshop,
        slot: usize,
        picture: &wgpu::Texture,
    ) -> Result<Option<Handle>, wgpu::SubmissionIndex> {
        self.access(shop, slot, Role::Writer, |shop, shared| {
            shop.encoder().copy_texture_to_texture(picture.as_image_copy(), shared.as_image_copy(), shared.size());
        });
        let Some(submission) = shop.submit() else { return Ok(None) };
        self.signal.as_ref().and_then(sync::Signal::after_submitted).ok_or(submission)
    }

    /// Lets `copy` record one copy out of `slot`.
    pub(super) fn read(&self, shop: &mut Workshop, slot: usize, copy: impl FnOnce(&mut Workshop, &wgpu::Texture)) {
        self.access(shop, slot, Role::Reader, copy);
    }

    fn access(&self, shop: &mut Workshop, slot: usize, role: Role, copy: impl FnOnce(&mut Workshop, &wgpu::Texture)) {
        let [take, hand_back] = sync::hand_overs(&shop.gpu, &self.slots[slot], role);
        take.into_iter().for_each(|commands| shop.append(commands));
        copy(shop, &self.slots[slot]);
        hand_back.into_iter().for_each(|commands| shop.append(commands));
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
        (crate::passes::kit::plain_texture("shared", size, crate::passes::kit::CANVAS_FORMAT, usage), state)
    }
}
