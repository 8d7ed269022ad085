//! Framefan's C ABI. `include/framefan.h` is generated from this crate, and states its rules.

#![allow(unsafe_code, reason = "exports C functions, which take pointers")]
#![allow(clippy::missing_safety_doc, reason = "one contract holds for all: pointers are null or as the header says")]

mod added;
mod choices;
mod control;
mod engine;
mod handles;
#[cfg(test)]
mod header;
mod pointers;
mod push;
mod reader;
mod reports;
mod sender;
mod status;
mod view;

pub use {
    choices::*,
    control::*,
    engine::*,
    push::{Frame, framefan_engine_push},
    reader::*,
    reports::*,
    sender::*,
    status::{Status, framefan_last_error, framefan_status_name},
    view::*,
};

/// A panic has already become an error, and no lock here guards a half-made change.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
