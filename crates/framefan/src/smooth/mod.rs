//! Fills the ticks that main frames miss. It wraps a source, and is a source itself.

mod generator;
mod lane;
mod ledger;
mod lender;
mod maker;
mod method;
mod passes;
mod smoother;
mod software;

pub(crate) use ledger::SmoothingLedger;

use crate::{AnySource, Error, Gpu, Result, Settings, Spread};
use serde::{Deserialize, Serialize};
use std::{str::FromStr, time::Duration};

/// How frames are generated when the source has none for a refresh. It parses from its name.
///
/// A source that keeps state or cannot draw ahead has no candidates, and gets [`Flow`](Self::Flow).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Smoothing {
    /// None are, at no cost.
    #[default]
    Off,
    /// The best method whose measured cost fits.
    Auto,
    /// Position from a small frame of the right time, and detail from the last main frame.
    Candidate,
    /// Motion-compensated interpolation between two main frames.
    Flow,
    /// A mix of the last main frame and a small frame of the right time.
    Blend,
}

/// What smoothing did in the sampling window.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SmoothingStats {
    /// Ticks that got a frame drawn in full.
    pub main: u64,
    /// Ticks that got a generated frame.
    pub generated: u64,
    /// Ticks that kept the last picture.
    pub repeated: u64,
    /// The method now in use, in words.
    pub step: String,
    /// Main frames now waiting for their time.
    pub reserve: usize,
    /// How much earlier than without smoothing each main frame was begun.
    pub added_latency_ms: Spread,
    /// How far each tick's picture was from its display time.
    pub time_error_ms: Spread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Main,
    Generated,
    Repeated,
}

/// What one tick got.
#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub kind: Kind,
    pub step: &'static str,
    pub reserve: usize,
    pub added_latency: Duration,
    pub time_error: Duration,
}

/// The source as it is played. `is_live` gives main frames a thread and a device of their own.
pub(crate) fn wrap(gpu: &Gpu, source: AnySource, settings: &Settings, is_live: bool) -> Result<AnySource> {
    match settings.smoothing {
        Smoothing::Off if is_live || settings.main_every == 1 => Ok(source),
        _ => smoother::Smoother::new(gpu, source, settings, is_live).map(Into::into),
    }
}

impl FromStr for Smoothing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "off" => Ok(Self::Off),
            "auto" => Ok(Self::Auto),
            "candidate" => Ok(Self::Candidate),
            "flow" => Ok(Self::Flow),
            "blend" => Ok(Self::Blend),
            _ => Err(Error::invalid(format!("'{text}' is not a method; choose off, auto, candidate, flow or blend"))),
        }
    }
}
