use crate::Rate;
use std::time::Duration;

/// The longest repeating pattern tried, in ticks. 24 fps on 165 Hz needs 55.
const LONGEST_PATTERN: u64 = 60;
/// A pattern this close to the true ratio stands for it, so 59.94 on 60 counts as one to one.
const PATTERN_TOLERANCE: f64 = 0.002;
/// Timing noise up to this size never changes the pattern.
const JITTER_ALLOWANCE: f64 = 0.003;

/// Deals frames of one rate onto ticks of another in a regular pattern, such as 3:2.
///
/// Picking the frame that covers each tick's time would flap between skips and repeats whenever
/// a frame boundary lies within the timing noise. This follows a whole-number pattern, and slips
/// it by one step only once the drift has outgrown the noise.
#[derive(Clone, Debug)]
pub struct Cadence {
    rate: Rate,
    state: Option<State>,
}

#[derive(Clone, Copy, Debug)]
struct State {
    pattern: Pattern,
    /// In steps: frames times `pattern.ticks`.
    position: u64,
    time: Duration,
}

/// `frames` frames in every `ticks` ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Pattern {
    frames: u64,
    ticks: u64,
}

impl Pattern {
    fn nearest(frames_per_tick: f64) -> Self {
        let of_length = |ticks: u64| Self { frames: (frames_per_tick * ticks as f64).round() as u64, ticks };
        (1..LONGEST_PATTERN)
            .map(of_length)
            .find(|pattern| pattern.fits(frames_per_tick, PATTERN_TOLERANCE))
            .unwrap_or(Self { frames: 1000, ticks: (1000.0 / frames_per_tick).round().max(1.0) as u64 })
    }

    fn fits(self, frames_per_tick: f64, tolerance: f64) -> bool {
        (self.frames as f64 / self.ticks as f64 / frames_per_tick - 1.0).abs() <= tolerance
    }
}

impl Cadence {
    /// A cadence for frames at `rate`, with frame 0 at time zero.
    pub fn new(rate: Rate) -> Self {
        Self { rate, state: None }
    }

    /// The rate of the frames.
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// The frame to show on the tick at `time`, where ticks come every `tick`. Ticks may be left
    /// out. The answer goes down only if `time` does.
    pub fn frame_at(&mut self, time: Duration, tick: Duration) -> u64 {
        let tick = tick.as_secs_f64().max(1e-6);
        let frames_per_tick = self.rate.hz() * tick;
        let last = self.state.filter(|last| last.time <= time);
        let running = last.filter(|last| last.pattern.fits(frames_per_tick, 2.0 * PATTERN_TOLERANCE));
        let pattern = running.map_or_else(|| Pattern::nearest(frames_per_tick), |last| last.pattern);

        let steps_per_second = self.rate.hz() * pattern.ticks as f64;
        let exact = time.as_secs_f64() * steps_per_second;
        let followed = running.and_then(|last| {
            let ticks = ((time - last.time).as_secs_f64() / tick).round() as u64;
            let expected = last.position + ticks * pattern.frames;
            let error = exact - expected as f64;
            let slack = 0.5 + JITTER_ALLOWANCE.min(tick / 4.0) * steps_per_second;
            let excess = (error.abs() - slack).max(0.0).ceil();
            (excess <= pattern.ticks as f64).then(|| expected.saturating_add_signed(excess.copysign(error) as i64))
        });
        let floor = last.map_or(0, |last| last.position / last.pattern.ticks * pattern.ticks);
        let position = followed.unwrap_or(exact.round() as u64).max(floor);
        self.state = Some(State { pattern, position, time });
        position / pattern.ticks
    }
}
