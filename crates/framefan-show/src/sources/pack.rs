//! Gathers a show and its media in one folder.

use super::{inputs, table::OPENERS};
use crate::timeline::{file, is_show, problems::Weight, references};
use framefan::{Error, ErrorKind, Result};
use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Component, Path, PathBuf},
};

/// Where what lies outside the show's folder goes.
const GATHERED: &str = "gathered";
/// It lies inside the folder, which may be a disk of its own.
const DRAFT: &str = ".framefan-pack";

/// What lies at one place in a pack.
pub enum Packed {
    /// A copy of this file.
    File(PathBuf),
    /// A show file, with its paths changed.
    Text(String),
    /// A folder, which may be empty.
    Folder,
}

struct Packer {
    /// The show's folder.
    home: PathBuf,
    contents: BTreeMap<PathBuf, Packed>,
    /// Each source's place in the pack.
    places: HashMap<PathBuf, PathBuf>,
}

/// Copies a show file and all that it plays into a new or empty `folder`, from which it plays
/// anywhere, and gives the copy's path. Only the paths that have to change do so. After a failure,
/// the folder is as it was.
pub fn pack(show: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<PathBuf> {
    let [show, folder] = [show.as_ref(), folder.as_ref()];
    let fail = |cause: io::Error| failure(folder, cause);
    let contents = gather(show)?;
    let is_new = !folder.exists();
    fs::create_dir_all(folder).map_err(fail)?;
    let is_in_use = |entry: fs::DirEntry| ![DRAFT, "lost+found"].iter().any(|name| entry.file_name() == *name);
    if folder.read_dir().map_err(fail)?.flatten().any(is_in_use) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{} has files in it. Name a new or empty folder", folder.display()),
        ));
    }
    let draft = folder.join(DRAFT);
    // One that a killed run has left.
    fs::remove_dir_all(&draft).ok();
    let name = Path::new(show.file_name().unwrap_or_default());
    let move_up = || {
        draft
            .read_dir()?
            .try_for_each(|entry| entry.and_then(|entry| fs::rename(entry.path(), folder.join(entry.file_name()))))
    };
    let packed = contents
        .iter()
        .try_for_each(|(place, content)| content.write(&draft.join(place)))
        .and_then(|()| move_up().map_err(fail));
    fs::remove_dir_all(&draft).ok();
    if packed.is_err() && is_new {
        fs::remove_dir(folder).ok();
    }
    packed.map(|()| folder.join(name))
}

/// What [`pack`] would write, by its place. The show is at the top, under its own name.
pub fn gather(show: &Path) -> Result<BTreeMap<PathBuf, Packed>> {
    if !is_show(show.as_os_str(), OPENERS) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{} is not a show file; those end in .toml", show.display()),
        ));
    }
    let home = real(show).map_err(|cause| failure(show, cause))?.with_file_name("");
    let mut packer = Packer { home, contents: BTreeMap::new(), places: HashMap::new() };
    packer.show(show, Path::new(show.file_name().unwrap_or_default())).map(|()| packer.contents)
}

impl Packed {
    fn write(&self, to: &Path) -> Result<()> {
        let written = fs::create_dir_all(to.with_file_name("")).and_then(|()| match self {
            Self::File(file) => fs::copy(file, to).map(drop),
            Self::Text(text) => fs::write(to, text),
            Self::Folder => fs::create_dir_all(to),
        });
        written.map_err(|cause| failure(if let Self::File(file) = self { file } else { to }, cause))
    }
}

impl Packer {
    fn show(&mut self, path: &Path, place: &Path) -> Result<()> {
        let mut reading = file::read(path)?;
        reading.plan(OPENERS);
        reading.refuse(|problem| problem.weight != Weight::Warning)?;
        let up = "../".repeat(place.components().count() - 1);
        let mut changes = Vec::new();
        for (at, name) in references::of(&reading.show, OPENERS) {
            let placed = self.source(&reading.show.folder.join(name))?;
            let (up, rest) =
                placed.strip_prefix(place.with_file_name("")).map_or((&*up, &*placed), |beside| ("", beside));
            let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
            let text = format!("{up}{}", parts.join("/"));
            // A bare name might be taken for a scene's or a clip's.
            let text = if OPENERS.is_file(text.as_ref()) && !reading.show.clips.contains_key(&text) {
                text
            } else {
                format!("./{text}")
            };
            changes.extend((text != name).then_some((at, text)));
        }
        self.contents.insert(place.to_owned(), Packed::Text(reading.rewritten(&changes)));
        Ok(())
    }

    /// Gives its place.
    fn source(&mut self, named: &Path) -> Result<PathBuf> {
        let fail = |cause| failure(named, cause);
        let path = real(named).map_err(fail)?;
        if let Some(known) = self.places.get(&path) {
            return Ok(known.clone());
        }
        let is_a_show = is_show(path.as_os_str(), OPENERS);
        let files = if is_a_show { vec![path.clone()] } else { with_inputs(&path)? };
        let is_at_home = |file: &PathBuf| file.starts_with(&self.home) && !file.starts_with(self.home.join(GATHERED));
        let home = self.home.clone();
        let (from, to) = match files.iter().chain(path.is_dir().then_some(&path)).all(is_at_home) {
            true => (&*home, PathBuf::new()),
            false => {
                let common = path.ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
                (common.unwrap_or(&path), Path::new(GATHERED).join((self.places.len() + 1).to_string()))
            }
        };
        let place_of = |file: &Path| {
            file.strip_prefix(from)
                .map(|rest| to.join(rest))
                .map_err(|_| failure(file, "it is on another drive than the shader that names it"))
        };
        let place = place_of(&path)?;
        if path.is_dir() {
            self.contents.insert(place.clone(), Packed::Folder);
        }
        self.places.insert(path.clone(), place.clone());
        if is_a_show {
            return self.show(&path, &place).map(|()| place);
        }
        for file in &files {
            self.contents.entry(place_of(file)?).or_insert_with(|| Packed::File(file.clone()));
        }
        Ok(place)
    }
}

/// The files of a shader, a sequence or one piece of media, which have to keep their places among each other.
fn with_inputs(source: &Path) -> Result<Vec<PathBuf>> {
    // A text may be empty.
    if !source.is_file() {
        crate::base::check_source(source)?;
    }
    let mut files = Vec::new();
    for file in inputs::all_files([source.as_os_str()].into_iter()) {
        if crate::media::web::is_page(&file) {
            tracing::warn!("the files that {} uses are not packed with it; copy them by hand", file.display());
        }
        for name in inputs::parts(&file).1 {
            let named = file.with_file_name("").join(&name);
            if name.is_absolute() {
                return Err(failure(
                    &file,
                    format!("it names {} by its full path. Make that relative to it", name.display()),
                ));
            }
            crate::base::check_file(&named)?;
        }
        files.push(real(&file).map_err(|cause| failure(&file, cause))?);
    }
    Ok(files)
}

/// Absolute, and with no `..`. Links are not followed, so that names stay as they are written.
fn real(path: &Path) -> io::Result<PathBuf> {
    let mut whole = PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        match part {
            Component::ParentDir if whole.is_symlink() => whole = whole.join(part).canonicalize()?,
            Component::ParentDir => _ = whole.pop(),
            part => whole.push(part),
        }
    }
    Ok(whole)
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::System, format!("cannot pack {}: {cause}", path.display()))
}
