//! Reads a show file, going on past each mistake so that all are found, and gives them lines.

use super::{
    Show, VERSION, hints,
    problems::{At, MOST_PROBLEMS, Problem, Problems, Weight},
};
use crate::base::unplayable;
use framefan::Result;
use serde::Deserialize;
use std::{
    ops::Range,
    path::{Path, PathBuf},
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

pub(crate) const LARGEST_FILE: u64 = 2 << 20;

pub(crate) struct Reading {
    pub show: Show,
    pub problems: Problems,
    pub path: PathBuf,
    text: String,
    /// Whether there is a show to look into.
    pub is_readable: bool,
}

pub(crate) fn read(path: &Path) -> Result<Reading> {
    read_text(path).map(|text| of_text(path, text))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    crate::base::check_file(path)?;
    let fail = |cause: &str| unplayable(path.display(), cause);
    if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) {
        return Err(fail("a show file may have 2 MiB at most"));
    }
    std::fs::read_to_string(path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::InvalidData => fail("it is not UTF-8 text. Save it as UTF-8"),
        _ => fail(&cause.to_string()),
    })
}

/// As if the file had this text.
pub(crate) fn of_text(path: &Path, text: String) -> Reading {
    let mut problems = Problems::default();
    let parsed = parse(&text, &mut problems);
    let is_readable = parsed.is_some();
    let folder = path.parent().unwrap_or(path).to_owned();
    let show = Show { folder, ..parsed.unwrap_or_default() };
    Reading { show, problems, path: path.to_owned(), text, is_readable }
}

fn parse(text: &str, problems: &mut Problems) -> Option<Show> {
    let mut note = |at, offset, message| problems.0.push(Problem { at, offset, weight: Weight::Error, message });
    let mut table = match DeTable::parse(text) {
        Ok(table) => table,
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.split_at_checked(offset).map_or(0, |(before, _)| before.matches('\n').count());
            let line = text.lines().nth(line).unwrap_or_default();
            note(At::default(), Some(offset), hints::syntax(error.message(), line));
            return None;
        }
    };
    let version =
        table.get_ref().get("version").and_then(|version| Some((version.span(), version.get_ref().as_integer()?)));
    if let Some((span, version)) =
        version.filter(|(_, version)| version.as_str().parse().is_ok_and(|number: u64| number > VERSION.into()))
    {
        let message =
            format!("version {} needs a newer Framefan; this one reads up to version {VERSION}", version.as_str());
        note(At::default(), Some(span.start), message);
        return None;
    }
    let clips = table.get_ref().get("clips").and_then(|clips| clips.get_ref().as_table());
    let first = clips.and_then(|clips| clips.keys().min_by_key(|name| name.span().start)).map(ToString::to_string);
    for _ in 0..MOST_PROBLEMS {
        let error = match Show::deserialize(toml::Deserializer::from(table.clone())) {
            Ok(mut show) => {
                let written = table.get_ref().get("clips").and_then(|clips| clips.get_ref().as_table());
                let mut names: Vec<_> = written.iter().flat_map(|clips| clips.keys()).collect();
                names.sort_by_key(|name| name.span().start);
                for (order, name) in names.into_iter().enumerate() {
                    show.clips.get_mut(name.get_ref().as_ref()).into_iter().for_each(|clip| clip.order = order);
                }
                let first = first.filter(|first| show.clips.contains_key(first));
                return Some(Show { start: show.start.or(first), ..show });
            }
            Err(error) => error,
        };
        let offset = error.span().map_or(0, |span| span.start);
        let removed = remove(table.get_mut(), offset, &At::default());
        let message = hints::meaning(error.message(), removed.as_ref().map_or(&[], |at| &at.0));
        note(removed.clone().unwrap_or_default(), Some(offset), message);
        removed?;
    }
    None
}

/// Takes out the innermost key that `offset` belongs to.
fn remove(table: &mut DeTable<'_>, offset: usize, at: &At) -> Option<At> {
    fn inside(value: &mut DeValue<'_>, offset: usize, at: &At) -> Option<At> {
        match value {
            DeValue::Table(table) => remove(table, offset, at),
            DeValue::Array(items) => items
                .as_mut()
                .iter_mut()
                .enumerate()
                .find_map(|(index, item)| inside(item.get_mut(), offset, &at.and(index))),
            _ => None,
        }
    }
    let inner = table.iter_mut().find_map(|(key, value)| inside(value.get_mut(), offset, &at.and(key)));
    inner.or_else(|| {
        let (key, _) =
            table.iter().find(|(key, value)| key.span().contains(&offset) || value.span().contains(&offset))?;
        let key = key.clone();
        table.remove(&key).map(|_| at.and(key))
    })
}

/// Where the value is, or else the nearest table around it.
fn locate(root: &Spanned<DeValue<'_>>, at: &At) -> Range<usize> {
    let mut value = root;
    for key in &at.0 {
        let next = match value.get_ref() {
            DeValue::Table(table) => table.get(key.as_str()),
            DeValue::Array(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        let Some(next) = next else { break };
        value = next;
    }
    value.span()
}

impl Reading {
    fn root(&self) -> Option<Spanned<DeValue<'_>>> {
        DeTable::parse(&self.text).map(|table| Spanned::new(0..0, DeValue::Table(table.into_inner()))).ok()
    }

    /// Its text with other text at these places, and all else as it is.
    pub(crate) fn rewritten(&self, changes: &[(At, String)]) -> String {
        let mut spans: Vec<_> =
            self.root().iter().flat_map(|root| changes.iter().map(|(at, text)| (locate(root, at), text))).collect();
        spans.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut rewritten = self.text.clone();
        spans
            .into_iter()
            .for_each(|(span, text)| rewritten.replace_range(span, &toml::Value::from(text.as_str()).to_string()));
        rewritten
    }

    /// The problems that pass `filter`, as `file:line: message`, in the file's order.
    pub(crate) fn lines(&self, filter: impl Fn(&Problem) -> bool) -> Vec<String> {
        let mut found: Vec<_> =
            self.problems.0.iter().filter(|problem| filter(problem)).map(|problem| (0, problem)).collect();
        if found.is_empty() {
            return Vec::new();
        }
        let root = self.root();
        for (offset, problem) in &mut found {
            *offset = problem.offset.or_else(|| Some(locate(root.as_ref()?, &problem.at).start)).unwrap_or(0);
        }
        found.sort_by_key(|&(offset, _)| offset);
        let describe = |(offset, problem): (usize, &Problem)| {
            let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            let kind = if problem.weight == Weight::Warning { "warning: " } else { "" };
            format!("{}:{line}: {kind}{}", self.path.display(), problem.message)
        };
        found.into_iter().map(describe).collect()
    }

    pub(crate) fn verdict(&self) -> Result<()> {
        self.refuse(|problem| problem.weight == Weight::Error)
    }

    /// If a problem is `fatal`, fails with all that are more than warnings.
    pub(crate) fn refuse(&self, fatal: impl Fn(&Problem) -> bool) -> Result<()> {
        if !self.problems.0.iter().any(fatal) {
            return Ok(());
        }
        let lines = self.lines(|problem| problem.weight != Weight::Warning);
        Err(framefan::Error::new(framefan::ErrorKind::Source, lines.join("\n")))
    }
}
