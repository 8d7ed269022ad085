//! Where a source's time goes.

use crate::{
    core::{Rate, Result, clock},
    engine::Settings,
    gpu::{CommandBatch, Gpu},
    smooth::{self, Smoothing, SmoothingSettings},
    source::{AnySource, Canvas, FrameKind, Picture, Step},
};
use std::time::Duration;

const WARMUP_FRAMES: u64 = 3;
/// Pixels are compared this many apart, which is prime so as not to follow a column.
const STRIDE: usize = 37 * 4;
const MOST_RUNGS: usize = 3;
const STEPS_A_RUNG: usize = 24;
const TIME_A_RUNG: Duration = Duration::from_secs(1);

/// One way of generating frames, from [`profile_smoothing`].
#[derive(Clone, Copy, Debug)]
pub struct RungCost {
    /// As the statistics give it.
    pub name: &'static str,
    /// Of one frame.
    pub cost: Duration,
    /// The share of a tick that `auto` allows it.
    pub budget: f64,
}

/// One frame's measurements, from [`profile`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// Waiting for the source to have its next picture: decoding, or another process.
    pub input: Duration,
    /// Recording and submitting commands.
    pub cpu: Duration,
    /// From then until the picture was finished.
    pub gpu: Duration,
    /// The same frame at half the size, if the source can draw candidates.
    pub candidate: Option<Duration>,
    /// The mean difference from the frame before, in 8-bit steps.
    pub change: f64,
}

/// Times consecutive frames of `source`, for as long as `goes_on` says when given their count so far.
pub fn profile(
    gpu: &Gpu,
    mut source: AnySource,
    settings: &Settings,
    goes_on: impl FnMut(usize) -> bool,
) -> Result<Vec<Sample>> {
    sample(gpu, &mut source, settings, goes_on)
}

/// As [`profile`], and then times the ways in which `auto` would generate frames, the best first.
pub fn profile_smoothing(
    gpu: &Gpu,
    mut source: AnySource,
    settings: &Settings,
    goes_on: impl FnMut(usize) -> bool,
) -> Result<(Vec<Sample>, Vec<RungCost>)> {
    let samples = sample(gpu, &mut source, settings, goes_on)?;
    if gpu.is_deep() {
        return Ok((samples, Vec::new()));
    }
    let own_rate = source.info().rate;
    let rate = settings.fps.unwrap_or(Rate::DEFAULT);
    let main_every = if own_rate.is_some_and(|own| own < rate) { 1 } else { 4 };
    let smoothing = SmoothingSettings { method: Smoothing::Auto, main_every, ..settings.smoothing };
    let mut number = rate.frame_at(own_rate.unwrap_or(rate).time_of(samples.len() as u64 + WARMUP_FRAMES));
    let mut source = smooth::wrap(gpu, source, settings.canvas, &smoothing, false)?;
    source.prepare(gpu)?;
    let mut batch = CommandBatch::new(gpu.clone());
    let mut canvas = Canvas::new(gpu, source.info().size)?;
    let mut rungs = Vec::<RungCost>::new();
    for rung in 0..MOST_RUNGS {
        let mut costs = Vec::new();
        let begun = clock::now();
        for _ in (0..STEPS_A_RUNG).take_while(|&count| count < STEPS_A_RUNG / 4 || clock::now() - begun < TIME_A_RUNG) {
            let mut step = Step::new(number, rate.time_of(number), rate.period()).offline();
            step.live.rung = Some(rung);
            number += 1;
            let picture = source.advance(&mut step)?;
            let advanced = clock::now();
            canvas.take(&mut batch, &mut source, picture, &step)?;
            gpu.wait()?;
            let generated = step.smoothing.filter(|report| report.kind == FrameKind::Generated);
            costs.extend(
                generated.map(|report| (report.cost.unwrap_or(clock::now() - advanced), report.step, report.budget)),
            );
        }
        costs.sort_by_key(|&(cost, ..)| cost);
        let median = costs.get(costs.len().saturating_sub(1) / 2);
        match median.filter(|(_, name, _)| rungs.iter().all(|known| known.name != *name)) {
            Some(&(cost, name, budget)) => rungs.push(RungCost { name, cost, budget }),
            None => break,
        }
    }
    Ok((samples, rungs))
}

fn sample(
    gpu: &Gpu,
    source: &mut AnySource,
    settings: &Settings,
    mut goes_on: impl FnMut(usize) -> bool,
) -> Result<Vec<Sample>> {
    source.prepare(gpu)?;
    let info = source.info();
    let mut batch = CommandBatch::new(gpu.clone());
    let size = settings.canvas.unwrap_or(info.size);
    let rate = info.rate.or(settings.fps).unwrap_or(Rate::DEFAULT);
    let mut canvas = Canvas::new(&batch.gpu, size)?;
    let mut samples = Vec::new();
    let mut before = Vec::new();
    let mut number = 0;
    while goes_on(samples.len()) {
        let mut step = Step::new(number, rate.time_of(number), rate.period()).offline();
        let started = clock::now();
        let picture = source.advance(&mut step)?;
        let is_drawn = matches!(picture, Picture::Draw);
        let advanced = clock::now();
        canvas.take(&mut batch, source, picture, &step)?;
        let recorded = clock::now();
        gpu.wait()?;
        let finished = clock::now();

        let now: Vec<_> = canvas
            .in_memory(&mut batch, |rows| rows.to_bgra())?
            .chunks(STRIDE)
            .flat_map(|part| [part[0], part[1], part[2]])
            .collect();
        let change =
            now.iter().zip(&before).map(|(a, b): (&u8, &u8)| f64::from(a.abs_diff(*b))).sum::<f64>() / now.len() as f64;
        // A source with no rate waits for nothing, so its advancing is work.
        let (input, working_from) =
            if info.rate.is_some() || !is_drawn { (advanced - started, advanced) } else { (Duration::ZERO, started) };
        samples.extend((number >= WARMUP_FRAMES).then_some(Sample {
            input,
            cpu: recorded - working_from,
            gpu: finished - recorded,
            candidate: None,
            change,
        }));
        before = now;
        number += 1;
    }
    if source.candidate_key().is_some() {
        let mut small = Canvas::new(&batch.gpu, size.divided(2))?;
        for (number, sample) in (0..20).zip(&mut samples) {
            let step = Step { is_candidate: true, ..Step::new(number, rate.time_of(number), rate.period()) };
            let started = clock::now();
            small.take(&mut batch, source, Picture::Draw, &step)?;
            gpu.wait()?;
            sample.candidate = Some(clock::now() - started);
        }
    }
    Ok(samples)
}
