use crate::core::Rate;
use std::time::Duration;

/// A move within a timeline or a playlist, for [`Source::navigate`](crate::Source::navigate).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Navigation {
    /// To a time of the clip on air.
    Seek(Duration),
    /// By so many of its frames.
    Step(i32),
    /// To a clip, with a fade if one is given.
    Go(String, Option<Duration>),
    /// To the next cue or item, likewise.
    Next(Option<Duration>),
    /// Back by one, likewise.
    Previous(Option<Duration>),
    /// Makes a cue the one that is next.
    Standby(String),
    /// Puts the cue list where it stands once this cue has fired, and fires nothing.
    #[doc(hidden)]
    After(String),
}

impl Navigation {
    /// The time that a seek or a step leads to from `now`, in a source with this `rate`. With none, its frames are a `tick` apart.
    #[doc(hidden)]
    pub fn target(&self, now: Duration, rate: Option<Rate>, tick: Duration) -> Option<Duration> {
        Some(match (self, rate) {
            (&Self::Seek(time), _) => time,
            // A quarter into the frame, where no rounding can leave it.
            (&Self::Step(frames), Some(rate)) => {
                rate.time_of(rate.frame_at(now).saturating_add_signed(frames.into())) + rate.period() / 4
            }
            (&Self::Step(frames @ 0..), None) => now + tick * frames.unsigned_abs(),
            (&Self::Step(frames), None) => now.saturating_sub(tick * frames.unsigned_abs()),
            _ => return None,
        })
    }
}
