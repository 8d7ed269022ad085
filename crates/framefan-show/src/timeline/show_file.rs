//! A show file that plays, and follows the disk.

use super::{
    Destination, Placement, calibration, file,
    keys::KeyAction,
    plan::Plan,
    problems::{Problem, Weight},
    references,
};
use crate::base::{
    Chain, Openers, unplayable,
    watch::{Polling, Stamps, Watch},
};
use framefan::{HealthEntry, Result, Step};
use parking_lot::Mutex;
use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, SystemTime},
};

/// A save that takes something away may be only half written, so it has to stay this long.
const SETTLE: Duration = Duration::from_millis(600);

/// What a playing show file says beside its picture, as of the last good save: its outputs and keys.
/// It comes from [`Options::open_with_file`](crate::Options::open_with_file).
#[derive(Clone)]
pub struct ShowFile(Arc<Mutex<Arc<Plan>>>);

/// Reads each save of a show file.
#[derive(Clone)]
pub(crate) struct Reloader {
    openers: Openers,
    path: PathBuf,
    stamps: Stamps,
    /// Files that were missing at the start do not make an edit a bad one.
    missing: Vec<String>,
    /// The files that the latest save was refused for lack of.
    awaited: Arc<Mutex<Vec<PathBuf>>>,
    /// The projectors' files that it names. They are read with it, so a change of one is an edit.
    included: Arc<Mutex<Vec<PathBuf>>>,
    show_file: ShowFile,
}

/// The saves of a show file that plays.
pub(super) struct Edits {
    watch: Watch<Arc<Plan>>,
    show_file: ShowFile,
    /// Whether outputs follow a save at once, even in a pause.
    is_automatic: Arc<AtomicBool>,
}

impl ShowFile {
    /// Reads it, within the shows that this thread is opening.
    pub(super) fn open(path: &Path, openers: Openers) -> Result<(Self, Arc<Plan>, Reloader)> {
        let stamps = Stamps::of([path.to_owned()]);
        let mut reading = file::read(path)?;
        let included = calibration::files(&reading.show);
        let stamps = stamps.and(Stamps::of(included.clone()));
        let plan = reading.plan(openers);
        reading.verdict()?;
        let plan = whole(plan, path)?;
        let is_missing = |problem: &Problem| problem.weight == Weight::Missing;
        reading.lines(is_missing).iter().for_each(|line| tracing::warn!("{line}"));
        let missing =
            reading.problems.0.iter().filter(|problem| is_missing(problem)).map(|problem| problem.message.clone());
        let show_file = Self(Arc::new(Mutex::new(plan.clone())));
        let reloader = Reloader {
            openers,
            path: path.to_owned(),
            stamps,
            missing: missing.collect(),
            awaited: Arc::default(),
            included: Arc::new(included.into()),
            show_file: show_file.clone(),
        };
        Ok((show_file, plan, reloader))
    }

    /// Its outputs.
    pub fn placements(&self) -> Vec<Placement> {
        self.0.lock().placements.clone()
    }

    /// A copy that has only the outputs of one node of a cluster. What they write goes into `recordings`.
    pub(crate) fn for_node(&self, node: &str, recordings: &Path, takes_midi: bool) -> Self {
        let mut plan = Plan::clone(&self.0.lock());
        plan.placements.retain(|placement| placement.is_on(node));
        for placement in &mut plan.placements {
            if let Destination::Recording(recording) = &mut placement.destination {
                *recording = recording.clone().moved_to(recordings);
            }
        }
        plan.controls = Default::default();
        if !takes_midi {
            plan.midi = Arc::default();
        }
        Self(Arc::new(Mutex::new(Arc::new(plan))))
    }

    /// Has whatever follows it go by another file from now on.
    #[doc(hidden)]
    pub fn replace(&self, other: &Self) {
        let plan = other.0.lock().clone();
        *self.0.lock() = plan;
    }

    pub(crate) fn plan(&self) -> Arc<Plan> {
        self.0.lock().clone()
    }

    pub(crate) fn canvas(&self) -> framefan::Size {
        self.0.lock().canvas
    }

    /// The cue for a character, or for a key's name, in lower case.
    pub fn cue_for(&self, key: &str) -> Option<String> {
        match self.action_for(key)? {
            KeyAction::Cue(cue) => Some(cue),
            _ => None,
        }
    }

    /// Its `[sound]`, for [`Settings::sound`](framefan::Settings::sound). `None` for a file of version 1 that has none.
    pub fn sound(&self) -> Option<framefan::SoundSettings> {
        self.0.lock().sound.clone()
    }

    pub(crate) fn midi(&self) -> Arc<[(super::MidiMapping, Option<KeyAction>)]> {
        self.0.lock().midi.clone()
    }

    pub(crate) fn controls(&self) -> [Option<String>; 3] {
        self.0.lock().controls.clone()
    }

    pub(crate) fn action_for(&self, key: &str) -> Option<KeyAction> {
        self.0.lock().keys.get(key).cloned()
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.0.lock().lock
    }
}

fn whole(plan: Option<Plan>, path: &Path) -> Result<Arc<Plan>> {
    plan.map(Arc::new).ok_or_else(|| unplayable(path.display(), "it is not a show"))
}

impl Reloader {
    pub(super) fn watch(self, chain: Chain, step: &Step) -> Result<Edits> {
        let is_automatic = Arc::new(AtomicBool::new(step.takes_edit(SystemTime::now())));
        let publishes = is_automatic.clone();
        let Self { path, stamps, show_file, awaited, included, .. } = self.clone();
        let watched = self.path.clone();
        let files = move || {
            Stamps::of([watched.clone()].into_iter().chain(included.lock().clone()).chain(awaited.lock().clone()))
        };
        let load = move || {
            chain.around(|| self.read_whole()).inspect(|plan| {
                if publishes.load(Relaxed) {
                    *self.show_file.0.lock() = plan.clone();
                }
            })
        };
        Ok(Edits { watch: Watch::start(&path, Polling::TEXT, stamps, files, load)?, show_file, is_automatic })
    }

    /// It waits where the show file, or a file that has just arrived, may still be being written.
    fn read_whole(&self) -> Result<Arc<Plan>> {
        let arriving = self.awaited.lock().clone();
        let stamps = || Stamps::of(arriving.iter().chain([&self.path]).cloned());
        loop {
            let before = stamps();
            let plan = self.read()?;
            let counts = |plan: &Plan| [plan.clips.len(), plan.links.len(), plan.placements.len(), plan.keys.len()];
            let known = counts(&self.show_file.0.lock());
            if !arriving.is_empty() || counts(&plan).into_iter().zip(known).any(|(new, old)| new < old) {
                std::thread::sleep(SETTLE);
            }
            if stamps() == before {
                return Ok(plan);
            }
        }
    }

    fn read(&self) -> Result<Arc<Plan>> {
        let mut reading = file::read(&self.path)?;
        *self.included.lock() = calibration::files(&reading.show);
        let plan = reading.plan(self.openers);
        let is_new = |problem: &Problem| problem.weight == Weight::Missing && !self.missing.contains(&problem.message);
        let lacking: Vec<_> =
            reading.problems.0.iter().filter(|problem| is_new(problem)).map(|problem| &problem.at).collect();
        let named = references::of(&reading.show, self.openers).into_iter().filter(|(at, _)| lacking.contains(&at));
        *self.awaited.lock() = named.map(|(_, name)| reading.show.folder.join(name)).collect();
        reading.refuse(|problem| problem.weight == Weight::Error || is_new(problem))?;
        whole(plan, &self.path)
    }
}

impl Edits {
    pub(super) fn take(&self, step: &Step) -> Option<Arc<Plan>> {
        self.is_automatic.store(step.takes_edit(SystemTime::now()), Relaxed);
        self.watch.take(step).inspect(|plan| *self.show_file.0.lock() = plan.clone())
    }

    pub(super) fn health(&self) -> HealthEntry {
        self.watch.health()
    }
}

impl std::fmt::Debug for ShowFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ShowFile").finish_non_exhaustive()
    }
}
