//! From the arguments to what an engine is started with.

use crate::args::{Reload, RunArgs, SmoothingArgs, SourceArgs, WrongCall};
use anyhow::ensure;
use framefan::{AnySource, Gpu, Rate, Settings, Smoothing, share::Timing};
use framefan_show::{Multiviewer, Options, Resume, WholeFile, timeline::ShowFile};
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::Duration,
};

/// What it takes to start an engine.
pub(crate) struct Opened {
    pub gpu: Gpu,
    pub source: AnySource,
    pub settings: Settings,
    pub show_file: Option<ShowFile>,
    pub resume: Option<Resume>,
}

impl Opened {
    /// The rate that it is asked to have, or has by itself.
    pub(crate) fn rate(&self, args: &SourceArgs) -> Option<Rate> {
        let info = self.source.info();
        args.fps
            .or(info.fps)
            .or(info.rate.filter(|_| info.duration.is_some() && args.smoothing.smooth == Smoothing::Off))
    }
}

impl SourceArgs {
    pub(crate) fn open(&self) -> anyhow::Result<Opened> {
        self.open_with(self.options(), true)
    }

    fn options(&self) -> Options {
        let options = Options::new().timing(if self.latest_frame { Timing::Latest } else { Timing::Cadence });
        let seconds = |span: Option<Duration>| span.map(|span| span.as_secs_f64().to_string());
        let is_folder = self
            .only()
            .is_some_and(|only| Path::new(only).is_dir() || only.to_string_lossy().to_lowercase().ends_with(".m3u"));
        let is_page = self.only().is_some_and(framefan_show::is_page);
        let canvas = self.canvas.filter(|_| is_folder || is_page).map(|size| size.to_string());
        let of_playlist = [
            ("each", seconds(self.each)),
            ("fade", seconds(self.fade)),
            ("shuffle", self.shuffle.then(|| "true".to_owned())),
            ("canvas", canvas),
        ];
        let options = of_playlist.into_iter().fold(options, |options, (name, value)| {
            value.into_iter().fold(options, |options, value| options.set(name, value))
        });
        let options = self.effect.iter().fold(options, Options::effect);
        self.set.iter().fold(options, |options, (name, value)| options.set(name, value))
    }

    pub(crate) fn check_not_an_input(&self, file: &Path) -> framefan::Result<()> {
        self.sources.iter().try_for_each(|source| self.options().check_not_an_input(source, file))
    }

    /// The source, unless there are tiles.
    pub(crate) fn only(&self) -> Option<&OsString> {
        self.sources.first().filter(|_| self.sources.len() == 1 && self.grid.is_none() && !self.labels)
    }

    /// What logs and the console call it. It is the source itself only where a page could draw that in its place.
    pub(crate) fn title(&self) -> OsString {
        match (self.only(), self.effect.is_empty()) {
            (Some(source), true) => source.clone(),
            (Some(source), false) => format!("{} with effects", source.display()).into(),
            (None, _) if self.sources.is_empty() => "the cluster's show".into(),
            (None, _) => format!("a grid of {}", self.sources.len()).into(),
        }
    }

    fn open_with(&self, options: Options, sounds: bool) -> anyhow::Result<Opened> {
        let tiles = Multiviewer::new(&self.sources).grid(self.grid).labels(self.labels).canvas(self.canvas);
        let open =
            || self.only().map_or_else(|| Ok((options.open_tiles(&tiles)?, None)), |only| options.open_with_file(only));
        self.open_by(|| Ok(open()?), sounds)
    }

    pub(crate) fn open_by(
        &self,
        open: impl FnOnce() -> anyhow::Result<(AnySource, Option<ShowFile>)>,
        sounds: bool,
    ) -> anyhow::Result<Opened> {
        let SmoothingArgs { smooth, depth, quarter, blend_threshold, blend_filter, smooth_debug } = self.smoothing;
        let settings =
            Settings::new().canvas(self.canvas).fps(self.fps).epoch(self.epoch).smoothing(smooth).depth(depth);
        let settings =
            settings.quarter_candidates(quarter).blend(blend_threshold, blend_filter).smoothing_overlay(smooth_debug);
        let settings = settings.deep_color(self.deep_color).sound(self.sound.settings(None, sounds));
        settings.check()?;
        // Both take a while, and neither needs the other.
        let (gpu, source) = std::thread::scope(|scope| {
            let gpu = scope.spawn(|| self.adapter.as_deref().map_or_else(Gpu::open, Gpu::open_named));
            let source = open();
            (gpu.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), source)
        });
        let (source, show_file) = source?;
        let settings = settings.sound(self.sound.settings(show_file.as_ref(), sounds));
        Ok(Opened { gpu: gpu?, source, settings, show_file, resume: None })
    }
}

impl RunArgs {
    /// `None` if the user gave up while it was opening. `sounds` is whether a source that is no show does so unasked.
    pub(crate) fn open(&self, source: &SourceArgs, sounds: bool) -> anyhow::Result<Option<Opened>> {
        self.stats
            .iter()
            .chain(&self.play_log)
            .chain(&self.resume)
            .try_for_each(|file| source.check_not_an_input(file))?;
        let place = |file: &Option<PathBuf>| {
            file.as_ref().map(|file| file.canonicalize().or_else(|_| std::path::absolute(file)).ok())
        };
        ensure!(
            self.stats.is_none() || place(&self.stats) != place(&self.play_log),
            WrongCall("--stats and --play-log name the same file".into())
        );
        ensure!(
            self.resume.is_none() || ![place(&self.stats), place(&self.play_log)].contains(&place(&self.resume)),
            WrongCall("--resume needs a file of its own".into())
        );
        // Better to learn now than after the show that the file cannot be written.
        self.stats.as_ref().map(WholeFile::create).transpose()?;
        match source.open_with(source.options().wait_for_streams(false), sounds) {
            Err(_) if crate::interrupt::requested() => Ok(None),
            opened => {
                let mut opened = opened?;
                let resume = self.resume.as_ref().map(|path| Resume::restore(path, &mut opened.source)).transpose()?;
                Ok(Some(Opened {
                    settings: opened.settings.manual_reload(self.reload == Reload::Manual),
                    resume,
                    ..opened
                }))
            }
        }
    }
}
