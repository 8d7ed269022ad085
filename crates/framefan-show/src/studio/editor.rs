//! Saves changes to a show file that they leave sound, and takes them back.

use super::{
    changes::{self, Change},
    folder::{Folder, invalid, numbered},
};
use crate::{
    base::{WholeFile, is_url},
    sources::table::OPENERS,
    timeline::{Show, file, problems::Weight},
};
use framefan::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use serde::Serialize;
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
};

const MOST_UNDONE: usize = 100;
const MEANWHILE: &str = "the file has been changed meanwhile, by hand or in another tab, so this is not saved";

/// Edits one show file, and the playlists in its folder. Its calls block.
pub struct Editor {
    pub(super) path: PathBuf,
    pub(super) folder: Folder,
    history: Mutex<History>,
}

/// A show file as it is on disk.
#[derive(Serialize)]
pub struct Document {
    /// A change names the one that it was made from.
    revision: String,
    /// Null if it is not TOML.
    show: serde_json::Value,
    /// In the file's order.
    clips: Vec<String>,
    /// What each of the file's is called.
    outputs: Vec<String>,
    problems: Vec<Mistake>,
    can_undo: bool,
    can_redo: bool,
    /// What else the latest change has done.
    notice: Option<String>,
}

#[derive(Serialize)]
struct Mistake {
    at: Vec<String>,
    message: String,
    is_warning: bool,
}

#[derive(Default)]
struct History {
    done: Vec<Replacement>,
    undone: Vec<Replacement>,
}

/// A file with no text does not exist.
pub(super) struct Replacement {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Editor {
    /// Nothing in the file's folder can lead out of it from now on.
    pub fn new(show: &Path) -> Result<Self> {
        if !crate::timeline::is_show(show.as_os_str(), OPENERS) {
            return Err(invalid("only a show file can be edited; `framefan studio FOLDER` starts one"));
        }
        let path = std::path::absolute(show).map_err(invalid)?;
        let folder = Folder(path.with_file_name(""));
        folder.confinement().map(|_| Self { path, folder, history: Mutex::default() })
    }

    /// It differs after each save, by whomever.
    pub fn stamp(&self) -> String {
        format!("{:?}", self.path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok())
    }

    /// The file as it is now.
    pub fn document(&self) -> Result<Document> {
        let text = file::read_text(&self.path)?;
        let mut reading = file::of_text(&self.path, text.clone());
        reading.plan(OPENERS);
        let mut clips: Vec<_> = reading.show.clips.iter().collect();
        clips.sort_by_key(|(_, clip)| clip.order);
        let table = toml::from_str::<toml::Table>(&text).ok().filter(|_| reading.is_readable);
        let problems = match table {
            Some(_) => {
                Vec::from_iter(reading.problems.0.iter().map(|own| (own.at.0.clone(), own.message.clone(), own.weight)))
            }
            None => reading.lines(|_| true).into_iter().map(|line| (Vec::new(), line, Weight::Error)).collect(),
        };
        let history = self.history.lock();
        Ok(Document {
            revision: revision(&text),
            show: serde_json::to_value(table).unwrap_or_default(),
            clips: clips.into_iter().map(|(name, _)| name.clone()).collect(),
            outputs: reading.show.outputs.iter().enumerate().map(|(index, output)| output.title(index)).collect(),
            problems: problems
                .into_iter()
                .map(|(at, message, weight)| Mistake { at, message, is_warning: weight == Weight::Warning })
                .collect(),
            can_undo: history.done.last().is_some_and(Replacement::fits),
            can_redo: history.undone.last().is_some_and(Replacement::fits),
            notice: None,
        })
    }

    /// Saves all of the changes or none. They may bring no mistake that the file did not have.
    pub fn change(&self, from: &str, changes: &[Change]) -> Result<Document> {
        let old = self.text_at(from)?;
        let (known, version) = self.mistakes(&old, None)?;
        let new_mistakes = |text: &str| self.mistakes(text, Some(&known)).map(|(new, _)| new);
        let mut new = changes::apply(&old, changes).map_err(invalid)?;
        let mut mistakes = new_mistakes(&new)?;
        let needs_version_2 =
            version == Some(1) && mistakes.iter().any(|mistake| mistake.contains("needs version = 2"));
        if needs_version_2 {
            let is_silent = file::of_text(&self.path, new.clone()).show.sound.is_none();
            let upgrade = [Change::set(&["version"], 2), Change::set(&["sound", "enabled"], false)];
            new = changes::apply(&new, &upgrade[..1 + usize::from(is_silent)]).map_err(invalid)?;
            mistakes = new_mistakes(&new)?;
        }
        if !mistakes.is_empty() {
            return Err(invalid(mistakes.join("\n")));
        }
        let notice = needs_version_2.then(|| self.keep_copy(&old)).transpose()?;
        self.replace(Replacement { path: self.path.clone(), old: Some(old), new: Some(new) })?;
        self.document().map(|document| Document { notice, ..document })
    }

    /// Takes the latest change back, or with `is_redo` makes the latest that was taken back again.
    pub fn undo(&self, from: &str, is_redo: bool) -> Result<Document> {
        self.text_at(from)?;
        {
            let History { done, undone } = &mut *self.history.lock();
            let (from, to) = if is_redo { (undone, done) } else { (done, undone) };
            to.push(from.last().ok_or_else(|| invalid("there is no such change"))?.carry_out()?);
            from.pop();
        }
        self.document()
    }

    pub(super) fn replace(&self, replacement: Replacement) -> Result<()> {
        let mut history = self.history.lock();
        if replacement.old != replacement.new {
            history.done.push(replacement.carry_out()?);
            history.undone.clear();
            let surplus = history.done.len().saturating_sub(MOST_UNDONE);
            history.done.drain(..surplus);
        }
        Ok(())
    }

    fn text_at(&self, wanted: &str) -> Result<String> {
        Some(file::read_text(&self.path)?).filter(|text| revision(text) == wanted).ok_or_else(meanwhile)
    }

    /// Those that are not `known`, with the text's version.
    fn mistakes(&self, text: &str, known: Option<&[String]>) -> Result<(Vec<String>, Option<u32>)> {
        if text.len() as u64 > file::LARGEST_FILE {
            return Err(invalid("a show file may have 2 MiB at most"));
        }
        let mut reading = file::of_text(&self.path, text.to_owned());
        let is_new = |message: &String| known.is_none_or(|known| !known.contains(message));
        let breaches: Vec<_> = self.breaches(&reading.show)?.into_iter().filter(is_new).collect();
        // Planning opens files, and would tell of those that lie outside.
        if breaches.is_empty() || known.is_none() {
            reading.plan(OPENERS);
        }
        let problems = reading.problems.0.into_iter().filter(|problem| problem.weight != Weight::Warning);
        let problems = problems.map(|problem| problem.message.replace(&*self.folder.0.to_string_lossy(), ""));
        Ok((breaches.into_iter().chain(problems.filter(is_new)).collect(), reading.show.version))
    }

    fn breaches(&self, show: &Show) -> Result<Vec<String>> {
        let mut confinement = self.folder.confinement()?;
        let mut breaches: Vec<_> = confinement.breaches(show).into_iter().map(|(_, cause)| cause).collect();
        let written = show.outputs.iter().flat_map(|output| [&output.record, &output.stream]).flatten();
        for place in written.filter(|place| !is_url(place)) {
            // Its own words, since a file that may be read there must not be written for that.
            let breach = confinement.check_place(&show.folder.join(place)).err();
            breaches.extend(breach.map(|cause| format!("{cause}, so nothing is written there")));
        }
        breaches
            .extend(show.midi_input.iter().filter_map(|place| confinement.check_place(&show.folder.join(place)).err()));
        Ok(breaches)
    }

    /// Gives what to tell of it.
    fn keep_copy(&self, text: &str) -> Result<String> {
        let mut copy = WholeFile::create(self.path.with_extension("v1.toml"))?;
        copy.append(text.as_bytes())?;
        let name = self.folder.name_of(&copy.finish_as_new(numbered(&self.path.with_extension("v1.toml")))?);
        Ok(format!(
            "That needed version 2 of the format, which the file now has. It sounds as before, and version 1 is kept as {name}."
        ))
    }
}

impl Replacement {
    fn fits(&self) -> bool {
        match &self.old {
            Some(old) => std::fs::read(&self.path).is_ok_and(|bytes| bytes == old.as_bytes()),
            None => self.path.symlink_metadata().is_err(),
        }
    }

    /// Gives the one that takes it back.
    fn carry_out(&self) -> Result<Self> {
        let mut file = WholeFile::create(&self.path)?;
        file.append(self.new.as_deref().unwrap_or_default().as_bytes())?;
        // As late as can be, since an editor's save takes no lock.
        if !self.fits() {
            return Err(meanwhile());
        }
        match self.new {
            Some(_) => file.finish()?,
            None => std::fs::remove_file(&self.path).map_err(|cause| file.error(cause))?,
        }
        Ok(Self { path: self.path.clone(), old: self.new.clone(), new: self.old.clone() })
    }
}

pub(super) fn revision(text: &str) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(text))
}

pub(super) fn meanwhile() -> Error {
    Error::new(ErrorKind::Invalid, MEANWHILE)
}
