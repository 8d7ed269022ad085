use crate::{OutputId, Rate, Route, Size, clock, lock, output::Link};
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// A place elsewhere, such as a browser's page, that reports what it displayed. It is in the
/// statistics until its id is removed from the engine.
pub struct Viewer {
    pub(crate) id: OutputId,
    pub(crate) link: Arc<Link>,
}

impl Viewer {
    /// For [`Engine::remove`](crate::Engine::remove).
    pub fn id(&self) -> OutputId {
        self.id
    }

    /// It displayed a new picture this long ago.
    pub fn shown(&self, ago: Duration) {
        self.link.measured.store(true, SeqCst);
        lock(&self.link.meter).shown(clock::now().saturating_sub(ago), Rate::DEFAULT.period());
    }

    /// It passed over `count` pictures.
    pub fn skipped(&self, count: u64) {
        lock(&self.link.meter).skipped(count);
    }

    /// It has a new size.
    pub fn resize(&self, size: Size) {
        *lock(&self.link.chosen) = Some((size, Route::Bitmap));
    }
}
