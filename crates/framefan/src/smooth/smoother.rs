use super::{
    Kind, Report, Smoothing,
    generator::{Generator, Order, Recipe},
    lane::{Controls, Lane, Main, Maker},
    software::SoftwareGenerator,
};
use crate::{
    AnySource, Frame, Gpu, Parameter, Picture, Rate, Result, Settings, Size, Source, SourceInfo, Step, Timeline, clock,
    lock,
};
use framefan_time::{Ladder, Reserve};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

/// A frame this near to a tick's time is that tick's, even where others are interpolated.
const SAME_TIME: Duration = Duration::from_micros(600);
/// Costs in the debug overlay's graph.
pub(super) const GRAPHED: usize = 60;

/// One way of generating frames.
#[derive(Clone, Copy)]
struct Rung {
    name: &'static str,
    /// The candidate is this many times smaller than the canvas.
    divisor: u32,
    cheap: bool,
}

enum Supply {
    Live(Lane),
    /// With how many frames apart the main ones are.
    Offline(Box<Maker>, u32),
}

pub(super) struct Smoother {
    supply: Supply,
    source: Arc<Mutex<AnySource>>,
    inner: SourceInfo,
    size: Size,
    settings: Settings,
    method: Smoothing,
    rungs: Vec<Rung>,
    ladder: Option<Ladder>,
    software: Option<SoftwareGenerator>,
    /// The last whose time has come, then those that wait for theirs.
    mains: VecDeque<Main>,
    /// The main frame on screen, if it is one, and the time of what is on screen.
    shown: (Option<u64>, Duration),
    order: Option<Order>,
    /// What the last draw cost, until the next step takes it.
    drawn_in: Mutex<Option<Duration>>,
    costs: VecDeque<f32>,
    origin: Option<Duration>,
    /// The source's parameters and timeline, as of the latest main frame.
    controls: Controls,
}

impl Smoother {
    pub(super) fn new(gpu: &Gpu, source: AnySource, settings: &Settings, is_live: bool) -> Result<Self> {
        let controls = (source.parameters(), source.timeline());
        let (inner, source) = (source.info(), Arc::new(Mutex::new(source)));
        let size = settings.canvas.unwrap_or(inner.size);
        // Offline, a video's true frame stands in for a candidate, so that the methods can be judged.
        let has_candidates = !inner.keeps_state && (inner.draws_ahead || (!is_live && settings.main_every > 1));
        let method = match settings.smoothing {
            Smoothing::Auto if has_candidates && inner.draws_ahead => Smoothing::Candidate,
            Smoothing::Auto => Smoothing::Flow,
            Smoothing::Candidate | Smoothing::Blend if !has_candidates => {
                tracing::warn!("this source cannot draw candidates, so it is smoothed by flow");
                Smoothing::Flow
            }
            asked => asked,
        };
        let rung = |name, divisor, cheap| Rung { name, divisor, cheap };
        let software = gpu.adapter().software
            && (is_live || settings.smoothing == Smoothing::Auto)
            && method == Smoothing::Candidate
            && !settings.smoothing_overlay;
        let mut rungs = match method {
            _ if software => vec![
                rung("candidate, half size, on the CPU", 2, true),
                rung("candidate, quarter size, on the CPU", 4, true),
            ],
            Smoothing::Candidate => vec![
                rung("candidate, half size", 2, false),
                rung("candidate, quarter size", 4, false),
                rung("candidate, quarter size, cheap filter", 4, true),
            ],
            Smoothing::Blend => vec![rung("blend, half size", 2, false), rung("blend, quarter size", 4, false)],
            Smoothing::Flow => vec![rung("flow", 2, false), rung("flow, cheap filter", 4, true)],
            _ => Vec::new(),
        };
        rungs.retain(|rung| rung.divisor == 4 || !settings.quarter_candidates || method == Smoothing::Flow);
        let supply = if is_live {
            let grid = inner.rate.filter(|_| method == Smoothing::Flow);
            let reserve = Reserve::new(settings.depth, method == Smoothing::Flow, grid);
            Supply::Live(Lane::start(
                Maker::new(gpu.twin()?, &source, size)?,
                reserve,
                grid.map(Rate::period).unwrap_or_default(),
            )?)
        } else {
            Supply::Offline(Box::new(Maker::new(gpu.clone(), &source, size)?), settings.main_every)
        };
        let ladder = (is_live && settings.smoothing == Smoothing::Auto).then(|| Ladder::new(rungs.len()));
        let (mains, shown, order, drawn_in, costs, origin) = Default::default();
        Ok(Self {
            supply,
            source,
            inner,
            size,
            settings: settings.clone(),
            method,
            rungs,
            ladder,
            software: software.then(|| SoftwareGenerator::new(gpu)),
            mains,
            shown,
            order,
            drawn_in,
            costs,
            origin,
            controls,
        })
    }

    /// Brings `mains` up to the step, and gives the rung to generate with.
    fn supply(&mut self, step: &Step) -> Result<Option<Rung>> {
        let (drawn_in, now) = (lock(&self.drawn_in).take(), clock::now());
        self.costs.truncate(GRAPHED - 1);
        self.costs.push_front(drawn_in.unwrap_or_default().div_duration_f32(step.period));
        match &mut self.supply {
            Supply::Live(lane) => {
                let (due, nominal) = step.live.tick.unwrap_or((now + step.period, step.period));
                let is_supplied = self.method == Smoothing::Flow
                    || self.mains.back().is_some_and(|main| main.step.time + step.period / 2 > step.time);
                let patience = if is_supplied { Duration::ZERO } else { due.saturating_sub(now + step.period / 2) };
                let (mains, main_cost) = lane.collect(step, due, patience)?;
                self.mains.extend(mains);
                if let Some(ladder) = &mut self.ladder {
                    // A video's frames cost nothing, yet anything faster than their rate is a gain.
                    let main_cost = main_cost.max(self.inner.rate.map(Rate::period).unwrap_or_default());
                    drawn_in.inspect(|&cost| ladder.record(cost, main_cost, nominal, now));
                    return Ok(ladder.rung(now).map(|rung| self.rungs[rung]));
                }
            }
            Supply::Offline(maker, every) => {
                if self.mains.front().is_some_and(|main| main.step.time > step.time + SAME_TIME) {
                    (self.mains, self.origin) = Default::default();
                }
                let slower = self.inner.rate.filter(|rate| rate.period() > step.period + SAME_TIME / 100);
                let (first, spacing) = slower.map_or((step.time, step.period), |rate| {
                    (rate.time_of(rate.frame_at(step.time + SAME_TIME)), rate.period())
                });
                let (origin, spacing) = (*self.origin.get_or_insert(first), spacing * *every);
                let index = (step.time + SAME_TIME).saturating_sub(origin).div_duration_f64(spacing).floor();
                let at = |index: f64| origin + spacing.mul_f64(index);
                let is_between = self.method == Smoothing::Flow && step.time > at(index) + SAME_TIME;
                for time in [at(index)].into_iter().chain(is_between.then(|| at(index + 1.0))) {
                    if self.mains.back().is_none_or(|last| last.step.time + SAME_TIME < time) {
                        let number =
                            step.number + time.saturating_sub(step.time).div_duration_f64(step.period).round() as u64;
                        let time = if time.abs_diff(step.time) <= SAME_TIME { step.time } else { time };
                        let own = Step { epoch: step.epoch, ..Step::new(number, time, spacing).offline() };
                        self.mains.extend(maker.make(own, Duration::ZERO)?);
                    }
                }
            }
        }
        Ok(self.rungs.first().copied())
    }

    /// `None` if the main frame is shown as it is.
    fn recipe(&self, step: &mut Step, main: &Main, rung: Rung) -> Result<Option<Recipe>> {
        if self.method == Smoothing::Flow {
            let next = self.mains.get(1).filter(|next| next.id != main.id && next.step.ended == main.step.ended);
            let phase = |next: &Main| (step.time - main.step.time).div_duration_f32(next.step.time - main.step.time);
            return Ok(next.map(|next| Recipe::Between { phase: phase(next), next: Box::new(next.clone()) }));
        }
        let picture = match self.inner.draws_ahead {
            true => Picture::Draw,
            false => lock(&self.source).advance(step)?,
        };
        let (divisor, blends) = (rung.divisor, self.method == Smoothing::Blend);
        Ok((!matches!(picture, Picture::Unchanged)).then_some(Recipe::Candidate {
            picture,
            divisor,
            blends,
            redraws_main: self.inner.draws_ahead,
        }))
    }
}

impl Source for Smoother {
    type Resources = Generator;

    fn info(&self) -> SourceInfo {
        let rate = self.inner.rate.filter(|_| matches!(self.supply, Supply::Offline(..)));
        SourceInfo::new(self.size).rate(rate).duration(self.inner.duration).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Generator> {
        lock(&self.source).prepare(gpu)?;
        Ok(Generator::new(gpu, self.settings.blend))
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let rung = self.supply(step)?;
        self.mains.iter_mut().for_each(|main| step.errors.append(&mut main.step.errors));
        if let Some(controls) = self.mains.back_mut().and_then(|main| main.controls.take()) {
            self.controls = controls;
        }
        let on_own_grid = step.offline || (self.method == Smoothing::Flow && self.inner.rate.is_some());
        let now = step.time + if on_own_grid { SAME_TIME } else { step.period / 2 };
        while self.mains.get(1).is_some_and(|next| next.step.time <= now) {
            self.mains.pop_front();
        }
        let Some(main) = self.mains.front().cloned() else { return Ok(Picture::Unchanged) };
        let is_on_time = main.step.time + (now - step.time) >= step.time;
        let recipe = rung.filter(|_| !is_on_time).map(|rung| self.recipe(step, &main, rung)).transpose()?.flatten();
        step.ended |= main.step.ended || self.inner.duration.is_some_and(|end| step.time + SAME_TIME >= end);

        let kind = match recipe {
            Some(_) => Kind::Generated,
            None if self.shown.0 == Some(main.id)
                || (!is_on_time
                    && self.shown.1 > main.step.time
                    && rung.is_some()
                    && self.method != Smoothing::Flow) =>
            {
                Kind::Repeated
            }
            None => Kind::Main,
        };
        self.shown = if kind == Kind::Generated { (None, step.time) } else { (Some(main.id), main.step.time) };
        step.smoothing = Some(Report {
            kind,
            step: rung.map_or("off", |rung| rung.name),
            reserve: self.mains.len() - 1,
            added_latency: main.lead,
            time_error: step.time.abs_diff(self.shown.1),
        });
        if let (Some(software), Some(Recipe::Candidate { divisor, .. })) = (&mut self.software, &recipe) {
            let (started, pixels) = (clock::now(), software.generate(&self.source, &main, step, *divisor)?);
            *lock(&self.drawn_in) = Some(clock::now() - started);
            return Ok(Picture::Pixels(pixels));
        }
        let picture = match kind {
            Kind::Repeated => Picture::Unchanged,
            Kind::Main if !self.settings.smoothing_overlay => Picture::Pixels(main.pixels.clone()),
            _ => Picture::Draw,
        };
        let overlay = self.settings.smoothing_overlay.then(|| (self.costs.clone(), self.mains.len() - 1));
        self.order = Some(Order { main, recipe, cheap: rung.is_some_and(|rung| rung.cheap), overlay });
        Ok(picture)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.controls.0.clone()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        let mut source = lock(&self.source);
        source.set(name, value).ok();
        self.controls.0 = source.parameters();
    }

    fn timeline(&self) -> Option<Timeline> {
        self.controls.1.clone()
    }

    fn cue(&mut self, name: &str, time: Duration) {
        lock(&self.source).cue(name, time).ok();
        self.mains.truncate(1);
        if let Supply::Live(lane) = &self.supply {
            lane.discard();
        }
    }

    fn draw(&self, generator: &mut Generator, frame: &mut Frame<'_>) -> Result<()> {
        let (Some(order), started) = (&self.order, clock::now()) else { return Ok(()) };
        generator.draw(order, &self.source, frame)?;
        if order.recipe.is_some() && matches!(self.supply, Supply::Live(_)) {
            frame.shop.submit();
            frame.gpu.wait()?;
            *lock(&self.drawn_in) = Some(clock::now() - started);
        }
        Ok(())
    }
}
