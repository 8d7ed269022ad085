//! FFmpeg, in a process of its own so that a broken file cannot take the show down.

mod description;
mod input;
mod lifetime;
mod nut;
mod probe;
mod process;
mod run;
mod threads;

pub(crate) use input::Input;
pub use process::stop_child_processes;
pub(super) use {
    probe::{NO_VIDEO, Probe, Seeking, best_variant, ffprobe},
    process::{ChildProcess, STOPPED, Stopper, is_ending},
    run::{Decoded, Job, Next, POLL, Run, is_tiny, may_have_hardware},
    threads::Load,
};
