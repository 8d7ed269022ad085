//! Keeps shows from including themselves.

use super::{
    Show, file, is_show,
    problems::{At, Problems},
    recipe::resolve,
};
use crate::base::{Openers, unplayable};
use framefan::Result;
use std::{
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
};

const DEEPEST: usize = 8;

/// The show files that are open around a source, outermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct Chain(Vec<PathBuf>);

thread_local! {
    /// A show can also come back through a shader's input, which knows nothing of shows.
    static AROUND: RefCell<Chain> = RefCell::default();
}

impl Chain {
    /// The shows around whatever this thread is opening.
    pub(super) fn here() -> Self {
        AROUND.with_borrow(Clone::clone)
    }

    pub(super) fn around<T>(&self, open: impl FnOnce() -> T) -> T {
        let outer = AROUND.replace(self.clone());
        let opened = open();
        AROUND.set(outer);
        opened
    }

    pub(super) fn enter(&self, path: &Path) -> Result<Self> {
        self.with(path).map_err(|cause| unplayable(path.display(), cause))
    }

    fn with(&self, path: &Path) -> Result<Self, String> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let chain = Self([&self.0[..], std::slice::from_ref(&path)].concat());
        let names = chain.0.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let names = names.collect::<Vec<_>>().join(" > ");
        match self.0.len() {
            _ if self.0.contains(&path) => Err(format!("the show includes itself: {names}")),
            DEEPEST.. => Err(format!("shows are nested past the limit of {DEEPEST}: {names}")),
            _ => Ok(chain),
        }
    }
}

/// The shows that this one's picture is made of.
pub(super) fn included(show: &Show, openers: Openers) -> Vec<(At, PathBuf)> {
    let mut named = vec![(At::of("fallback"), show.fallback.clone().unwrap_or_default())];
    for (name, clip) in &show.clips {
        let at = At::of("clips").and(name);
        named.extend([
            (at.and("source"), clip.source.clone()),
            (at.and("fallback"), clip.fallback.clone().unwrap_or_default()),
        ]);
        named.extend(clip.set.iter().map(|(key, value)| (at.and("set").and(key), value.to_string())));
    }
    named.retain(|(_, source)| is_show(source.as_ref(), openers));
    named.into_iter().map(|(at, source)| (at, resolve(&show.folder, &source, openers).into())).collect()
}

pub(super) fn check(path: &Path, show: &Show, openers: Openers, problems: &mut Problems) {
    let (Ok(chain), mut sound) = (Chain::default().with(path), HashMap::new()) else { return };
    for (at, inner) in included(show, openers) {
        problems.keep(at, descend(&chain, &inner, openers, &mut sound));
    }
}

/// `sound` has the greatest depth at which each file has passed, so that few are read twice.
fn descend(chain: &Chain, path: &Path, openers: Openers, sound: &mut HashMap<PathBuf, usize>) -> Result<(), String> {
    let chain = chain.with(path)?;
    let depth = chain.0.len();
    let path = chain.0.last().cloned().unwrap_or_default();
    if sound.get(&path).is_some_and(|&known| known >= depth) {
        return Ok(());
    }
    for (_, inner) in file::read(&path).map(|reading| included(&reading.show, openers)).unwrap_or_default() {
        descend(&chain, &inner, openers, sound)?;
    }
    sound.insert(path, depth);
    Ok(())
}
