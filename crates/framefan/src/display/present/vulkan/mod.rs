//! Presenting below wgpu, from a Vulkan device that does nothing else. One call presents all
//! windows, its copies queue behind no render, and what blocks here holds no lock of wgpu's.

#![allow(unsafe_code, reason = "calls Vulkan")]

mod chain;
mod copies;
mod device;

use super::{
    Handoff,
    backend::{Backend, Refusal, Status, Surface},
};
use crate::{
    core::{Result, Size},
    gpu::Gpu,
};
use ash::vk;
use chain::Chain;
use copies::Copies;
use device::Device;
use std::time::Duration;

/// All of its Vulkan objects are used from one thread, and destroyed before `device`.
pub(super) struct Batched {
    copies: Copies,
    retired: Vec<Chain>,
    /// Acquire fences that had not signalled when their swapchain went.
    stray_fences: Vec<vk::Fence>,
    /// Whether anything was queued since the device was last idle.
    has_queued: bool,
    device: Device,
}

impl Backend for Batched {
    type Chain = Chain;

    const HAS_OWN_DEVICE: bool = true;

    fn open(gpu: &Gpu) -> Result<Self> {
        let device = Device::open(gpu)?;
        Ok(Self {
            copies: Copies::new(&device)?,
            retired: Default::default(),
            stray_fences: Default::default(),
            has_queued: false,
            device,
        })
    }

    fn configure(&mut self, surface: &Surface, size: Size, old: Option<Chain>) -> Result<(Chain, Size), Refusal> {
        let made = Chain::new(&self.device, surface, size, old.as_ref());
        self.retired.extend(old);
        made
    }

    fn retire(&mut self, chain: Chain) {
        self.retired.push(chain);
    }

    fn clean_up(&mut self) {
        if !self.retired.is_empty() && std::mem::take(&mut self.has_queued) {
            self.device.wait_idle();
        }
        // SAFETY: the device has been idle since these swapchains were last used.
        self.stray_fences.extend(self.retired.drain(..).filter_map(|chain| unsafe { chain.destroy(&self.device) }));
        let device = &self.device.raw.device;
        // SAFETY: the fences are ours, and one that has signalled is no longer in use.
        unsafe {
            let signalled = self.stray_fences.extract_if(.., |fence| device.get_fence_status(*fence) != Ok(false));
            signalled.for_each(|fence| device.destroy_fence(fence, None));
        }
    }

    fn acquire(&mut self, chain: &mut Chain) -> Status {
        chain.acquire(&self.device)
    }

    fn await_flip(&mut self, chain: &mut Chain, patience: Duration) -> (Option<Duration>, bool) {
        chain.await_flip(&self.device, patience)
    }

    fn copy(&mut self, batch: &mut [(&mut Chain, Handoff)]) -> Result<()> {
        self.has_queued = true;
        let targets = batch.iter().filter_map(|(chain, picture)| match picture {
            Handoff::Crossing(picture) => Some((chain.acquired()?, picture)),
            Handoff::Local(_) => None,
        });
        self.copies.submit(&self.device, &Vec::from_iter(targets), batch.len())?;
        // A driver that submits from a thread of its own needs a core before the present keeps this one busy.
        std::thread::yield_now();
        Ok(())
    }

    fn present(&mut self, batch: &mut [(&mut Chain, Handoff)]) -> Vec<Status> {
        let images: Vec<_> = batch.iter_mut().filter_map(|(chain, _)| chain.take()).collect();
        let swapchains: Vec<_> = images.iter().map(|image| image.swapchain).collect();
        let indices: Vec<_> = images.iter().map(|image| image.index).collect();
        let copied: Vec<_> = images.iter().map(|image| image.copied).collect();
        let mut results = vec![vk::Result::ERROR_UNKNOWN; images.len()];
        let request = vk::PresentInfoKHR::default()
            .wait_semaphores(&copied)
            .swapchains(&swapchains)
            .image_indices(&indices)
            .results(&mut results);
        // SAFETY: each image is acquired, and `copy` has submitted the signal of its semaphore.
        if let Err(error) = unsafe { self.device.swapchains.queue_present(self.device.queue, &request) } {
            self.device.failed(error);
        }
        results.into_iter().map(|result| self.device.status(result)).collect()
    }

    fn is_copying(&self) -> bool {
        self.copies.are_under_way()
    }

    fn finish_copies(&mut self, patience: Duration) -> Option<Duration> {
        self.copies.finish(&self.device, patience)
    }
}

impl Drop for Batched {
    fn drop(&mut self) {
        self.clean_up();
        self.device.wait_idle();
        // SAFETY: the device is idle, and no swapchain is left to signal a fence.
        unsafe {
            self.copies.destroy(&self.device);
            self.stray_fences.drain(..).for_each(|fence| self.device.raw.device.destroy_fence(fence, None));
        }
    }
}
