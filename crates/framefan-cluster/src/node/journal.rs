//! All that it takes to play a show as the others do, without the server. The cache keeps that of the show on air.

use crate::{
    base::spawn,
    messages::{Commands, MOST_COMMANDS, Start, decode, encode},
};
use framefan::{
    Error, Result,
    replica::{Entry, Snapshot},
};
use framefan_show::WholeFile;
use serde::{Deserialize, Serialize};
use std::{
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, Sender, channel},
    thread::JoinHandle,
    time::Duration,
};

const FILE: &str = "journal.json";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Journal {
    pub start: Start,
    pub snapshot: Option<Snapshot>,
    /// Those after the snapshot.
    pub entries: Vec<Entry>,
    /// The seconds by which the wall clock was ahead of the cluster's.
    pub ahead: f64,
}

impl Journal {
    pub(super) fn new(start: Start) -> Self {
        Self { start, snapshot: None, entries: Vec::new(), ahead: 0.0 }
    }

    pub(super) fn load(cache: &Path) -> Option<Self> {
        let bytes = std::fs::read(cache.join(FILE)).ok()?;
        decode(&bytes).map_err(|error| tracing::warn!("the cache's journal is left out: {error}")).ok()
    }

    /// That of its snapshot, or of the start.
    pub(super) fn agreed_time(&self) -> Duration {
        self.snapshot.as_ref().map_or(self.start.at, |own| own.at)
    }

    /// Takes the record at `place` in the log, and gives its entries unless it has had them.
    pub(super) fn add(&mut self, place: u64, Commands { at, commands, .. }: Commands) -> &[Entry] {
        let (count, first) = (self.entries.len(), place.saturating_mul(MOST_COMMANDS));
        let latest = self.entries.last().map(|entry| entry.number).or(self.snapshot.as_ref().map(|own| own.after));
        if latest.is_none_or(|latest| latest < first) {
            let numbered = commands.into_iter().zip(first..first.saturating_add(MOST_COMMANDS));
            self.entries.extend(numbered.map(|(command, number)| Entry { number, at, command }));
        }
        &self.entries[count..]
    }

    /// `None` if it has a later one. Otherwise, whether it tells anything new.
    pub(super) fn adopt(&mut self, snapshot: &Snapshot) -> Option<bool> {
        if self
            .snapshot
            .as_ref()
            .is_some_and(|known| known.at > snapshot.at || known.after > snapshot.after || known == snapshot)
        {
            return None;
        }
        self.entries.retain(|entry| entry.number > snapshot.after);
        Some(self.snapshot.replace(snapshot.clone()).is_none_or(|known| !known.is_like(snapshot)))
    }

    /// Whether a snapshot is newer than its own, and has missed no entry.
    pub(super) fn would_gain_by(&self, snapshot: &Snapshot) -> bool {
        self.snapshot.as_ref().is_none_or(|known| known.at < snapshot.at && known.after <= snapshot.after)
            && self.entries.iter().all(|entry| entry.number <= snapshot.after || entry.at > snapshot.at)
    }
}

/// Stores journals on a thread of its own, so that no command waits for the disk. Dropping it waits for the last.
pub(super) struct Writer {
    thread: Option<(Sender<Journal>, JoinHandle<()>)>,
    failures: Receiver<Error>,
}

impl Writer {
    pub(super) fn start(cache: PathBuf) -> Result<Self> {
        let ((journals, waiting), (failed, failures)) = (channel::<Journal>(), channel());
        let write = move || {
            for journal in &waiting {
                let latest = encode(&waiting.try_iter().last().unwrap_or(journal));
                WholeFile::create(cache.join(FILE))
                    .and_then(|file| file.write(latest))
                    .map_err(|error| failed.send(error))
                    .ok();
            }
        };
        Ok(Self { thread: Some((journals, spawn("framefan-journal", write)?)), failures })
    }

    pub(super) fn store(&self, journal: Journal) {
        self.thread.as_ref().map(|(journals, _)| journals.send(journal).ok());
    }

    pub(super) fn take_failure(&self) -> Option<Error> {
        self.failures.try_iter().last()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some((journals, thread)) = self.thread.take() {
            drop(journals);
            thread.join().ok();
        }
    }
}
