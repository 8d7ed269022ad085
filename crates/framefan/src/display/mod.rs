//! Windows: the window systems, swapchains, and child windows in other toolkits.

pub(crate) mod child;
mod native;
mod present;
mod window;

#[cfg(windows)]
pub use native::win32::monitor_refresh;
pub(crate) use {
    native::{Displays, Window},
    present::{Pace, Presenters},
    window::WindowSink,
};
