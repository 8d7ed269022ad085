//! `results.json`. Fields may be added within a version.

use super::{
    plan::{Job, Plan, Screen},
    setup::name,
};
use anyhow::{Context, Result, ensure};
use framefan::{Adapter, Size};
use serde::{Deserialize, Serialize};
use std::path::Path;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 64 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Results {
    pub version: u32,
    pub framefan: String,
    pub started: String,
    pub machine: String,
    pub adapter: Adapter,
    pub method: Method,
    /// False if it was interrupted or ran out of time.
    pub is_complete: bool,
    pub cases: Vec<Case>,
    pub offscreen: Vec<Timing>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Method {
    pub size: Size,
    pub nebula_canvas: Option<Size>,
    pub video: Option<String>,
    pub fps_cap: f64,
    pub warmup_s: f64,
    pub sample_s: f64,
    pub cooldown_s: f64,
    /// `xvfb`, `x11` or `framefan`.
    pub counted_by: String,
    pub is_debug_build: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Case {
    pub setup: String,
    pub scene: String,
    pub windows: usize,
    /// Forward, then reverse.
    pub runs: Vec<Run>,
    pub not_run: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Run {
    pub fps_mean: f64,
    pub fps_p10: f64,
    pub stall_share: f64,
    pub interval_p99_ms: f64,
    pub latency_p50_ms: Option<f64>,
    pub latency_p90_ms: Option<f64>,
    pub cpu_percent: f64,
    pub memory_mb: f64,
    pub sharpness: Option<f64>,
    /// The first window's.
    pub intervals_ms: Vec<f64>,
}

/// One line of the offscreen mode.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Timing {
    pub group: String,
    pub name: String,
    pub fps_mean: f64,
    pub fps_p10: f64,
    pub frame_p50_ms: f64,
    pub frame_p99_ms: f64,
    pub latency_p50_ms: Option<f64>,
    pub latency_p90_ms: Option<f64>,
    pub not_run: Option<String>,
}

impl Results {
    pub(super) fn new(plan: &Plan<'_>) -> Result<Self> {
        let wanted =
            RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::everything());
        let system = System::new_with_specifics(wanted)?;
        let machine = format!(
            "{}, {} threads, {:.0} GB, {}",
            system.cpus().first().map_or("", |cpu| cpu.brand().trim()),
            system.cpus().len(),
            system.total_memory() as f64 / 1e9,
            System::long_os_version().unwrap_or_default()
        );
        let counted_by = match plan.screen {
            Screen::PrivateX11 => "xvfb",
            Screen::X11 => "x11",
            Screen::Other => "framefan",
        };
        let method = Method {
            size: plan.args.size,
            nebula_canvas: plan.args.canvas,
            video: plan.args.video.as_ref().and_then(|path| Some(path.file_name()?.display().to_string())),
            fps_cap: plan.args.fps.hz(),
            warmup_s: plan.warmup.as_secs_f64(),
            sample_s: plan.sample.as_secs_f64(),
            cooldown_s: plan.cooldown.as_secs_f64(),
            counted_by: counted_by.to_owned(),
            is_debug_build: cfg!(debug_assertions),
        };
        Ok(Self {
            version: VERSION,
            framefan: env!("CARGO_PKG_VERSION").to_owned(),
            started: format!("{:.0}", jiff::Timestamp::now()),
            machine,
            adapter: plan.adapter.clone(),
            method,
            ..Self::default()
        })
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let read = || {
            let found = path.metadata()?;
            ensure!(found.is_file() && found.len() <= LARGEST_FILE, "it is not a plain file of 64 MiB or less");
            let text = std::fs::read_to_string(path).context("it is not UTF-8 text")?;
            let value: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
            let version = value["version"].as_u64().filter(|_| value["method"].is_object());
            let version = version.context("it is not a benchmark's results.json")?;
            ensure!(version <= VERSION.into(), "version {version} needs a newer Framefan");
            Ok(serde_json::from_value(value)?)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}

impl Case {
    pub(super) fn new(job: &Job, not_run: Option<String>) -> Self {
        Self { setup: name(&job.setup), scene: name(&job.scene), windows: job.count, runs: Vec::new(), not_run }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.not_run.is_some() || self.runs.len() == 2
    }

    /// Over the runs that have it.
    pub(super) fn mean<T: Into<Option<f64>>>(&self, figure: impl Fn(&Run) -> T) -> Option<f64> {
        let values: Vec<_> = self.runs.iter().filter_map(|run| figure(run).into()).collect();
        (!values.is_empty()).then(|| mean(values))
    }

    /// From the lowest run to the highest.
    pub(super) fn spread(&self, figure: impl Fn(&Run) -> f64) -> f64 {
        let values = || self.runs.iter().map(&figure);
        values().reduce(f64::max).unwrap_or(0.0) - values().reduce(f64::min).unwrap_or(0.0)
    }
}

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}
