//! Fetches and opens the show that is wanted next, on a thread of its own.

use super::Node;
use crate::{
    base::{block_on, spawn},
    cache::Cache,
    messages::Version,
    store::Store,
};
use framefan::{Error, ErrorKind, Replica, Result};
use framefan_show::Published;
use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};
use tokio::sync::{Mutex, oneshot};

const RETRY_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Loader {
    node: Node,
    /// One fetch at a time changes it.
    cache: Arc<Mutex<Cache>>,
    job: Option<(Version, Progress)>,
}

enum Progress {
    /// Dropping it calls the fetch off. With why the last try failed.
    Loading(oneshot::Receiver<Result<Published>>, Option<Error>),
    Ready(Box<Published>),
    /// With when it is tried again, if that can help.
    Failed(Error, Option<Instant>),
}

impl Loader {
    pub(super) fn new(node: Node, cache: Cache) -> Self {
        Self { node, cache: Arc::new(Mutex::new(cache)), job: None }
    }

    /// Sees to it that `wanted` gets ready. `on_air` are the hashes of the shows that must stay in the cache.
    pub(super) fn update(&mut self, wanted: Option<&Version>, on_air: Vec<String>, replica: Weak<Replica>) {
        let kept = self.job.take().filter(|(version, _)| Some(version) == wanted).map(|(_, progress)| progress);
        let Some(version) = wanted else { return };
        let progress = match kept {
            Some(Progress::Loading(mut outcome, before)) => match outcome.try_recv() {
                Err(oneshot::error::TryRecvError::Empty) => Progress::Loading(outcome, before),
                Err(_) => Progress::Failed(crate::base::refusal("opening it has panicked"), None),
                Ok(Ok(show)) => Progress::Ready(Box::new(show)),
                Ok(Err(error)) if error.kind() == ErrorKind::System => {
                    Progress::Failed(error, Some(Instant::now() + RETRY_AFTER))
                }
                Ok(Err(error)) => Progress::Failed(error, None),
            },
            Some(Progress::Failed(error, Some(due))) if Instant::now() >= due => {
                self.begin(version, on_air, replica, Some(error))
            }
            Some(progress) => progress,
            None => self.begin(version, on_air, replica, None),
        };
        self.job = Some((version.clone(), progress));
    }

    fn begin(&self, version: &Version, on_air: Vec<String>, replica: Weak<Replica>, before: Option<Error>) -> Progress {
        let (node, cache, hash) = (self.node.clone(), self.cache.clone(), version.hash.clone());
        let (mut answer, outcome) = oneshot::channel();
        let load = move || {
            let fetch = async {
                let cache = cache.lock().await;
                let path = match cache.find(&hash) {
                    Some(path) => path,
                    // On a connection of its own, so that no command waits behind a film.
                    None => cache.fetch(&Store::open(&node.cluster.connect().await?).await?, &hash, &on_air).await?,
                };
                Ok(Some((path, cache.folder.join("recordings"))))
            };
            let fetched = block_on(async {
                tokio::select! { fetched = fetch => fetched, () = answer.closed() => Ok(None) }
            });
            let open = |(path, recordings): (std::path::PathBuf, std::path::PathBuf)| {
                let mut show = Published::open(&path, &node.name, &node.allowed, &recordings)?;
                replica.upgrade().map(|replica| replica.prepare(&mut show.source)).transpose().map(|_| show)
            };
            if let Some(fetched) = fetched.transpose() {
                answer.send(fetched.and_then(open)).ok();
            }
        };
        match spawn("framefan-fetch", load) {
            Ok(_) => Progress::Loading(outcome, before),
            Err(error) => Progress::Failed(error, Some(Instant::now() + RETRY_AFTER)),
        }
    }

    pub(super) fn is_for(&self, version: Option<&Version>) -> bool {
        self.job.as_ref().is_some_and(|(own, _)| Some(own) == version)
    }

    /// Has a show that was refused tried again.
    pub(super) fn forget_failure(&mut self) {
        self.job.take_if(|(_, progress)| matches!(progress, Progress::Failed(..)));
    }

    pub(super) fn take(&mut self, version: &Version) -> Option<Published> {
        match self.job.take_if(|(own, progress)| own == version && matches!(progress, Progress::Ready(_)))? {
            (_, Progress::Ready(show)) => Some(*show),
            _ => None,
        }
    }

    /// The hashes of the version that is ready and of the one that is refused, and what is wrong.
    pub(super) fn report(&self) -> (Option<String>, Option<String>, Option<String>) {
        let Some((version, progress)) = &self.job else { return Default::default() };
        let (hash, trouble) =
            (Some(version.hash.clone()), |error| Some(format!("cannot play {}: {error}", version.title())));
        match progress {
            Progress::Ready(_) => (hash, None, None),
            Progress::Loading(_, before) => (None, None, before.as_ref().and_then(trouble)),
            Progress::Failed(error, retry) => (None, hash.filter(|_| retry.is_none()), trouble(error)),
        }
    }
}
