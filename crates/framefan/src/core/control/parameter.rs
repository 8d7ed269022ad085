use crate::core::{Error, Result};
use serde::Serialize;

/// A named value of a source, which can be read and set while it plays.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Parameter {
    /// What commands call it.
    pub name: String,
    /// What its components are.
    pub kind: ParameterKind,
    /// One to four components, or none for [text](ParameterKind::Text).
    pub value: Vec<f64>,
    /// Its value, if that is [text](ParameterKind::Text).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Names for the values of a menu.
    pub labels: Vec<(String, f64)>,
    /// The ends of a slider for it. Values outside them are allowed.
    pub range: Option<(f64, f64)>,
    /// Whether it may be set with no value, which gives it [`PULSE`](Self::PULSE).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_event: bool,
    /// Whether a command or a cue has given it its value. Only a show tells.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_set: bool,
}

/// What a [`Parameter`]'s components are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ParameterKind {
    /// Any finite numbers.
    Number,
    /// Whole numbers.
    Integer,
    /// 0 for off, and anything else for on.
    Toggle,
    /// Red, green, blue and perhaps alpha, from 0 to 1.
    Colour,
    /// It has no components, and its value is [`Parameter::text`].
    Text,
}

impl Parameter {
    /// The value of an event that is on for one frame.
    pub const PULSE: f64 = 0.5;

    /// The most characters of a text.
    pub const LONGEST_TEXT: usize = 10_000;

    /// A parameter whose value is text.
    pub fn of_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::new(name, ParameterKind::Text, []) }
    }

    /// Refuses a text past [the limit](Self::LONGEST_TEXT).
    pub fn check_text(text: &str) -> Result<()> {
        match text.chars().count() {
            ..=Self::LONGEST_TEXT => Ok(()),
            count => Err(Error::invalid(format!("{count} characters are past the limit of {}", Self::LONGEST_TEXT))),
        }
    }

    /// A parameter with no labels and no range.
    pub fn new(name: impl Into<String>, kind: ParameterKind, value: impl Into<Vec<f64>>) -> Self {
        Self {
            name: name.into(),
            kind,
            value: value.into(),
            text: None,
            labels: Vec::new(),
            range: None,
            is_event: false,
            is_set: false,
        }
    }

    /// Reads `0.5`, `true`, a menu's label, `1,0.5,0`, `vec3(1, 0.5, 0)` or `#ff8000` as a value
    /// for it. One number fills a vector, and a colour without alpha is opaque.
    pub fn parse(&self, text: &str) -> Result<Vec<f64>> {
        let text = text.trim();
        let count = self.value.len();
        if text.is_empty() {
            let lacking = || Error::invalid(format!("{} needs a value, and takes {}", self.name, self.expected()));
            return self.is_event.then(|| vec![Self::PULSE; count]).ok_or_else(lacking);
        }
        let number = |part: &str| match part.trim().to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" => Some(1.0),
            "false" | "off" | "no" => Some(0.0),
            digits => digits.trim_end_matches('f').parse().ok().filter(|value: &f64| (*value as f32).is_finite()),
        };
        let label = self.labels.iter().find(|(label, _)| label.to_lowercase() == text.to_lowercase());
        let numbers: Option<Vec<_>> = match (label, text.strip_prefix('#')) {
            (Some(&(_, value)), _) if text.parse::<f64>().is_err() => Some(vec![value]),
            (_, Some(hex)) if hex.len() >= 6 => (0..hex.len())
                .step_by(2)
                .map(|at| Some(f64::from(u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()?) / 255.0))
                .collect(),
            _ => text
                .split_once('(')
                .map_or(text, |(_, inner)| inner.trim_end_matches(')'))
                .split(',')
                .map(number)
                .collect(),
        };
        let is_whole = |numbers: &Vec<f64>| {
            self.kind != ParameterKind::Integer || numbers.iter().all(|number| number.fract() == 0.0)
        };
        Ok(match numbers.filter(is_whole).as_deref() {
            Some(&[one]) => vec![one; count],
            Some(&[red, green, blue]) if count == 4 => vec![red, green, blue, 1.0],
            Some(all) if all.len() == count => all.to_vec(),
            _ => {
                return Err(Error::invalid(format!(
                    "'{text:.80}' is no value for {}, which takes {}",
                    self.name,
                    self.expected()
                )));
            }
        })
    }

    /// Refuses what a menu lacks, and remarks on a value outside the range.
    pub(super) fn judge(&self, value: &[f64]) -> Result<Option<String>> {
        let is_listed = |number: &f64| self.labels.is_empty() || self.labels.iter().any(|(_, listed)| listed == number);
        if let Some(number) = value.iter().find(|number| !is_listed(number)) {
            let items: Vec<_> = self.labels.iter().map(|(label, number)| format!("{label} ({number})")).collect();
            return Err(Error::invalid(format!("{} has no {number}; it has {}", self.name, items.join(", "))));
        }
        let is_outside = |&(a, b): &(f64, f64)| value.iter().any(|number| !(a.min(b)..=a.max(b)).contains(number));
        Ok(self
            .range
            .filter(is_outside)
            .map(|(least, most)| format!("the value is outside its range of {least} to {most}")))
    }

    fn expected(&self) -> String {
        let labels: Vec<_> = self.labels.iter().map(|(label, _)| label.as_str()).collect();
        match (self.kind, self.value.len()) {
            _ if !labels.is_empty() => format!("a whole number or one of {}", labels.join(", ")),
            (ParameterKind::Text, _) => "text".to_owned(),
            (ParameterKind::Toggle, _) => "true or false".to_owned(),
            (ParameterKind::Integer, 1) => "a whole number".to_owned(),
            (_, 1) => "a number".to_owned(),
            (_, count) => format!("{count} numbers with commas between them"),
        }
    }
}
