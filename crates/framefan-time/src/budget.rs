use std::{collections::VecDeque, time::Duration};

/// Costs remembered. Speeding up on a real refresh needs nearly all of them to fit.
const MEMORY: usize = 60;
/// The costs that decide slowing down, few so that it happens within a fraction of a second.
const RECENT: usize = 12;
/// Fewer costs say nothing: the first frames also compile shaders.
const FEWEST: usize = 5;
/// A faster divisor is taken only if most frames would fill no more than this share of it.
const HEADROOM: f64 = 0.97;
/// A frame that takes up to this many ticks is handed over late and still meets its refresh.
const SLACK: f64 = 1.25;
/// A free-running period keeps its value while the cost stays within this share below it.
const STEADY_BAND: f64 = 0.04;

/// Turns recent frame costs into a rate that can be held evenly.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget {
    costs: VecDeque<Duration>,
    extra_refreshes: u32,
    steady_period: Duration,
}

impl Budget {
    pub(crate) fn record(&mut self, cost: Duration) {
        if self.costs.len() == MEMORY {
            self.costs.pop_front();
        }
        self.costs.push_back(cost);
    }

    /// The whole number of refreshes that each frame gets on a display with a real refresh.
    pub(crate) fn refreshes_per_frame(&mut self, refresh: Duration) -> u32 {
        let refreshes_for = |cost: Duration| cost.div_duration_f64(refresh).ceil().max(1.0) as u32;
        let needed = refreshes_for(self.quantile(RECENT, 0.6).max(self.quantile(RECENT, 0.85).div_f64(SLACK)));
        let comfortable = refreshes_for(
            self.quantile(MEMORY, 0.75).max(self.quantile(MEMORY, 0.95).div_f64(SLACK)).div_f64(HEADROOM),
        );
        self.extra_refreshes = (self.extra_refreshes + 1).min(comfortable).max(needed) - 1;
        self.extra_refreshes + 1
    }

    /// The shortest period that the typical frame fits, on a display with no refresh to keep to.
    pub(crate) fn steady_period(&mut self) -> Duration {
        let cost = self.quantile(2 * RECENT, 0.5);
        if cost > self.steady_period || cost < self.steady_period.mul_f64(1.0 - STEADY_BAND) {
            self.steady_period = cost.mul_f64(1.0 + STEADY_BAND / 4.0);
        }
        self.steady_period
    }

    fn quantile(&self, latest: usize, share: f64) -> Duration {
        if self.costs.len() < FEWEST {
            return Duration::ZERO;
        }
        let mut costs: Vec<_> = self.costs.iter().rev().take(latest).copied().collect();
        let rank = ((costs.len() - 1) as f64 * share) as usize;
        *costs.select_nth_unstable(rank).1
    }
}
