//! What Framefan plays: built-in scenes, images, video, shaders and show files.
//!
//! [`open`] turns what a user types into a source for a [`framefan::Engine`] or a
//! [`framefan::Renderer`]. Video needs `ffmpeg` and `ffprobe`, 5.1 or later, on the `PATH`.

mod compiler;
mod hud;
mod open;
#[doc(hidden)]
pub mod page;
mod recorder;
mod scenes;
mod shader;
mod still;
mod text;
pub mod timeline;
mod video;
mod watch;
mod whole_file;

pub use {
    hud::Hud,
    open::{Options, check, open},
    recorder::Recorder,
};

#[doc(hidden)]
pub use {video::stop_child_processes, whole_file::WholeFile};

use framefan::{Error, ErrorKind};
use std::fmt::Display;

/// Where `render`'s calendar starts, so that it is the same on every run.
const OFFLINE_DATE: jiff::civil::DateTime = jiff::civil::DateTime::constant(2000, 1, 1, 12, 0, 0, 0);

/// The source that the user calls `name` cannot be played.
fn unplayable(name: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Source, format!("cannot play {name}: {cause}"))
}

/// No lock here guards a half-made change, so a panic elsewhere need not spread.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> framefan::Result<std::thread::JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}
