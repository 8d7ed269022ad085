//! Follows the host's pointers. Each function here takes one that is null, which is an error, or
//! valid as the header describes it, and stays so for `'a`.

use crate::status::{Failure, Outcome};
use std::{
    ffi::{CStr, c_char},
    mem::MaybeUninit,
};

/// No version of any struct will be larger. It catches a `struct_size` that was never set.
const LARGEST_STRUCT: usize = 1024;

/// A struct that can grow at its end.
///
/// # Safety
///
/// It is `repr(C)`, begins with its size as a `usize`, has no padding, and is valid with any bytes.
pub(crate) unsafe trait Extensible: Copy {
    /// Its size in the first version, which must be accepted for ever.
    const FIRST_SIZE: usize;
}

fn null(what: &str) -> Failure {
    Failure::invalid(format!("{what} is null"))
}

/// Reads an older or a newer version of a struct. Fields that the caller lacks are zero.
pub(crate) unsafe fn versioned<T: Extensible>(pointer: *const T, what: &str) -> Outcome<T> {
    // SAFETY: every version begins with its size.
    let size = *unsafe { pointer.cast::<usize>().as_ref() }.ok_or_else(|| null(what))?;
    if !(T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size) {
        return Err(Failure::invalid(format!("{what} has a struct_size of {size}; set it to the struct's sizeof")));
    }
    // SAFETY: the caller's struct is as long as it says.
    let (known, newer) = unsafe { items(pointer.cast::<u8>(), size, what) }?.split_at(size.min(size_of::<T>()));
    if newer.iter().any(|&byte| byte != 0) {
        return Err(Failure::invalid(format!("{what} sets fields that need a newer Framefan library")));
    }
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: `known` is no longer than a `T`, which is valid with any bytes.
    unsafe {
        value.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
        Ok(value.assume_init())
    }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Outcome<&'a str> {
    // SAFETY: the same contract.
    unsafe { optional_text(pointer, what) }?.ok_or_else(|| null(what))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, what: &str) -> Outcome<Option<&'a str>> {
    // SAFETY: it is not null, so it ends in zero.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose().map_err(|_| Failure::invalid(format!("{what} is not UTF-8")))
}

/// With a count of zero, the pointer may be null.
pub(crate) unsafe fn items<'a, T>(pointer: *const T, count: usize, what: &str) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(what)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Failure::invalid(format!("{what} is too long"))),
        // SAFETY: it points to `count` items.
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

/// Room for a result. Take it before doing the work, so that a null leaves nothing half done.
pub(crate) unsafe fn room<'a, T>(pointer: *mut T, what: &str) -> Outcome<&'a mut MaybeUninit<T>> {
    // SAFETY: it points to a `T` that nothing else uses.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| null(what))
}

pub(crate) unsafe fn buffer<'a>(pointer: *mut u8, length: usize, what: &str) -> Outcome<&'a mut [MaybeUninit<u8>]> {
    if pointer.is_null() {
        return Err(null(what));
    }
    // SAFETY: it points to `length` bytes that nothing else uses.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer.cast(), length) })
}
