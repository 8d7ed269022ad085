use crate::{args::SourceArgs, interrupt, open::Opened};
use anyhow::{Result, ensure};
use framefan::{Rate, RungCost, Sample, profile_smoothing};
use framefan_time::Ladder;
use std::time::{Duration, Instant};

const MEASURING: Duration = Duration::from_secs(3);
const FRAMES: (usize, usize) = (6, 600);
/// Below this mean difference between frames, in 8-bit steps, nobody would see the stutter.
const NEARLY_STILL: f64 = 0.02;

/// Milliseconds a frame. `worst` is the 95th percentile of all three together.
#[derive(Clone, Copy, Default)]
struct Findings {
    input: f64,
    cpu: f64,
    gpu: f64,
    worst: f64,
    candidate: Option<f64>,
    change: f64,
    /// The time between refreshes, and between the source's own frames.
    refresh: f64,
    own_period: Option<f64>,
}

pub(crate) fn run(args: &SourceArgs) -> Result<()> {
    let Opened { gpu, source, settings, .. } = args.open()?;
    let settings = settings.sound(framefan::SoundSettings::new().mute(true));
    let own_rate = source.info().rate;
    let rate = args.fps.unwrap_or(Rate::DEFAULT);
    let started = Instant::now();
    let goes_on =
        |count| !interrupt::requested() && (count < FRAMES.0 || (count < FRAMES.1 && started.elapsed() < MEASURING));
    let (samples, rungs) = profile_smoothing(&gpu, source, &settings, goes_on)?;
    ensure!(!interrupt::requested(), "interrupted");

    let quantile = |share: f64, part: fn(&Sample) -> Option<Duration>| {
        let mut values: Vec<_> = samples.iter().filter_map(part).collect();
        values.sort();
        values.get((values.len().saturating_sub(1) as f64 * share) as usize).map(|value| value.as_secs_f64() * 1000.0)
    };
    let mean = |part: fn(&Sample) -> f64| samples.iter().map(part).sum::<f64>() / samples.len() as f64;
    let findings = Findings {
        input: mean(|sample| sample.input.as_secs_f64() * 1000.0),
        cpu: quantile(0.5, |sample| Some(sample.cpu)).unwrap_or_default(),
        gpu: quantile(0.5, |sample| Some(sample.gpu)).unwrap_or_default(),
        worst: quantile(0.95, |sample| Some(sample.cpu + sample.gpu)).unwrap_or_default(),
        candidate: quantile(0.5, |sample| sample.candidate),
        change: mean(|sample| sample.change),
        refresh: 1000.0 / rate.hz(),
        own_period: own_rate.map(|rate| 1000.0 / rate.hz()),
    };
    let Findings { input, cpu, gpu: drawing, worst, change, refresh, .. } = findings;
    let candidate = findings
        .candidate
        .map_or("none; the source cannot draw ahead".to_owned(), |cost| format!("{cost:.1} ms at half size"));
    let line = |rung: &RungCost| format!("generated  {:.1} ms by '{}'\n", milliseconds(rung.cost), rung.name);
    let generated: String = rungs.iter().map(line).collect();
    crate::console::print(&format!(
        "{} frames on {}, against a refresh of {refresh:.1} ms\n\
         input      {input:.1} ms\nCPU        {cpu:.1} ms\nGPU        {drawing:.1} ms\nspikes     {worst:.1} ms (p95)\n\
         candidate  {candidate}\nmotion     {change:.2} of 255 a frame\n{generated}\n{}",
        samples.len(),
        gpu.adapter().name,
        verdict(findings, &rungs)
    ));
    Ok(())
}

fn milliseconds(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

/// The way of generating frames that `auto` will come to rest on, where main frames are `spacing` ms apart.
fn foresee(rungs: &[RungCost], spacing: f64, refresh: f64) -> Option<&RungCost> {
    let costs: Vec<_> = rungs.iter().map(|rung| rung.cost).collect();
    let [spacing, refresh] = [spacing, refresh].map(|span| Duration::from_secs_f64(span / 1000.0));
    rungs.get(Ladder::foresee(&costs, rungs.first()?.budget, spacing, refresh)?)
}

fn verdict(findings: Findings, rungs: &[RungCost]) -> String {
    let Findings { input, cpu, gpu, worst, candidate, change, refresh, own_period } = findings;
    let no = |why: &str| format!("Smoothing would not help: {why}.");
    let cost = cpu + gpu;
    let yes = |why: &str, latency: f64, flags: &str| {
        format!("Smoothing would help: {why}. It adds about {latency:.0} ms of latency.\nUse: {flags}")
    };
    let slow_rate = own_period.filter(|&period| period > 1.15 * refresh);
    let holds = |why: &str, latency: f64, depth: u32| match foresee(rungs, cost.max(slow_rate.unwrap_or(0.0)), refresh)
    {
        Some(RungCost { name, cost, .. }) => {
            let rate = 1000.0 / milliseconds(*cost).max(refresh);
            yes(
                &format!("{why}, and '{name}' will hold {rate:.0} fps"),
                latency,
                &format!("--smooth auto --depth {depth}"),
            )
        }
        None if rungs.is_empty() => no("no frame could be generated from it. With deep colour none can"),
        None => no(
            "a generated frame costs nearly as much as one of the source's own. Lower --canvas, or use a smaller video",
        ),
    };
    match candidate {
        _ if change < NEARLY_STILL => no("the picture is nearly still"),
        _ if input > 1.1 * own_period.unwrap_or(refresh) => {
            no("the source is starved of input. Use a smaller or simpler video, or a faster sender")
        }
        _ if cpu > refresh && cpu > gpu => no("the source is CPU-bound, and a candidate would take as long to prepare"),
        _ if let Some(period) = slow_rate => {
            holds("the source has fewer frames than the display", period + 2.0 * refresh, 1)
        }
        _ if worst <= refresh => no("it is fast enough already"),
        _ if cost <= refresh => {
            let depth = ((worst / refresh).ceil() - 1.0).clamp(1.0, 3.0);
            yes("frames fit, but for spikes", depth * refresh, &format!("--smooth auto --depth {depth}"))
        }
        Some(small) if small > 0.8 * cost => {
            no("a smaller frame costs nearly as much. Draw fewer things, or lower --fps")
        }
        Some(_) => holds("the GPU is the bottleneck", (2.0 * refresh).max(cost), 2),
        None => holds("the GPU is the bottleneck", 2.0 * cost, 2),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use framefan_time::FlowLoad;

    fn rungs(costs: [f64; 2]) -> [RungCost; 2] {
        let cost = |rung: usize| Duration::from_secs_f64(costs[rung] / 1000.0);
        [0, 1].map(|rung| RungCost { name: ["fine", "coarse"][rung], cost: cost(rung), budget: FlowLoad::BUDGET })
    }

    #[test]
    fn the_advice_names_the_step_and_the_rate_that_a_run_comes_to() {
        let (period, spacing) = (Rate::DEFAULT.period(), Duration::from_micros(41_667));
        let film =
            Findings { change: 3.0, refresh: milliseconds(period), own_period: Some(41.667), ..Findings::default() };
        for costs in
            [[4.0, 3.0], [12.0, 8.0], [18.0, 9.0], [15.0, 14.5], [30.0, 22.0], [33.0, 32.0], [60.0, 30.0], [90.0, 45.0]]
        {
            let rungs = rungs(costs);
            let mut load = FlowLoad::new(2);
            let (mut now, mut tick) = (Duration::ZERO, period);
            while now < Duration::from_secs(10) {
                let cost = load.rung(now).map(|rung| rungs[rung].cost);
                load.record(cost, false, [spacing, period], now);
                tick = period.max(cost.unwrap_or_default());
                now += tick;
            }
            let plan = load.rung(now).map_or("would not help".to_owned(), |rung| {
                assert!(tick < spacing, "{costs:?} shows fewer frames than off");
                format!("'{}' will hold {:.0} fps", rungs[rung].name, 1.0 / tick.as_secs_f64())
            });
            assert!(verdict(film, &rungs).contains(&plan), "{costs:?}: {plan}, but {}", verdict(film, &rungs));
        }
    }

    #[test]
    fn each_bottleneck_gets_its_verdict() {
        let fast = Findings {
            cpu: 1.0,
            gpu: 5.0,
            worst: 8.0,
            candidate: Some(2.0),
            change: 3.0,
            refresh: 16.7,
            ..Findings::default()
        };
        let heavy = Findings { gpu: 30.0, worst: 35.0, candidate: Some(8.0), ..fast };
        let rungs = rungs([20.0, 6.0]);
        let film = Findings { own_period: Some(41.7), candidate: None, ..fast };
        for (findings, words) in [
            (fast, "fast enough"),
            (Findings { worst: 30.0, ..fast }, "17 ms of latency.\nUse: --smooth auto --depth 1"),
            (heavy, "--smooth auto --depth 2"),
            (Findings { change: 0.0, ..heavy }, "nearly still"),
            (Findings { cpu: 40.0, ..heavy }, "CPU-bound"),
            (Findings { candidate: Some(29.0), ..heavy }, "nearly as much"),
            (Findings { candidate: None, ..heavy }, "'coarse' will hold 60 fps"),
            (film, "'coarse' will hold 60 fps"),
            (Findings { input: 60.0, ..film }, "starved"),
        ] {
            assert!(verdict(findings, &rungs).contains(words), "{words}: {}", verdict(findings, &rungs));
        }
    }
}
