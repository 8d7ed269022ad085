//! Runs a show with its outputs: windows, monitors that come and go, senders, keys and edits.

mod builder;
mod desktop;
mod outputs;
mod overlay;
mod own_source;
mod running;
mod session;
mod spec;

pub use {
    builder::{Runner, run},
    desktop::{Monitor, monitors},
    running::RunningShow,
};
