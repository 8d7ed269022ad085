//! The files that a source is made from.

use super::table::OPENERS;
use crate::{
    base::{has_extension, numbered},
    media::{listing, svg_links},
    shader,
    timeline::{file, is_show, references},
};
use std::{
    collections::HashSet,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// The files that `source` consists of, and the files that those name as they are written there.
pub(super) fn parts(source: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let numbered = numbered::files(source);
    let (own, named) = match source {
        _ if listing::is_playlist(source) => {
            let folder = source.with_file_name("");
            let items = listing::items(source).unwrap_or_default().into_iter().map(|item| PathBuf::from(item.source));
            let named = items.map(|path| path.strip_prefix(&folder).map_or(path.clone(), Path::to_owned));
            (Vec::from_iter(source.is_file().then(|| source.to_owned())), named.collect())
        }
        _ if !source.is_file() => (numbered, Vec::new()),
        _ if has_extension(source, &["svg", "svgz"]) => (vec![source.to_owned()], svg_links(source)),
        _ if shader::is_shader(source) => shader::references(source),
        _ if is_show(source.as_os_str(), OPENERS) => {
            let named = file::read(source).map(|reading| {
                references::of(&reading.show, OPENERS).into_iter().map(|(_, name)| name.into()).collect()
            });
            (vec![source.to_owned()], named.unwrap_or_default())
        }
        _ => (vec![source.to_owned()], Vec::new()),
    };
    (own, named.into_iter().filter(|name| OPENERS.is_file(name.as_os_str())).collect())
}

pub(super) fn all_files<'a>(sources: impl Iterator<Item = &'a OsStr>) -> Vec<PathBuf> {
    let mut left: Vec<_> = sources.filter(|source| OPENERS.is_file(source)).map(PathBuf::from).collect();
    let mut seen = HashSet::new();
    let mut files = Vec::new();
    while let Some(source) = left.pop() {
        let is_new = seen.insert(source.canonicalize().unwrap_or_else(|_| source.clone()));
        if is_new {
            let (own, named) = parts(&source);
            files.extend(own);
            left.extend(named.into_iter().map(|name| source.with_file_name("").join(name)));
        }
    }
    files
}
