//! The folders whose files come from other people, and must not lead to any outside.

use parking_lot::Mutex;
use std::path::{Path, PathBuf};

/// For the whole process, since a file is known only by its path where FFmpeg is started.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on.
pub(crate) fn confine(folder: &Path) {
    let mut folders = FOLDERS.lock();
    if !folders.iter().any(|known| known == folder) {
        folders.push(folder.to_owned());
    }
}

pub(crate) fn is_confined(file: &Path) -> bool {
    std::path::absolute(file).is_ok_and(|file| FOLDERS.lock().iter().any(|folder| file.starts_with(folder)))
}
