//! What is wrong with a show, and where in it.

use framefan::{Error, ErrorKind, Result};
use std::fmt;

pub(super) const MOST_PROBLEMS: usize = 100;
const LONGEST_NAME: usize = 200;

/// The keys and indices that lead to a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct At(pub Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weight {
    Error,
    /// A file is not there. A show can still start, with the fallback in its place.
    Missing,
    Warning,
}

#[derive(Debug)]
pub(crate) struct Problem {
    pub at: At,
    /// Where it is in the text, if `at` does not tell.
    pub offset: Option<usize>,
    pub weight: Weight,
    pub message: String,
}

#[derive(Debug, Default)]
pub(crate) struct Problems(pub Vec<Problem>);

impl At {
    pub(crate) fn of(key: &str) -> Self {
        Self(vec![key.to_owned()])
    }

    pub(crate) fn and(&self, key: impl ToString) -> Self {
        Self([&self.0[..], &[key.to_string()]].concat())
    }
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.join(".").fmt(f)
    }
}

impl Problems {
    /// A value that could not be read has one problem, not also those of being absent.
    pub(super) fn add(&mut self, weight: Weight, at: At, message: impl ToString) {
        let errors = self.0.iter().filter(|known| known.weight == weight).count();
        let is_known = self
            .0
            .iter()
            .any(|known| known.offset.is_some() && !known.at.0.is_empty() && at.0.starts_with(&known.at.0));
        if errors < MOST_PROBLEMS && !is_known {
            self.0.push(Problem { at, offset: None, weight, message: message.to_string() });
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.iter().filter(|known| known.weight == Weight::Error).count() >= MOST_PROBLEMS
    }

    pub(super) fn error(&mut self, at: At, message: impl ToString) {
        self.add(Weight::Error, at, message);
    }

    /// Notes why there is no value.
    pub(super) fn keep<T>(&mut self, at: At, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|message| self.error(at, message)).ok()
    }

    pub(super) fn check_name(&mut self, at: At, name: &str) {
        if name.trim().is_empty()
            || name == "*"
            || name.chars().count() > LONGEST_NAME
            || name.contains(char::is_control)
        {
            self.error(at, format!("a name has 1 to {LONGEST_NAME} characters on one line, and is not '*'"));
        }
    }

    pub(super) fn check_count(&mut self, what: &str, count: usize, limit: usize) -> bool {
        if count > limit {
            self.error(At::of(what), format!("{count} {what} are past the limit of {limit}"));
        }
        count <= limit
    }

    pub(crate) fn verdict(&self, describe: impl Fn(&Problem) -> String) -> Result<()> {
        let errors: Vec<_> = self.0.iter().filter(|problem| problem.weight == Weight::Error).map(describe).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Source, errors.join("\n"))) }
    }
}

/// "there is no clip 'mian'; did you mean 'main'?"
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lower = format!("{name:.80}").to_lowercase();
    let known = Vec::from_iter(known);
    let likeness =
        |other: &&&str| (strsim::jaro_winkler(&lower, &format!("{other:.80}").to_lowercase()) * 1000.0) as u32;
    let hint = match known.iter().rev().max_by_key(likeness) {
        Some(nearest) if likeness(&nearest) >= 700 || known.len() > 20 => format!("; did you mean '{nearest:.80}'?"),
        Some(_) => format!("; there is {}", known.join(", ")),
        None => String::new(),
    };
    format!("there is no {what} '{name:.80}'{hint}")
}
