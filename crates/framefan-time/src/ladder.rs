use std::time::Duration;

/// The first frames on a rung compile shaders, and the rest give its cost.
const SETTLING: usize = 2;
const MEASURED: usize = 9;
/// A generated frame that takes more of a tick than this slows the show down.
const KEEPS_UP: f64 = 0.95;
/// The main frames that tell what the source costs by itself. The quickest counts.
const TRIAL_FRAMES: usize = 2;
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
    /// What a main frame costs with nothing generated beside it.
    alone: Option<f64>,
    /// While it is off only to learn that: the rung to go back to.
    on_trial: Option<usize>,
    /// The share of a tick that a generated frame may take.
    budget: f64,
    /// `None` is off.
    rung: Option<usize>,
    samples: Vec<Duration>,
    is_settled: bool,
    off_since: Duration,
    retry_after: Duration,
}

impl Ladder {
    /// The share of a tick that leaves main frames and presenting the rest.
    pub const BALANCED: f64 = 0.62;
    /// The share at which a rung is given up only because it would cost frames.
    pub const GENEROUS: f64 = 0.8;

    /// It starts on rung 0, the best of `rungs`. A generated frame may take `budget` of a tick.
    pub fn new(rungs: usize, budget: f64) -> Self {
        Self {
            known: vec![None; rungs],
            alone: None,
            on_trial: None,
            budget,
            rung: Some(0),
            samples: Vec::new(),
            is_settled: false,
            off_since: Duration::ZERO,
            retry_after: RETRY_FROM_OFF,
        }
    }

    /// The rung that it comes to rest on, if they have these `costs` and a main frame has `main_cost`.
    pub fn foresee(costs: &[Duration], budget: f64, main_cost: Duration, period: Duration) -> Option<usize> {
        let fitting = costs.iter().position(|&cost| cost <= period.mul_f64(budget));
        let seconds = costs.iter().map(Duration::as_secs_f64);
        fitting
            .or(fastest(seconds).filter(|&(_, cost)| cost < WORTHWHILE * main_cost.as_secs_f64()).map(|(rung, _)| rung))
    }

    /// The rung to use at `now`, or `None` to generate nothing.
    pub fn rung(&mut self, now: Duration) -> Option<usize> {
        if self.rung.is_none() && self.on_trial.is_none() && now > self.off_since + self.retry_after {
            self.alone = None;
            self.rung = Some(self.known.len() - 1);
            self.retry_after = self.retry_after.saturating_mul(2).min(60 * RETRY_FROM_OFF);
        }
        self.rung
    }

    /// A main frame took `cost`, with nothing generated beside it.
    pub fn record_alone(&mut self, cost: Duration, now: Duration) {
        let Some(rung) = self.on_trial else { return };
        self.samples.push(cost);
        if self.samples.len() >= TRIAL_FRAMES {
            let alone = self.samples.drain(..).min().unwrap_or(cost).as_secs_f64();
            let is_faster = self.known[rung].is_some_and(|cost| cost < WORTHWHILE * alone);
            self.alone = Some(alone);
            self.on_trial = None;
            self.rung = is_faster.then_some(rung);
            self.off_since = now;
        }
    }

    /// A generated frame took `cost`, on ticks of `period`, beside main frames of `main_cost`.
    pub fn record(&mut self, cost: Duration, main_cost: Duration, period: Duration, now: Duration) {
        let Some(rung) = self.rung else { return };
        self.samples.push(cost);
        let measured = self.samples.get_mut(SETTLING..).unwrap_or_default();
        // Two frames in a row that take several ticks each need no third, nor do a new rung's that miss theirs.
        let too_long = period.mul_f64(if self.is_settled { 3.0 } else { 1.25 });
        let is_hopeless = measured.len() == 2 && measured.iter().all(|&cost| cost > too_long);
        if measured.len() < MEASURED && !is_hopeless {
            return;
        }
        let cost = measured.select_nth_unstable(measured.len() / 2).1.as_secs_f64().max(1e-9);
        self.samples.clear();
        let change = self.known[rung].map_or(1.0, |before| cost / before);
        self.known.iter_mut().chain([&mut self.alone]).flatten().for_each(|known| *known *= change);
        self.known[rung] = Some(cost);

        let budget = self.budget * period.as_secs_f64();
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
        let fastest = fastest(self.known.iter().flatten().copied());
        let mut last_resort = fastest.filter(|&(_, cost)| cost < WORTHWHILE * main_cost.as_secs_f64());
        // Generating slows main frames down, so only their cost alone tells whether off is faster.
        let costs_frames = |&mut (_, cost): &mut (usize, f64)| cost > KEEPS_UP * period.as_secs_f64();
        match self.alone {
            _ if first_to_fit.is_some() => {}
            Some(alone) => drop(last_resort.take_if(|rung| costs_frames(rung) && rung.1 >= WORTHWHILE * alone)),
            None => self.on_trial = last_resort.take_if(costs_frames).map(|(rung, _)| rung),
        }
        let next = first_to_fit.or(last_resort.map(|(rung, _)| rung));
        self.is_settled = next == Some(rung);
        self.rung = next;
        self.off_since = now;
    }
}

/// With its cost.
fn fastest(costs: impl Iterator<Item = f64>) -> Option<(usize, f64)> {
    costs.enumerate().reduce(|best, next| if next.1 < best.1 * WORTHWHILE { next } else { best })
}
