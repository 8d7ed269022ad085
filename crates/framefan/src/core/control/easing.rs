use crate::core::{Error, Result};
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// How a value gets from one end of a glide to the other.
///
/// It parses from `linear`, `in`, `out` and `in-out`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Easing {
    /// At one speed.
    Linear,
    /// It starts slowly.
    In,
    /// It ends slowly.
    Out,
    /// It starts and ends slowly.
    #[default]
    InOut,
}

impl Easing {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::In => "in",
            Self::Out => "out",
            Self::InOut => "in-out",
        }
    }

    /// The value at a `share` of the time, from 0 to 1. The ends are exact.
    pub fn between(self, from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
        let share = share.clamp(0.0, 1.0);
        let way = match self {
            Self::Linear => share,
            Self::In => share * share,
            Self::Out => share * (2.0 - share),
            Self::InOut => share * share * (3.0 - 2.0 * share),
        };
        from.iter().zip(to).map(|(from, &to)| if way >= 1.0 { to } else { from + (to - from) * way }).collect()
    }
}

impl FromStr for Easing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "linear" => Ok(Self::Linear),
            "in" => Ok(Self::In),
            "out" => Ok(Self::Out),
            "in-out" => Ok(Self::InOut),
            _ => Err(Error::invalid(format!("'{text:.80}' is no easing; choose linear, in, out or in-out"))),
        }
    }
}
