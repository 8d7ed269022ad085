use crate::{Cadence, Rate, budget::Budget};
use std::time::Duration;

/// Without a refresh, slow video ticks at a multiple of its rate that reaches this, so that
/// windows still repaint promptly.
const SLOWEST_FREE_TICK_HZ: f64 = 47.0;
/// Frames are handed over this share of a refresh after the vertical blank, which leaves a
/// compositor the rest.
const PHASE_AFTER_VBLANK: f64 = 0.125;
/// The shares of a phase error that go into the next deadline and into the period.
const PHASE_GAIN: f64 = 0.25;
const PERIOD_GAIN: f64 = 0.03;
/// How far the measured period may stray from the stated one. Windows rounds 59.94 down to 59.
const PERIOD_RANGE: f64 = 0.02;

/// One turn of the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tick {
    /// When to hand the picture to the outputs.
    pub present_at: Duration,
    /// The predicted display time, which the picture is drawn for.
    pub time: Duration,
    /// The usual distance between ticks at the current pace.
    pub period: Duration,
}

/// A vertical blank that a display reported.
#[derive(Clone, Copy, Debug)]
pub struct Vblank {
    /// When it happened.
    pub at: Duration,
}

/// Sets absolute deadlines: on the refresh grid of a real display, else at the fastest steady rate.
#[derive(Clone, Debug)]
pub struct Pacer {
    cap: Option<Cadence>,
    content: Option<Rate>,
    refresh: Option<Refresh>,
    budget: Budget,
    deadline: Option<Duration>,
    time: Duration,
}

#[derive(Clone, Copy, Debug)]
struct Refresh {
    stated: Rate,
    period: Duration,
    last_vblank: Option<Duration>,
}

impl Pacer {
    /// A pacer that never exceeds `cap`, for a source whose own rate is `content`.
    pub fn new(cap: Option<Rate>, content: Option<Rate>) -> Self {
        Self {
            cap: cap.map(Cadence::new),
            content,
            refresh: None,
            budget: Budget::default(),
            deadline: None,
            time: Duration::ZERO,
        }
    }

    /// Names the fastest refresh among the outputs, or `None` if none has a real one.
    pub fn set_refresh(&mut self, rate: Option<Rate>) {
        if rate != self.refresh.map(|refresh| refresh.stated) {
            self.refresh = rate.map(|stated| Refresh { stated, period: stated.period(), last_vblank: None });
        }
    }

    /// Records what a new picture cost at the narrowest point of its way.
    pub fn record_cost(&mut self, cost: Duration) {
        self.budget.record(cost);
    }

    /// Pulls the deadlines into step with the display.
    pub fn observe(&mut self, vblank: Vblank) {
        let (Some(refresh), Some(deadline)) = (&mut self.refresh, &mut self.deadline) else { return };
        let period = refresh.period.as_secs_f64();
        let phase = (vblank.at.as_secs_f64() - deadline.as_secs_f64()) / period + PHASE_AFTER_VBLANK;
        let error = (phase - phase.round()) * period;
        let shift = match refresh.last_vblank.replace(vblank.at) {
            None => error.rem_euclid(period),
            Some(last) => {
                let refreshes = (vblank.at.saturating_sub(last).as_secs_f64() / period).max(1.0);
                let stated = refresh.stated.period().as_secs_f64();
                let tuned = period + PERIOD_GAIN * error / refreshes;
                refresh.period =
                    Duration::from_secs_f64(tuned.clamp(stated * (1.0 - PERIOD_RANGE), stated * (1.0 + PERIOD_RANGE)));
                PHASE_GAIN * error
            }
        };
        let distance = Duration::from_secs_f64(shift.abs());
        *deadline = if shift < 0.0 { deadline.saturating_sub(distance) } else { *deadline + distance };
    }

    /// The period that the pace would have if frames cost nothing.
    pub fn nominal_period(&self) -> Duration {
        let cap = self.cap.as_ref().map(|cap| cap.rate().period());
        match (self.refresh, cap, self.content) {
            (Some(refresh), cap, _) => refresh.period.max(cap.unwrap_or_default()),
            (None, Some(cap), _) => cap,
            (None, None, Some(content)) => content.period() / (SLOWEST_FREE_TICK_HZ / content.hz()).ceil() as u32,
            (None, None, None) => Rate::DEFAULT.period(),
        }
    }

    /// The next tick, asked for at `now`, when the last picture has just been handed over.
    pub fn next_tick(&mut self, now: Duration) -> Tick {
        let last = *self.deadline.get_or_insert(now);
        let mut tick = match self.refresh {
            Some(refresh) => self.tick_on_grid(last, now, refresh.period),
            None => self.free_tick(last, now),
        };
        tick.time = tick.time.max(self.time);
        (self.deadline, self.time) = (Some(tick.present_at), tick.time);
        tick
    }

    fn tick_on_grid(&mut self, last: Duration, now: Duration, refresh: Duration) -> Tick {
        // The last picture went out in the refresh that `now` falls in, however late that was.
        let missed = now.saturating_sub(last).as_nanos() / refresh.as_nanos();
        let last = last + Duration::from_nanos((missed * refresh.as_nanos()) as u64);
        let period = refresh * self.budget.refreshes_per_frame(refresh);
        let until_shown = refresh.mul_f64(1.0 - PHASE_AFTER_VBLANK);
        let Some(cap) = self.cap.as_mut().filter(|cap| cap.rate().period() > period) else {
            return Tick { present_at: last + period, time: last + period + until_shown, period };
        };
        let shown = cap.frame_at(last + until_shown, refresh);
        let mut present_at = last;
        loop {
            present_at += refresh;
            let frame = cap.frame_at(present_at + until_shown, refresh);
            if frame > shown {
                // Times stay on the cap's own grid, or video at that rate would skip and repeat.
                return Tick { present_at, time: cap.rate().time_of(frame), period: cap.rate().period() };
            }
        }
    }

    fn free_tick(&mut self, last: Duration, now: Duration) -> Tick {
        let nominal = self.nominal_period();
        let steady = self.budget.steady_period();
        let period = match self.content.map(Rate::period) {
            _ if steady <= nominal => nominal,
            Some(content) => steady.max(content),
            None => steady,
        };
        // A late frame borrows from the next one. A whole period late, the grid starts anew.
        let present_at = if now < last + period { last + period } else { now + period / 2 };
        Tick { present_at, time: present_at, period }
    }
}
