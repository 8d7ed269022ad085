use crate::{
    core::{Rate, Size},
    engine::OutputId,
    sink::{OutputTracker, Route},
};
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// A place elsewhere, such as a browser's page, that reports what it displayed. It is in the
/// statistics until its id is removed from the engine.
pub struct Viewer {
    pub(crate) id: OutputId,
    pub(crate) tracker: Arc<OutputTracker>,
}

impl Viewer {
    /// For [`Engine::remove`](crate::Engine::remove).
    pub fn id(&self) -> OutputId {
        self.id
    }

    /// It displayed a new picture this long ago.
    pub fn shown(&self, ago: Duration) {
        self.tracker.measured.store(true, SeqCst);
        self.tracker.meter.lock().shown(self.tracker.clock.now().saturating_sub(ago), Rate::DEFAULT.period());
    }

    /// It passed over `count` pictures.
    pub fn skipped(&self, count: u64) {
        self.tracker.meter.lock().skipped(count);
    }

    /// It has a new size.
    pub fn resize(&self, size: Size) {
        *self.tracker.chosen.lock() = Some((size, Route::Bitmap));
    }
}

impl std::fmt::Debug for Viewer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Viewer").field("id", &self.id).finish_non_exhaustive()
    }
}
