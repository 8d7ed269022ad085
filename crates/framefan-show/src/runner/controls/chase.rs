use framefan::{Engine, Result};
use std::time::{Duration, Instant};

/// The show runs on through a dropout of this length.
const FREEWHEEL: Duration = Duration::from_millis(500);

/// Hands timecode to an engine, and stops the show when that stops.
pub(super) struct Chase {
    start: Duration,
    /// While it runs: the latest time, and when that came.
    latest: Option<(Duration, Instant)>,
}

impl Chase {
    /// The show waits at its start.
    pub(super) fn new(engine: &Engine, start: Duration) -> Result<Self> {
        engine.chase(Duration::ZERO, false).map(|()| Self { start, latest: None })
    }

    pub(super) fn hear(&mut self, engine: &Engine, timecode: Duration, runs: bool) {
        let (time, runs) = (timecode.saturating_sub(self.start), runs && timecode >= self.start);
        self.latest = runs.then(|| (time, Instant::now()));
        engine.chase(time, runs).ok();
    }

    pub(super) fn watch(&mut self, engine: &Engine) {
        if let Some((time, at)) = self.latest.take_if(|(_, at)| at.elapsed() > FREEWHEEL) {
            engine.chase(time + at.elapsed(), false).ok();
        }
    }
}
