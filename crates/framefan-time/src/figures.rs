use crate::Histogram;
use serde::{Deserialize, Serialize};

/// How evenly pictures were displayed during the sampling window.
///
/// Rates come from 200 ms samples of new pictures, each capped at the output's refresh rate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Figures {
    /// The rate in the latest complete sample.
    pub fps_now: f64,
    /// The mean rate.
    pub fps_mean: f64,
    /// The worst 10%: nine samples in ten reached this rate.
    pub fps_p10: f64,
    /// The share of samples that ended 0.5 s or more after the last new picture.
    pub stall_share: f64,
    /// The time from one new picture to the next.
    pub interval_ms: Spread,
    /// New pictures displayed.
    pub pictures: u64,
    /// Pictures that were due but never displayed.
    pub skips: u64,
    /// Turns on which the old picture stayed. 24 fps on 60 Hz has 36 a second by nature.
    pub repeats: u64,
    /// Complete samples taken.
    pub samples: u64,
}

/// The distribution of a time, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spread {
    /// The median.
    pub p50: f64,
    /// The 90th percentile.
    pub p90: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The longest.
    pub max: f64,
}

impl Histogram {
    /// The spread of values that count microseconds.
    pub fn spread(&self) -> Spread {
        let at = |share| self.quantile(share) as f64 / 1000.0;
        Spread { p50: at(0.5), p90: at(0.9), p99: at(0.99), max: self.max() as f64 / 1000.0 }
    }
}

/// Raw counts of one output, or of several added up.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub(crate) sample_millihertz: Histogram,
    pub(crate) interval_micros: Histogram,
    pub(crate) latest_millihertz: u64,
    pub(crate) outputs: u64,
    pub(crate) stalled_samples: u64,
    pub(crate) pictures: u64,
    pub(crate) skips: u64,
    pub(crate) repeats: u64,
}

impl Tally {
    /// Adds another output's counts.
    pub fn merge(&mut self, other: &Self) {
        self.sample_millihertz.merge(&other.sample_millihertz);
        self.interval_micros.merge(&other.interval_micros);
        self.latest_millihertz += other.latest_millihertz;
        self.outputs += other.outputs;
        self.stalled_samples += other.stalled_samples;
        self.pictures += other.pictures;
        self.skips += other.skips;
        self.repeats += other.repeats;
    }

    /// Marks the output as closed: its past counts, but it has no present rate.
    pub fn close(mut self) -> Self {
        self.latest_millihertz = 0;
        self.outputs = 0;
        self
    }

    /// The figures that these counts give.
    pub fn figures(&self) -> Figures {
        let samples = self.sample_millihertz.len();
        Figures {
            fps_now: (self.latest_millihertz / self.outputs.max(1)) as f64 / 1000.0,
            fps_mean: self.sample_millihertz.mean().round() / 1000.0,
            fps_p10: (self.sample_millihertz.quantile(0.1) as f64 / 100.0).round() / 10.0,
            stall_share: self.stalled_samples as f64 / samples.max(1) as f64,
            interval_ms: self.interval_micros.spread(),
            pictures: self.pictures,
            skips: self.skips,
            repeats: self.repeats,
            samples,
        }
    }
}
