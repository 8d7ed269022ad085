//! The layer's place in the loader's chain.

#![allow(unsafe_code, reason = "it is called by the Vulkan loader, and calls the next layer")]

use ash::vk::{self};
use std::{
    collections::BTreeMap,
    ffi::c_void,
    sync::{Mutex, OnceLock},
};

/// The next layer's functions by name, noted as the loader asks for ours. The layer is meant for
/// one driver, so all of its devices have the same.
pub(crate) static NEXT: Mutex<BTreeMap<String, unsafe extern "system" fn()>> = Mutex::new(BTreeMap::new());
pub(crate) static NEXT_FOR_INSTANCE: OnceLock<vk::PFN_vkGetInstanceProcAddr> = OnceLock::new();
pub(crate) static NEXT_FOR_DEVICE: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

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
pub(crate) struct Link {
    next: *const Self,
    pub for_instance: vk::PFN_vkGetInstanceProcAddr,
    /// In a device's link.
    for_device: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// The next layer's function of that name, as the type of the same name.
macro_rules! next {
    ($kind:ident) => {
        std::mem::transmute::<unsafe extern "system" fn(), ash::vk::$kind>(crate::chain::find(stringify!($kind)))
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
pub(crate) unsafe fn take_link<'a>(chain: *const c_void, kind: vk::StructureType) -> &'a Link {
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
