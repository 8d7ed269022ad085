//! Finds the show in a folder, or starts one there.

use super::{
    folder::invalid,
    media::{UPLOADS, kind_of},
};
use crate::base::{WholeFile, has_extension};
use framefan::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

const USUAL_NAME: &str = "show.toml";
const OF_FOLDER: &str = "version = 2\n\n[clips.media]\nsource = \".\"\nfade = 0.5\n";
const WELCOME: &str = r##"version = 2

[[clips.welcome.layers]]
source = "color:#14202e"

[[clips.welcome.layers]]
text = "Welcome"
size = 160
rect = [360, 390, 1200, 300]
"##;

/// The show file that `place` is or has. A folder that has none gets one, which plays the media that are there.
pub fn find_or_start(place: &Path) -> Result<PathBuf> {
    if place.is_file() {
        return Ok(place.to_owned());
    }
    if has_extension(place, &["toml"]) && !place.is_dir() {
        return Err(invalid(format!("there is no {}. To start a show, name a folder", place.display())));
    }
    let fail = |cause| Error::new(ErrorKind::System, format!("cannot start a show in {}: {cause}", place.display()));
    std::fs::create_dir_all(place).map_err(fail)?;
    let all =
        place.read_dir().map_err(fail)?.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let files: Vec<_> = all.map(|entry| entry.path()).collect();
    let is_copy =
        |path: &Path| path.with_extension("").extension().is_some_and(|own| own.to_string_lossy().starts_with("v1"));
    let mut shows: Vec<_> = files.iter().filter(|path| has_extension(path, &["toml"]) && !is_copy(path)).collect();
    shows.sort();
    let usual = shows.iter().find(|path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(USUAL_NAME)));
    match (usual, &shows[..]) {
        (Some(&show), _) | (None, &[show]) => return Ok(show.clone()),
        (None, []) => {}
        (None, several) => {
            let names: Vec<_> = several.iter().take(10).map(|path| path.display().to_string()).collect();
            return Err(invalid(format!("the folder has several shows. Name one of {}", names.join(", "))));
        }
    }
    let has_media = files.iter().any(|path| matches!(kind_of(path), Some("picture" | "video")));
    if !has_media {
        std::fs::create_dir_all(place.join(UPLOADS)).map_err(fail)?;
    }
    let path = place.join(USUAL_NAME);
    WholeFile::create(&path)?.write(if has_media { OF_FOLDER } else { WELCOME }).map(|()| path)
}
