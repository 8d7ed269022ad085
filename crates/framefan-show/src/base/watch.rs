//! Loads a file again whenever it is saved.

use framefan::Result;
use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{Receiver, channel},
    },
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(60);
/// Lets an editor finish writing.
const SETTLE: Duration = Duration::from_millis(25);

/// Tells whether any of some files has changed, come or gone. It goes by their names, so it does
/// not matter how an editor replaces them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stamps(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Stamps {
    pub(crate) fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let stamp = |path: &Path| path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
        Self(paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect())
    }
}

/// A thread that gives each new version, or why there is none. It ends when this is dropped.
pub(crate) struct Watch<T> {
    versions: Receiver<Result<T>>,
    _alive: Arc<()>,
}

impl<T: Send + 'static> Watch<T> {
    /// `known` was taken before the version in use was read.
    pub(crate) fn start(
        mut known: Stamps,
        stamps: impl Fn() -> Stamps + Send + 'static,
        mut load: impl FnMut() -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let (sender, versions) = channel();
        let alive = Arc::new(());
        let owner = Arc::downgrade(&alive);
        super::thread::spawn("framefan-watch", move || {
            while owner.strong_count() > 0 {
                if stamps() != known {
                    std::thread::sleep(SETTLE);
                    known = stamps();
                    sender.send(load()).ok();
                }
                std::thread::sleep(INTERVAL);
            }
        })?;
        Ok(Self { versions, _alive: alive })
    }

    pub(crate) fn next(&self) -> Option<Result<T>> {
        self.versions.try_recv().ok()
    }
}
