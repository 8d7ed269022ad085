//! Text files that have a few words or numbers on each line.

use crate::core::{Error, Result};
use std::fmt::Display;

/// One that is not empty, without its comment.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

pub(super) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let all = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    let line = |(number, text)| Line { number, text: str::split(text, '#').next().unwrap_or_default().trim() };
    (1..).zip(all).map(line).filter(|line| !line.text.is_empty())
}

impl Line<'_> {
    pub(super) fn error(self, cause: impl Display) -> Error {
        Error::invalid(format!("line {}: {cause}", self.number))
    }

    /// `meaning` says what they are, for an error.
    pub(super) fn numbers<const COUNT: usize>(self, meaning: &str) -> Result<[f32; COUNT]> {
        let mut words = self.text.split_whitespace();
        let numbers = [(); COUNT].map(|()| words.next().and_then(|word| word.parse().ok()).unwrap_or(f32::NAN));
        if words.next().is_none() && numbers.iter().all(|number| number.abs() <= 1e6) {
            return Ok(numbers);
        }
        Err(self.error(format!("expected {meaning}, not '{}'", format!("{:.60}", self.text).escape_debug())))
    }
}
