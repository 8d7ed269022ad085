//! A file's sound, decoded a little ahead of wherever it is read.

use crate::{
    base::spawn,
    media::ffmpeg::{ChildProcess, Input, POLL, ffprobe},
};
use framefan::{Result, Sound, SoundSample, SoundTrack};
use parking_lot::{Condvar, Mutex};
use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::Arc,
    time::{Duration, Instant},
};

const SECOND: u64 = Sound::RATE as u64;
const AHEAD: u64 = 2 * SECOND;
/// A loop that is shorter is decoded once.
const KEPT: u64 = 10 * SECOND;
/// What plays, the loop's start, and the end before that.
const MOST_RUNS: usize = 3;
/// Seconds that a decoder needs to settle after a seek.
const PREROLL: f64 = 0.5;
const PATIENCE: Duration = Duration::from_secs(20);

/// Where a track's time zero lies, in seconds.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// Among the file's own timestamps.
    Stamp(f64),
    /// After the file's start. It cannot be sought in.
    AfterStart(f64),
}

pub(crate) struct Track {
    input: Arc<dyn Fn() -> Input + Send + Sync>,
    origin: Origin,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The latest used first.
    runs: Vec<Arc<Run>>,
    is_absent: bool,
    heard_at: Option<Instant>,
    has_warned: bool,
}

/// One FFmpeg's samples. It ends when the track lets go of this.
#[derive(Default)]
struct Run {
    buffer: Mutex<Buffer>,
    changed: Condvar,
}

#[derive(Default)]
struct Buffer {
    /// The number of its first sample, and of the one after the furthest that has been asked for.
    first: u64,
    wanted: u64,
    channels: usize,
    values: VecDeque<f32>,
    end: Option<End>,
}

#[derive(Clone, PartialEq)]
enum End {
    Whole,
    Absent,
    Failed(String),
}

impl Buffer {
    fn past_last(&self) -> u64 {
        self.first + (self.values.len() / self.channels.max(1)) as u64
    }

    /// It does not go by how far the decoder has come, so that a render is the same on every run.
    fn serves(&self, from: u64) -> bool {
        (self.first..=self.wanted + SECOND).contains(&from)
            || (self.end == Some(End::Whole) && from >= self.past_last())
    }

    fn copy(&self, from: u64, samples: &mut [SoundSample]) {
        let start = (from - self.first).min(self.past_last() - self.first) as usize * self.channels;
        let mut values = self.values.range(start..);
        for sample in samples {
            sample.iter_mut().take(self.channels).zip(&mut values).for_each(|(to, value)| *to = *value);
            sample[1] = sample[usize::from(self.channels > 1)];
        }
    }
}

impl Track {
    /// `input` is called away from the sound's thread.
    pub(crate) fn new(input: impl Fn() -> Input + Send + Sync + 'static, origin: Origin) -> Arc<Self> {
        Arc::new(Self { input: Arc::new(input), origin, state: Mutex::default() })
    }

    /// Whether a live show has lately played it.
    pub(crate) fn is_heard(&self) -> bool {
        self.state.lock().heard_at.is_some_and(|at| at.elapsed() < Duration::from_secs(1))
    }

    fn run(&self, from: u64, suits: impl Fn(&Buffer) -> bool) -> Option<Arc<Run>> {
        let mut state = self.state.lock();
        state.is_absent |= state.runs.iter().any(|run| run.buffer.lock().end == Some(End::Absent));
        if state.is_absent {
            return None;
        }
        let known = state.runs.iter().position(|run| suits(&run.buffer.lock()));
        let run = known.map_or_else(|| self.start(from), |index| state.runs.remove(index));
        state.runs.insert(0, run.clone());
        state.runs.truncate(MOST_RUNS);
        Some(run)
    }

    fn start(&self, from: u64) -> Arc<Run> {
        let run = Arc::new(Run {
            buffer: Mutex::new(Buffer { first: from, wanted: from, ..Buffer::default() }),
            ..Run::default()
        });
        let (own, input, origin) = (run.clone(), self.input.clone(), self.origin);
        let work = move || {
            let end = decode(&input(), origin, from, &own);
            own.buffer.lock().end = Some(end);
            own.changed.notify_all();
        };
        run.buffer.lock().end = spawn("framefan-audio", work).err().map(|error| End::Failed(error.to_string()));
        run
    }
}

impl SoundTrack for Track {
    fn read(&self, from: u64, samples: &mut [SoundSample], waits: bool) -> Result<bool> {
        let Some(run) = self.run(from, |buffer| buffer.serves(from)) else { return Ok(true) };
        let mut buffer = run.buffer.lock();
        let to = from + samples.len() as u64;
        // One that has failed is left behind, and so another is tried.
        if !matches!(buffer.end, Some(End::Failed(_))) {
            buffer.wanted = buffer.wanted.max(to);
        }
        let is_pending = |buffer: &mut Buffer| buffer.end.is_none() && buffer.past_last() < to;
        if waits {
            run.changed.notify_all();
            if run.changed.wait_while_for(&mut buffer, is_pending, PATIENCE).timed_out() {
                buffer.end = Some(End::Failed("its decoder hangs".to_owned()));
            }
        } else if is_pending(&mut buffer) {
            return Ok(false);
        }
        buffer.copy(from, samples);
        let spent = from.min(buffer.past_last()).saturating_sub(KEPT).saturating_sub(buffer.first);
        buffer.first += spent;
        let values = spent as usize * buffer.channels;
        buffer.values.drain(..values);
        let (end, has_samples) = (buffer.end.clone(), buffer.channels > 0);
        drop(buffer);

        let mut state = self.state.lock();
        state.heard_at = (has_samples && !waits).then(Instant::now);
        match end {
            Some(End::Failed(cause)) if !waits => return Err(framefan::Error::new(framefan::ErrorKind::Source, cause)),
            // The picture is still worth having.
            Some(End::Failed(cause)) if !std::mem::replace(&mut state.has_warned, true) => tracing::warn!("{cause}"),
            _ => {}
        }
        Ok(true)
    }

    fn expect(&self, from: u64) {
        self.run(from, |buffer| buffer.serves(from) && buffer.wanted < from + KEPT - AHEAD);
    }
}

fn decode(input: &Input, origin: Origin, from: u64, run: &Arc<Run>) -> End {
    let seconds = from as f64 / SECOND as f64;
    let mut command = ChildProcess::command("ffmpeg");
    let (Origin::Stamp(zero) | Origin::AfterStart(zero)) = origin;
    if let Origin::Stamp(_) = origin {
        command.arg("-copyts");
        if seconds > 2.0 * PREROLL {
            command.args([
                "-seek_timestamp",
                "1",
                "-noaccurate_seek",
                "-ss",
                &format!("{:.6}", zero + seconds - PREROLL),
            ]);
        }
    }
    // The last filter cuts or pads its start to the sample, and fills gaps in the timestamps.
    let filters = format!(
        "aresample={SECOND},aformat=sample_fmts=flt:channel_layouts=mono|stereo|5.1|7.1,\
         asetpts=PTS-round({:.9}/TB),aresample=async=1:min_comp=0.00001:min_hard_comp=0.02:first_pts=0",
        zero + seconds
    );
    command.args(input.arguments()).args(["-map", "0:a:0", "-af", &filters]);
    command.args(["-map_metadata", "-1", "-c:a", "pcm_f32be", "-f", "au", "pipe:1"]);
    let outcome = ChildProcess::start(command, drop).and_then(|mut process| {
        let is_wanted = fill(process.take_stdout(), run).is_err();
        if is_wanted { process.finish() } else { Ok(()) }
    });
    let has_none = || {
        ffprobe(input, &["-select_streams", "a", "-show_streams"])
            .is_ok_and(|(report, outcome)| outcome.succeeded && report["streams"][0].is_null())
    };
    let has_samples = run.buffer.lock().channels > 0;
    match outcome {
        Err(_) if !has_samples && has_none() => End::Absent,
        Err(said) if !has_samples => {
            End::Failed(format!("the sound of {input} cannot be decoded: {}", input.scrub(&said)))
        }
        _ => End::Whole,
    }
}

/// Reads Sun's format, whose header has its own length and the channels. It succeeds once nobody wants more.
fn fill(mut pipe: impl Read, run: &Arc<Run>) -> io::Result<()> {
    let mut header = [[0; 4]; 6];
    pipe.read_exact(header.as_flattened_mut())?;
    let [_, length, _, _, _, channels] = header.map(u32::from_be_bytes);
    io::copy(&mut (&mut pipe).take(length.saturating_sub(24).into()), &mut io::sink())?;
    let channels = channels.clamp(1, 8) as usize;
    let (mut bytes, piece) = (Vec::new(), 4 * channels * 2048);
    loop {
        bytes.clear();
        let count = (&mut pipe).take(piece as u64).read_to_end(&mut bytes)?;
        let mut buffer = run.buffer.lock();
        buffer.channels = channels;
        buffer.values.extend(bytes.as_chunks().0.iter().map(|&value| f32::from_be_bytes(value)));
        run.changed.notify_all();
        if count < piece {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        while buffer.past_last() > buffer.wanted + AHEAD {
            if Arc::strong_count(run) == 1 {
                return Ok(());
            }
            run.changed.wait_for(&mut buffer, 2 * POLL);
        }
    }
}
