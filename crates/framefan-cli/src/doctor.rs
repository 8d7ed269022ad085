use crate::{args::SourceArgs, interrupt, open::Opened};
use anyhow::{Result, ensure};
use framefan::{Rate, Sample, profile};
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
    let samples = profile(&gpu, source, &settings, goes_on)?;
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
    crate::console::print(&format!(
        "{} frames on {}, against a refresh of {refresh:.1} ms\n\
         input      {input:.1} ms\nCPU        {cpu:.1} ms\nGPU        {drawing:.1} ms\nspikes     {worst:.1} ms (p95)\n\
         candidate  {candidate}\nmotion     {change:.2} of 255 a frame\n\n{}",
        samples.len(),
        gpu.adapter().name,
        verdict(findings)
    ));
    Ok(())
}

fn verdict(Findings { input, cpu, gpu, worst, candidate, change, refresh, own_period }: Findings) -> String {
    let no = |why: &str| format!("Smoothing would not help: {why}.");
    let cost = cpu + gpu;
    let yes = |why: &str, latency: f64, flags: &str| {
        format!("Smoothing would help: {why}. It adds about {latency:.0} ms of latency.\nUse: {flags}")
    };
    let slow_rate = own_period.filter(|&period| period > 1.15 * refresh);
    match candidate {
        _ if change < NEARLY_STILL => no("the picture is nearly still"),
        _ if input > 1.1 * own_period.unwrap_or(refresh) => {
            no("the source is starved of input. Use a smaller or simpler video, or a faster sender")
        }
        _ if cpu > refresh && cpu > gpu => no("the source is CPU-bound, and a candidate would take as long to prepare"),
        _ if let Some(period) = slow_rate => yes(
            "the source has fewer frames than the display",
            period + refresh,
            "--smooth flow --depth 1, or auto to give way where flow is too slow",
        ),
        _ if worst <= refresh => no("it is fast enough already"),
        _ if cost <= refresh => {
            let depth = ((worst / refresh).ceil() - 1.0).clamp(1.0, 3.0);
            yes("frames fit, but for spikes", depth * refresh, &format!("--smooth auto --depth {depth}"))
        }
        Some(small) if small > 0.8 * cost => {
            no("a smaller frame costs nearly as much. Draw fewer things, or lower --fps")
        }
        Some(small) if small > 3.0 * refresh => no("even candidates are far too slow. Lower --canvas"),
        Some(_) => yes(
            "the GPU is the bottleneck, and candidates are cheap",
            (2.0 * refresh).max(cost),
            "--smooth auto --depth 2",
        ),
        None => yes(
            "the GPU is the bottleneck, and frames can be interpolated",
            2.0 * cost,
            "--smooth flow --depth 2, or auto to give way where flow is too slow",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let film = Findings { own_period: Some(41.7), candidate: None, ..fast };
        for (findings, words) in [
            (fast, "fast enough"),
            (Findings { worst: 30.0, ..fast }, "17 ms of latency.\nUse: --smooth auto --depth 1"),
            (heavy, "--smooth auto --depth 2"),
            (Findings { change: 0.0, ..heavy }, "nearly still"),
            (Findings { cpu: 40.0, ..heavy }, "CPU-bound"),
            (Findings { candidate: Some(29.0), ..heavy }, "nearly as much"),
            (Findings { candidate: None, ..heavy }, "--smooth flow"),
            (film, "--smooth flow"),
            (Findings { input: 60.0, ..film }, "starved"),
        ] {
            assert!(verdict(findings).contains(words), "{words}: {}", verdict(findings));
        }
    }
}
