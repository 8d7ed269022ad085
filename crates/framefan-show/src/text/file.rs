//! Text that follows a file.

use crate::base::{
    Opening, check_file, unplayable,
    watch::{Polling, Stamps, Watch},
};
use framefan::{Error, HealthEntry, Parameter, Result, Step};
use std::path::{Path, PathBuf};

pub(crate) struct TextFile {
    pub path: PathBuf,
    opening: Option<Opening<(Result<String>, Watch<String>)>>,
    watch: Option<Watch<String>>,
    text: String,
    /// Why it has never been read.
    pub failure: Option<Error>,
}

/// An empty file is an empty text.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let length = path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    let fail = |cause: &str| unplayable(path.display(), cause);
    match length {
        None => check_file(path)?,
        Some(bytes) if bytes > 8 * Parameter::LONGEST_TEXT as u64 => {
            return Err(fail(&format!("it is past the limit of {} characters", Parameter::LONGEST_TEXT)));
        }
        Some(_) => {}
    }
    let text = std::fs::read_to_string(path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::InvalidData => fail("it is not UTF-8 text. Save it as UTF-8"),
        _ => fail(&cause.to_string()),
    })?;
    let text = text.trim_start_matches('\u{feff}').trim_end();
    Parameter::check_text(text).map(|()| text.to_owned()).map_err(|error| fail(&error.to_string()))
}

impl TextFile {
    pub(crate) fn new(path: &Path) -> Self {
        let [stamped, read] = [path.to_owned(), path.to_owned()];
        let open = move || {
            let stamps = move || Stamps::of([stamped.clone()]);
            let (known, text) = (stamps(), read_text(&read));
            Ok((text, Watch::start(&read.clone(), Polling::TEXT, known, stamps, move || read_text(&read))?))
        };
        Self {
            path: path.to_owned(),
            opening: Some(Opening::start(open)),
            watch: None,
            text: String::new(),
            failure: None,
        }
    }

    /// `None` while it is first being read.
    pub(crate) fn text(&mut self, step: &Step) -> Option<&str> {
        if let Some(opening) = &self.opening {
            let text = opening.take(step.is_offline())?.and_then(|(text, watch)| {
                self.watch = Some(watch);
                text
            });
            self.opening = None;
            self.failure = text.map(|text| self.text = text).err();
        }
        if let Some(text) = self.watch.as_ref().and_then(|watch| watch.take(step)) {
            self.text = text;
            self.failure = None;
        }
        Some(&self.text)
    }

    pub(crate) fn health(&self) -> Option<HealthEntry> {
        self.watch.as_ref().map(Watch::health)
    }
}
