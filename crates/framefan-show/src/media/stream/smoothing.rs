//! Fills the steps between a stream's frames, for which it is shown a little later.

use framefan::{Interpolator, Picture, Pixels, Result, Step};
use std::{collections::VecDeque, time::Duration};

/// The steps that the search has, from a frame's arrival.
const SEARCH_STEPS: u32 = 3;
/// A frame's share in the running distance between the show's time and the stream's.
const NEWEST: f64 = 0.05;
/// A frame that is this many periods off its time begins anew.
const JUMP: f64 = 3.0;

#[derive(Default)]
pub(super) struct Smoothing {
    interpolator: Interpolator,
    /// With the show's time at which each is due. The first is shown, once it is due.
    frames: VecDeque<(Duration, Pixels)>,
    /// In seconds.
    offset: f64,
    shown: Option<Duration>,
}

impl Smoothing {
    pub(super) fn delay(spacing: Duration, step: &Step) -> Duration {
        spacing + step.period() * SEARCH_STEPS
    }

    /// Takes the frame that has `arrived`, with the stream's time for it, and gives the step's picture.
    pub(super) fn advance(
        &mut self,
        arrived: Option<(Duration, Pixels)>,
        spacing: Duration,
        step: &mut Step,
    ) -> Result<Picture> {
        if let Some((time, pixels)) = arrived {
            let off = step.time().as_secs_f64() - time.as_secs_f64() - self.offset;
            let is_jump = self.frames.is_empty() || off.abs() > JUMP * spacing.as_secs_f64();
            self.offset += if is_jump { off } else { NEWEST * off };
            let due = Duration::from_secs_f64((time.as_secs_f64() + self.offset).max(0.0)) + Self::delay(spacing, step);
            self.frames.retain(|(known, _)| !is_jump && *known < due);
            self.frames.push_back((due, pixels));
        }
        while self.frames.get(1).is_some_and(|(due, _)| *due <= step.time()) {
            self.frames.pop_front();
        }
        self.interpolator.is_stream = true;
        let between = self.interpolator.between(self.frames.make_contiguous(), (step.time(), spacing), step)?;
        let first = self.frames.front().filter(|(due, _)| self.shown.replace(*due) != Some(*due));
        Ok(between.or(first.map(|(_, pixels)| pixels.clone())).map_or(Picture::Unchanged, Picture::Pixels))
    }
}
