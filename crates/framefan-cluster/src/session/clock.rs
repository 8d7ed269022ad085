//! The cluster's time, as a node's steady clock and its estimated offset give it.

use framefan_time::ClockOffset;
use parking_lot::Mutex;
use std::time::{Duration, Instant, SystemTime};

pub(crate) struct Clock {
    origin: Instant,
    offset: Mutex<ClockOffset>,
    /// The cluster's time at the origin, for as long as the server has not been heard.
    guess: Mutex<Duration>,
}

impl Clock {
    pub(super) fn new() -> Self {
        Self { origin: Instant::now(), offset: Mutex::default(), guess: Mutex::new(wall()) }
    }

    /// For a start without the server: the wall clock was `ahead` by so many seconds, and it is `earliest` at least.
    pub(crate) fn guess(&self, ahead: f64, earliest: Duration) {
        let now = Duration::try_from_secs_f64(wall().as_secs_f64() - ahead).unwrap_or_default().max(earliest);
        *self.guess.lock() = now.saturating_sub(self.origin.elapsed());
    }

    pub(crate) fn now(&self) -> Duration {
        let measured =
            self.offset.lock().estimate().map(|(nanos, _)| Duration::from_nanos_u128(nanos.max(0).cast_unsigned()));
        measured.unwrap_or_else(|| *self.guess.lock()) + self.origin.elapsed()
    }

    /// The seconds by which the wall clock is ahead of the cluster's.
    pub(crate) fn ahead(&self) -> f64 {
        wall().as_secs_f64() - self.now().as_secs_f64()
    }

    /// With the number of probes that it rests on.
    pub(super) fn uncertainty(&self) -> Option<(Duration, usize)> {
        let offset = self.offset.lock();
        offset.estimate().map(|(_, uncertainty)| (uncertainty, offset.count()))
    }

    pub(super) fn observe(&self, sent: Instant, stamp: Duration, answered: Instant) {
        self.offset.lock().observe(sent - self.origin, stamp, answered - self.origin);
    }
}

fn wall() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
