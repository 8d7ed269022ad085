//! The show's folder, which editing never leaves.

use crate::sources::confinement::{Confinement, Permission};
use framefan::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

const MOST_NUMBERED: u32 = 10_000;

#[derive(Clone, Debug)]
pub(super) struct Folder(pub PathBuf);

impl Folder {
    /// Whoever may edit may also use the machine's cameras and screens.
    pub(super) fn confinement(&self) -> Result<Confinement> {
        Confinement::new(&self.0, &Permission::all())
    }

    /// A path from the console, which need not exist.
    pub(super) fn place(&self, relative: &str) -> Result<PathBuf> {
        let path = self.0.join(relative);
        self.confinement()?.check_place(&path).map_err(invalid).map(|()| path)
    }

    pub(super) fn name_of(&self, path: &Path) -> String {
        let parts: Vec<_> =
            path.strip_prefix(&self.0).unwrap_or(path).iter().map(|part| part.to_string_lossy()).collect();
        if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
    }
}

/// The path, and then the same with 2, 3 and so on after its stem.
pub(super) fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    let [stem, extension] = [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
    let dot = if extension.is_empty() { "" } else { "." };
    let others = (2..MOST_NUMBERED).map(move |number| path.with_file_name(format!("{stem} {number}{dot}{extension}")));
    [path.to_owned()].into_iter().chain(others)
}

pub(super) fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
