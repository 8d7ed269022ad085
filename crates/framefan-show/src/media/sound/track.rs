//! A file's sound, decoded a little ahead of wherever it is read.

use crate::{
    base::{discard, spawn},
    media::ffmpeg::{ChildProcess, Input, POLL, STOPPED, ffprobe},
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
const MOST_TRIES: u32 = 3;
const RETRY_AFTER: Duration = Duration::from_secs(1);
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
    name: String,
    input: Arc<dyn Fn() -> Input + Send + Sync>,
    origin: Origin,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The latest used first.
    runs: Vec<OwnRun>,
    is_absent: bool,
    heard_at: Option<Instant>,
    /// The latest cause and its time, with how many have come in a row.
    failure: Option<(String, Instant, u32)>,
}

/// One FFmpeg's samples.
#[derive(Default)]
struct Run {
    buffer: Mutex<Buffer>,
    changed: Condvar,
    process: Mutex<Option<ChildProcess>>,
}

/// Dropping it ends the run, even one that hangs.
struct OwnRun(Arc<Run>);

impl Drop for OwnRun {
    fn drop(&mut self) {
        self.0.process.lock().take().into_iter().for_each(discard);
    }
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
        Arc::new(Self { name: input().to_string(), input: Arc::new(input), origin, state: Mutex::default() })
    }

    /// Whether a live show has lately played it.
    pub(crate) fn is_heard(&self) -> bool {
        self.state.lock().heard_at.is_some_and(|at| at.elapsed() < Duration::from_secs(1))
    }

    /// `None` if there is no sound, or a failure is not to be tried again now.
    fn run(&self, from: u64, waits: bool, suits: impl Fn(&Buffer) -> bool) -> Option<Arc<Run>> {
        let mut state = self.state.lock();
        state.is_absent |= state.runs.iter().any(|run| run.0.buffer.lock().end == Some(End::Absent));
        let known = state.runs.iter().position(|run| suits(&run.0.buffer.lock()));
        let rests = |&(_, at, count): &(String, Instant, u32)| match waits {
            true => count >= MOST_TRIES,
            false => at.elapsed() < RETRY_AFTER * count.min(30).saturating_sub(1),
        };
        if state.is_absent || (known.is_none() && state.failure.as_ref().is_some_and(rests)) {
            return None;
        }
        let run = known.map_or_else(|| self.start(from), |index| state.runs.remove(index));
        state.runs.truncate(MOST_RUNS - 1);
        Some(state.runs.insert_mut(0, run).0.clone())
    }

    fn start(&self, from: u64) -> OwnRun {
        let buffer = Mutex::new(Buffer { first: from, wanted: from, ..Buffer::default() });
        let run = Arc::new(Run { buffer, ..Run::default() });
        let (own, input, origin) = (run.clone(), self.input.clone(), self.origin);
        let work = move || {
            let end = decode(&input(), origin, from, &own);
            own.buffer.lock().end = Some(end);
            own.changed.notify_all();
        };
        if let Err(error) = spawn("framefan-audio", work) {
            run.buffer.lock().end = Some(End::Failed(error.to_string()));
        }
        OwnRun(run)
    }
}

impl Run {
    /// Whether it has the samples, or else why it never will.
    fn read(&self, from: u64, samples: &mut [SoundSample], waits: bool) -> Result<bool, String> {
        let mut buffer = self.buffer.lock();
        let to = from + samples.len() as u64;
        buffer.wanted = buffer.wanted.max(to);
        let spent = from.min(buffer.past_last()).saturating_sub(KEPT).saturating_sub(buffer.first);
        buffer.first += spent;
        let values = spent as usize * buffer.channels;
        buffer.values.drain(..values);
        if waits {
            self.changed.notify_all();
            self.changed.wait_while_for(
                &mut buffer,
                |buffer| buffer.end.is_none() && buffer.past_last() < to,
                PATIENCE,
            );
        }
        match buffer.end.as_ref().filter(|_| buffer.past_last() < to) {
            Some(End::Failed(cause)) => return Err(cause.clone()),
            None if buffer.past_last() + if waits { 0 } else { KEPT } < to => {
                return Err("its decoder hangs".to_owned());
            }
            None if buffer.past_last() < to => return Ok(false),
            _ => buffer.copy(from, samples),
        }
        Ok(true)
    }
}

impl SoundTrack for Track {
    fn read(&self, from: u64, samples: &mut [SoundSample], waits: bool) -> Result<bool> {
        while let Some(run) = self.run(from, waits, |buffer| buffer.serves(from)) {
            let outcome = run.read(from, samples, waits);
            let has_samples = run.buffer.lock().channels > 0;
            let mut state = self.state.lock();
            let cause = match outcome {
                Ok(false) => break,
                Ok(true) => {
                    state.heard_at = (has_samples && !waits).then(Instant::now);
                    state.failure = None;
                    return Ok(true);
                }
                Err(cause) => format!("the sound of {} cannot be decoded: {cause}", self.name),
            };
            state.runs.retain(|own| !Arc::ptr_eq(&own.0, &run));
            let count = state.failure.as_ref().map_or(0, |(.., count)| *count) + 1;
            // A render goes on, since its picture is still worth having.
            if waits && count == MOST_TRIES {
                tracing::warn!("{cause}");
            }
            state.failure = Some((cause, Instant::now(), count));
        }
        match &self.state.lock().failure {
            Some((cause, _, 2..)) if !waits => Err(framefan::Error::new(framefan::ErrorKind::Source, cause)),
            _ => Ok(false),
        }
    }

    fn expect(&self, from: u64) {
        self.run(from, false, |buffer| buffer.serves(from) && buffer.wanted < from + KEPT - AHEAD);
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
        let pipe = process.take_stdout();
        *run.process.lock() = Some(process);
        let has_ended = fill(pipe, run).is_err();
        let process = run.process.lock().take();
        process.filter(|_| has_ended).map_or(Ok(()), |mut process| process.finish())
    });
    let has_none = || {
        ffprobe(input, &["-select_streams", "a", "-show_streams"])
            .is_ok_and(|(report, outcome)| outcome.succeeded && report["streams"][0].is_null())
    };
    let has_samples = run.buffer.lock().channels > 0;
    match outcome {
        Err(_) if !has_samples && has_none() => End::Absent,
        // A file that is damaged or cut off ends there.
        Err(said) if !has_samples || said == STOPPED => End::Failed(input.scrub(&said)),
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
