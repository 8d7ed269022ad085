use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error};
use std::{fmt, str::FromStr};

/// The value of a state or a setting.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, true or false, a list of numbers, or text in quotes")]
#[non_exhaustive]
pub enum Value {
    /// On or off.
    Toggle(bool),
    /// A number.
    Number(f64),
    /// Two to four numbers.
    Numbers(Vec<f64>),
    /// A colour such as `#ff8000`, or text. In `set`, text is a menu's label or a source.
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Toggle(on) => on.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(",").fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<bool> for Value {
    fn from(on: bool) -> Self {
        Self::Toggle(on)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Reads a value as the command line's flag for it would.
pub(super) fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(from: D) -> Result<Option<T>, D::Error> {
    Value::deserialize(from)?.to_string().parse().map(Some).map_err(D::Error::custom)
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of names")]
pub(super) enum Names {
    One(String),
    Many(Vec<String>),
}

pub(super) fn names<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(match Names::deserialize(from)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number of pixels, or two in brackets: across and down")]
pub(super) enum Gap {
    Both(f64),
    Each([f64; 2]),
}

pub(super) fn gap<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[f64; 2]>, D::Error> {
    Ok(Some(match Gap::deserialize(from)? {
        Gap::Both(pixels) => [pixels; 2],
        Gap::Each(pixels) => pixels,
    }))
}
