//! Fills the ticks between pictures from memory, with as much effort as the machine has time for.

use super::pair::{Effort, Output, Pair, PairMaker, are_alike};
use crate::{
    core::{Pixels, Result, WorkerThread, clock, yield_to_others},
    source::{FrameKind, SAME_TIME, SmoothingReport, Step},
};
use framefan_time::FlowLoad;
use std::{
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

/// A live show's, the best first.
const LIVE: [Effort; 2] = [
    Effort { name: "flow, on the CPU", most_samples: 140_000, rounds: 2, block_spacing: 12 },
    Effort { name: "flow, coarse, on the CPU", most_samples: 35_000, rounds: 2, block_spacing: 14 },
];
const BEST: Effort = Effort { name: "flow, at its best", most_samples: 1_000_000, rounds: 3, block_spacing: 4 };
/// With fewer cores, a search on two would hold up the warps.
const CORES_TO_SPARE: usize = 6;

type Job = ([Pixels; 2], Effort, Weak<OnceLock<Pair>>);

/// Makes the pictures between a source's own, on the CPU. A live show searches on a thread of its own.
pub struct Interpolator {
    orders: Vec<Order>,
    /// One or the other, as the steps are live or not.
    worker: Option<WorkerThread<Job>>,
    maker: PairMaker,
    output: Output,
    load: FlowLoad,
    name: &'static str,
    /// Whether its pictures come over a network, so that a late one says nothing of the machine.
    pub is_stream: bool,
}

struct Order {
    pixels: [Pixels; 2],
    pair: Arc<OnceLock<Pair>>,
}

impl Order {
    fn is_for(&self, [earlier, later]: [&Pixels; 2]) -> bool {
        self.pixels[0].is_same(earlier) && self.pixels[1].is_same(later)
    }
}

impl Default for Interpolator {
    fn default() -> Self {
        let mut maker = PairMaker::default();
        maker.finder.is_parallel = true;
        Self {
            orders: Vec::new(),
            worker: None,
            maker,
            output: Output::default(),
            load: FlowLoad::new(LIVE.len()),
            name: "",
            is_stream: false,
        }
    }
}

impl Interpolator {
    /// The pictures that it has use for: one whose time has come, and those after it.
    pub const PICTURES: usize = 3;

    /// The picture at `time`, from `pictures` that are about `spacing` apart. With none, the first is to be shown.
    pub fn between(
        &mut self,
        pictures: &[(Duration, Pixels)],
        (time, spacing): (Duration, Duration),
        step: &mut Step,
    ) -> Result<Option<Pixels>> {
        let started = clock::now();
        let effort = match step.offline {
            true => Some(step.live.rung.map_or(BEST, |rung| LIVE[rung.min(LIVE.len() - 1)])),
            false => self.load.rung(started).map(|rung| LIVE[rung]),
        };
        self.announce(effort.map_or("off", |effort| effort.name), step);
        let wanted = pictures
            .windows(2)
            .take(Self::PICTURES - 1)
            .filter(|pair| step.is_between(pair[1].0.saturating_sub(pair[0].0)));
        let wanted = wanted.map(|pair| [&pair[0].1, &pair[1].1]).filter(|[a, b]| are_alike(a, b) && !a.is_same(b));
        self.order(wanted.filter(|_| effort.is_some()), effort.unwrap_or(BEST), step.offline)?;

        let warp_started = clock::now();
        let is_due = pictures.first().is_some_and(|(first, _)| time > *first + SAME_TIME);
        let order_from = |index: usize| {
            let [(_, earlier), (_, later)] = pictures.get(index..)?.first_chunk()?;
            self.orders.iter().find(|order| order.is_for([earlier, later]))
        };
        let (own, after) = (order_from(0), order_from(1).filter(|_| effort == Some(BEST)));
        let pair = own.and_then(|order| order.pair.get());
        let made = pair.filter(|_| is_due).and_then(|pair| {
            let phase = (time - pictures[0].0).div_duration_f32(pictures[1].0 - pictures[0].0).min(1.0);
            pair.at(phase, after.and_then(|after| after.pair.get()), &mut self.output)
        });
        let warp_time = clock::now() - warp_started;
        // The search takes one of the cores, once for each pair.
        let share = step.period.div_duration_f64(spacing).min(1.0) / rayon::current_num_threads() as f64;
        let cost = warp_time + pair.map_or(Duration::ZERO, |pair| pair.search_time.mul_f64(share));
        if !step.offline && step.playhead.rate() > 0.0 {
            let in_real_time = |span: Duration| span.div_f64(step.playhead.rate());
            let is_missed = is_due && ((pictures.len() < 2 && !self.is_stream) || (own.is_some() && pair.is_none()));
            let cost = made.as_ref().map(|_| cost);
            self.load.record(cost, is_missed, [spacing, step.nominal_period()].map(in_real_time), started);
        }
        let kind = if made.is_some() { FrameKind::Generated } else { FrameKind::Main };
        if made.is_some() || step.smoothing.is_none() {
            step.smoothing = Some(SmoothingReport {
                cost: Some(cost),
                budget: FlowLoad::BUDGET,
                ..SmoothingReport::new(kind, self.name)
            });
        }
        Ok(made)
    }

    /// Whether it has given up for now.
    pub fn is_off(&self) -> bool {
        self.name == "off"
    }

    fn announce(&mut self, name: &'static str, step: &mut Step) {
        let before = std::mem::replace(&mut self.name, name);
        if before != name && !step.offline {
            step.live.costs_change = true;
            super::announce(before, name);
        }
    }

    /// Forgets all pairs but those that are `wanted`, and has those made.
    fn order<'a>(&mut self, wanted: impl Iterator<Item = [&'a Pixels; 2]>, effort: Effort, waits: bool) -> Result<()> {
        let mut kept = 0;
        for pixels in wanted {
            let index = match self.orders[kept..].iter().position(|order| order.is_for(pixels)) {
                Some(index) => kept + index,
                None => {
                    let order = Order { pixels: pixels.map(Pixels::clone), pair: Arc::default() };
                    if waits {
                        order.pair.get_or_init(|| self.maker.make(order.pixels.clone(), effort));
                    } else {
                        self.worker()?.send((order.pixels.clone(), effort, Arc::downgrade(&order.pair)));
                    }
                    self.orders.push(order);
                    self.orders.len() - 1
                }
            };
            self.orders.swap(kept, index);
            kept += 1;
        }
        self.orders.truncate(kept);
        Ok(())
    }

    fn worker(&mut self) -> Result<&WorkerThread<Job>> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => {
                let has_yielded = OnceLock::new();
                let mut maker = PairMaker::default();
                maker.finder.is_parallel = rayon::current_num_threads() >= CORES_TO_SPARE;
                WorkerThread::new("framefan-flow", move |(pixels, effort, pair): Job| {
                    // It has ticks to spare, and the display server has none.
                    has_yielded.get_or_init(yield_to_others);
                    if let Some(pair) = pair.upgrade() {
                        pair.get_or_init(|| maker.make(pixels, effort));
                    }
                })?
            }
        };
        Ok(self.worker.insert(worker))
    }
}
