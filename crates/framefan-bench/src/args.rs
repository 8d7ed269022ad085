use super::setup::{Scene, Setup};
use clap::builder::RangedU64ValueParser;
use framefan::{Gpu, Output, Rate, Size};
use framefan_time::parse_seconds as seconds;
use std::{path::PathBuf, time::Duration};

/// The arguments of `framefan bench`.
#[derive(clap::Args)]
pub struct BenchArgs {
    /// The folder for results.json, results.csv and report.html
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// A few short cases, within a minute
    #[arg(long)]
    pub(super) quick: bool,
    /// Time scenes, fan-out, transports and smoothing, with no display
    #[arg(long, conflicts_with_all = ["setups", "private_display", "browser"])]
    pub(super) offscreen: bool,
    /// The architectures, shells and peers to compare [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    pub(super) setups: Vec<Setup>,
    /// What they show [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true)]
    pub(super) scenes: Vec<Scene>,
    /// The numbers of windows [default: 1,4,10,20,50,100]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Output::MAX_COUNT as u64))]
    pub(super) windows: Vec<usize>,
    /// The numbers of the wall's tiles [default: 16,25,36]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = RangedU64ValueParser::<usize>::new().range(1..=256))]
    pub(super) tiles: Vec<usize>,
    /// Each window's size in physical pixels
    #[arg(long, value_name = "WxH", default_value = "960x540")]
    pub(super) size: Size,
    /// The size to draw nebula at, and that of the wall [default: 1920x1080]
    #[arg(long, value_name = "WxH")]
    pub(super) canvas: Option<Size>,
    /// The cap on every setup's rate
    #[arg(long, value_name = "HZ", default_value = "60")]
    pub(super) fps: Rate,
    /// A video of your own, in place of the generated 720p one
    #[arg(long, value_name = "FILE")]
    pub(super) video: Option<PathBuf>,
    /// Left out of each run once its windows are open [default: 4]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) warmup: Option<Duration>,
    /// The length of each run's sampling window [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) sample: Option<Duration>,
    /// The rest between two runs [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) cooldown: Option<Duration>,
    /// The GPU, by its index or part of its name in `framefan list`
    #[arg(long, value_name = "NAME")]
    pub(super) adapter: Option<String>,
    /// Run on an Xvfb that has room for all windows, as it does when there is no display
    #[arg(long)]
    pub(super) private_display: bool,
    /// Chromium, Chrome or Edge [default: the first that is installed]
    #[arg(long, value_name = "PROGRAM")]
    pub(super) browser: Option<PathBuf>,
    /// Run nothing, and write the reports of stored results
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["quick", "offscreen", "setups", "scenes", "windows"])]
    pub(super) redraw: Option<PathBuf>,
    /// For testing the benchmark itself. The report says that it is not fair.
    #[arg(long, hide = true)]
    pub(super) allow_debug_build: bool,
    /// How long a run may take to open, for testing. A hundred processes on a slow machine need the default.
    #[arg(long, hide = true, default_value = "120", value_parser = seconds)]
    pub(super) patience: Duration,
}

impl BenchArgs {
    pub(super) fn open_gpu(&self) -> framefan::Result<Gpu> {
        self.adapter.as_deref().map_or_else(Gpu::open, Gpu::open_named)
    }
}
