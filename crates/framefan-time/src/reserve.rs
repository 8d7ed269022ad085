use crate::Rate;
use std::{collections::VecDeque, time::Duration};

const MEMORY: usize = 20;
/// Shares of a tick: frames count as over budget above the first, until they are below the second.
const OVER_BUDGET: (f64, f64) = (0.95, 0.85);

/// Chooses the time to draw each main frame for.
///
/// Frames within budget are drawn for every tick, up to `depth` ticks ahead, which absorbs spikes.
/// Slower ones aim at the first tick that they can reach, and leave the rest to be generated.
#[derive(Clone, Debug)]
pub struct Reserve {
    depth: u32,
    /// Whether a frame is needed as soon as the one before it is shown.
    interpolates: bool,
    /// The only times at which the source has pictures.
    grid: Option<Rate>,
    /// The ticks by which a frame has to be early, beyond the depth.
    margin: u32,
    costs: VecDeque<Duration>,
    over_budget: bool,
    last: Option<Duration>,
}

impl Reserve {
    /// A reserve of `depth` frames.
    pub fn new(depth: u32, interpolates: bool, grid: Option<Rate>) -> Self {
        Self { depth, interpolates, grid, margin: 0, costs: VecDeque::new(), over_budget: false, last: None }
    }

    /// A main frame took `cost`, where one is wanted every `period`.
    pub fn record(&mut self, cost: Duration, period: Duration) {
        self.costs.truncate(MEMORY - 1);
        self.costs.push_front(cost);
        // One frame that compiled shaders, or met a suspend, must not count for many.
        let load =
            self.costs.iter().map(|cost| cost.div_duration_f64(period).min(3.0)).sum::<f64>() / self.costs.len() as f64;
        self.over_budget = load > if self.over_budget { OVER_BUDGET.1 } else { OVER_BUDGET.0 };
    }

    /// Says whether a frame is needed as soon as the one before it is shown.
    pub fn set_interpolates(&mut self, interpolates: bool, grid: Option<Rate>) {
        self.interpolates = interpolates;
        self.grid = grid;
    }

    /// Has frames made this many ticks earlier, to leave time for work on them.
    pub fn set_margin(&mut self, ticks: u32) {
        self.margin = ticks;
    }

    /// The frames that were prepared are thrown away, so the next is for the coming tick.
    pub fn discard(&mut self) {
        self.last = None;
    }

    /// Whether main frames cannot fill every tick.
    pub fn is_over_budget(&self) -> bool {
        self.over_budget
    }

    /// What the next main frame is planned to cost.
    pub fn expected_cost(&self) -> Duration {
        let mut costs = Vec::from(self.costs.clone());
        costs.sort();
        let share = if self.over_budget { 0.85 } else { 0.5 };
        costs.get((costs.len().saturating_sub(1) as f64 * share) as usize).copied().unwrap_or_default()
    }

    /// The time of the next main frame, or `None` while the reserve is full. The coming tick
    /// shows the time `asked`, and is presented in `until_due`.
    pub fn next(&mut self, asked: Duration, until_due: Duration, period: Duration) -> Option<Duration> {
        let lead = self.expected_cost() * if self.interpolates && self.over_budget { 2 } else { 1 };
        let lead = lead + period * if self.over_budget && self.grid.is_none() { self.margin } else { 0 };
        let reach = lead.saturating_sub(until_due).div_duration_f64(period).ceil() as u32;
        let (target, spacing) = match self.grid {
            Some(rate) => {
                let reachable = rate.frame_at(asked + period * if self.over_budget { reach } else { 0 });
                (rate.time_of(reachable.max(self.last.map_or(0, |last| rate.frame_at(last) + 1))), rate.period())
            }
            None => {
                let after_last = self
                    .last
                    .map_or(0.0, |last| (last + period).saturating_sub(asked).div_duration_f64(period).round());
                (asked + period * reach.max(after_last as u32), Duration::ZERO)
            }
        };
        (target <= asked + period * (self.depth.max(reach) + self.margin) + spacing).then(|| *self.last.insert(target))
    }
}
