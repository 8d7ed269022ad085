//! What the shaders that play have now, for pages that draw them too.

use super::loader::Version;
use jiff::civil::DateTime;
use parking_lot::Mutex;
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

#[derive(Clone)]
pub(crate) struct OnAir {
    pub version: Arc<Version>,
    /// These are of its latest step.
    pub time: Duration,
    pub frame: u64,
    pub period: Duration,
    pub date: DateTime,
}

/// For the whole process, since a page's server knows a source only by its name.
static PLAYING: Mutex<Vec<(PathBuf, Weak<Mutex<OnAir>>)>> = Mutex::new(Vec::new());

impl OnAir {
    /// It can be found for as long as the result is kept.
    pub(super) fn publish(self, path: &Path) -> Arc<Mutex<Self>> {
        let (shared, mut playing) = (Arc::new(Mutex::new(self)), PLAYING.lock());
        playing.retain(|(_, own)| own.strong_count() > 0);
        playing.push((path.to_owned(), Arc::downgrade(&shared)));
        shared
    }

    /// The first that was opened from this path, and still is.
    pub(crate) fn find(path: &Path) -> Option<Self> {
        let found = PLAYING.lock().iter().filter(|(own, _)| own == path).find_map(|(_, shared)| shared.upgrade());
        found.map(|shared| shared.lock().clone())
    }
}
