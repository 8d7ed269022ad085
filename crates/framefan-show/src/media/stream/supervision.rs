//! Judges a connection by when its frames come. It reads no clock.

use std::time::Duration;

/// A longer step in a stream's times is a jump.
const LONGEST_STEP: Duration = Duration::from_secs(10);
const FROZEN_AFTER: Duration = Duration::from_secs(2);
/// A connection is given up this long after it froze. Sooner would cost the wait for a key frame after a short stall.
const GIVEN_UP_AFTER: Duration = Duration::from_secs(3);
/// Lateness is compared from one such span to the next.
const SPAN: Duration = Duration::from_secs(1);
const SLIP: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Silence {
    Usual,
    Frozen,
    Dead,
}

/// One stream's times, made to run on through jumps and reconnections.
#[derive(Default)]
pub(super) struct Timeline {
    /// The latest frame's own time in microseconds, unless the connection is new.
    micros: Option<i64>,
    time: Option<Duration>,
    /// About the longest step lately.
    usual_step: Duration,
}

/// Tells when frames keep coming later and later, because they are not decoded fast enough.
#[derive(Default)]
pub(super) struct Lag {
    span_end: Duration,
    /// The least lateness in this span and in the one before, in seconds.
    least: (Option<f64>, Option<f64>),
    /// For how many spans it has grown, and by how much.
    growth: (u32, f64),
}

/// Lets frames that come a segment at a time out at their own rate.
#[derive(Default)]
pub(super) struct Pacing {
    /// A frame's time, and when it was let out.
    anchor: Option<(Duration, Duration)>,
}

impl Timeline {
    pub(super) fn reconnect(&mut self) {
        self.micros = None;
    }

    pub(super) fn time_of(&mut self, micros: i64, period: Duration) -> Duration {
        let step = self
            .micros
            .replace(micros)
            .and_then(|last| u64::try_from(micros.saturating_sub(last)).ok())
            .map(Duration::from_micros);
        let step = step.filter(|step| !step.is_zero() && *step <= LONGEST_STEP).unwrap_or(period);
        // One long step is a stall, so it takes several to make them usual.
        self.usual_step =
            if self.time.is_none() { period } else { step.min(self.usual_step * 2).max(self.usual_step.mul_f64(0.9)) };
        *self.time.insert(self.time.map_or(Duration::ZERO, |time| time + step))
    }

    /// What it means that no frame has come for `waited`.
    pub(super) fn judge(&self, waited: Duration) -> Silence {
        let frozen_after = FROZEN_AFTER.max(self.usual_step * 2);
        match waited {
            _ if waited >= frozen_after + GIVEN_UP_AFTER => Silence::Dead,
            _ if waited >= frozen_after => Silence::Frozen,
            _ => Silence::Usual,
        }
    }
}

impl Lag {
    /// How far it has fallen behind, once it has done so for three spans in a row.
    pub(super) fn observe(&mut self, time: Duration, now: Duration) -> Option<Duration> {
        if now >= self.span_end {
            self.span_end = now + SPAN;
            let (latest, before) = self.least;
            let slip = latest.zip(before).map(|(latest, before)| latest - before).filter(|&slip| slip > SLIP);
            self.growth = slip.map_or((0, 0.0), |slip| (self.growth.0 + 1, self.growth.1 + slip));
            self.least = (None, latest);
        }
        let lateness = now.as_secs_f64() - time.as_secs_f64();
        self.least.0 = Some(self.least.0.map_or(lateness, |least| least.min(lateness)));
        (self.growth.0 >= 3).then(|| Duration::from_secs_f64(self.growth.1))
    }
}

impl Pacing {
    /// When to let out the frame for `time`, which has come `now`. Late ones catch up, unless they
    /// are late because the stream `had_run_dry`.
    pub(super) fn release(&mut self, time: Duration, now: Duration, had_run_dry: bool) -> Duration {
        let due =
            self.anchor.map(|(first, at)| at + time.saturating_sub(first)).filter(|&due| due >= now || !had_run_dry);
        due.unwrap_or_else(|| self.anchor.insert((time, now)).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Duration = Duration::from_millis(40);

    fn ms(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn times_run_on_through_jumps_and_reconnections() {
        let mut timeline = Timeline::default();
        let mut times =
            [5_000_000, 5_020_000, 1000, 99_000_000].map(|micros| timeline.time_of(micros, PERIOD)).to_vec();
        timeline.reconnect();
        times.push(timeline.time_of(99_001_000, PERIOD));
        assert_eq!(times, [0, 20, 60, 100, 140].map(ms));
    }

    #[test]
    fn a_freeze_is_noticed_within_three_seconds_even_after_a_stall_and_a_slow_camera_is_not_frozen() {
        let after = |steps: &[i64]| {
            let mut timeline = Timeline::default();
            steps.iter().fold(0, |micros, step| {
                timeline.time_of(micros + step * 1000, PERIOD);
                micros + step * 1000
            });
            [1900, 2500, 5000].map(|waited| timeline.judge(ms(waited)))
        };
        assert_eq!(after(&[40, 40, 4000]), [Silence::Usual, Silence::Frozen, Silence::Dead]);
        assert_eq!(after(&[3000; 10]), [Silence::Usual; 3]);
    }

    #[test]
    fn a_decoder_that_is_too_slow_is_told_from_a_stall() {
        let lags = |arrival: fn(u64) -> u64| {
            let mut lag = Lag::default();
            (0..500).any(|frame| lag.observe(ms(frame * 40), ms(arrival(frame * 40))).is_some())
        };
        assert!(lags(|time| time * 5 / 4));
        assert!(!lags(|time| if (3000..7000).contains(&time) { 7000 } else { time }), "it caught up");
        assert!(!lags(|time| if time > 3000 { time + 4000 } else { time }), "the sender went on later");
    }

    #[test]
    fn segments_come_out_evenly_and_catch_up_unless_the_stream_ran_dry() {
        let mut pacing = Pacing::default();
        let frames = [(0, 500, true), (40, 501, false), (80, 900, false), (120, 2000, true), (160, 2001, false)];
        assert_eq!(
            frames.map(|(time, now, was_dry)| pacing.release(ms(time), ms(now), was_dry)),
            [500, 540, 580, 2000, 2040].map(ms)
        );
    }
}
