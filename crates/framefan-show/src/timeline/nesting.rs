//! Keeps shows from including themselves.

use super::{
    Show, file, is_show,
    problems::{At, Problems},
    recipe::resolve,
};
use crate::base::{Chain, Openers};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

/// The shows that this one's picture is made of.
pub(super) fn included(show: &Show, openers: Openers) -> Vec<(At, PathBuf)> {
    let mut named = vec![(At::of("fallback"), show.fallback.clone().unwrap_or_default())];
    for (name, clip) in &show.clips {
        let at = At::of("clips").and(name);
        named.extend([
            (at.and("source"), clip.source.clone()),
            (at.and("fallback"), clip.fallback.clone().unwrap_or_default()),
        ]);
        named.extend(super::references::of_layers(&at, clip).into_iter().map(|(at, name)| (at, name.to_owned())));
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
