//! The user's files, and messages that point into them.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

pub(crate) const EXTENSIONS: &[&str] = &["wgsl", "glsl", "frag", "fs"];
const LARGEST_FILE: u64 = 1 << 20;
/// Of a longer line, only this much on either side of the fault is quoted.
const QUOTED: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: usize,
    pub offset: usize,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub place: Option<Place>,
    pub message: String,
}

pub(crate) type Checked<T> = Result<T, Problem>;

impl Problem {
    pub(super) fn at(place: impl Into<Option<Place>>, message: impl Into<String>) -> Self {
        Self { place: place.into(), message: message.into() }
    }
}

/// The files of one shader. The first is the one that the user named.
#[derive(Default)]
pub(crate) struct Files(Vec<(PathBuf, String)>);

impl Files {
    pub(super) fn read(&mut self, path: &Path) -> Checked<usize> {
        let unreadable = |cause: String| Problem::at(None, format!("cannot read {}: {cause}", path.display()));
        let found = path.metadata().map_err(|cause| unreadable(cause.to_string()))?;
        if !found.is_file() || found.len() > LARGEST_FILE {
            return Err(unreadable("a shader must be a plain file of 1 MiB at most".into()));
        }
        let bytes = std::fs::read(path).map_err(|cause| unreadable(cause.to_string()))?;
        let text =
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        if text.contains('\0') {
            return Err(unreadable("it is not UTF-8 text. Save it as UTF-8".into()));
        }
        self.0.push((path.to_owned(), text));
        Ok(self.0.len() - 1)
    }

    pub(super) fn text(&self, file: usize) -> &str {
        &self.0[file].1
    }

    /// The text of `file`, with `range` turned into spaces so that places stay as they are.
    pub(super) fn without(text: &mut String, range: Range<usize>) {
        let blank: String = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(range, &blank);
    }

    /// `file:line:column: message`, then the line with a mark under the fault.
    pub(super) fn explain(&self, named: &Path, Problem { place, message }: Problem) -> String {
        let Some(Place { file, offset }) = place else { return format!("{}: {message}", named.display()) };
        let (path, text) = &self.0[file];
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let left: Vec<_> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let line = before.matches('\n').count() + 1;
        let column = left.len() + 1;
        let left = &left[left.len().saturating_sub(QUOTED)..];
        let quoted = left.iter().copied().chain(after.chars().take_while(|&c| c != '\n').take(QUOTED));
        let quoted: String = quoted.map(|c| if c.is_control() { ' ' } else { c }).collect();
        format!("{}:{line}:{column}: {message}\n  {quoted}\n  {:>2$}", path.display(), "^", left.len() + 1)
    }
}

/// The files in `path`'s folder, by name.
pub(super) fn neighbours(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| path.with_file_name(entry.file_name())).collect();
    paths.sort();
    paths
}

pub(crate) fn is_shader(path: &Path) -> bool {
    crate::base::has_extension(path, EXTENSIONS)
}
