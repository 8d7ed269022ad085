//! The media in a show's folder, and adding to them.

use super::{
    editor::Editor,
    folder::{Folder, invalid, numbered},
};
use crate::{
    base::{WholeFile, has_extension},
    media::{
        AUDIO,
        listing::{OTHERS, PICTURES, natural_order},
    },
    shader,
    sources::table::OPENERS,
};
use framefan::Result;
use serde::Serialize;
use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

const MOST_LISTED: usize = 20_000;
const DEEPEST: usize = 8;
const LONGEST_NAME: usize = 200;
/// Uploads go there if the show's folder has it.
pub(super) const UPLOADS: &str = "media";
/// By their extensions. The first that has one counts.
const KINDS: [(&str, &[&str]); 8] = [
    ("picture", PICTURES),
    ("shader", shader::EXTENSIONS),
    ("video", OTHERS),
    ("sound", AUDIO),
    ("font", &["otc", "otf", "ttc", "ttf"]),
    ("text", &["txt"]),
    ("projector", &["cube", "data", "mpcdi"]),
    ("playlist", &["m3u"]),
];

/// A file or a folder that a show can name.
#[derive(Serialize)]
pub struct Media {
    /// From the show's folder, with `/` between its parts.
    path: String,
    kind: &'static str,
    size: u64,
    /// In milliseconds since 1970.
    modified: u64,
}

/// A file on its way into the show's folder. Dropping it leaves nothing behind.
pub struct Upload {
    file: WholeFile,
    path: PathBuf,
    folder: Folder,
}

pub(super) fn kind_of(path: &Path) -> Option<&'static str> {
    KINDS.iter().find(|(_, known)| has_extension(path, known)).map(|(kind, _)| *kind)
}

impl Editor {
    /// By name. Hidden files, and links that lead out of the folder, are left out.
    pub fn media(&self) -> Result<Vec<Media>> {
        let confinement = self.folder.confinement()?;
        let (mut left, mut found) = (vec![(self.folder.0.clone(), 0)], Vec::new());
        while let Some((path, depth)) = left.pop().filter(|_| found.len() < MOST_LISTED) {
            let Ok(about) = path.metadata() else { continue };
            let Some(kind) = about.is_dir().then_some("folder").or(kind_of(&path)) else { continue };
            let modified =
                about.modified().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default();
            found.push(Media {
                path: self.folder.name_of(&path),
                kind,
                size: about.len(),
                modified: modified.as_millis() as u64,
            });
            let entries = path.read_dir().into_iter().flatten().flatten().filter(|_| depth < DEEPEST);
            let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '~']));
            let is_inside = |entry: &fs::DirEntry| {
                entry.file_type().is_ok_and(|kind| !kind.is_symlink() || confinement.check_place(&entry.path()).is_ok())
            };
            left.extend(shown.filter(is_inside).map(|entry| (entry.path(), depth + 1)));
        }
        found.sort_by_cached_key(|media| natural_order(&media.path));
        Ok(found)
    }

    /// Begins a file of this name, or of the next free one.
    pub fn upload(&self, name: &str) -> Result<Upload> {
        if name.contains(['/', '\\']) || name.starts_with(['.', '~']) || name.len() > LONGEST_NAME {
            return Err(invalid(format!(
                "a file's name has no folder, no dot at its start, and {LONGEST_NAME} bytes at most"
            )));
        }
        // The folder may be copied to Windows.
        let name = name.replace(|letter: char| letter.is_control() || r#"<>:"|?*"#.contains(letter), "_");
        if kind_of(name.as_ref()).is_none_or(|kind| kind == "playlist") {
            return Err(invalid("it is no picture, video, sound, shader, font, text or projector's file, by its name"));
        }
        let home = if self.folder.0.join(UPLOADS).is_dir() { UPLOADS } else { "" };
        let path = self.folder.place(home)?.join(name);
        // A file that has the name may be a link, which a draft would follow.
        let free = numbered(&path)
            .find(|own| own.symlink_metadata().is_err())
            .ok_or_else(|| invalid("too many files have that name"))?;
        Ok(Upload { file: WholeFile::create(free)?, path, folder: self.folder.clone() })
    }
}

impl Upload {
    /// Adds to it.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.append(bytes)
    }

    /// Gives its path from the show's folder.
    pub fn finish(self) -> Result<String> {
        let Self { file, path, folder } = self;
        crate::base::check_file(file.draft()).map_err(|_| invalid("the file is empty"))?;
        if !shader::is_shader(&path) {
            folder.confinement()?.file(file.draft()).map_err(invalid)?;
            return file.finish_as_new(numbered(&path)).map(|path| folder.name_of(&path));
        }
        // A shader takes its neighbours for parts of itself, so each gets a folder of its own.
        let home = numbered(&path.with_extension("")).find(|home| fs::create_dir(home).is_ok());
        let home = home.ok_or_else(|| invalid("no folder can be made for it"))?;
        let placed =
            file.finish_as_new([home.join(path.file_name().unwrap_or_default())].into_iter()).and_then(|path| {
                folder.confinement()?.file(&path).map_err(invalid)?;
                shader::check(&path, OPENERS).map(|_| folder.name_of(&path)).map_err(invalid)
            });
        placed.inspect_err(|_| drop(fs::remove_dir_all(&home)))
    }
}
