use std::{collections::VecDeque, time::Duration};

const MEMORY: usize = 96;
/// Fewer reports give a phase, but no period.
const FEWEST: usize = 8;
/// How far the measured period may stray from the stated one.
const PERIOD_RANGE: f64 = 0.02;
/// Three reports in four must lie within this share of a period from the grid. Those of a faster
/// monitor, asked for once a tick, scatter more.
const SCATTER: f64 = 0.1;

/// A monitor's vertical blanks: one of them, and the time between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blanks {
    /// When one happened.
    pub at: Duration,
    /// The time between two.
    pub period: Duration,
}

impl Blanks {
    /// The first after `now`.
    pub fn next(self, now: Duration) -> Duration {
        let period = self.period.as_nanos().max(1).cast_signed();
        let since = (now.as_nanos().cast_signed() - self.at.as_nanos().cast_signed()).rem_euclid(period);
        now + Duration::from_nanos((period - since) as u64)
    }

    /// How far `at` is from the nearest.
    pub fn distance(self, at: Duration) -> Duration {
        let ahead = self.next(at) - at;
        ahead.min(self.period.saturating_sub(ahead))
    }
}

/// Fits a grid to reported vertical blanks. It uses medians, so that late reports do not move it.
#[derive(Clone, Debug)]
pub(crate) struct VblankFilter {
    stated: Duration,
    /// Each with its refresh's number.
    reports: VecDeque<(f64, Duration)>,
}

impl VblankFilter {
    pub(crate) fn new(stated: Duration) -> Self {
        Self { stated, reports: VecDeque::new() }
    }

    /// `None` if the report is not new, or the reports are not those of a monitor at the stated rate.
    pub(crate) fn observe(&mut self, at: Duration) -> Option<Blanks> {
        let number = match self.reports.back() {
            Some(&(_, last)) if at <= last => return None,
            Some(&(number, last)) => number + (at - last).div_duration_f64(self.stated).round(),
            None => 0.0,
        };
        self.reports.drain(..self.reports.len().saturating_sub(MEMORY - 1));
        self.reports.push_back((number, at));

        let points: Vec<_> =
            self.reports.iter().map(|&(own, then)| (number - own, (at - then).as_secs_f64())).collect();
        let stated = self.stated.as_secs_f64();
        let slopes = points.iter().zip(&points[points.len() / 2..]).map(|(a, b)| (a.1 - b.1) / (a.0 - b.0));
        let period = if points.len() < FEWEST { stated } else { quantile(slopes, 0.5) };
        let offsets = || points.iter().map(|(refreshes, age)| refreshes * period - age);
        let offset = quantile(offsets(), 0.5);
        let scatter = quantile(offsets().map(|own| (own - offset).abs()), 0.75);
        ((period / stated - 1.0).abs() <= PERIOD_RANGE && scatter <= SCATTER * stated).then(|| Blanks {
            at: Duration::from_secs_f64((at.as_secs_f64() + offset).max(0.0)),
            period: Duration::from_secs_f64(period),
        })
    }
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let rank = ((values.len() - 1) as f64 * share).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
