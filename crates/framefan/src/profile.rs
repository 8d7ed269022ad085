//! Where a source's time goes.

use crate::{AnySource, Gpu, Picture, Rate, Result, Settings, Step, canvas::Canvas, clock, passes::Workshop};
use std::time::Duration;

const WARMUP_FRAMES: u64 = 3;
/// Pixels are compared this many apart, which is prime so as not to follow a column.
const STRIDE: usize = 37 * 4;

/// One frame's measurements.
#[derive(Clone, Copy, Debug)]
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

/// Draws consecutive frames for as long as `goes_on` says.
pub fn profile(
    gpu: &Gpu,
    mut source: AnySource,
    settings: &Settings,
    mut goes_on: impl FnMut(usize) -> bool,
) -> Result<Vec<Sample>> {
    source.prepare(gpu)?;
    let (info, mut shop) = (source.info(), Workshop::new(gpu.clone()));
    let (size, rate) = (settings.canvas.unwrap_or(info.size), info.rate.or(settings.fps).unwrap_or(Rate::DEFAULT));
    let (mut canvas, mut samples, mut before) = (Canvas::new(&shop, size)?, Vec::new(), Vec::new());
    let mut number = 0;
    while goes_on(samples.len()) {
        let (mut step, started) = (Step::new(number, rate.time_of(number), rate.period()).offline(), clock::now());
        let picture = source.advance(&mut step)?;
        let (is_drawn, advanced) = (matches!(picture, Picture::Draw), clock::now());
        canvas.take(&mut shop, &mut source, picture, &step)?;
        let recorded = clock::now();
        gpu.wait()?;
        let finished = clock::now();

        let now: Vec<_> = canvas
            .in_memory(&mut shop, |rows| rows.to_bgra())?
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
        (before, number) = (now, number + 1);
    }
    if info.draws_ahead && !info.keeps_state {
        let mut small = Canvas::new(&shop, size.divided(2))?;
        for (number, sample) in (0..20).zip(&mut samples) {
            let (step, started) =
                (Step { is_candidate: true, ..Step::new(number, rate.time_of(number), rate.period()) }, clock::now());
            small.take(&mut shop, &mut source, Picture::Draw, &step)?;
            gpu.wait()?;
            sample.candidate = Some(clock::now() - started);
        }
    }
    Ok(samples)
}
