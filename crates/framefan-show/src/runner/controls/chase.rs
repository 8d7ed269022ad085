use framefan::{Engine, Result};
use std::{
    ops::Range,
    time::{Duration, Instant},
};

/// The show runs on through a dropout of this length.
const FREEWHEEL: Duration = Duration::from_millis(500);

/// Hands timecode to an engine, and stops the show when that stops.
pub(super) struct Chase {
    start: Duration,
    /// While it runs: the latest time, and when that came.
    latest: Option<(Duration, Instant)>,
    /// What it has run through by itself, before it stopped.
    overrun: Range<Duration>,
}

impl Chase {
    /// The show waits at its start.
    pub(super) fn new(engine: &Engine, start: Duration) -> Result<Self> {
        engine.chase(Duration::ZERO, false).map(|()| Self { start, latest: None, overrun: Range::default() })
    }

    pub(super) fn hear(&mut self, engine: &Engine, timecode: Duration, runs: bool) {
        let (time, runs) = (timecode.saturating_sub(self.start), runs && timecode >= self.start);
        // Timecode that goes on where it stopped is waited for, since a jump back would undo cues.
        if self.overrun.contains(&time) {
            return;
        }
        self.overrun = Range::default();
        self.latest = runs.then(|| (time, Instant::now()));
        engine.chase(time, runs).ok();
    }

    pub(super) fn watch(&mut self, engine: &Engine) {
        if let Some((time, at)) = self.latest.take_if(|(_, at)| at.elapsed() > FREEWHEEL) {
            self.overrun = time.saturating_sub(FREEWHEEL / 5)..time + at.elapsed();
            engine.chase(self.overrun.end, false).ok();
        }
    }
}
