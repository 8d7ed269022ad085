use serde::Serialize;
use std::time::Duration;

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Dial {
    /// How far the time is through a repeating period, from 0 to 1. Unlike seconds in an `f32`,
    /// it is as exact after a year as at the start.
    Phase { period_ms: u64 },
    /// Counts units of time from zero, and starts again at `base`.
    TimeDigit { unit_ms: u64, base: u64 },
    /// A decimal digit of the frame number.
    FrameDigit { unit: u64 },
}

impl Dial {
    pub(super) fn read(self, time: Duration, number: u64) -> f32 {
        match self {
            Self::Phase { period_ms } => {
                let period = u128::from(period_ms) * 1_000_000;
                ((time.as_nanos() % period) as f64 / period as f64) as f32
            }
            Self::TimeDigit { unit_ms, base } => (time.as_millis() as u64 / unit_ms % base) as f32,
            Self::FrameDigit { unit } => (number / unit % 10) as f32,
        }
    }
}
