//! Video files, here or on a server.

use super::{
    audio_file::open_audio,
    clip::{self, Clip, Facts, Frames},
    ffmpeg::{Input, Job, Load, NO_VIDEO, Next, POLL, Probe, Run, Seeking, best_variant, is_ending, is_tiny},
    image::Still,
    sound::{Origin, Track},
};
use crate::base::watch::Stamps;
use framefan::{AnySource, Pixels, Result, Size};
use std::{
    fs::File,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// A seek starts this early, so as to include the frame that covers the wanted time. It starts
/// `FURTHER` times as early whenever that was not enough.
const SEEK_MARGIN: Duration = Duration::from_millis(60);
const FURTHER: u32 = 4;
/// An FFmpeg that gives no frame for this long has hung. Its first frame may take longer.
const STALL: Duration = Duration::from_secs(3);
const FIRST_FRAME_STALLS: u32 = 3;
/// Starts in a row that bring no new frame, before that is an error.
const MOST_TRIES: u32 = 2;
const NEAR_END: Duration = Duration::from_millis(250);

#[derive(Clone)]
struct Video {
    probe: Arc<Probe>,
    load: Arc<Load>,
    /// Of its file, as that was probed.
    stamps: Stamps,
    /// That file, kept open.
    held: Option<Arc<File>>,
    /// Set by the first frame that is, since the filter costs even those that are not.
    is_interlaced: Arc<AtomicBool>,
    /// On FFmpeg's clock. The first playthrough, which is from the start, sets it.
    first_frame: Arc<OnceLock<Duration>>,
}

/// A video played once, by as many FFmpegs as that takes.
struct Playthrough {
    video: Video,
    run: std::result::Result<Run, String>,
    /// The time that the run has to cover, and how much earlier it was started.
    from: Duration,
    margin: Duration,
    /// Added to FFmpeg's times. From the start, the first frame sets it.
    shift: Option<i64>,
    deinterlaces: bool,
    /// Whether the run leaves out the deblocking filter.
    is_rough: bool,
    uses_hardware: bool,
    /// The time of the run's latest frame.
    last: Option<Duration>,
    /// How long it has waited for the next. A suspended process counts none of its sleep.
    waited: Duration,
    failures: u32,
}

pub(crate) fn open_video(input: Input) -> Result<AnySource> {
    match Probe::new(input.clone()) {
        Err(error) if error.to_string().ends_with(NO_VIDEO) => open_audio(&input).ok_or(error),
        probe => play(probe?),
    }
}

pub(super) fn play(probe: Probe) -> Result<AnySource> {
    if probe.is_one_picture {
        return Ok(Still::new(Run::one_picture(&probe.job)?).into());
    }
    let load = Load::new();
    load.set(probe.size, probe.rate);
    clip::play(Video {
        is_interlaced: Arc::new(probe.job.deinterlaces.into()),
        stamps: stamps(&probe.job.input),
        held: hold(&probe.job.input),
        probe: Arc::new(probe),
        load,
        first_frame: Arc::default(),
    })
}

fn stamps(input: &Input) -> Stamps {
    if let Input::File(path) = input { Stamps::of([path.clone()]) } else { Stamps::default() }
}

/// Only Linux lets a child read a file that has lost its name.
fn hold(input: &Input) -> Option<Arc<File>> {
    let Input::File(path) = input else { return None };
    cfg!(target_os = "linux").then(|| File::open(path).ok().map(Arc::new)).flatten()
}

impl Video {
    /// The file that was probed, even if another has taken its name.
    fn input(&self) -> Input {
        let named = &self.probe.job.input;
        match self.held.as_ref().filter(|_| stamps(named) != self.stamps) {
            #[cfg(target_os = "linux")]
            Some(file) => {
                Input::File(format!("/proc/{}/fd/{}", std::process::id(), std::os::fd::AsRawFd::as_raw_fd(file)).into())
            }
            _ => named.clone(),
        }
    }
}

impl Clip for Video {
    fn facts(&self) -> Facts {
        let Probe { ref job, size, rate, length, is_measured, .. } = *self.probe;
        let frame_bytes = size.width as usize * size.height as usize * if job.to_bgra.is_some() { 4 } else { 2 };
        Facts { name: job.input.to_string(), size, rate, length, is_measured, frame_bytes }
    }

    fn sound(&self) -> Option<Arc<Track>> {
        let [first, file] = self.probe.starts?;
        let origin = match self.probe.seeking {
            Seeking::Impossible => Origin::AfterStart(first - file),
            _ => Origin::Stamp(first),
        };
        let video = self.clone();
        Some(Track::new(move || video.input(), origin))
    }

    fn read(&self, from: Duration, shown: Option<Size>) -> Box<dyn Frames> {
        let mut playthrough = Playthrough {
            video: self.clone(),
            run: Err(String::new()),
            from,
            margin: SEEK_MARGIN.max(2 * self.probe.rate.period()),
            shift: None,
            deinterlaces: false,
            is_rough: false,
            uses_hardware: self.probe.job.uses_hardware,
            last: None,
            waited: Duration::ZERO,
            failures: 0,
        };
        playthrough.start(shown);
        Box::new(playthrough)
    }
}

impl Playthrough {
    fn start(&mut self, shown: Option<Size>) {
        let Video { probe, load, is_interlaced, first_frame, .. } = &self.video;
        self.run = Err(String::new());
        self.deinterlaces = is_interlaced.load(Relaxed);
        let mut job = Job {
            input: self.video.input(),
            deinterlaces: self.deinterlaces,
            uses_hardware: self.uses_hardware,
            threads: if self.from.is_zero() { load.threads() } else { load.threads_to_seek() },
            ..probe.job.clone()
        };
        match best_variant(&probe.variants, shown) {
            Some((stream, _)) => job.picture = format!("0:{stream}"),
            None => job.sizes = shown.map(|shown| (probe.size, shown)),
        }
        self.is_rough = job.sizes.is_some() && is_tiny(probe.size, shown);
        if self.is_rough {
            job.options.extend(["-skip_loop_filter", "all"].map(str::to_owned));
        }
        let start = self.from.saturating_sub(self.margin);
        let lead = match probe.seeking {
            Seeking::Impossible => None,
            Seeking::FromFirstFrame => first_frame.get().copied(),
            Seeking::Later(lead) => Some(lead),
        };
        self.shift = lead.filter(|_| !start.is_zero()).map(|lead| {
            job.options.extend(["-ss".to_owned(), format!("{}us", (start + lead).as_micros())]);
            start.as_micros() as i64
        });
        self.last = None;
        self.waited = Duration::ZERO;
        self.run = Run::start(&job);
    }

    /// Whether the run began with a seek, and has given nothing yet.
    fn is_seeking(&self) -> bool {
        self.last.is_none() && self.shift.is_some()
    }

    fn is_early(&self) -> bool {
        let probe = &self.video.probe;
        probe
            .length
            .is_some_and(|length| self.last.unwrap_or(self.from) + NEAR_END.max(3 * probe.rate.period()) < length)
    }

    /// Whether it has ended early, in a file that is no longer the same.
    fn was_cut_short(&self) -> bool {
        self.is_early() && stamps(&self.video.input()) != self.video.stamps
    }

    fn start_earlier(&mut self, shown: Option<Size>) -> Next<(Duration, Pixels)> {
        self.margin *= FURTHER;
        self.start(shown);
        Next::Pending
    }

    /// It goes on from its latest frame, unless that has not helped.
    fn recover(&mut self, cause: String, shown: Option<Size>) -> Next<(Duration, Pixels)> {
        let has_got_further = self.last.is_some_and(|last| last > self.from);
        self.from = self.last.unwrap_or_default().max(self.from);
        self.failures = if has_got_further { 0 } else { self.failures + 1 };
        if self.failures >= MOST_TRIES {
            // Damage at the very end of a file costs only those frames.
            return Next::End(if self.last.is_some() && !self.is_early() { Ok(()) } else { Err(cause) });
        }
        // The next playthrough tries hardware again.
        self.uses_hardware &= has_got_further;
        if self.last.is_some() && !is_ending() {
            tracing::warn!("FFmpeg failed in {} ({cause}), and is started again", self.video.probe.job.input);
        }
        self.start(shown);
        Next::Pending
    }
}

impl Frames for Playthrough {
    fn next(&mut self, shown: Option<Size>) -> Next<(Duration, Pixels)> {
        // A little above the limit it goes on, so that a window that is resized there does not start it again and again.
        let smaller = shown.map(|shown| Size::new(shown.width * 2 / 3, shown.height * 2 / 3));
        if self.is_rough && !is_tiny(self.video.probe.size, smaller) {
            self.from = self.last.unwrap_or_default().max(self.from);
            self.start(shown);
        }
        let next = self.run.as_mut().map_or_else(|cause| Next::End(Err(cause.clone())), |run| run.next(shown));
        let frame = match next {
            Next::Frame(frame) => frame,
            Next::Pending => {
                self.waited += POLL;
                let is_remote = matches!(self.video.probe.job.input, Input::Url(_));
                let patience = STALL
                    * if self.last.is_none() || is_remote { FIRST_FRAME_STALLS << (2 * self.failures) } else { 1 };
                if self.waited < patience {
                    return Next::Pending;
                }
                return self.recover(format!("it gave no frame for {} s", patience.as_secs()), shown);
            }
            Next::End(_) if self.was_cut_short() => {
                return Next::End(Err("the file was changed or cut short while it played".to_owned()));
            }
            Next::End(_) if self.is_seeking() => return self.start_earlier(shown),
            Next::End(Ok(())) if self.last.is_some() => return Next::End(Ok(())),
            Next::End(outcome) => {
                return self
                    .recover(outcome.err().unwrap_or_else(|| "it has no frame that can be decoded".to_owned()), shown);
            }
        };
        self.video.first_frame.get_or_init(|| Duration::from_micros(frame.micros.max(0) as u64));
        let is_seeking = self.is_seeking();
        let time =
            Duration::from_micros(frame.micros.saturating_add(*self.shift.get_or_insert(-frame.micros)).max(0) as u64);
        if is_seeking && time > self.from {
            return self.start_earlier(shown);
        }
        if frame.is_interlaced && !self.deinterlaces && frame.pixels.natural_size().height >= 16 {
            self.video.is_interlaced.store(true, Relaxed);
            self.from = self.from.max(time);
            self.start(shown);
            return Next::Pending;
        }
        self.video.load.gave_frame();
        self.last = Some(time);
        self.waited = Duration::ZERO;
        Next::Frame((time, frame.pixels))
    }
}
