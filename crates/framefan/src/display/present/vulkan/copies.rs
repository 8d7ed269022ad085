//! Copies from the drawing device's pictures into swapchain images.

use super::{Device, chain::Image};
use crate::{
    core::{Error, Result, clock},
    gpu::external::{Crossing, Imports, backend},
};
use ash::vk::{self, AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
use std::{collections::VecDeque, sync::Arc, time::Duration};

pub(super) struct Copies {
    pool: vk::CommandPool,
    imports: Imports<backend::Image>,
    under_way: VecDeque<Batch>,
    spare: Vec<Batch>,
}

struct Batch {
    commands: vk::CommandBuffer,
    done: vk::Fence,
    started: Duration,
    /// Holding them keeps their memory from being written or freed.
    pictures: Vec<Arc<Crossing>>,
}

impl Copies {
    pub(super) fn new(device: &Device) -> Result<Self> {
        let description = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(device.raw.family);
        // SAFETY: a plain object of this device, which `destroy` frees.
        let pool = unsafe { device.raw.device.create_command_pool(&description, None) }.map_err(Error::gpu)?;
        Ok(Self { pool, imports: Imports::default(), under_way: VecDeque::new(), spare: Vec::new() })
    }

    pub(super) fn are_under_way(&self) -> bool {
        !self.under_way.is_empty()
    }

    /// Each picture must be finished and have its image's size. It fails unless there are `expected`.
    pub(super) fn submit(
        &mut self,
        device: &Device,
        copies: &[(Image, &Arc<Crossing>)],
        expected: usize,
    ) -> Result<()> {
        if copies.len() != expected {
            return Err(Error::gpu("a picture is on the wrong device"));
        }
        let started = clock::now();
        let mut sources = Vec::new();
        for (_, picture) in copies {
            let imported =
                self.imports.get(picture, |handle| backend::create(&device.raw, picture.size, Some(handle)))?;
            sources.push(imported.image);
        }
        let mut batch = self.spare.pop().map_or_else(|| self.new_batch(device), Ok)?;
        let raw = &device.raw.device;
        let commands = [batch.commands];
        let signals: Vec<_> = copies.iter().map(|(image, _)| image.copied).collect();
        // SAFETY: a spare batch is not in use. The images are acquired and free, so their semaphores'
        // last waits are over. The pictures are held until the fence has signalled.
        let submitted = unsafe {
            record(device, batch.commands, copies, &sources).and_then(|()| raw.reset_fences(&[batch.done])).and_then(
                |()| {
                    let submission = vk::SubmitInfo::default().command_buffers(&commands).signal_semaphores(&signals);
                    raw.queue_submit(device.queue, &[submission], batch.done)
                },
            )
        };
        if let Err(error) = submitted {
            self.spare.push(batch);
            return Err(device.failed(error));
        }
        batch.pictures.extend(copies.iter().map(|&(_, picture)| picture.clone()));
        self.under_way.push_back(Batch { started, ..batch });
        Ok(())
    }

    fn new_batch(&self, device: &Device) -> Result<Batch> {
        let request = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        // SAFETY: plain objects of this device, which `destroy` frees.
        unsafe {
            let commands = device.raw.device.allocate_command_buffers(&request).map_err(Error::gpu)?[0];
            let done = device.raw.device.create_fence(&Default::default(), None).map_err(Error::gpu)?;
            Ok(Batch { commands, done, started: Duration::ZERO, pictures: Vec::new() })
        }
    }

    pub(super) fn finish(&mut self, device: &Device, patience: Duration) -> Option<Duration> {
        let done = self.under_way.front()?.done;
        // SAFETY: the fence has been submitted.
        match unsafe { device.raw.device.wait_for_fences(&[done], true, patience.as_nanos() as u64) } {
            Err(vk::Result::TIMEOUT) => return None,
            // Nothing says that the batch is over, so the device has to go.
            Err(_) => device.gpu.loss.report(),
            Ok(()) => {}
        }
        let batch = self.spare.push_mut(self.under_way.pop_front()?);
        batch.pictures.clear();
        Some(clock::now() - batch.started)
    }

    /// # Safety
    ///
    /// The device must be idle, and `self` must not be used again.
    pub(super) unsafe fn destroy(&mut self, device: &Device) {
        self.imports = Imports::default();
        // SAFETY: by the caller's word nothing uses these.
        unsafe {
            let batches = self.under_way.drain(..).chain(self.spare.drain(..));
            batches.for_each(|batch| device.raw.device.destroy_fence(batch.done, None));
            device.raw.device.destroy_command_pool(self.pool, None);
        }
    }
}

/// # Safety
///
/// `commands` must not be in use, and `sources` must be the pictures' images.
unsafe fn record(
    device: &Device,
    commands: vk::CommandBuffer,
    copies: &[(Image, &Arc<Crossing>)],
    sources: &[vk::Image],
) -> ash::prelude::VkResult<()> {
    let raw = &device.raw.device;
    let ours = device.raw.family;
    let others = vk::QUEUE_FAMILY_EXTERNAL;
    let whole =
        vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
    let barrier = |image, [from, to]: [Layout; 2], [giver, taker]: [u32; 2]| {
        vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(whole)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(giver)
            .dst_queue_family_index(taker)
    };
    let read = Layout::TRANSFER_SRC_OPTIMAL;
    let written = Layout::TRANSFER_DST_OPTIMAL;
    let mut distinct = sources.to_vec();
    distinct.sort();
    distinct.dedup();
    let mut before = Vec::new();
    let mut after = Vec::new();
    for &source in &distinct {
        before.push(barrier(source, [read; 2], [others, ours]).dst_access_mask(Access::TRANSFER_READ));
        after.push(barrier(source, [read; 2], [ours, others]));
    }
    for (image, _) in copies {
        before
            .push(barrier(image.raw, [Layout::UNDEFINED, written], [ours; 2]).dst_access_mask(Access::TRANSFER_WRITE));
        after.push(
            barrier(image.raw, [written, Layout::PRESENT_SRC_KHR], [ours; 2]).src_access_mask(Access::TRANSFER_WRITE),
        );
    }
    let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
    let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
    // SAFETY: by the caller's word. Between devices a picture is always in the layout of a copy's source.
    unsafe {
        raw.begin_command_buffer(commands, &once)?;
        raw.cmd_pipeline_barrier(commands, Stage::ALL_COMMANDS, Stage::TRANSFER, Default::default(), &[], &[], &before);
        for ((image, picture), &source) in copies.iter().zip(sources) {
            let extent = vk::Extent3D { width: picture.size.width, height: picture.size.height, depth: 1 };
            let region = vk::ImageCopy::default().src_subresource(layer).dst_subresource(layer).extent(extent);
            raw.cmd_copy_image(commands, source, read, image.raw, written, &[region]);
        }
        raw.cmd_pipeline_barrier(commands, Stage::TRANSFER, Stage::ALL_COMMANDS, Default::default(), &[], &[], &after);
        raw.end_command_buffer(commands)
    }
}
