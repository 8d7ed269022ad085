//! A Vulkan layer that reports any adapter as a discrete GPU, so that tests run the code for
//! hardware adapters with real pixels. It also records what a program asks of the driver, and on
//! which thread, and brings about faults that a software driver never has.
//!
//! The loader finds the layer's library on the path that `cargo test` sets.

#![cfg(target_os = "linux")]

mod calls;
mod chain;
mod control;
mod loader;

pub use control::{Adapter, Call, Fault, NAME};
