//! One run of one case.

use super::{
    launch,
    plan::{Job, Plan, Screen},
    process_group::ProcessGroup,
    results::{Run, mean},
    setup::Kind,
    usage::Usage,
    x11::Display,
};
use anyhow::{Result, ensure};
use framefan::{Figures, Spread, Stats, share::Transport};
use std::{path::PathBuf, time::Instant};

pub(super) fn run(plan: &Plan<'_>, job: &Job) -> Result<Run> {
    let display = (plan.screen != Screen::Other).then(|| Display::open(plan, job)).transpose()?;
    let run = measure(plan, job, display.as_ref());
    display.iter().try_for_each(Display::check).and(run)
}

fn measure(plan: &Plan<'_>, job: &Job, display: Option<&Display>) -> Result<Run> {
    let mut processes = ProcessGroup::new(plan.scratch.path(), display.and_then(Display::private_name))?;
    let mut usage = Usage::new()?;
    let files = launch::start(plan, job, &mut processes, &mut usage)?;
    let views = plan.wait_since(processes.formed, "opening the windows", || {
        processes.check().and_then(|()| usage.check_memory())?;
        let is_up = has_begun(job, &processes)?;
        display.map_or(Ok(Some(Vec::new())), Display::views).map(|views| views.filter(|_| is_up))
    })?;
    display.into_iter().try_for_each(|display| display.arrange(&views))?;
    plan.wait(plan.warmup, || processes.check().and_then(|()| usage.check_memory()))?;

    usage.begin(&processes.ids());
    processes.begin_sampling();
    let counted = match display {
        Some(display) => Some(display.count(plan, &views)?),
        None => plan.wait(plan.sample, || usage.check_memory()).map(|()| None)?,
    };
    let (cpu_percent, memory_mb) = usage.end(&processes.ids());
    processes.check()?;
    let sharpness = display.map(|display| display.sharpness(plan, &views)).transpose()?.flatten();
    processes.dismiss();
    let stats = read_stats(plan, &mut processes, &files)?;

    let (figures, intervals_ms) = counted.unwrap_or_else(|| own_count(&stats));
    let latencies: Vec<Spread> = stats.iter().filter_map(|stats| stats.latency_ms).collect();
    let latency = |part: fn(&Spread) -> f64| (!latencies.is_empty()).then(|| mean(latencies.iter().map(part)));
    Ok(Run {
        fps_mean: figures.fps_mean,
        fps_p10: figures.fps_p10,
        stall_share: figures.stall_share,
        interval_p99_ms: figures.interval_ms.p99,
        latency_p50_ms: latency(|spread| spread.p50),
        latency_p90_ms: latency(|spread| spread.p90),
        cpu_percent,
        memory_mb,
        sharpness,
        intervals_ms,
    })
}

/// Whether pictures are flowing, by what Framefan's processes have logged.
fn has_begun(job: &Job, processes: &ProcessGroup) -> Result<bool> {
    match job.setup.kind() {
        Kind::OneProcess => Ok(processes.logs().any(|log| log.contains("drawing "))),
        Kind::Shared { transport, .. } => {
            let ways: Vec<_> = processes
                .logs()
                .filter_map(|log| Some(log.split_once("' through ")?.1.lines().next()?.to_owned()))
                .collect();
            let fallback = ways.iter().find(|way| transport == Transport::Gpu && !way.starts_with("gpu"));
            ensure!(
                fallback.is_none(),
                "textures cannot be shared here; receivers fall back on {}",
                fallback.map_or("", |way| way)
            );
            Ok(ways.len() == job.count)
        }
        _ => Ok(true),
    }
}

fn read_stats(plan: &Plan<'_>, processes: &mut ProcessGroup, files: &[PathBuf]) -> Result<Vec<Stats>> {
    let dismissed = Instant::now();
    let read = |file: &PathBuf| {
        let text = plan
            .wait_since(dismissed, "writing the statistics", || processes.check().map(|()| std::fs::read(file).ok()))?;
        Ok(serde_json::from_slice(&text)?)
    };
    files.iter().map(read).collect()
}

/// Each process has its own figures, and their mean stands for all.
fn own_count(stats: &[Stats]) -> (Figures, Vec<f64>) {
    let over_all = |part: fn(&Figures) -> f64| mean(stats.iter().map(|stats| part(&stats.overall)));
    let mut figures = Figures::default();
    figures.fps_mean = over_all(|own| own.fps_mean);
    figures.fps_p10 = over_all(|own| own.fps_p10);
    figures.stall_share = over_all(|own| own.stall_share);
    figures.interval_ms.p99 = over_all(|own| own.interval_ms.p99);
    let first = stats.iter().flat_map(|stats| &stats.outputs).next();
    (figures, first.map(|output| output.recent_intervals_ms.clone()).unwrap_or_default())
}
