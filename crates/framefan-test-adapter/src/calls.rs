//! The calls that the layer looks at.

#![allow(unsafe_code, reason = "it is called by the Vulkan loader, and calls the next layer")]

use crate::{
    chain::next,
    control::{Adapter, Fault, NAME, has, record},
};
use ash::vk::{self, Handle, Result as Code};
use std::{collections::BTreeMap, ffi::c_void, sync::Mutex, time::Duration};

type Allocator<'a> = *const vk::AllocationCallbacks<'a>;

/// Whether each open device is lost, by its dispatch table, which its queues share.
static DEVICES: Mutex<BTreeMap<usize, bool>> = Mutex::new(BTreeMap::new());
static WIDTHS: Mutex<BTreeMap<vk::SwapchainKHR, u32>> = Mutex::new(BTreeMap::new());

/// Defines functions that take Vulkan's arguments, with `$next` for the next layer's, and lists them.
macro_rules! intercept {
    ($($name:literal $kind:ident $function:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = |$next:ident| $body:expr;)*) => {
        $(unsafe extern "system" fn $function($($argument: $type),*) $(-> $result)? {
            // SAFETY: the arguments are valid by Vulkan's rules, and are read or passed on as such.
            unsafe {
                let $next = || next!($kind)($($argument),*);
                $body
            }
        })*

        pub(crate) fn own(name: &str) -> Option<*const ()> {
            match name {
                $($name => Some($function as *const ()),)*
                _ => None,
            }
        }
    };
}

intercept! {
    "vkGetPhysicalDeviceProperties" PFN_vkGetPhysicalDeviceProperties
    properties(adapter: vk::PhysicalDevice, found: *mut vk::PhysicalDeviceProperties) = |next| {
        next();
        disguise(&mut *found);
    };
    "vkGetPhysicalDeviceProperties2" PFN_vkGetPhysicalDeviceProperties2
    more_properties(adapter: vk::PhysicalDevice, found: *mut vk::PhysicalDeviceProperties2<'_>) = |next| {
        next();
        disguise(&mut (*found).properties);
    };
    "vkGetPhysicalDeviceImageFormatProperties2" PFN_vkGetPhysicalDeviceImageFormatProperties2
    format(adapter: vk::PhysicalDevice, asked: *const vk::PhysicalDeviceImageFormatInfo2<'_>, found: *mut vk::ImageFormatProperties2<'_>) -> Code = |next| {
        let is_external = holds((*asked).p_next, vk::StructureType::PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
        if is_external && has(Fault::NoExport) { Code::ERROR_FORMAT_NOT_SUPPORTED } else { next() }
    };
    "vkCreateDevice" PFN_vkCreateDevice
    create_device(adapter: vk::PhysicalDevice, info: *const vk::DeviceCreateInfo<'_>, allocator: Allocator<'_>, device: *mut vk::Device) -> Code = |next| {
        if DEVICES.lock().unwrap().values().any(|&is_lost| is_lost) {
            return Code::ERROR_DEVICE_LOST;
        }
        crate::chain::link_device(&*info);
        let code = next();
        if code == Code::SUCCESS {
            record("device", &[]);
            DEVICES.lock().unwrap().insert(table(*device), false);
        }
        code
    };
    "vkDestroyDevice" PFN_vkDestroyDevice
    destroy_device(device: vk::Device, allocator: Allocator<'_>) = |next| {
        DEVICES.lock().unwrap().remove(&table(device));
        next();
    };
    "vkQueueSubmit" PFN_vkQueueSubmit
    submit(queue: vk::Queue, count: u32, batches: *const vk::SubmitInfo<'_>, fence: vk::Fence) -> Code = |next| {
        let mut devices = DEVICES.lock().unwrap();
        if Adapter::of_this_process().is_some_and(|adapter| adapter.end(Fault::LostDevice)) {
            devices.values_mut().for_each(|is_lost| *is_lost = true);
        }
        let is_lost = devices.get(&table(queue)) == Some(&true);
        drop(devices);
        if is_lost { Code::ERROR_DEVICE_LOST } else { next() }
    };
    "vkDeviceWaitIdle" PFN_vkDeviceWaitIdle
    device_idle(device: vk::Device) -> Code = |next| recorded("idle", true, next);
    "vkQueueWaitIdle" PFN_vkQueueWaitIdle
    queue_idle(queue: vk::Queue) -> Code = |next| recorded("idle", true, next);
    "vkWaitSemaphores" PFN_vkWaitSemaphores
    wait_for_semaphores(device: vk::Device, info: *const vk::SemaphoreWaitInfo<'_>, nanos: u64) -> Code = |next| {
        recorded("wait", nanos > 0, next)
    };
    "vkWaitForFences" PFN_vkWaitForFences
    wait_for_fences(device: vk::Device, count: u32, fences: *const vk::Fence, all: vk::Bool32, nanos: u64) -> Code = |next| {
        recorded("wait", nanos > 0, next)
    };
    "vkCreateGraphicsPipelines" PFN_vkCreateGraphicsPipelines
    compile(device: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::GraphicsPipelineCreateInfo<'_>, allocator: Allocator<'_>, made: *mut vk::Pipeline) -> Code = |next| {
        recorded("compile", true, next)
    };
    "vkAllocateMemory" PFN_vkAllocateMemory
    allocate(device: vk::Device, info: *const vk::MemoryAllocateInfo<'_>, allocator: Allocator<'_>, made: *mut vk::DeviceMemory) -> Code = |next| {
        if holds((*info).p_next, vk::StructureType::IMPORT_MEMORY_FD_INFO_KHR) && has(Fault::NoImport) {
            return Code::ERROR_INVALID_EXTERNAL_HANDLE;
        }
        let is_exported = holds((*info).p_next, vk::StructureType::EXPORT_MEMORY_ALLOCATE_INFO);
        recorded(if is_exported { "export" } else { "allocate" }, true, next)
    };
    "vkCmdCopyImageToBuffer" PFN_vkCmdCopyImageToBuffer
    read_back(commands: vk::CommandBuffer, image: vk::Image, layout: vk::ImageLayout, buffer: vk::Buffer, count: u32, regions: *const vk::BufferImageCopy) = |next| {
        record("read-back", &[(*regions).image_extent.width]);
        next();
    };
    "vkCreateSwapchainKHR" PFN_vkCreateSwapchainKHR
    create_swapchain(device: vk::Device, info: *const vk::SwapchainCreateInfoKHR<'_>, allocator: Allocator<'_>, made: *mut vk::SwapchainKHR) -> Code = |next| {
        let code = if has(Fault::NoSwapchain) { Code::ERROR_INITIALIZATION_FAILED } else { next() };
        if code == Code::SUCCESS {
            record("swapchain", &[(*info).image_extent.width]);
            WIDTHS.lock().unwrap().insert(*made, (*info).image_extent.width);
        }
        code
    };
    "vkAcquireNextImageKHR" PFN_vkAcquireNextImageKHR
    acquire(device: vk::Device, swapchain: vk::SwapchainKHR, nanos: u64, semaphore: vk::Semaphore, fence: vk::Fence, index: *mut u32) -> Code = |next| {
        if has(Fault::Hidden(width(swapchain))) {
            std::thread::sleep(Duration::from_nanos(nanos));
            return if nanos == 0 { Code::NOT_READY } else { Code::TIMEOUT };
        }
        match next() {
            Code::SUCCESS if has(Fault::Suboptimal) => Code::SUBOPTIMAL_KHR,
            code => code,
        }
    };
    "vkQueuePresentKHR" PFN_vkQueuePresentKHR
    present(queue: vk::Queue, info: *const vk::PresentInfoKHR<'_>) -> Code = |next| {
        let swapchains = std::slice::from_raw_parts((*info).p_swapchains, (*info).swapchain_count as usize);
        let widths: Vec<_> = swapchains.iter().copied().map(width).collect();
        if widths.iter().any(|&width| has(Fault::SlowPresent(width))) {
            std::thread::sleep(Duration::from_millis(150));
        }
        while widths.iter().any(|&width| has(Fault::HungPresent(width))) {
            std::thread::sleep(Duration::from_millis(10));
        }
        record("present", &widths);
        next()
    };
}

fn recorded(name: &str, counts: bool, next: impl FnOnce() -> Code) -> Code {
    if counts {
        record(name, &[]);
    }
    next()
}

fn width(swapchain: vk::SwapchainKHR) -> u32 {
    WIDTHS.lock().unwrap().get(&swapchain).copied().unwrap_or_default()
}

/// Only the validation layer makes it the test adapter, so that no test passes for lack of that.
fn disguise(properties: &mut vk::PhysicalDeviceProperties) {
    if std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains("libVkLayer_khronos_validation")) {
        properties.device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
        properties.device_name = [0; 256];
        properties.device_name.iter_mut().zip(NAME.bytes()).for_each(|(place, byte)| *place = byte as _);
    }
}

/// # Safety
///
/// `object` must be a live device or queue, whose first word points to its dispatch table.
unsafe fn table(object: impl Handle) -> usize {
    // SAFETY: by the caller's word.
    unsafe { *(object.as_raw() as *const usize) }
}

/// # Safety
///
/// `chain` must be a valid chain of Vulkan structures.
unsafe fn holds(chain: *const c_void, kind: vk::StructureType) -> bool {
    // SAFETY: by the caller's word.
    let follow = |link: *const vk::BaseInStructure<'_>| unsafe { link.cast::<vk::BaseInStructure<'_>>().as_ref() };
    std::iter::successors(follow(chain.cast()), |link| follow(link.p_next)).any(|link| link.s_type == kind)
}
