//! Fills the ticks that main frames miss. It wraps a source, and is a source itself.

mod counters;
mod detail;
mod generator;
mod interpolator;
mod main_thread;
mod method;
mod offline;
mod pair;
mod passes;
mod renderer;
mod restoration;
mod shared_source;
mod smoother;
mod software;

pub(crate) use counters::SmoothingCounters;
pub use interpolator::Interpolator;

use crate::{
    core::{Error, Result, Size, Spread},
    gpu::Gpu,
    source::AnySource,
};
use serde::{Deserialize, Serialize};
use std::str::FromStr;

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

/// Smoothing's part of an engine's settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SmoothingSettings {
    pub method: Smoothing,
    pub depth: u32,
    pub main_every: u32,
    pub quarter_candidates: bool,
    /// The threshold, and the share of the old weight that is retained.
    pub blend: (f32, f32),
    pub overlay: bool,
}

/// The source as it is played, at `canvas` or else at its own size.
/// `is_live` gives main frames a thread and a device of their own.
pub(crate) fn wrap(
    gpu: &Gpu,
    source: AnySource,
    canvas: Option<Size>,
    settings: &SmoothingSettings,
    is_live: bool,
) -> Result<AnySource> {
    match settings.method {
        Smoothing::Off if is_live || settings.main_every == 1 => Ok(source),
        _ => smoother::Smoother::new(gpu, source, canvas, settings, is_live).map(Into::into),
    }
}

/// Logs a live show's change from one way of generating frames to another.
fn announce(before: &str, now: &str) {
    match now {
        _ if before.is_empty() => {}
        "off" => tracing::warn!("smoothing is off for now, since '{before}' does not keep up on this machine"),
        _ => tracing::info!("smoothing goes from '{before}' to '{now}'"),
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
