//! Images, video and streams, in and out. FFmpeg runs in a process of its own, so that a broken
//! file cannot take the show down.

mod input;
mod process;
mod recorder;
mod still;
mod video;

pub(crate) use {input::Input, still::Still, video::Video};
pub use {process::stop_child_processes, recorder::Recorder};
