use crate::{
    Blanks, Cadence, LeadMonitor, Rate,
    budget::Budget,
    phase_check::{PhaseCheck, wrap},
    vblank::VblankFilter,
};
use std::time::Duration;

/// Without a refresh, slow video ticks at a multiple of its rate that reaches this, so that
/// windows still repaint promptly.
const SLOWEST_FREE_TICK_HZ: f64 = 47.0;
/// Frames are handed over this share of a refresh after the vertical blank, which leaves a
/// compositor the rest. It moves towards the first when presenting needs the time.
const PHASE_AFTER_VBLANK: (f64, f64) = (0.03, 0.125);
/// Presenting should be over by this share of the refresh.
const PRESENTED_BY: f64 = 0.7;
/// Presenting that takes less than this share of a tick needs no head start.
const UNHURRIED: f64 = 0.25;
/// The share of a phase error that goes into the next deadline.
const PHASE_GAIN: f64 = 0.15;
/// A deadline is brought forward by this share of a refresh at most, and otherwise put off.
const SOONEST: f64 = 0.25;
/// The share that one round has in what presenting usually takes.
const PRESENTING_GAIN: f64 = 0.05;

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
    presenting: Duration,
    deadline: Option<Duration>,
    time: Duration,
}

#[derive(Clone, Debug)]
struct Refresh {
    stated: Rate,
    period: Duration,
    filter: VblankFilter,
    /// The latest that the reports have given.
    reported: Option<Blanks>,
    check: PhaseCheck,
    /// How many refreshes the real blanks lie after the reported ones.
    offset: f64,
}

impl Pacer {
    /// Changes the rate that it never exceeds.
    pub fn set_cap(&mut self, cap: Option<Rate>) {
        if self.cap.as_ref().map(Cadence::rate) != cap {
            self.cap = cap.map(Cadence::new);
        }
    }

    /// A pacer that never exceeds `cap`, for a source whose own rate is `content`.
    pub fn new(cap: Option<Rate>, content: Option<Rate>) -> Self {
        Self {
            cap: cap.map(Cadence::new),
            content,
            refresh: None,
            budget: Budget::default(),
            presenting: Duration::ZERO,
            deadline: None,
            time: Duration::ZERO,
        }
    }

    /// Names the fastest of the sources' own rates.
    pub fn set_content(&mut self, content: Option<Rate>) {
        self.content = content;
    }

    /// Names the fastest refresh among the outputs, or `None` if none has a real one.
    pub fn set_refresh(&mut self, rate: Option<Rate>) {
        if rate != self.refresh.as_ref().map(|refresh| refresh.stated) {
            self.refresh = rate.map(|stated| {
                let period = stated.period();
                Refresh {
                    stated,
                    period,
                    filter: VblankFilter::new(period),
                    reported: None,
                    check: PhaseCheck::default(),
                    offset: 0.0,
                }
            });
        }
    }

    /// The vertical blanks to come are another window's, which may be on another monitor.
    pub fn change_monitor(&mut self) {
        if let Some(refresh) = &mut self.refresh {
            refresh.filter = VblankFilter::new(refresh.stated.period());
            refresh.check = PhaseCheck::default();
        }
    }

    /// Records how long it took to hand one picture to all windows.
    pub fn record_presenting(&mut self, took: Duration) {
        let took = took.min(self.nominal_period());
        self.presenting = self.presenting.mul_f64(1.0 - PRESENTING_GAIN) + took.mul_f64(PRESENTING_GAIN);
    }

    /// How long to leave the GPU to the windows' copies before the next frame is begun. Side by
    /// side both would be slow, and the copies are the ones with a vertical blank to meet.
    pub fn head_start(&self, period: Duration) -> Duration {
        self.presenting.saturating_sub(period.mul_f64(UNHURRIED)).min(period / 2)
    }

    /// Frames are made in another way from now on, so their costs so far say nothing.
    pub fn forget_costs(&mut self) {
        self.budget = Budget::default();
    }

    fn phase(&self, refresh: Duration) -> f64 {
        (PRESENTED_BY - self.presenting.div_duration_f64(refresh)).clamp(PHASE_AFTER_VBLANK.0, PHASE_AFTER_VBLANK.1)
    }

    /// Records what a new picture cost at the narrowest point of its way.
    pub fn record_cost(&mut self, cost: Duration) {
        self.budget.record(cost);
    }

    /// Pulls the deadlines into step with the display. Returns false for a report that is old, or
    /// whose clock does not keep the stated refresh.
    pub fn observe(&mut self, vblank: Vblank) -> bool {
        let Some(blanks) = self.refresh.as_mut().and_then(|refresh| refresh.filter.observe(vblank.at)) else {
            return false;
        };
        let error = self.error(blanks.at);
        let Some(refresh) = &mut self.refresh else { return false };
        let error = wrap(error + refresh.offset);
        let is_locked = refresh.reported.replace(blanks).is_some();
        refresh.period = blanks.period;
        self.shift(if is_locked { PHASE_GAIN * error } else { error.rem_euclid(1.0) });
        true
    }

    /// The leading window's swapchain got an image back at `at`, which it had been waiting for.
    pub fn observe_flip(&mut self, at: Duration) {
        let error = self.error(at);
        let Some(refresh) = &mut self.refresh else { return };
        if let Some(correction) = refresh.check.observe(error, at) {
            refresh.offset = wrap(refresh.offset + correction);
            // A frame that came much sooner than the last would not be ready.
            self.shift(if correction < -SOONEST { correction + 1.0 } else { correction });
        }
    }

    /// By how many refreshes a blank at `at` wants the deadlines later.
    fn error(&self, at: Duration) -> f64 {
        let (Some(Refresh { period, .. }), Some(deadline)) = (&self.refresh, self.deadline) else { return 0.0 };
        wrap((at.as_secs_f64() - deadline.as_secs_f64()) / period.as_secs_f64() + self.phase(*period))
    }

    fn shift(&mut self, refreshes: f64) {
        let (Some(refresh), Some(deadline)) = (&self.refresh, &mut self.deadline) else { return };
        let distance = refresh.period.mul_f64(refreshes.abs());
        *deadline = if refreshes < 0.0 { deadline.saturating_sub(distance) } else { *deadline + distance };
    }

    /// The blanks that the deadlines follow, once any have been reported.
    pub fn lead_monitor(&self) -> Option<LeadMonitor> {
        let Refresh { period, reported, .. } = *self.refresh.as_ref()?;
        let at = self.deadline?.saturating_sub(period.mul_f64(self.phase(period)));
        Some(LeadMonitor { reported: reported?, actual: Blanks { at, period } })
    }

    /// The period that the pace would have if frames cost nothing.
    pub fn nominal_period(&self) -> Duration {
        let cap = self.cap.as_ref().map(|cap| cap.rate().period());
        match (&self.refresh, cap, self.content) {
            (Some(refresh), cap, _) => refresh.period.max(cap.unwrap_or_default()),
            (None, Some(cap), _) => cap,
            (None, None, Some(content)) => content.period() / (SLOWEST_FREE_TICK_HZ / content.hz()).ceil() as u32,
            (None, None, None) => Rate::DEFAULT.period(),
        }
    }

    /// The next tick, asked for at `now`, when the last picture has just been handed over.
    pub fn next_tick(&mut self, now: Duration) -> Tick {
        let last = *self.deadline.get_or_insert(now);
        let mut tick = match &self.refresh {
            Some(refresh) => self.tick_on_grid(last, now, refresh.period),
            None => self.free_tick(last, now),
        };
        tick.time = tick.time.max(self.time);
        self.deadline = Some(tick.present_at);
        self.time = tick.time;
        tick
    }

    fn tick_on_grid(&mut self, last: Duration, now: Duration, refresh: Duration) -> Tick {
        // The last picture went out in the refresh that `now` falls in, however late that was.
        let missed = now.saturating_sub(last).as_nanos() / refresh.as_nanos();
        let last = last + Duration::from_nanos((missed * refresh.as_nanos()) as u64);
        let period = refresh * self.budget.refreshes_per_frame(refresh);
        let until_shown = refresh.mul_f64(1.0 - self.phase(refresh));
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
