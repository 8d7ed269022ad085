//! Framefan's C ABI. `include/framefan.h` is generated from this crate, and states its rules.

#![allow(unsafe_code, reason = "exports C functions, which take pointers")]
#![allow(clippy::missing_safety_doc, reason = "one contract holds for all: pointers are null or as the header says")]

mod choices;
mod control;
mod engine;
mod handles;
#[cfg(test)]
mod header;
mod output_guard;
mod outputs;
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
    outputs::*,
    push::{Frame, framefan_engine_push},
    reader::*,
    reports::*,
    sender::*,
    status::{Status, framefan_last_error, framefan_status_name},
    view::*,
};
