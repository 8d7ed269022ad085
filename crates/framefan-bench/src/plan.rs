//! The cases to run, and what all of them have in common.

use super::{
    args::BenchArgs,
    process_group::ProcessGroup,
    programs,
    setup::{Kind, Scene, Setup, name},
    wall,
};
use crate::console::{self, wrong_call};
use anyhow::{Result, ensure};
use clap::ValueEnum;
use framefan::{Adapter, Settings, Size};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt,
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

/// `--quick` stops measuring here, which leaves time to clear up within the minute.
const QUICK_LIMIT: Duration = Duration::from_secs(54);
const POLL: Duration = Duration::from_millis(40);
const SMALLEST_SIDE: u32 = 32;

pub(super) struct Plan<'a> {
    pub args: &'a BenchArgs,
    pub adapter: Adapter,
    pub screen: Screen,
    pub scenes: Vec<Scene>,
    pub counts: Vec<usize>,
    pub warmup: Duration,
    pub sample: Duration,
    pub cooldown: Duration,
    pub scratch: tempfile::TempDir,
    /// With the program that each needs, or why that is not there.
    pub setups: BTreeMap<Setup, Result<PathBuf, String>>,
    pub end: End,
    video: Result<PathBuf, String>,
    tile_video: Result<PathBuf, String>,
}

/// What cuts the benchmark short: Ctrl-C, or the deadline of `--quick`.
#[derive(Clone, Copy)]
pub(super) struct End(Option<Instant>);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Screen {
    PrivateX11,
    X11,
    /// Its server cannot be asked what it displayed, so Framefan's own statistics count.
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Job {
    pub setup: Setup,
    pub scene: Scene,
    /// Of its windows, or of the wall's tiles.
    pub count: usize,
    /// Of each window.
    pub size: Size,
}

impl<'a> Plan<'a> {
    pub(super) fn new(args: &'a BenchArgs) -> Result<Self> {
        let end = End(args.quick.then(|| Instant::now() + QUICK_LIMIT));
        let time = |given: Option<Duration>, quick, full| {
            given.unwrap_or(Duration::from_secs_f64(if args.quick { quick } else { full }))
        };
        let warmup = time(args.warmup, 0.4, 4.0);
        let sample = time(args.sample, 1.2, 10.0);
        let is_in_range = warmup.max(sample) <= Duration::from_secs(600) && sample >= Duration::from_millis(400);
        ensure!(is_in_range, wrong_call("--sample must be 0.4 to 600 seconds, and --warmup 600 at most".into()));
        ensure!(
            args.size.width.min(args.size.height) >= SMALLEST_SIDE,
            wrong_call(format!("a window's sides must be {SMALLEST_SIDE} pixels or more"))
        );
        Settings::new().fps(args.fps).canvas(args.canvas).check()?;
        let quick_scene = if args.offscreen { Scene::Nebula } else { Scene::Video };
        let quick_setups = [Setup::Windows, Setup::Shm, Setup::Gpu, Setup::Gstreamer];
        let setups = chosen(&args.setups, args.quick, &quick_setups, Setup::value_variants());
        let mut scenes = chosen(&args.scenes, args.quick, &[quick_scene], Scene::value_variants());
        scenes.retain(|&scene| !args.offscreen || scene != Scene::Wall);
        let mut plan = Self {
            args,
            adapter: args.open_gpu()?.adapter().clone(),
            screen: Screen::find(args)?,
            scenes,
            counts: chosen(&args.windows, args.quick, &[1, 4], &[1, 4, 10, 20, 50, 100]),
            warmup,
            sample,
            cooldown: time(args.cooldown, 0.0, 5.0),
            scratch: tempfile::Builder::new().prefix("framefan-bench-").tempdir()?,
            setups: BTreeMap::new(),
            video: Err(String::new()),
            tile_video: Err(String::new()),
            end,
        };
        if !args.offscreen {
            plan.setups = setups
                .into_iter()
                .map(|setup| (setup, programs::find(args, setup, |command| plan.run_to_end(command))))
                .collect();
        }
        if let Some(own) = &args.video {
            framefan_show::open(own)?;
            plan.video = Ok(std::path::absolute(own)?);
            plan.tile_video.clone_from(&plan.video);
            return Ok(plan);
        }
        if plan.scenes.contains(&Scene::Video) {
            plan.video = plan.make_video("video", args.fps.hz(), "-preset ultrafast -tune fastdecode");
        }
        if plan.scenes.contains(&Scene::Wall) {
            plan.tile_video = plan.make_video("wall", wall::RATE, "-preset veryfast");
        }
        Ok(plan)
    }

    /// Every row changes in every frame. It outlasts a run, since not every peer can loop.
    fn make_video(&self, name: &str, rate: f64, tuning: &str) -> Result<PathBuf, String> {
        const ROUND: u64 = 2;
        let ffmpeg = which::which("ffmpeg").map_err(|_| "no video could be made: FFmpeg is not installed")?;
        let rounds = (self.args.patience + self.warmup + self.sample).as_secs() / ROUND + 2;
        let step = 1.0 / (ROUND as f64 * rate);
        let pattern = format!("testsrc2=size=1280x720:rate={rate}:duration={ROUND},scroll={step}");
        for arguments in [
            format!("-f lavfi -i {pattern} -pix_fmt yuv420p -c:v libx264 {tuning} {name}-round.mp4"),
            format!("-stream_loop {rounds} -i {name}-round.mp4 -c copy {name}.mp4"),
        ] {
            self.run_to_end(Command::new(&ffmpeg).args(["-nostdin", "-v", "error"]).args(arguments.split(' ')))
                .map_err(|error| format!("no video could be made: {error:#}"))?;
        }
        Ok(self.scratch.path().join(format!("{name}.mp4")))
    }

    /// Runs a helper in the scratch folder, where nothing of the user's can be mistaken for its input.
    pub(super) fn run_to_end(&self, command: &mut Command) -> Result<()> {
        let mut processes = ProcessGroup::new(self.scratch.path(), None)?;
        processes.start(command.current_dir(&self.scratch))?;
        self.wait_for("ending", || Ok(processes.have_ended()?.then_some(())))
    }

    /// Setups that are compared with each other run next to each other.
    pub(super) fn jobs(&self) -> Vec<Job> {
        let tiles = chosen(&self.args.tiles, self.args.quick, &[4], &[16, 25, 36]);
        let mut jobs = Vec::new();
        for &scene in &self.scenes {
            let is_wall = scene == Scene::Wall;
            let (counts, size) =
                if is_wall { (&tiles, self.args.canvas.unwrap_or(wall::SIZE)) } else { (&self.counts, self.args.size) };
            let setups =
                self.setups.keys().filter(|setup| !is_wall || matches!(setup, Setup::Windows | Setup::Gstreamer));
            jobs.extend(
                counts.iter().flat_map(|&count| setups.clone().map(move |&setup| Job { setup, scene, count, size })),
            );
        }
        jobs
    }

    /// Why a job cannot run, as far as is known beforehand.
    pub(super) fn obstacle(&self, job: &Job) -> Option<String> {
        let reason = match (&self.setups[&job.setup], job.setup.kind(), job.scene) {
            (Err(missing), ..) => missing,
            (_, Kind::Peer, Scene::Nebula | Scene::Clock) => "it plays only video",
            (_, _, Scene::Wall) if self.screen == Screen::Other => "only an X server can count each tile's pictures",
            (_, Kind::Peer, _) if self.screen == Screen::Other => "only an X server can count a peer's pictures",
            (_, _, Scene::Video) if job.setup == Setup::PageDraw => "a page cannot draw a video by itself",
            _ => return self.source(job.scene).err(),
        };
        Some(reason.to_owned())
    }

    pub(super) fn source(&self, scene: Scene) -> Result<OsString, String> {
        match scene {
            Scene::Video => self.video.clone().map(Into::into),
            Scene::Wall => self.tile_video.clone().map(Into::into),
            _ => Ok(name(&scene).into()),
        }
    }

    /// Fails as soon as `check` does, or the benchmark is over.
    pub(super) fn wait(&self, time: Duration, mut check: impl FnMut() -> Result<()>) -> Result<()> {
        let end = Instant::now() + time;
        loop {
            ensure!(!self.end.has_come(), "the benchmark was cut short");
            check()?;
            let Some(left) = end.checked_duration_since(Instant::now()) else { return Ok(()) };
            std::thread::sleep(left.min(POLL));
        }
    }

    /// Waits for what `look` finds.
    pub(super) fn wait_for<T>(&self, what: &str, look: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        self.wait_since(Instant::now(), what, look)
    }

    /// The same for one of several steps, which share the patience.
    pub(super) fn wait_since<T>(
        &self,
        started: Instant,
        what: &str,
        mut look: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        let patience = self.args.patience;
        loop {
            if let Some(found) = look()? {
                return Ok(found);
            }
            ensure!(started.elapsed() < patience, "{what} took more than {} s", patience.as_secs());
            self.wait(POLL, || Ok(()))?;
        }
    }
}

fn chosen<T: Copy + Ord>(given: &[T], is_quick: bool, quick: &[T], full: &[T]) -> Vec<T> {
    let default = if is_quick { quick } else { full };
    let unique: std::collections::BTreeSet<_> = if given.is_empty() { default } else { given }.iter().collect();
    unique.into_iter().copied().collect()
}

impl End {
    pub(super) fn has_come(self) -> bool {
        console::is_interrupted() || self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Screen {
    fn find(args: &BenchArgs) -> Result<Self> {
        let has_x11 = std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
        let screen =
            match (cfg!(target_os = "linux"), std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty()))
            {
                _ if args.offscreen => Self::Other,
                _ if args.private_display => Self::PrivateX11,
                (false, _) | (_, true) => Self::Other,
                _ if has_x11 => Self::X11,
                _ => Self::PrivateX11,
            };
        ensure!(
            screen != Self::PrivateX11 || (cfg!(target_os = "linux") && which::which("Xvfb").is_ok()),
            "a private display needs Xvfb, on Linux. Install xvfb, run on a desktop, or use --offscreen"
        );
        Ok(screen)
    }
}

impl Job {
    pub(super) fn windows(&self) -> usize {
        if self.scene == Scene::Wall { 1 } else { self.count }
    }

    /// The parts of a window whose pictures are counted apart.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only an X server counts them"))]
    pub(super) fn tiles(&self) -> usize {
        self.count / self.windows()
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x{}, {}", name(&self.scene), self.count, name(&self.setup))
    }
}
