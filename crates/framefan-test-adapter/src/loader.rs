//! What the Vulkan loader calls.

#![allow(unsafe_code, reason = "it is called by the Vulkan loader, and calls the next layer")]

use crate::chain::{NEXT, NEXT_FOR_DEVICE, NEXT_FOR_INSTANCE, next, take_link};
use ash::vk::{self, Handle};
use std::ffi::{CStr, c_char};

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

/// Gives ours in the place of the next layer's function, if we have one.
fn note(name: &CStr, theirs: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    let name = name.to_str().ok()?;
    let name = name.strip_suffix("KHR").filter(|core| core.ends_with(['2', 's'])).unwrap_or(name);
    let theirs = theirs?;
    let ours = own(name);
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
