use super::{Live, Pointer};
use crate::{Error, smooth::Report};
use std::time::{Duration, SystemTime};

/// One move forward in time, handed to [`Source::advance`](crate::Source::advance).
#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) time: Duration,
    pub(crate) period: Duration,
    pub(crate) number: u64,
    pub(crate) offline: bool,
    pub(crate) skipped: u64,
    pub(crate) ended: bool,
    pub(crate) live: Live,
    pub(crate) is_candidate: bool,
    pub(crate) smoothing: Option<Report>,
    pub(crate) pointer: Option<Pointer>,
    pub(crate) epoch: Option<SystemTime>,
    pub(crate) errors: Vec<Error>,
}

impl Step {
    /// Step `number` of a live show, at `time`, with steps `period` apart. Engines make their
    /// own; this is for driving a source directly, as in its tests.
    pub fn new(number: u64, time: Duration, period: Duration) -> Self {
        Self {
            time,
            period,
            number,
            offline: false,
            skipped: 0,
            ended: false,
            live: Live::default(),
            pointer: None,
            is_candidate: false,
            smoothing: None,
            epoch: None,
            errors: Vec::new(),
        }
    }

    /// Makes it a step of an offline render.
    pub fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    /// Advances an inner source that has a `time` of its own. Its errors and skips are passed on,
    /// and its end is not.
    pub fn nested<T>(&mut self, time: Duration, advance: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.time, time), self.ended, self.live.present_at);
        self.ended = false;
        let result = advance(self);
        (self.time, self.ended, self.live.present_at) = outer;
        result
    }

    /// The wall clock's time at the show's time zero, if the show is [tied](crate::Settings::epoch)
    /// to it. A source that falls behind should then catch up, not slow down.
    pub fn epoch(&self) -> Option<SystemTime> {
        self.epoch
    }

    /// The show's time at which the picture will be displayed.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The usual distance between steps.
    pub fn period(&self) -> Duration {
        self.period
    }

    /// Counts steps from zero.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether nobody is watching, so that the source should wait for exactly the right picture.
    pub fn is_offline(&self) -> bool {
        self.offline
    }

    /// Where the mouse was last seen, if it has been.
    pub fn pointer(&self) -> Option<Pointer> {
        self.pointer
    }

    /// Tells the statistics that `count` of the source's frames were passed over.
    pub fn report_skipped(&mut self, count: u64) {
        self.skipped += count;
    }

    /// Tells of a failure that the source has worked around. It is logged, and kept in the
    /// engine's [`State`](crate::State).
    pub fn report_error(&mut self, error: Error) {
        self.errors.push(error);
    }

    /// Says that the step's time is at or past the source's end. A looping source still gives
    /// a picture.
    pub fn report_end(&mut self) {
        self.ended = true;
    }
}
