use crate::{
    core::{Figures, Size, Spread},
    gpu::Adapter,
    sink::Route,
    smooth::SmoothingStats,
};
use serde::{Deserialize, Serialize};

/// What was displayed during the sampling window. Its serde form is the `--stats` JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// The version of the format: 1. Fields may be added without a new version.
    pub version: u32,
    /// What did the drawing.
    pub adapter: Adapter,
    /// The size that the source is drawn at.
    pub canvas: Size,
    /// The length of the sampling window.
    pub seconds: f64,
    /// Pictures made, whether or not an output displayed them.
    pub frames_rendered: u64,
    /// The time to make one picture and scale it to every output's size.
    pub render_ms: Spread,
    /// For shared frames: from the sender writing one to its presentation beginning here.
    pub latency_ms: Option<Spread>,
    /// Present while smoothing is on.
    pub smoothing: Option<SmoothingStats>,
    /// The buffers, textures, views, bind groups, samplers and pipelines on all of the process's devices.
    pub gpu_objects: u64,
    /// All outputs' samples together, including those of outputs since removed.
    pub overall: Figures,
    /// Each present output, in the order of adding.
    pub outputs: Vec<OutputStats>,
}

/// One output's part of [`Stats`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OutputStats {
    /// The name that it was given, else `output N`.
    pub name: String,
    /// Its present size.
    pub size: Size,
    /// Its monitor's refresh rate, if that has a real one.
    pub refresh_hz: Option<f64>,
    /// How pictures reach it.
    pub route: Route,
    /// True if the display confirmed each picture. False if the times are estimated, from when
    /// pictures were handed over.
    pub measured: bool,
    /// Its latest intervals between pictures, 120 at most, oldest first.
    pub recent_intervals_ms: Vec<f64>,
    /// What it displayed.
    #[serde(flatten)]
    pub figures: Figures,
}
