//! The picture inside a window that belongs to another toolkit or process.
//!
//! A [`View`] is a child window of the engine's own in such a [`Parent`]. The host's UI thread has
//! no part in showing it, and mouse and keyboard go to the host as if it were not there.

#[cfg(not(any(target_os = "linux", windows)))]
#[path = "unsupported.rs"]
mod os;
#[cfg(windows)]
#[path = "win32.rs"]
mod os;
#[cfg(target_os = "linux")]
#[path = "x11/mod.rs"]
mod os;
mod parent;
mod view;
mod watch;

pub use {parent::Parent, view::View};
