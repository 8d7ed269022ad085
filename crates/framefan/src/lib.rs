//! Renders a GPU picture once and shows it evenly in any number of windows.
//!
//! - Implement [`Source`] and start an [`Engine`], which draws on a thread of its own. Add and
//!   remove [`Output`]s while it runs, and read its [`Stats`].
//! - An application that owns its device and loop hands textures to a [`Fanout`] instead.
//! - [`share`] passes frames to other processes.
//! - A [`Renderer`] draws the same frames into memory, with no display and no clock.
//!
//! Sizes are physical pixels. Pictures are in linear light with premultiplied alpha.

mod bitmap;
mod canvas;
pub mod child;
mod clock;
mod control;
mod cpu;
mod engine;
mod error;
mod external;
mod fanout;
mod geometry;
mod gpu;
mod layout;
mod mapping;
mod native;
mod nested;
mod output;
mod passes;
mod pixels;
mod present;
mod profile;
mod renderer;
mod settings;
pub mod share;
mod smooth;
mod source;
mod stage;
mod stats;

pub use {
    control::{Command, Edge, Graph, Incident, Parameter, ParameterKind, State, Timeline},
    engine::Engine,
    error::{Error, ErrorKind, Result},
    fanout::Fanout,
    framefan_time::{Figures, ParseRateError, Rate, Spread},
    geometry::Size,
    gpu::{Adapter, Gpu},
    layout::Fit,
    mapping::Mapping,
    output::{Output, OutputId, Route},
    pixels::{Matrix, Pixels, Subsampling, YuvFormat},
    renderer::Renderer,
    settings::Settings,
    smooth::{Smoothing, SmoothingStats},
    source::{AnySource, Frame, Picture, Pointer, Source, SourceInfo, Step},
    stats::{OutputStats, Stats},
};
pub use {raw_window_handle, wgpu};

/// Shared with Framefan's other crates. Not part of the API: it may change in any release.
#[doc(hidden)]
pub mod internal {
    #[cfg(windows)]
    pub use crate::native::win32::monitor_refresh;
    pub use crate::{
        cpu::Dissolve,
        engine::Viewer,
        gpu::PerDevice,
        nested::{Feed, Mirror},
        passes::kit::*,
        profile::{Sample, profile},
        share::directory::check_name as check_sender_name,
        source::panic_text,
    };

    /// The name of threads whose panics become errors, and so need no report of their own.
    pub const CONTAINED_THREAD: &str = "framefan-compile";

    /// Runs `work`, and returns the first error that it causes on the device.
    pub fn checked<T>(gpu: &crate::Gpu, work: impl FnOnce() -> crate::Result<T>) -> crate::Result<T> {
        gpu.checked(work)
    }

    /// Sets a parameter as [`Command::set`](crate::Command::set) would.
    pub fn set_from_text(source: &mut crate::AnySource, name: &str, text: &str) -> crate::Result<()> {
        let state = crate::State { parameters: source.parameters(), ..Default::default() };
        source.obey(&crate::Command::set(name, text).resolve(&state)?, std::time::Duration::ZERO)
    }
}

/// A panic elsewhere must not stop the show, and no lock here guards a half-made change.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<std::thread::JoinHandle<T>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}
