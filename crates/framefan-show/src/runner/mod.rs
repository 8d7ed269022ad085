//! Runs a show with its outputs: windows, monitors that come and go, senders, keys and edits.

mod action;
mod builder;
mod controls;
mod desktop;
mod outputs;
mod overlay;
mod own_source;
mod play_log;
mod resume;
mod running;
mod session;
mod spec;

pub(crate) use desktop::find_monitor;
pub use play_log::PlayLog;
pub use resume::Resume;
pub use {
    builder::{Runner, run},
    controls::{Controls, RunningControls, midi_inputs},
    desktop::{Monitor, monitors},
    running::RunningShow,
};
