//! The folders whose files come from other people, and must not lead to any outside.

use parking_lot::Mutex;
use std::path::{Path, PathBuf};

/// For the whole process, since a file is known only by its path where FFmpeg is started.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// From now on. `folder` has its links resolved.
pub(crate) fn confine(folder: &Path) {
    let mut folders = FOLDERS.lock();
    if !folders.iter().any(|known| known == folder) {
        folders.push(folder.to_owned());
    }
}

pub(crate) fn is_confined(file: &Path) -> bool {
    // A path can be spelt in many ways, and the file may be a link or a sequence's pattern.
    let whole = std::path::absolute(file).unwrap_or_default();
    let folders = FOLDERS.lock().clone();
    let mut places = whole.ancestors().filter_map(|place| place.canonicalize().ok());
    !folders.is_empty() && places.any(|real| folders.iter().any(|folder| real.starts_with(folder)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_confined_however_its_path_is_spelt() {
        let home = tempfile::tempdir().unwrap();
        ["show", "other"].iter().for_each(|name| std::fs::create_dir(home.path().join(name)).unwrap());
        confine(&home.path().join("show").canonicalize().unwrap());
        let found =
            ["show/a.mp4", "other/../show/%d.png", "other/a.mp4"].map(|name| is_confined(&home.path().join(name)));
        assert_eq!(found, [true, true, false]);
    }
}
