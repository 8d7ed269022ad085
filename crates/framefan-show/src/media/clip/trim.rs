//! A clip's in and out points, and what it does at its end.

use super::{Clip, Facts, Frames};
use crate::media::ffmpeg::Next;
use framefan::{Parameter, ParameterKind, Pixels, Size};
use std::{sync::Arc, time::Duration};

/// What the names of the parameters begin with.
pub(crate) const PLAY: &str = "play.";
pub(crate) const ENDS: [&str; 3] = ["loop", "hold", "clear"];

/// Its number is its place in [`ENDS`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum End {
    #[default]
    Loop,
    Hold,
    Clear,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Trim {
    /// In seconds. An out point of 0 is the clip's end.
    points: [f64; 2],
    pub(super) end: End,
}

/// A part of a clip, as a clip of its own.
#[derive(Clone)]
struct Part {
    whole: Arc<dyn Clip>,
    facts: Facts,
    start: Duration,
}

struct PartFrames(Part, Box<dyn Frames>);

impl Trim {
    pub(crate) fn parameters(self) -> Vec<Parameter> {
        let mut end = Parameter::new(format!("{PLAY}end"), ParameterKind::Integer, [f64::from(self.end as u8)]);
        end.labels = ENDS.into_iter().map(str::to_owned).zip((0..).map(f64::from)).collect();
        let point = |name: &str, seconds| Parameter::new(format!("{PLAY}{name}"), ParameterKind::Number, [seconds]);
        vec![point("in", self.points[0]), point("out", self.points[1]), end]
    }

    pub(crate) fn set(&mut self, name: &str, value: &[f64]) {
        match (name.strip_prefix(PLAY), value) {
            (Some("in"), &[seconds]) => self.points[0] = seconds,
            (Some("out"), &[seconds]) => self.points[1] = seconds,
            (Some("end"), &[choice]) => {
                self.end = [End::Loop, End::Hold, End::Clear].get(choice as usize).copied().unwrap_or_default()
            }
            _ => {}
        }
    }

    pub(crate) fn loops(self) -> bool {
        self.end == End::Loop
    }

    /// The start and the length of what plays, of something that has no frames.
    pub(crate) fn part(self, whole: Duration) -> (Duration, Duration) {
        let [start, end] =
            self.points.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default().min(whole));
        (start, if end.is_zero() { whole } else { end }.saturating_sub(start).max(Duration::from_millis(1)))
    }

    /// The points are moved onto frames, and leave one at least.
    pub(super) fn apply(self, whole: &Arc<dyn Clip>) -> Arc<dyn Clip> {
        if self.points == [0.0; 2] {
            return whole.clone();
        }
        let facts = whole.facts();
        let rate = facts.rate;
        let frame = |time: Duration| rate.frame_at(time + rate.period() / 2);
        let [first, end] =
            self.points.map(|seconds| frame(Duration::try_from_secs_f64(seconds.min(1e9)).unwrap_or_default()));
        let last = facts.length.map(|length| frame(length).max(1));
        let first = first.min(last.map_or(u64::MAX, |last| last - 1));
        let end = (self.points[1] > 0.0).then_some(end.max(first + 1)).into_iter().chain(last).min();
        let is_measured = facts.is_measured || (end.is_some() && end != last);
        let facts = Facts { length: end.map(|end| rate.time_of(end - first)), is_measured, ..facts };
        Arc::new(Part { whole: whole.clone(), facts, start: rate.time_of(first) })
    }
}

impl Clip for Part {
    fn facts(&self) -> Facts {
        self.facts.clone()
    }

    fn start(&self) -> Duration {
        self.start
    }

    fn read(&self, from: Duration, shown: Option<Size>) -> Box<dyn Frames> {
        Box::new(PartFrames(self.clone(), self.whole.read(self.start + from, shown)))
    }
}

impl Frames for PartFrames {
    fn next(&mut self, shown: Option<Size>) -> Next<(Duration, Pixels)> {
        let Part { facts, start, .. } = &self.0;
        let slack = facts.rate.period() / 4;
        match self.1.next(shown) {
            Next::Frame((time, _)) if time + slack < *start => Next::Pending,
            Next::Frame((time, _))
                if facts.is_measured && facts.length.is_some_and(|length| time + slack >= *start + length) =>
            {
                Next::End(Ok(()))
            }
            Next::Frame((time, pixels)) => Next::Frame((time.saturating_sub(*start), pixels)),
            other => other,
        }
    }
}
