//! What Framefan plays: built-in scenes, images, video and shader files.
//!
//! [`open`] turns what a user types into a source for a [`framefan::Engine`] or a
//! [`framefan::Renderer`]. Video needs `ffmpeg` and `ffprobe`, 5.1 or later, on the `PATH`.

mod hud;
mod open;
mod recorder;
mod scenes;
mod shader;
mod still;
mod text;
mod video;
mod whole_file;

pub use {
    hud::Hud,
    open::{Options, check, open},
    recorder::Recorder,
    whole_file::WholeFile,
};

#[doc(hidden)]
pub use video::stop_child_processes;

use framefan::{Error, ErrorKind};
use std::fmt::Display;

/// The source that the user calls `name` cannot be played.
fn unplayable(name: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Source, format!("cannot play {name}: {cause}"))
}

/// No lock here guards a half-made change, so a panic elsewhere need not spread.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
