use std::{cmp::Ordering, fmt, str::FromStr, time::Duration};

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// A frame or refresh rate as an exact ratio, such as 60000/1001.
///
/// It parses from `60`, `59.94` or `60000/1001`. The decimal names of the NTSC rates (23.976,
/// 29.97, 59.94 and so on) give the exact ratios.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rate {
    frames: u32,
    seconds: u32,
}

/// The text is not a positive number or ratio.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not a rate; write it like 60, 59.94 or 60000/1001")]
pub struct ParseRateError(String);

impl Rate {
    /// 60 frames a second, used wherever nothing names a rate.
    pub const DEFAULT: Self = Self { frames: 60, seconds: 1 };

    /// `frames` per `seconds`, or `None` if either is zero.
    pub fn new(frames: u32, seconds: u32) -> Option<Self> {
        let mut divisor = frames;
        let mut rest = seconds;
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (frames > 0 && seconds > 0).then(|| Self { frames: frames / divisor, seconds: seconds / divisor })
    }

    /// The rate of a monitor as window systems report it, or `None` for zero.
    pub fn from_millihertz(millihertz: u32) -> Option<Self> {
        Self::new(millihertz, 1000)
    }

    /// Frames per second.
    pub fn hz(self) -> f64 {
        f64::from(self.frames) / f64::from(self.seconds)
    }

    /// The length of one frame, rounded up to a nanosecond.
    pub fn period(self) -> Duration {
        self.time_of(1)
    }

    /// When frame number `frame` begins. Rounding errors do not add up.
    pub fn time_of(self, frame: u64) -> Duration {
        let nanos = (u128::from(frame) * u128::from(self.seconds) * NANOS_PER_SECOND).div_ceil(self.frames.into());
        Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX))
    }

    /// The number of the frame that covers `time`.
    pub fn frame_at(self, time: Duration) -> u64 {
        let frame = time.as_nanos() * u128::from(self.frames) / (u128::from(self.seconds) * NANOS_PER_SECOND);
        u64::try_from(frame).unwrap_or(u64::MAX)
    }

    fn from_decimal(hz: f64) -> Option<Self> {
        let ntsc = [24, 30, 48, 60, 120, 240]
            .into_iter()
            .filter_map(|whole| Self::new(whole * 1000, 1001))
            .find(|rate| (rate.hz() - hz).abs() < 0.005);
        let millihertz = (hz * 1000.0).round();
        ntsc.or_else(|| (millihertz < f64::from(u32::MAX)).then(|| Self::from_millihertz(millihertz as u32))?)
    }
}

impl Ord for Rate {
    fn cmp(&self, other: &Self) -> Ordering {
        (u64::from(self.frames) * u64::from(other.seconds)).cmp(&(u64::from(other.frames) * u64::from(self.seconds)))
    }
}

impl PartialOrd for Rate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Rate {
    type Err = ParseRateError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || match text.split_once('/') {
            Some((frames, seconds)) => Self::new(frames.trim().parse().ok()?, seconds.trim().parse().ok()?),
            None => Self::from_decimal(text.trim().parse().ok()?),
        };
        parse().ok_or_else(|| ParseRateError(text.to_owned()))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            1 => write!(f, "{}", self.frames),
            seconds => write!(f, "{}/{seconds}", self.frames),
        }
    }
}
