use std::{collections::VecDeque, time::Duration};

/// Arrivals remembered: two seconds at 60 Hz.
const MEMORY: usize = 120;
/// The delay covers this share of them, and a little more.
const COVERED: f64 = 0.97;
const MARGIN: f64 = 0.000_5;
/// The delay comes down only once it is this much too long, since each change moves every frame.
const SLACK: f64 = 0.003;
/// The most that a frame leans to either side of a tick, to stay with its neighbours.
const LEAN: f64 = 0.002;

/// Shows another clock's frames in that clock's cadence.
///
/// Taking the newest frame on each tick skips and repeats for as long as arrivals and ticks lie
/// within each other's jitter. This goes by the time that each frame was meant for, plus a delay
/// that covers the jitter. Where that falls on a tick, a frame goes the way the last one went.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    /// Seconds, negative for a frame that came early.
    lateness: VecDeque<f64>,
    delay: Option<f64>,
    leans_late: bool,
}

impl Follower {
    /// A frame that was `meant_for` one time came `at` another. Jitter adds one `tick` at most.
    pub fn observe(&mut self, meant_for: Duration, at: Duration, tick: Duration) {
        self.observe_with_reserve(meant_for, at, tick, Duration::ZERO);
    }

    /// The same with a delay that is longer by `reserve`, and stays as it is while the need changes by less.
    #[doc(hidden)]
    pub fn observe_with_reserve(&mut self, meant_for: Duration, at: Duration, tick: Duration, reserve: Duration) {
        if self.lateness.len() == MEMORY {
            self.lateness.pop_front();
        }
        self.lateness.push_back(at.as_secs_f64() - meant_for.as_secs_f64());
        let mut sorted = Vec::from(self.lateness.clone());
        sorted.sort_by(f64::total_cmp);
        let at_share = |share: f64| sorted[((sorted.len() - 1) as f64 * share).round() as usize];
        let needed = at_share(COVERED).min(at_share(0.5) + tick.as_secs_f64() - 2.0 * MARGIN);
        let reserve = reserve.as_secs_f64();
        if self.delay.is_none_or(|delay| !(needed..needed + SLACK + 2.0 * reserve).contains(&delay)) {
            self.delay = Some(needed + MARGIN + reserve);
        }
    }

    /// When to show a frame on a display that has no refresh to wait for.
    pub fn release_time(&self, meant_for: Duration) -> Duration {
        Duration::try_from_secs_f64(meant_for.as_secs_f64() + self.delay.unwrap_or(0.0)).unwrap_or_default()
    }

    /// How many of the waiting frames are due on the tick at `now`. The last of them is shown.
    pub fn due(&mut self, waiting: impl ExactSizeIterator<Item = Duration>, now: Duration, tick: Duration) -> usize {
        let (Some(delay), tick) = (self.delay, tick.as_secs_f64()) else { return waiting.len() };
        let lean = LEAN.min(tick / 8.0);
        let threshold = if self.leans_late { 2.0 * lean } else { 0.0 };
        let waits = waiting.map(|meant_for| now.as_secs_f64() - meant_for.as_secs_f64() - delay);
        let Some((index, waited)) = waits.take_while(|&waited| waited >= threshold).enumerate().last() else {
            return 0;
        };
        if waited < 3.0 * lean {
            self.leans_late = false;
        } else if waited > tick - lean {
            self.leans_late = true;
        }
        index + 1
    }
}
