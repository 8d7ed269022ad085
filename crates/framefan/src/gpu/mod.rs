//! The device, and the engine's own work on it.

mod adapter;
mod batch;
pub(crate) mod census;
mod device;
pub(crate) mod external;
mod open;
mod passes;
mod per_device;
pub mod render;
mod wait;

pub use {adapter::Adapter, device::Gpu, per_device::PerDevice};
pub(crate) use {
    batch::CommandBatch,
    device::{Loss, contain},
    open::Successor,
    passes::{DitherPass, Importer, MapPass, Readback, ReadbackRing, ScalePass, Tables, Uploader, precompile},
    per_device::release_lost,
    wait::Presenting,
};
