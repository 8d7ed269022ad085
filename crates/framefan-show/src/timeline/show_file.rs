//! A show file that plays, and follows the disk.

use super::{
    Placement, file,
    nesting::Chain,
    plan::Plan,
    problems::{Problem, Weight},
};
use crate::{
    base::watch::{Stamps, Watch},
    base::{Openers, unplayable},
};
use framefan::Result;
use parking_lot::Mutex;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// What a playing show file says beside its picture, as of the last good save: its outputs and keys.
/// It comes from [`Options::open_with_file`](crate::Options::open_with_file).
#[derive(Clone)]
pub struct ShowFile(Arc<Mutex<Arc<Plan>>>);

/// Reads each save of a show file.
pub(crate) struct Reloader {
    openers: Openers,
    path: PathBuf,
    stamps: Stamps,
    /// Files that were missing at the start do not make an edit a bad one.
    missing: Vec<String>,
    show_file: ShowFile,
}

impl ShowFile {
    /// Reads it, within the shows that this thread is opening.
    pub(super) fn open(path: &Path, openers: Openers) -> Result<(Self, Arc<Plan>, Reloader)> {
        let stamps = Stamps::of([path.to_owned()]);
        let (plan, reading) = read(path, openers, |problem| problem.weight == Weight::Error)?;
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
            show_file: show_file.clone(),
        };
        Ok((show_file, plan, reloader))
    }

    /// Its outputs.
    pub fn placements(&self) -> Vec<Placement> {
        self.0.lock().placements.clone()
    }

    /// The cue for a character, or for a key's name, in lower case.
    pub fn cue_for(&self, key: &str) -> Option<String> {
        self.0.lock().keys.get(key).cloned()
    }
}

fn read(path: &Path, openers: Openers, is_fatal: impl Fn(&Problem) -> bool) -> Result<(Arc<Plan>, file::Reading)> {
    let mut reading = file::read(path)?;
    let plan = reading.plan(openers);
    reading.refuse(is_fatal)?;
    Ok((Arc::new(plan.ok_or_else(|| unplayable(path.display(), "it is not a show"))?), reading))
}

impl Reloader {
    pub(super) fn watch(self, chain: Chain) -> Result<Watch<Arc<Plan>>> {
        let Self { openers, path, stamps, missing, show_file } = self;
        let is_fatal = move |problem: &Problem| match problem.weight {
            Weight::Missing => !missing.contains(&problem.message),
            weight => weight == Weight::Error,
        };
        let watched = path.clone();
        Watch::start(
            stamps,
            move || Stamps::of([watched.clone()]),
            move || {
                let (plan, _) = chain.around(|| read(&path, openers, &is_fatal))?;
                *show_file.0.lock() = plan.clone();
                tracing::info!("reloaded {}", path.display());
                Ok(plan)
            },
        )
    }
}

impl std::fmt::Debug for ShowFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ShowFile").finish_non_exhaustive()
    }
}
