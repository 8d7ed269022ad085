use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Names an output that was added. No two are alike, even across engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OutputId(pub(crate) u64);

/// Names one of an engine's canvases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CanvasId(pub(crate) u64);

impl CanvasId {
    /// The canvas of the source that the engine was started with.
    pub const MAIN: Self = Self(0);
}

/// A number above zero that no other call has given.
pub(super) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}
