//! A window of our own inside one that belongs to another toolkit or process.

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
mod watch;

pub use parent::Parent;
pub(crate) use {
    os::ChildWindow,
    watch::{ChildEvent, Watch},
};
