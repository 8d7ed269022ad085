//! Loads a file again whenever it is saved.

use super::{numbered, thread::is_cancelled};
use framefan::{Error, HealthEntry, Result, Step, Subject};
use parking_lot::Mutex;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

/// A version that is not taken within this time is being kept back.
const KEPT_BACK_AFTER: Duration = Duration::from_millis(500);

/// How often files are looked at, and how long they must stay the same to count as written.
#[derive(Clone, Copy)]
pub(crate) struct Polling {
    interval: Duration,
    settle: Duration,
}

impl Polling {
    /// For what an editor saves.
    pub(crate) const TEXT: Self = Self { interval: Duration::from_millis(60), settle: Duration::from_millis(25) };
    /// For what is copied in, perhaps over a network.
    pub(crate) const MEDIA: Self = Self { interval: Duration::from_millis(200), settle: Duration::from_secs(1) };
}

/// Tells whether any of some files has changed, come or gone. It goes by their names, so it does
/// not matter how an editor replaces them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Stamps(Vec<Option<(SystemTime, u64)>>);

impl Stamps {
    pub(crate) fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let stamp = |path: &Path| path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok();
        let of_sequence = |pattern: &Path| numbered::files(pattern).last().and_then(|last| stamp(last));
        Self(paths.into_iter().map(|path| stamp(&path).or_else(|| of_sequence(&path))).collect())
    }

    pub(crate) fn and(self, more: Self) -> Self {
        Self([self.0, more.0].concat())
    }
}

/// Whether a file has changed so lately that it may still be being copied.
pub(crate) fn may_be_arriving(path: &Path) -> bool {
    let age = path.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
    age.is_some_and(|age| age < Polling::MEDIA.settle)
}

/// Returns once a file that may be being copied has stopped changing, or nobody waits any more.
pub(crate) fn wait_until_whole(path: &Path) {
    while may_be_arriving(path) && !is_cancelled() {
        std::thread::sleep(Polling::TEXT.interval);
    }
}

/// A thread that loads each save at once, and keeps the newest good one. It ends when this is dropped.
pub(crate) struct Watch<T> {
    name: String,
    latest: Arc<Mutex<Latest<T>>>,
}

struct Latest<T> {
    /// With a time just before it was saved, and when it was loaded.
    newest: Option<(T, SystemTime, Instant)>,
    /// Of the latest save.
    refusal: Option<Error>,
}

impl<T: Send + 'static> Watch<T> {
    /// `known` was taken before the version in use was read.
    pub(crate) fn start(
        path: &Path,
        polling: Polling,
        mut known: Stamps,
        stamps: impl Fn() -> Stamps + Send + 'static,
        mut load: impl FnMut() -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let latest = Arc::new(Mutex::new(Latest { newest: None, refusal: None }));
        let owner = Arc::downgrade(&latest);
        let logged = path.display().to_string();
        let mut unchanged_at = SystemTime::now();
        super::thread::spawn("framefan-watch", move || {
            while owner.strong_count() > 0 {
                let looked_at = SystemTime::now();
                if stamps() != known {
                    while std::mem::replace(&mut known, stamps()) != known && owner.strong_count() > 0 {
                        std::thread::sleep(polling.settle);
                    }
                    let loaded = load().inspect(|_| tracing::info!(event = "edit", "reloaded {logged}"));
                    let Some(latest) = owner.upgrade() else { return };
                    let mut latest = latest.lock();
                    latest.refusal = loaded.as_ref().err().cloned();
                    let outdated =
                        loaded.ok().and_then(|version| latest.newest.replace((version, unchanged_at, Instant::now())));
                    drop((latest, outdated));
                }
                unchanged_at = looked_at;
                std::thread::sleep(polling.interval);
            }
        })?;
        Ok(Self { name: path.display().to_string(), latest })
    }

    /// The newest version, if there is one and `step` may have it.
    pub(crate) fn take(&self, step: &Step) -> Option<T> {
        self.latest.lock().newest.take_if(|(_, saved, _)| step.takes_edit(*saved)).map(|(version, ..)| version)
    }

    pub(crate) fn health(&self) -> HealthEntry {
        let Latest { newest, refusal } = &*self.latest.lock();
        let is_kept_back = newest.as_ref().is_some_and(|(.., loaded)| loaded.elapsed() > KEPT_BACK_AFTER);
        let refused = refusal.as_ref().map(|error| format!("the edit is not taken: {error}"));
        let kept_back = is_kept_back
            .then(|| format!("the edit of {} is good, and waits for a reload or for the pause to end", self.name));
        HealthEntry::new(Subject::Edit, &self.name).warning(refused.or(kept_back))
    }
}
