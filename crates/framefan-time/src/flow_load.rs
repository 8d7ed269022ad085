use crate::Ladder;
use std::time::Duration;

/// After a start or a change of rung, the pictures ahead have this long to come.
const GRACE: Duration = Duration::from_millis(500);
/// Ticks that are this many periods apart have been slowed down.
const SLOWED: f64 = 1.5;

/// Chooses how much effort goes into the pictures between a source's own, so that there are never fewer than without.
#[derive(Clone, Debug)]
pub struct FlowLoad {
    ladder: Ladder,
    /// The latest rung, and since when it has been in use with no break.
    since: Option<(Option<usize>, Duration)>,
    last_tick: Duration,
}

impl FlowLoad {
    /// The share of a tick that a picture may take.
    pub const BUDGET: f64 = Ladder::GENEROUS;

    /// It starts on the best of `rungs`.
    pub fn new(rungs: usize) -> Self {
        Self { ladder: Ladder::new(rungs, Self::BUDGET), since: None, last_tick: Duration::ZERO }
    }

    /// The rung to use at `now`, or `None` to make no pictures.
    pub fn rung(&mut self, now: Duration) -> Option<usize> {
        self.ladder.rung(now)
    }

    /// The tick at `now` got a picture that took `cost`, or missed one since the decoder or the search was late, or
    /// needed none. The source's pictures are `spacing` apart, and ticks should be `period` apart.
    pub fn record(&mut self, cost: Option<Duration>, is_missed: bool, [spacing, period]: [Duration; 2], now: Duration) {
        let rung = self.ladder.rung(now);
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_tick, now));
        let is_anew = self.since.is_none_or(|(known, _)| known != rung) || elapsed > GRACE;
        let since = self.since.filter(|_| !is_anew).map_or(now, |(_, since)| since);
        self.since = Some((rung, since));
        let pace = Some(elapsed).filter(|_| !is_anew && elapsed > period.mul_f64(SLOWED)).unwrap_or_default();
        // A picture that is missed is no better than none at all.
        let missed = (is_missed && now > since + GRACE).then_some(spacing);
        match cost.or(missed) {
            _ if rung.is_none() && !is_anew => self.ladder.record_alone(pace.max(spacing), now),
            Some(cost) => self.ladder.record(cost.max(pace), spacing.max(pace.mul_f64(1.2)), period, now),
            None => {}
        }
    }
}
