use crate::{
    core::{Error, Result},
    display::present::backend::Status,
    gpu::{Gpu, external::backend::Raw},
};
use ash::{khr, vk};
use wgpu::hal::api::Vulkan;

/// A second device on the adapter that draws, under the same instance.
pub(super) struct Device {
    pub raw: Raw,
    pub queue: vk::Queue,
    pub surfaces: khr::surface::Instance,
    pub swapchains: khr::swapchain::Device,
    /// It keeps the instance alive.
    pub gpu: Gpu,
}

impl Device {
    pub(super) fn open(gpu: &Gpu) -> Result<Self> {
        let unable = || Error::gpu("it cannot share memory with another device");
        let drawing = Raw::with(gpu, khr::external_memory_fd::NAME).ok_or_else(unable)?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(drawing.family).queue_priorities(&[1.0])];
        let extensions = [khr::swapchain::NAME, khr::external_memory_fd::NAME].map(std::ffi::CStr::as_ptr);
        let description =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        // SAFETY: the drawing device has these extensions and this queue family, and `gpu` is kept.
        unsafe {
            if drawing.instance.get_physical_device_properties(drawing.physical).api_version < vk::API_VERSION_1_1 {
                return Err(unable());
            }
            let entry = gpu.instance.as_hal::<Vulkan>().ok_or_else(unable)?.shared_instance().entry();
            let device = drawing.instance.create_device(drawing.physical, &description, None).map_err(Error::gpu)?;
            Ok(Self {
                queue: device.get_device_queue(drawing.family, 0),
                surfaces: khr::surface::Instance::new(entry, &drawing.instance),
                swapchains: khr::swapchain::Device::new(&drawing.instance, &device),
                raw: Raw { device, ..drawing },
                gpu: gpu.clone(),
            })
        }
    }

    pub(super) fn wait_idle(&self) {
        // SAFETY: only this thread uses the queue.
        unsafe { self.raw.device.device_wait_idle() }.map_err(|error| self.failed(error)).ok();
    }

    /// A loss of this device has both replaced.
    pub(super) fn failed(&self, error: vk::Result) -> Error {
        if error == vk::Result::ERROR_DEVICE_LOST {
            self.gpu.loss.report();
        }
        Error::gpu(error)
    }

    pub(super) fn status(&self, result: vk::Result) -> Status {
        match result {
            vk::Result::SUCCESS => Status::Good,
            vk::Result::SUBOPTIMAL_KHR => Status::Suboptimal,
            vk::Result::NOT_READY | vk::Result::TIMEOUT => Status::Busy,
            vk::Result::ERROR_SURFACE_LOST_KHR => Status::Lost,
            other => {
                self.failed(other);
                Status::Outdated
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: its owner has destroyed all that was made on it.
        unsafe { self.raw.device.destroy_device(None) };
    }
}
