use std::time::Duration;

/// The first frames on a rung compile shaders, and the rest give its cost.
const SETTLING: usize = 2;
const MEASURED: usize = 9;
/// The share of a tick that a generated frame may take. Main frames and presenting need the rest.
const BUDGET: f64 = 0.62;
/// A rung is climbed only if it would stay within this share of the budget.
const COMFORT: f64 = 0.75;
/// A lower rung has to be this much cheaper than a higher one to be worth its looks.
const WORTHWHILE: f64 = 0.9;
/// It doubles with each try, since a try that fails shows as a stutter.
const RETRY_FROM_OFF: Duration = Duration::from_secs(20);

/// Steps down through ever cheaper ways of generating frames, and climbs back, by measured cost.
#[derive(Clone, Debug)]
pub struct Ladder {
    /// Each rung's cost, scaled along whenever the load changes.
    known: Vec<Option<f64>>,
    /// `None` is off.
    rung: Option<usize>,
    samples: Vec<Duration>,
    is_settled: bool,
    off_since: Duration,
    retry_after: Duration,
}

impl Ladder {
    /// It starts on rung 0, the best of `rungs`.
    pub fn new(rungs: usize) -> Self {
        Self {
            known: vec![None; rungs],
            rung: Some(0),
            samples: Vec::new(),
            is_settled: false,
            off_since: Duration::ZERO,
            retry_after: RETRY_FROM_OFF,
        }
    }

    /// The rung to use at `now`, or `None` to generate nothing.
    pub fn rung(&mut self, now: Duration) -> Option<usize> {
        if self.rung.is_none() && now > self.off_since + self.retry_after {
            (self.rung, self.retry_after) =
                (Some(self.known.len() - 1), self.retry_after.saturating_mul(2).min(60 * RETRY_FROM_OFF));
        }
        self.rung
    }

    /// A generated frame took `cost`, on ticks of `period`, beside main frames of `main_cost`.
    pub fn record(&mut self, cost: Duration, main_cost: Duration, period: Duration, now: Duration) {
        let Some(rung) = self.rung else { return };
        self.samples.push(cost);
        let measured = self.samples.get_mut(SETTLING..).unwrap_or_default();
        // Two frames in a row that take several ticks each need no third.
        let is_hopeless = measured.len() == 2 && measured.iter().all(|&cost| cost > 3 * period);
        if measured.len() < MEASURED && !is_hopeless {
            return;
        }
        let cost = measured.select_nth_unstable(measured.len() / 2).1.as_secs_f64().max(1e-9);
        self.samples.clear();
        let change = self.known[rung].map_or(1.0, |before| cost / before);
        self.known.iter_mut().flatten().for_each(|known| *known *= change);
        self.known[rung] = Some(cost);

        let budget = BUDGET * period.as_secs_f64();
        // Once settled, a rung may run a little over before it is given up.
        let limit = |other: usize| {
            budget
                * if other < rung {
                    COMFORT
                } else if other == rung && self.is_settled {
                    1.15
                } else {
                    1.0
                }
        };
        let first_to_fit =
            (0..self.known.len()).find(|&other| self.known[other].is_none_or(|cost| cost <= limit(other)));
        let fastest = self
            .known
            .iter()
            .flatten()
            .copied()
            .enumerate()
            .reduce(|best, next| if next.1 < best.1 * WORTHWHILE { next } else { best });
        let next = first_to_fit
            .or(fastest.filter(|&(_, cost)| cost < WORTHWHILE * main_cost.as_secs_f64()).map(|(rung, _)| rung));
        (self.is_settled, self.rung, self.off_since) = (next == Some(rung), next, now);
    }
}
