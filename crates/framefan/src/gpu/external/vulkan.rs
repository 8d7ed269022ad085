//! Vulkan: memory as opaque file descriptors and, where the driver has them, semaphores as sync
//! files. No GPU ever waits for another process.

use super::{Handle, Role};
use crate::{
    core::{Error, Result, Size, spawn},
    gpu::Gpu,
};
use ash::{khr, vk};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::{
    os::fd::{AsRawFd, FromRawFd, IntoRawFd},
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};
use wgpu::hal::{self, api::Vulkan};

const MEMORY_HANDLE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const FORMAT: vk::Format = vk::Format::B8G8R8A8_SRGB;
const USAGE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_SRC.as_raw() | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);
const SYNC_FILE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::SYNC_FD;
/// How long a reader waits for a slot before it lets go and asks again.
const FENCE_PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 2_000_000 };

/// Opens the device with the semaphore extension, which wgpu leaves off. `None` if it has none.
pub(crate) fn open_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    // SAFETY: the extension is supported, nothing is removed, and the device is this adapter's.
    unsafe {
        let raw = adapter.as_hal::<Vulkan>()?;
        raw.physical_device_capabilities().supports_extension(khr::external_semaphore_fd::NAME).then_some(())?;
        let add = Box::new(|arguments: hal::vulkan::CreateDeviceCallbackArgs<'_, '_, '_>| {
            arguments.extensions.push(khr::external_semaphore_fd::NAME)
        });
        let opened = raw.open_with_callback(
            descriptor.required_features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
            Some(add),
        );
        adapter.create_device_from_hal(opened.ok()?, descriptor).ok()
    }
}

/// Copies of the raw handles, valid while the `Gpu` lives. A guard would stall every present.
#[derive(Clone)]
pub(crate) struct Raw {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub family: u32,
}

impl Raw {
    pub(crate) fn with(gpu: &Gpu, extension: &std::ffi::CStr) -> Option<Self> {
        // SAFETY: none of the handles is ever destroyed here.
        let raw = unsafe { gpu.device().as_hal::<Vulkan>() }?;
        (raw.shared_instance().instance_api_version() >= vk::API_VERSION_1_1
            && raw.enabled_device_extensions().contains(&extension))
        .then(|| Self {
            instance: raw.shared_instance().raw_instance().clone(),
            physical: raw.raw_physical_device(),
            device: raw.raw_device().clone(),
            family: raw.queue_family_index(),
        })
    }

    /// The largest image that the driver both exports and imports in our format, if any.
    fn largest_shared(&self) -> Option<Size> {
        let mut handle = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(MEMORY_HANDLE);
        let question = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(FORMAT)
            .ty(vk::ImageType::TYPE_2D)
            .tiling(vk::ImageTiling::OPTIMAL)
            .usage(USAGE)
            .push_next(&mut handle);
        let mut external = vk::ExternalImageFormatProperties::default();
        let mut answer = vk::ImageFormatProperties2::default().push_next(&mut external);
        // SAFETY: a query, with chains that outlive it.
        unsafe { self.instance.get_physical_device_image_format_properties2(self.physical, &question, &mut answer) }
            .ok()?;
        let vk::Extent3D { width, height, .. } = answer.image_format_properties.max_extent;
        let both = vk::ExternalMemoryFeatureFlags::EXPORTABLE | vk::ExternalMemoryFeatureFlags::IMPORTABLE;
        external.external_memory_properties.external_memory_features.contains(both).then_some(Size::new(width, height))
    }
}

pub(super) fn identity(gpu: &Gpu) -> Option<String> {
    let raw = Raw::with(gpu, khr::external_memory_fd::NAME)?;
    let mut ids = vk::PhysicalDeviceIDProperties::default();
    raw.largest_shared()?;
    // SAFETY: a query into a valid chain.
    unsafe {
        raw.instance.get_physical_device_properties2(
            raw.physical,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut ids),
        )
    };
    Some(format!("vulkan:{:032x}:{:032x}", u128::from_be_bytes(ids.device_uuid), u128::from_be_bytes(ids.driver_uuid)))
}

/// An image and its dedicated memory. Drop it only once the GPU has done with it, and before its device.
pub(crate) struct Image {
    device: ash::Device,
    pub image: vk::Image,
    memory: vk::DeviceMemory,
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: both are ours and unused, and a null memory is allowed.
        unsafe {
            self.device.destroy_image(self.image, None);
            self.device.free_memory(self.memory, None);
        }
    }
}

/// Both sides create the same image on the same driver, so they need the same size and type of memory.
pub(crate) fn create(raw: &Raw, size: Size, imported: Option<Handle>) -> Result<Image> {
    let fits = |largest: &Size| size.width <= largest.width && size.height <= largest.height;
    raw.largest_shared().filter(fits).ok_or_else(|| Error::gpu(format!("its driver cannot share a {size} texture")))?;
    let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(MEMORY_HANDLE);
    let description = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(FORMAT)
        .extent(vk::Extent3D { width: size.width, height: size.height, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(USAGE)
        .push_next(&mut external);
    // SAFETY: every chain outlives its call, `Image` frees what has been made so far, and the
    // descriptor is given up exactly when the driver has taken it.
    unsafe {
        let image = raw.device.create_image(&description, None).map_err(Error::gpu)?;
        let mut made = Image { device: raw.device.clone(), image, memory: vk::DeviceMemory::null() };
        let needs = raw.device.get_image_memory_requirements(image);
        let types = raw.instance.get_physical_device_memory_properties(raw.physical).memory_types;
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && types[index as usize].property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let index = (0..types.len() as u32).find(suits).ok_or_else(|| Error::gpu("it has no memory to share"))?;

        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image);
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MEMORY_HANDLE);
        let mut import = vk::ImportMemoryFdInfoKHR::default()
            .handle_type(MEMORY_HANDLE)
            .fd(imported.as_ref().map_or(-1, AsRawFd::as_raw_fd));
        let allocation = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut dedicated);
        let allocation =
            if imported.is_some() { allocation.push_next(&mut import) } else { allocation.push_next(&mut export) };
        made.memory = raw.device.allocate_memory(&allocation, None).map_err(Error::gpu)?;
        imported.map(IntoRawFd::into_raw_fd);
        raw.device.bind_image_memory(image, made.memory, 0).map_err(Error::gpu)?;
        Ok(made)
    }
}

fn with_external_memory(gpu: &Gpu) -> Result<Raw> {
    Raw::with(gpu, khr::external_memory_fd::NAME).ok_or_else(|| Error::gpu("it has no external memory"))
}

pub(super) fn export(gpu: &Gpu, size: Size) -> Result<(wgpu::Texture, Handle)> {
    let raw = with_external_memory(gpu)?;
    let image = create(&raw, size, None)?;
    let request = vk::MemoryGetFdInfoKHR::default().memory(image.memory).handle_type(MEMORY_HANDLE);
    // SAFETY: the memory was allocated for export, and the new descriptor is ours.
    let handle = unsafe {
        Handle::from_raw_fd(
            khr::external_memory_fd::Device::new(&raw.instance, &raw.device)
                .get_memory_fd(&request)
                .map_err(Error::gpu)?,
        )
    };
    rustix::io::fcntl_setfd(&handle, rustix::io::FdFlags::CLOEXEC).map_err(Error::gpu)?;
    Ok((wrap(gpu, image, size, Role::Writer)?, handle))
}

pub(super) fn import(gpu: &Gpu, size: Size, handle: Handle) -> Result<wgpu::Texture> {
    wrap(gpu, create(&with_external_memory(gpu)?, size, Some(handle))?, size, Role::Reader)
}

fn wrap(gpu: &Gpu, image: Image, size: Size, role: Role) -> Result<wgpu::Texture> {
    let (descriptor, state) = role.descriptor(size);
    let raw_descriptor = hal::TextureDescriptor {
        label: None,
        size: descriptor.size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: descriptor.dimension,
        format: descriptor.format,
        usage: state,
        memory_flags: hal::MemoryFlags::empty(),
        view_formats: Vec::new(),
        texture_binding_view_dimension: None,
    };
    // SAFETY: the image is this device's, matches the descriptor and lives until the callback.
    // `hand_overs` puts it into `state` before every use, and it is read only once written whole.
    unsafe {
        let device = gpu.device().as_hal::<Vulkan>().ok_or_else(|| Error::gpu("it is not a Vulkan device"))?;
        let texture = device.texture_from_raw(
            image.image,
            &raw_descriptor,
            Some(Box::new(move || drop(image))),
            hal::vulkan::TextureMemory::External,
        );
        drop(device);
        Ok(gpu.device().create_texture_from_hal::<Vulkan>(texture, &descriptor, state, true))
    }
}

/// The commands that take a texture from other processes, and those that hand it back. Between
/// processes it is always in the layout of a copy's source.
pub(super) fn hand_overs(gpu: &Gpu, texture: &wgpu::Texture, role: Role) -> [Option<wgpu::CommandBuffer>; 2] {
    use vk::{ImageLayout as Layout, QUEUE_FAMILY_EXTERNAL as OTHERS};
    // SAFETY: the handle is used only beside a copy, which keeps the texture alive.
    let image = unsafe { texture.as_hal::<Vulkan>().map(|texture| texture.raw_handle()) };
    let Some((raw, image)) = Raw::with(gpu, khr::external_memory_fd::NAME).zip(image) else { return [None, None] };
    let ours = raw.family;
    let source = Layout::TRANSFER_SRC_OPTIMAL;
    let destination = Layout::TRANSFER_DST_OPTIMAL;
    let hand_back = (source, source, ours, OTHERS);
    let steps = match role {
        Role::Writer => {
            [vec![(Layout::UNDEFINED, destination, ours, ours)], vec![(destination, source, ours, ours), hand_back]]
        }
        Role::Reader => [vec![(source, source, OTHERS, ours)], vec![hand_back]],
    };
    let stage = vk::PipelineStageFlags::TRANSFER;
    let access = vk::AccessFlags::TRANSFER_READ | vk::AccessFlags::TRANSFER_WRITE;
    let whole =
        vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
    steps.map(|steps| {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        for (from, to, giver, taker) in steps {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(image)
                .subresource_range(whole)
                .old_layout(from)
                .new_layout(to)
                .src_access_mask(access)
                .dst_access_mask(access)
                .src_queue_family_index(giver)
                .dst_queue_family_index(taker);
            // SAFETY: the command buffer is recording, and gets only this barrier.
            unsafe {
                encoder.as_hal_mut::<Vulkan, _, _>(|commands| {
                    commands.map(|commands| {
                        raw.device.cmd_pipeline_barrier(
                            commands.raw_handle(),
                            stage,
                            stage,
                            Default::default(),
                            &[],
                            &[],
                            &[barrier],
                        )
                    })
                })
            };
        }
        Some(encoder.finish())
    })
}

/// A semaphore that is exported, and thereby reset, after each frame.
pub(super) struct Signal {
    gpu: Gpu,
    device: ash::Device,
    exporter: khr::external_semaphore_fd::Device,
    semaphore: vk::Semaphore,
    /// After a failed export it stays signalled, and must not be signalled again.
    broken: AtomicBool,
}

impl Signal {
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        let raw = Raw::with(gpu, khr::external_semaphore_fd::NAME)?;
        let mut offered = Default::default();
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(SYNC_FILE);
        // SAFETY: the chains outlive the calls, and the handle type is checked before it is used.
        let semaphore = unsafe {
            let question = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(SYNC_FILE);
            raw.instance.get_physical_device_external_semaphore_properties(raw.physical, &question, &mut offered);
            offered.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE).then_some(())?;
            raw.device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut export), None).ok()?
        };
        let exporter = khr::external_semaphore_fd::Device::new(&raw.instance, &raw.device);
        Some(Self { gpu: gpu.clone(), device: raw.device, exporter, semaphore, broken: false.into() })
    }

    /// A sync file for all that has been submitted, or none if that has finished already.
    pub(super) fn after_submitted(&self) -> Option<Option<Handle>> {
        (!self.broken.load(SeqCst)).then_some(())?;
        // SAFETY: the semaphore is unsignalled, since exporting resets it. The signal goes with
        // the next submission, which is this empty one at the latest. The descriptor is ours.
        unsafe {
            self.gpu.queue().as_hal::<Vulkan>()?.add_signal_semaphore(self.semaphore, None);
            self.gpu.queue().submit([]);
            let request = vk::SemaphoreGetFdInfoKHR::default().semaphore(self.semaphore).handle_type(SYNC_FILE);
            let exported = self.exporter.get_semaphore_fd(&request).inspect_err(|error| {
                tracing::debug!("a semaphore cannot be exported: {error}");
                self.broken.store(true, SeqCst);
            });
            exported.ok().map(|file| (file >= 0).then(|| Handle::from_raw_fd(file)))
        }
    }
}

impl Drop for Signal {
    fn drop(&mut self) {
        let gpu = self.gpu.clone();
        let device = self.device.clone();
        let semaphore = self.semaphore;
        // The render thread may be the one that drops it.
        let destroy = move || {
            if gpu.wait().is_ok() || gpu.is_lost() {
                // SAFETY: no submission refers to it any more, and `gpu` keeps the device alive.
                unsafe { device.destroy_semaphore(semaphore, None) };
            }
        };
        spawn("framefan-release", destroy).ok();
    }
}

/// Whether the writer's copy has finished, after a short wait at most.
pub(crate) fn await_fence(fence: &Handle) -> bool {
    poll(&mut [PollFd::new(fence, PollFlags::IN)], Some(&FENCE_PATIENCE)).is_ok_and(|ready| ready > 0)
}
