//! A show file that plays, and follows the disk.

use super::{
    Placement, file,
    nesting::Chain,
    plan::Plan,
    player::Player,
    problems::{Problem, Weight},
};
use crate::{
    lock, unplayable,
    watch::{Stamps, Watch},
};
use framefan::{AnySource, Result};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// What a playing show file says beside its picture, as of the last good save.
#[derive(Clone)]
pub struct Installation(Arc<Mutex<Arc<Plan>>>);

/// Reads each save of a show file.
pub(super) struct Reloader {
    path: PathBuf,
    stamps: Stamps,
    /// Files that were missing at the start do not make an edit a bad one.
    missing: Vec<String>,
    installation: Installation,
}

impl Installation {
    /// Opens a show file and its first clip.
    pub fn open(path: &Path) -> Result<(AnySource, Self)> {
        let (chain, stamps) = (Chain::here().enter(path)?, Stamps::of([path.to_owned()]));
        let (plan, reading) = chain.around(|| read(path, |problem| problem.weight == Weight::Error))?;
        let is_missing = |problem: &Problem| problem.weight == Weight::Missing;
        reading.lines(is_missing).iter().for_each(|line| tracing::warn!("{line}"));
        let missing =
            reading.problems.0.iter().filter(|problem| is_missing(problem)).map(|problem| problem.message.clone());
        let installation = Self(Arc::new(Mutex::new(plan.clone())));
        let reloader =
            Reloader { path: path.to_owned(), stamps, missing: missing.collect(), installation: installation.clone() };
        Ok((chain.around(|| Player::new(plan, Some(reloader))).into(), installation))
    }

    /// Its outputs.
    pub fn placements(&self) -> Vec<Placement> {
        lock(&self.0).placements.clone()
    }

    /// The cue for a character, or for a key's name, in lower case.
    pub fn cue_for(&self, key: &str) -> Option<String> {
        lock(&self.0).keys.get(key).cloned()
    }
}

fn read(path: &Path, is_fatal: impl Fn(&Problem) -> bool) -> Result<(Arc<Plan>, file::Reading)> {
    let mut reading = file::read(path)?;
    let plan = reading.plan();
    reading.refuse(is_fatal)?;
    Ok((Arc::new(plan.ok_or_else(|| unplayable(path.display(), "it is not a show"))?), reading))
}

impl Reloader {
    pub(super) fn watch(self, chain: Chain) -> Result<Watch<Arc<Plan>>> {
        let Self { path, stamps, missing, installation } = self;
        let is_fatal = move |problem: &Problem| match problem.weight {
            Weight::Missing => !missing.contains(&problem.message),
            weight => weight == Weight::Error,
        };
        let watched = path.clone();
        Watch::start(
            stamps,
            move || Stamps::of([watched.clone()]),
            move || {
                let (plan, _) = chain.around(|| read(&path, &is_fatal))?;
                *lock(&installation.0) = plan.clone();
                tracing::info!("reloaded {}", path.display());
                Ok(plan)
            },
        )
    }
}
