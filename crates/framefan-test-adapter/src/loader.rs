//! The layer's place in the loader's chain.

#![allow(unsafe_code, reason = "it is called by the Vulkan loader, and calls the next layer")]

use ash::vk::{self, Handle};
use std::{
    collections::BTreeMap,
    ffi::{CStr, c_char, c_void},
    sync::{Mutex, OnceLock},
};

/// The next layer's functions by name, noted as the loader asks for ours. The layer is meant for
/// one driver, so all of its devices have the same.
static NEXT: Mutex<BTreeMap<String, unsafe extern "system" fn()>> = Mutex::new(BTreeMap::new());
static NEXT_FOR_INSTANCE: OnceLock<vk::PFN_vkGetInstanceProcAddr> = OnceLock::new();
static NEXT_FOR_DEVICE: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

/// `VkLayerInstanceCreateInfo` and `VkLayerDeviceCreateInfo`, as far as a link goes.
#[repr(C)]
struct LayerInfo {
    kind: vk::StructureType,
    next: *mut Self,
    /// Zero if `link` is one.
    function: u32,
    link: *const Link,
}

#[repr(C)]
struct Link {
    next: *const Self,
    for_instance: vk::PFN_vkGetInstanceProcAddr,
    /// In a device's link.
    for_device: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// The next layer's function of that name, as the type of the same name.
macro_rules! next {
    ($kind:ident) => {
        std::mem::transmute::<unsafe extern "system" fn(), ash::vk::$kind>(crate::loader::find(stringify!($kind)))
    };
}
pub(crate) use next;

pub(crate) fn find(kind: &str) -> unsafe extern "system" fn() {
    NEXT.lock().unwrap()[kind.trim_start_matches("PFN_")]
}

/// Takes this layer's link out of a creation's chain.
///
/// # Safety
///
/// `chain` must be the loader's, with a link of that `kind`.
unsafe fn take_link<'a>(chain: *const c_void, kind: vk::StructureType) -> &'a Link {
    let mut info = chain.cast::<LayerInfo>().cast_mut();
    // SAFETY: by the caller's word the walk ends at a link, which the loader means each layer to advance.
    unsafe {
        while (*info).kind != kind || (*info).function != 0 {
            info = (*info).next;
        }
        let link = &*(*info).link;
        (*info).link = link.next;
        link
    }
}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    // SAFETY: the loader's arguments, passed on.
    unsafe {
        let link = take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        NEXT_FOR_INSTANCE.get_or_init(|| link.for_instance);
        note(c"vkCreateInstance", (link.for_instance)(vk::Instance::null(), c"vkCreateInstance".as_ptr()));
        next!(PFN_vkCreateInstance)(info, allocator, instance)
    }
}

/// Joins a new device's chain.
///
/// # Safety
///
/// `info` must be the loader's.
pub(crate) unsafe fn link_device(info: &vk::DeviceCreateInfo<'_>) {
    // SAFETY: by the caller's word.
    let link = unsafe { take_link(info.p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO) };
    NEXT_FOR_DEVICE.get_or_init(|| link.for_device.expect("a device's link"));
}

/// Gives ours in the place of the next layer's function, if we have one.
fn note(name: &CStr, theirs: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    let name = name.to_str().ok()?;
    let name = name.strip_suffix("KHR").filter(|core| core.ends_with(['2', 's'])).unwrap_or(name);
    let (theirs, ours) = (theirs?, own(name));
    if ours.is_some() {
        NEXT.lock().unwrap().insert(name.to_owned(), theirs);
    }
    ours.or(Some(theirs))
}

fn own(name: &str) -> vk::PFN_vkVoidFunction {
    let function = match name {
        "vkCreateInstance" => create_instance as *const (),
        "vkGetInstanceProcAddr" => framefan_instance_function as *const (),
        "vkGetDeviceProcAddr" => framefan_device_function as *const (),
        name => crate::calls::own(name)?,
    };
    // SAFETY: each is a function, which its caller gives its true type again.
    Some(unsafe { std::mem::transmute::<*const (), unsafe extern "system" fn()>(function) })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn framefan_instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader's arguments, passed on.
    unsafe {
        let text = CStr::from_ptr(name);
        let Some(next) = NEXT_FOR_INSTANCE.get().filter(|_| !instance.is_null()) else {
            return own(text.to_str().ok()?);
        };
        // A device's functions are noted from a device: an instance's may lead back to the top of the chain.
        let is_instances = text == c"vkCreateDevice" || text.to_bytes().starts_with(b"vkGetPhysicalDevice");
        let theirs = next(instance, name);
        if is_instances { note(text, theirs) } else { own(text.to_str().ok()?).or(theirs) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn framefan_device_function(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
    // SAFETY: the loader's arguments, passed on.
    unsafe { note(CStr::from_ptr(name), NEXT_FOR_DEVICE.get()?(device, name)) }
}
