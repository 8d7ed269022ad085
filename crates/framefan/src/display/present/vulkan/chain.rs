use super::Device;
use crate::{
    core::{Error, Size, clock},
    display::present::backend::{Refusal, Status, Surface},
};
use ash::{prelude::VkResult, vk};
use std::{collections::VecDeque, time::Duration};
use wgpu::hal::api::Vulkan;

/// One on screen, one queued and one to write. With no more, a full queue shows at the next acquire.
const IMAGES: u32 = 3;
/// Both hold the canvas's bytes.
const FORMATS: [vk::Format; 2] = [vk::Format::B8G8R8A8_SRGB, vk::Format::B8G8R8A8_UNORM];
/// How long a swapchain's end waits for an acquire that is under way.
const ACQUIRE_PATIENCE_NANOS: u64 = 2_000_000;
/// An image that was looked for longer ago may have come back at any time since.
const FLIP_PRECISION: Duration = Duration::from_millis(8);

/// A swapchain. It must be given to [`destroy`](Self::destroy).
pub(crate) struct Chain {
    swapchain: vk::SwapchainKHR,
    images: Vec<Image>,
    /// An image is written only once this has signalled, so no submit waits for a window.
    fence: vk::Fence,
    /// Acquired, but the display may still be reading it.
    pending: Option<(u32, Status)>,
    /// Acquired and free, the oldest first.
    ready: VecDeque<(u32, Status)>,
    last_presented: Option<u32>,
    /// When it last had no image to give, if it has given none since.
    empty_at: Option<Duration>,
    flip: Option<Duration>,
    _surface: Surface,
}

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub swapchain: vk::SwapchainKHR,
    pub index: u32,
    pub raw: vk::Image,
    /// Signalled by the copy into it, and awaited by its present.
    pub copied: vk::Semaphore,
}

impl Chain {
    pub(super) fn new(
        device: &Device,
        surface: &Surface,
        size: Size,
        old: Option<&Self>,
    ) -> Result<(Self, Size), Refusal> {
        let failed = |error| Refusal::Failed(device.failed(error));
        let description =
            describe(device, surface, size)?.old_swapchain(old.map(|old| old.swapchain).unwrap_or_default());
        let vk::Extent2D { width, height } = description.image_extent;
        // SAFETY: the description is within what the surface offers, and `old` is that surface's.
        let swapchain = unsafe { device.swapchains.create_swapchain(&description, None) }.map_err(failed)?;
        let mut chain = Self {
            swapchain,
            images: Default::default(),
            fence: Default::default(),
            pending: Default::default(),
            ready: Default::default(),
            last_presented: Default::default(),
            empty_at: Default::default(),
            flip: Default::default(),
            _surface: surface.clone(),
        };
        if let Err(error) = chain.fill(device) {
            // SAFETY: it has never been used.
            unsafe { chain.destroy(device) };
            return Err(failed(error));
        }
        Ok((chain, Size::new(width, height)))
    }

    fn fill(&mut self, device: &Device) -> VkResult<()> {
        // SAFETY: plain objects of this device, which `destroy` frees.
        unsafe {
            self.fence = device.raw.device.create_fence(&Default::default(), None)?;
            for (index, raw) in (0..).zip(device.swapchains.get_swapchain_images(self.swapchain)?) {
                let copied = device.raw.device.create_semaphore(&Default::default(), None)?;
                self.images.push(Image { swapchain: self.swapchain, index, raw, copied });
            }
        }
        Ok(())
    }

    pub(super) fn acquire(&mut self, device: &Device) -> Status {
        if self.ready.is_empty()
            && let Err(error) = self.acquire_another(device, Duration::ZERO)
        {
            let status = device.status(error);
            return if status == Status::Busy && self.pending.is_some() { Status::SharedInFlight } else { status };
        }
        self.ready.front().map_or(Status::Busy, |&(_, status)| status)
    }

    /// The display keeps one image until the next takes its place. With all others acquired, that moment shows.
    pub(super) fn await_flip(&mut self, device: &Device, patience: Duration) -> (Option<Duration>, bool) {
        let lacks_one = |chain: &Self| chain.ready.len() + 1 < chain.images.len();
        let patience = self.empty_at.map_or(Duration::ZERO, |_| patience);
        let started = clock::now();
        let refusal = lacks_one(self).then(|| self.acquire_another(device, patience).err()).flatten();
        let status = refusal.map(|error| device.status(error));
        if status == Some(Status::Busy) {
            // A driver need not wait for an image that it does not owe.
            std::thread::sleep((started + patience).saturating_sub(clock::now()));
        }
        let is_failure = status.is_some_and(|status| status != Status::Busy);
        (self.flip.take(), lacks_one(self) && !is_failure)
    }

    fn acquire_another(&mut self, device: &Device, patience: Duration) -> VkResult<()> {
        let raw = &device.raw.device;
        let nanos = patience.as_nanos() as u64;
        // SAFETY: with nothing pending the fence is unsignalled and unused, and it is reset only once
        // signalled. Any number of images may be asked for, as long as the wait is finite.
        let mut acquire = || unsafe {
            let (index, status) = match self.pending {
                Some(pending) => raw.wait_for_fences(&[self.fence], true, nanos).map(|()| pending)?,
                None => {
                    let none = vk::Semaphore::null();
                    let (index, is_poor) =
                        device.swapchains.acquire_next_image(self.swapchain, nanos, none, self.fence)?;
                    let acquired =
                        *self.pending.insert((index, if is_poor { Status::Suboptimal } else { Status::Good }));
                    raw.get_fence_status(self.fence)?.then_some(acquired).ok_or(vk::Result::NOT_READY)?
                }
            };
            raw.reset_fences(&[self.fence]).map(|()| (index, status))
        };
        let acquired = acquire();
        let now = clock::now();
        let (index, status) = acquired.inspect_err(|_| self.empty_at = Some(now))?;
        // One that comes back after its own present was copied away, which says nothing of the display.
        if self.empty_at.take().is_some_and(|at| now < at + FLIP_PRECISION) && self.last_presented != Some(index) {
            self.flip = Some(now);
        }
        self.pending = None;
        self.ready.push_back((index, status));
        Ok(())
    }

    pub(super) fn acquired(&self) -> Option<Image> {
        self.images.get(self.ready.front()?.0 as usize).copied()
    }

    /// The acquired image, to be presented.
    pub(super) fn take(&mut self) -> Option<Image> {
        let image = self.acquired()?;
        self.last_presented = self.ready.pop_front().map(|(index, _)| index);
        Some(image)
    }

    /// Gives its fence if that is still to signal.
    ///
    /// # Safety
    ///
    /// The device's queue must have been idle since the swapchain was last copied to or presented.
    pub(super) unsafe fn destroy(self, device: &Device) -> Option<vk::Fence> {
        let raw = &device.raw.device;
        // SAFETY: by the caller's word nothing uses these, and a fence that is pending is left.
        unsafe {
            let is_pending = self.pending.is_some()
                && raw.wait_for_fences(&[self.fence], true, ACQUIRE_PATIENCE_NANOS) == Err(vk::Result::TIMEOUT);
            device.swapchains.destroy_swapchain(self.swapchain, None);
            self.images.iter().for_each(|image| raw.destroy_semaphore(image.copied, None));
            if !is_pending {
                raw.destroy_fence(self.fence, None);
            }
            is_pending.then_some(self.fence)
        }
    }
}

fn describe(device: &Device, surface: &Surface, size: Size) -> Result<vk::SwapchainCreateInfoKHR<'static>, Refusal> {
    let unsuited = |what: &str| Refusal::Unsuited(Error::display(what));
    let failed = |error| Refusal::Failed(device.failed(error));
    let physical = device.raw.physical;
    // SAFETY: the surface outlives its swapchain, which holds it, and wgpu never configures it. The rest are queries.
    let (surface, offered, formats, modes) = unsafe {
        let raw = surface.as_hal::<Vulkan>().and_then(|surface| surface.raw_native_handle());
        let raw = raw.ok_or_else(|| unsuited("its surface is not Vulkan's"))?;
        if !device.surfaces.get_physical_device_surface_support(physical, device.raw.family, raw).map_err(failed)? {
            return Err(unsuited("the queue cannot present to it"));
        }
        (
            raw,
            device.surfaces.get_physical_device_surface_capabilities(physical, raw).map_err(failed)?,
            device.surfaces.get_physical_device_surface_formats(physical, raw).map_err(failed)?,
            device.surfaces.get_physical_device_surface_present_modes(physical, raw).map_err(failed)?,
        )
    };
    let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
    let format = FORMATS.into_iter().find(|&format| formats.contains(&vk::SurfaceFormatKHR { format, color_space }));
    let format = format
        .filter(|_| offered.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST))
        .filter(|_| offered.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY))
        .ok_or_else(|| unsuited("it takes no plain copy of the canvas"))?;
    let alphas = [vk::CompositeAlphaFlagsKHR::OPAQUE, vk::CompositeAlphaFlagsKHR::INHERIT];
    let alpha = alphas.into_iter().find(|&alpha| offered.supported_composite_alpha.contains(alpha));

    let least = offered.min_image_extent;
    let most = offered.max_image_extent;
    let size = Size::new(size.width.max(least.width).min(most.width), size.height.max(least.height).min(most.height));
    if size.is_empty() {
        return Err(Refusal::Empty);
    }
    size.within(device.gpu.max_side()).map_err(Refusal::Failed)?;
    let most_images = if offered.max_image_count == 0 { u32::MAX } else { offered.max_image_count };
    // The pacer keeps the rate, and a mailbox neither tears nor waits.
    let mailbox = Some(vk::PresentModeKHR::MAILBOX).filter(|mailbox| modes.contains(mailbox));
    Ok(vk::SwapchainCreateInfoKHR::default()
        .surface(surface)
        .min_image_count(IMAGES.max(offered.min_image_count).min(most_images))
        .image_format(format)
        .image_color_space(color_space)
        .image_extent(vk::Extent2D { width: size.width, height: size.height })
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
        .composite_alpha(alpha.ok_or_else(|| unsuited("it cannot be opaque"))?)
        .present_mode(mailbox.unwrap_or(vk::PresentModeKHR::FIFO))
        .clipped(true))
}
