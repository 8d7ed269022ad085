use std::fmt;

/// A window to show the picture in: an X11 window id, or an `HWND`.
///
/// Whether there is such a window is checked when a [`View`](crate::child::View) is attached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parent(pub(super) u64);

impl Parent {
    /// The window with this id or handle.
    pub const fn new(handle: u64) -> Self {
        Self(handle)
    }
}

impl fmt::Display for Parent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
