//! The thread that keeps one stream up.

use super::{
    hub::{Hub, Kind},
    sound::FrameHold,
    status::StreamState,
    supervision::{Lag, Pacing, Silence, Timeline},
};
use crate::media::{
    capture::Device,
    ffmpeg::{Decoded, Input, Job, Load, Next, POLL, Probe, Run, best_variant, is_ending},
};
use framefan::{PixelPool, Rate, Size, VideoFrame};
use framefan_time::Backoff;
use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

const RETRY: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(3));
/// A key frame may be 10 s away.
const FIRST_FRAME: Duration = Duration::from_secs(14);
/// So long it holds its first frame for a source's first step, which tells whether that wants every frame.
const FIRST_STEP: Duration = Duration::from_secs(2);
/// A wait of this length for a playlist's next frame means that its segments have run out.
const DRY_AFTER: Duration = Duration::from_millis(200);
/// It starts anew at the present once it is this far behind, or the first if more threads can help.
const MOST_LAG: (Duration, Duration) = (Duration::from_millis(300), Duration::from_secs(3));
/// Another variant has to suit better for this long.
const VARIANT_PATIENCE: Duration = Duration::from_secs(2);
/// FFmpeg's words for what trying again cannot mend.
const HOPELESS: [&str; 2] = ["Protocol not found", "was not found. Install"];

struct Connection<'a> {
    hub: &'a Hub,
    input: Input,
    /// It is looked for anew at each connection, which gives the `input` and the first filters.
    device: Option<(Device, String)>,
    origin: Instant,
    load: Arc<Load>,
    pool: PixelPool,
    timeline: Timeline,
    /// The latest frame's.
    size: Option<Size>,
    variants: Vec<(u64, Size)>,
    deinterlaces: bool,
    /// Each thread beyond the first is a frame of delay, so it gets more only once it has fallen behind.
    needs_threads: bool,
    uses_hardware: bool,
    forces_tcp: bool,
    /// Where it can, it asks for sound only once that is heard: what is offered and never sent would hold the picture up.
    with_sound: bool,
    has_sound_failed: bool,
}

enum Ending {
    Unwanted,
    IsFile,
    /// It goes on at once, in another way.
    Restart,
    Failed {
        cause: String,
        was_open: bool,
        had_frames: bool,
    },
}

/// A device's is a stand-in, until that has been found.
pub(super) fn input_of(source: &str) -> Input {
    match Device::parse(source) {
        Some(_) => Input::Device { name: source.to_owned(), options: Vec::new(), argument: String::new() },
        None => Input::Url(source.to_owned()),
    }
}

pub(super) fn may_be_file(input: &Input) -> bool {
    matches!(input, Input::Url(_))
        && !["rtsp", "rtmp", "rtp", "srt", "udp", "tcp", "rist"].iter().any(|live| input.scheme().starts_with(live))
}

pub(super) fn is_playlist(input: &Input) -> bool {
    input
        .argument()
        .to_string_lossy()
        .split('?')
        .next()
        .is_some_and(|path| path.to_ascii_lowercase().ends_with(".m3u8"))
}

/// Returns when nobody wants the stream any more, or it has turned out to be none.
pub(super) fn keep_up(hub: &Hub) {
    let input = input_of(&hub.url);
    let device = Device::parse(&hub.url).and_then(Result::ok).map(|device| (device, String::new()));
    // The filter holds a frame back. Cameras are seldom interlaced, and take no offence at a second connection.
    let deinterlaces = device.is_none() && !["rtsp", "rtmp"].iter().any(|scheme| input.scheme().starts_with(scheme));
    // A sender with one connection may end with it.
    let is_served = ["rtsp", "rtmp", "udp", "rtp"].iter().any(|scheme| input.scheme().starts_with(scheme));
    let may_reconnect = (is_served || is_playlist(&input)) && !hub.url.contains("listen");
    let mut connection = Connection {
        hub,
        input,
        origin: Instant::now(),
        load: Load::new(),
        pool: PixelPool::new(),
        timeline: Timeline::default(),
        size: None,
        variants: Vec::new(),
        deinterlaces,
        needs_threads: false,
        uses_hardware: true,
        forces_tcp: false,
        with_sound: !may_reconnect && device.is_none(),
        device,
        has_sound_failed: false,
    };
    let mut backoff = Backoff::new(RETRY.0, RETRY.1);
    loop {
        let is_first = connection.size.is_none();
        match connection.connect() {
            _ if is_ending() => return hub.abandon(),
            Ending::Unwanted if hub.retire() => return,
            Ending::Unwanted | Ending::Restart => continue,
            Ending::IsFile => {
                hub.abandon();
                return hub.set_kind(Kind::File);
            }
            Ending::Failed { cause, .. } if is_first && HOPELESS.iter().any(|words| cause.contains(words)) => {
                hub.abandon();
                hub.set_kind(Kind::Hopeless);
                let scheme = connection.input.scheme();
                let lacking = format!(
                    "this FFmpeg has no protocol '{scheme}'. Check the spelling, or install a full build, such as Debian's 5.1 or later"
                );
                return hub
                    .set_state(StreamState::Down, Some(if cause.contains(HOPELESS[0]) { lacking } else { cause }));
            }
            Ending::Failed { cause, was_open: true, had_frames: false }
                if connection.with_sound && hub.has_sound.load(Relaxed) =>
            {
                tracing::warn!("{} does not play with its sound ({cause}), and goes on without", connection.input);
                (connection.with_sound, connection.has_sound_failed) = (false, true);
                continue;
            }
            Ending::Failed { cause, was_open, had_frames } => {
                // Only a stream that was there and gave nothing speaks against the decoder, and only for one try.
                connection.uses_hardware = !(connection.uses_hardware && was_open && !had_frames);
                connection.forces_tcp ^= !had_frames;
                // It fails without sound too, so that was not the cause.
                if !had_frames && std::mem::take(&mut connection.has_sound_failed) {
                    connection.with_sound = true;
                }
                if had_frames {
                    backoff.succeed();
                }
                backoff.fail(connection.now());
                hub.set_state(StreamState::Down, Some(cause));
            }
        }
        while connection.now() < backoff.due() && hub.demand().is_some() {
            std::thread::sleep(POLL);
        }
    }
}

impl Connection<'_> {
    fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    /// Whether the sender comes to us, so that there is nothing to do but wait.
    fn is_passive(&self) -> bool {
        ["udp", "rtp"].contains(&self.input.scheme().as_str())
            || (self.device.is_none() && self.hub.url.contains("listen"))
    }

    fn job(&self, shown: Option<Size>) -> Job {
        let mut job = Job { pool: self.pool.clone(), ..Job::new(self.input.clone()) };
        // The decoder waits for a key frame by itself, so the input needs only a glance.
        let mut options = vec!["-analyzeduration", "300K", "-fpsprobesize", "0"];
        match self.input.scheme().as_str() {
            "rtsp" | "rtsps" if self.forces_tcp => options.extend(["-rtsp_transport", "tcp"]),
            // By itself FFmpeg begins three segments back.
            _ if is_playlist(&self.input) => options.extend(["-live_start_index", "-1"]),
            // Any frame that is looked at stays in the way of the next.
            _ if self.device.is_some() => {
                options = vec!["-probesize", "32", "-fpsprobesize", "0", "-fflags", "nobuffer"]
            }
            "udp" => options.extend(["-overrun_nonfatal", "1", "-buffer_size", "4194304"]),
            _ => {}
        }
        job.options = options.into_iter().map(String::from).collect();
        job.deinterlaces = self.deinterlaces;
        job.uses_hardware = self.uses_hardware && self.device.is_none();
        job.first_filters.extend(self.device.as_ref().map(|(_, filters)| &**filters));
        job.with_sound = self.with_sound;
        job.threads = if self.needs_threads { self.load.threads() } else { 1 };
        match best_variant(&self.variants, shown) {
            Some((stream, _)) => job.picture = format!("0:{stream}"),
            None => job.sizes = self.size.zip(shown),
        }
        job
    }

    fn connect(&mut self) -> Ending {
        let failed = |cause| Ending::Failed { cause, was_open: false, had_frames: false };
        let Some(demand) = self.hub.demand() else { return Ending::Unwanted };
        if let Some((device, filters)) = &mut self.device {
            match device.find(&self.hub.url) {
                Ok(found) => (self.input, *filters) = found,
                Err(cause) => return failed(cause),
            }
        }
        if is_playlist(&self.input) && self.variants.is_empty() {
            match Probe::new(self.input.clone()) {
                Ok(probe) if probe.length.is_some() && self.size.is_none() => return Ending::IsFile,
                Ok(probe) => self.variants = probe.variants,
                Err(error) => return failed(error.to_string().replace(&self.input.unplayable("").to_string(), "")),
            }
            self.hub.set_kind(Kind::Live);
        }
        self.timeline.reconnect();
        let ending = Run::start(&self.job(demand.shown)).map_or_else(failed, |run| self.receive(run, demand.shown));
        if matches!(ending, Ending::Failed { had_frames: false, .. }) {
            self.variants.clear();
        }
        ending
    }

    fn receive(&mut self, mut run: Run, shown_at_start: Option<Size>) -> Ending {
        let variant = best_variant(&self.variants, shown_at_start);
        let mut variant_suited_at = self.now();
        let mut first_frame_at = None;
        // A suspended process counts none of its sleep.
        let mut waited = Duration::ZERO;
        let mut lag = Lag::default();
        let mut pacing = Pacing::default();
        let (mut hold, mut sound_until) = (FrameHold::new(), None);
        loop {
            let Some(demand) = self.hub.demand() else { return Ending::Unwanted };
            if demand.is_full || (demand.is_unstarted && first_frame_at.is_some_and(|at| self.now() < at + FIRST_STEP))
            {
                std::thread::sleep(POLL / 10);
                continue;
            }
            let next = run.next(demand.shown);
            let opened = run.opened();
            if opened.has_length == Some(true) && may_be_file(&self.input) && self.hub.kind() == Kind::Unknown {
                return Ending::IsFile;
            }
            if opened.has_sound && !self.has_sound_failed {
                self.hub.has_sound.store(true, Relaxed);
                if self.hub.track.is_wanted() && !std::mem::replace(&mut self.with_sound, true) {
                    return Ending::Restart;
                }
            }
            let failed = |cause| Ending::Failed {
                cause,
                was_open: opened.format.is_some(),
                had_frames: first_frame_at.is_some(),
            };
            let Decoded { micros, pixels, is_interlaced, rate } = match next {
                Next::Frame(frame) => frame,
                Next::End(outcome) => {
                    return failed(outcome.err().unwrap_or_else(|| "the sender has closed it".to_owned()));
                }
                Next::Pending => {
                    waited += POLL;
                    match self.judge_silence(waited, first_frame_at.is_some()) {
                        Some(cause) => return failed(cause),
                        None => continue,
                    }
                }
            };
            if is_interlaced && !std::mem::replace(&mut self.deinterlaces, true) {
                return Ending::Restart;
            }
            let rate = rate.filter(|rate| (1.0..=240.0).contains(&rate.hz()));
            let time = self.timeline.time_of(micros, rate.unwrap_or(Rate::DEFAULT).period());
            first_frame_at.get_or_insert(self.now());
            self.load.set(*self.size.insert(pixels.natural_size()), rate.unwrap_or(Rate::DEFAULT));
            self.load.gave_frame();
            if matches!(opened.format.as_deref(), Some("hls" | "dash")) && !demand.is_offline {
                let due = pacing.release(time, self.now(), waited >= DRY_AFTER);
                std::thread::sleep(due.saturating_sub(self.now()));
            }
            waited = Duration::ZERO;
            let whole = best_variant(&self.variants, None).filter(|&largest| Some(largest) != variant);
            let pixels = whole.and_then(|(_, size)| pixels.clone().standing_for(size).ok()).unwrap_or(pixels);
            for (at, packet) in run.sound.try_iter() {
                sound_until = Some(self.hub.track.add(time.as_secs_f64() + (at as f64 - micros as f64) / 1e6, &packet));
            }
            hold.pass(time, VideoFrame::new(pixels, time), sound_until.filter(|_| self.hub.track.is_wanted()))
                .for_each(|frame| self.hub.deliver(&frame, rate));

            if best_variant(&self.variants, demand.shown) == variant {
                variant_suited_at = self.now();
            }
            let behind = lag.observe(time, self.now()).filter(|_| !demand.is_offline).unwrap_or_default();
            let can_have_threads = !self.needs_threads && self.load.threads() > 1;
            if behind > if can_have_threads { MOST_LAG.0 } else { MOST_LAG.1 } {
                tracing::warn!("{} is not decoded as fast as it comes, and is opened anew", self.input);
                self.needs_threads = true;
                return Ending::Restart;
            } else if self.now() > variant_suited_at + VARIANT_PATIENCE {
                return Ending::Restart;
            }
        }
    }

    /// Gives the cause if the connection is to be given up.
    fn judge_silence(&self, waited: Duration, had_frames: bool) -> Option<String> {
        let stopped = || "its pictures have stopped".to_owned();
        let is_live = self.hub.trouble().is_none();
        match self.timeline.judge(waited) {
            Silence::Dead if had_frames => return Some(stopped()),
            Silence::Frozen if is_live => self.hub.set_state(StreamState::Frozen, Some(stopped())),
            _ if waited < FIRST_FRAME || had_frames => {}
            _ if self.is_passive() => {
                self.hub.set_state(StreamState::Down, Some("nothing is being sent to it".to_owned()))
            }
            _ => return Some(format!("no picture came within {} s", FIRST_FRAME.as_secs())),
        }
        None
    }
}
