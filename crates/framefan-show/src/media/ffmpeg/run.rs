//! One FFmpeg that decodes, and its frames.

use super::{
    description::{AFTER, BEFORE, Describer, Description, Tags},
    input::Input,
    nut::NutReader,
    process::ChildProcess,
};
use crate::base::{is_cancelled, spawn};
use framefan::{PixelPool, Pixels, Rate, Size};
use parking_lot::Mutex;
use std::{
    io::{self, BufReader, Read, Write},
    process::{ChildStdin, Command, Stdio},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel},
    },
    time::{Duration, Instant},
};

/// The longest that one wait for a frame takes, so that whoever waits can be told to stop.
pub(crate) const POLL: Duration = Duration::from_millis(50);
/// Planar YUV passes through, for the engine to convert.
const FORMATS: &str = "yuv420p|yuvj420p|yuv422p|yuvj422p|yuv444p|yuvj444p|yuv420p10le|yuv422p10le|yuv444p10le|bgra";
/// FFmpeg scales a picture that is shown with half of its pixels or fewer. A smaller gain, or a
/// smaller video, is left to the engine's better filter.
const LARGEST_SCALE: f64 = 0.7072;
const SMALLEST_SCALED: u32 = 1280 * 720;
/// Shown at this share of its width or less, a video without its deblocking filter looks the same, and takes a fifth less work.
const LARGEST_UNFILTERED: f64 = 1.0 / 3.0;
/// FFmpeg looks for a command ten times a second.
const COMMAND_INTERVAL: Duration = Duration::from_millis(300);
/// A frame's description is written before the frame is.
const DESCRIPTION_PATIENCE: Duration = Duration::from_secs(10);

const MOST_SOUND_PACKETS: usize = 1000;

/// What to decode, and how.
#[derive(Clone)]
pub(crate) struct Job {
    pub input: Input,
    /// Options for the input.
    pub options: Vec<String>,
    /// A stream's specifier, or else a filter graph that ends in the picture.
    pub picture: String,
    /// Those that come before all others, with a comma after each.
    pub first_filters: String,
    /// The scaler's options, if it is to make BGRA.
    pub to_bgra: Option<String>,
    pub deinterlaces: bool,
    pub uses_hardware: bool,
    /// Whether it decodes the first sound track too, if there is one.
    pub with_sound: bool,
    pub threads: usize,
    /// The picture's own size and that at which it is shown, if both are known.
    pub sizes: Option<(Size, Size)>,
    pub tags: Tags,
    /// It outlives the run, since the allocator seldom gives back what one leaves.
    pub pool: PixelPool,
}

pub(crate) struct Decoded {
    /// On the input's own clock, less its start.
    pub micros: i64,
    pub pixels: Pixels,
    pub is_interlaced: bool,
    pub rate: Option<Rate>,
}

/// Stereo samples, with their time as a frame's is counted.
pub(crate) type SoundPacket = (i64, Vec<[f32; 2]>);

pub(crate) enum Next<Frame> {
    Frame(Frame),
    /// Nothing has come within [`POLL`].
    Pending,
    /// With the cause, if it has failed.
    End(Result<(), String>),
}

/// What FFmpeg has said of its input, once that is open.
#[derive(Clone, Default)]
pub(crate) struct Opened {
    pub format: Option<String>,
    pub has_length: Option<bool>,
    pub has_sound: bool,
}

/// Dropping it ends FFmpeg.
pub(crate) struct Run {
    process: ChildProcess,
    input: Input,
    frames: Receiver<Result<Decoded, String>>,
    pub sound: Receiver<SoundPacket>,
    opened: Arc<Mutex<Opened>>,
    commands: ChildStdin,
    commanded_at: Option<Instant>,
}

impl Job {
    pub(crate) fn new(input: Input) -> Self {
        Self {
            input,
            options: Vec::new(),
            picture: "0:V:0".to_owned(),
            first_filters: String::new(),
            to_bgra: None,
            deinterlaces: false,
            uses_hardware: false,
            with_sound: false,
            threads: 1,
            sizes: None,
            tags: Tags::default(),
            pool: PixelPool::new(),
        }
    }

    fn filters(&self) -> String {
        let deinterlace = if self.deinterlaces { "bwdif=mode=send_field:deint=interlaced," } else { "" };
        let width = width_expression(self.sizes.and_then(|(natural, shown)| reduced_width(natural, shown)));
        let (options, formats) = self.to_bgra.as_deref().map_or(("flags=area", FORMATS), |options| (options, "bgra"));
        let scale = format!("scale@fit=w='{width}':h='max(1,round(ow*ih/max(1,round(iw*sar))))':eval=frame:{options}");
        format!("{}{deinterlace}{BEFORE}=checksum=0,{scale},format={formats},{AFTER}=checksum=0", self.first_filters)
    }
}

impl Run {
    pub(crate) fn start(job: &Job) -> Result<Self, String> {
        let mut command = ChildProcess::command("ffmpeg");
        let threads = job.threads.to_string();
        command
            .args(["-threads", &threads, "-filter_threads", &job.threads.div_ceil(4).to_string()])
            .args(&job.options);
        if job.uses_hardware && may_have_hardware() {
            command.args(["-hwaccel", "auto"]);
        }
        command.args(job.input.arguments());
        match job.picture.starts_with('[') {
            true => command.args(["-filter_complex", &format!("{},{}", job.picture, job.filters())]),
            false => command.args(["-map", &job.picture, "-vf", &job.filters()]),
        };
        if job.with_sound {
            let filter = format!("aresample={}:async=1:min_hard_comp=0.05", framefan::Sound::RATE);
            command.args([
                "-map",
                "0:a:0?",
                "-af",
                &filter,
                "-ac",
                "2",
                "-c:a",
                "pcm_f32le",
                "-max_interleave_delta",
                "1",
            ]);
        }
        command.args(["-noautoscale", "-fps_mode", "passthrough", "-enc_time_base:v", "1:1000000", "-c:v", "rawvideo"]);
        // Unbuffered, each frame goes into the pipe in one write and is not copied on the way.
        command.args([
            "-threads",
            "1",
            "-avioflags",
            "direct",
            "-flush_packets",
            "1",
            "-map_metadata",
            "-1",
            "-map_chapters",
            "-1",
        ]);
        command.args(["-write_index", "0", "-f", "nut", "pipe:1"]).stdin(Stdio::piped());

        let pipe = connect_output(&mut command).map_err(|cause| format!("ffmpeg does not start: {cause}"))?;
        let (described, descriptions) = channel();
        let opened = Arc::<Mutex<Opened>>::default();
        let mut process = ChildProcess::start(
            command,
            read_log(Describer::new(job.tags, job.deinterlaces), described, opened.clone()),
        )?;
        let (sender, frames) = sync_channel(0);
        let (sounded, sound) = sync_channel(if job.with_sound { MOST_SOUND_PACKETS } else { 0 });
        let pool = job.pool.clone();
        let read = move || match read_frames(pipe, &pool, &descriptions, &sender, &sounded) {
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => drop(sender.send(Err(cause.to_string()))),
            _ => {}
        };
        spawn("framefan-frames", read).map_err(|error| error.to_string())?;
        Ok(Self {
            commands: process.take_stdin(),
            process,
            input: job.input.clone(),
            frames,
            sound,
            opened,
            commanded_at: None,
        })
    }

    /// Decodes a still picture.
    pub(crate) fn one_picture(job: &Job) -> framefan::Result<Pixels> {
        const PATIENCE: Duration = Duration::from_secs(30);
        let mut run = Self::start(job).map_err(|cause| job.input.unplayable(cause))?;
        for _ in (0..PATIENCE.div_duration_f64(POLL) as u32).take_while(|_| !is_cancelled()) {
            match run.next(None) {
                Next::Frame(frame) => return Ok(frame.pixels),
                Next::Pending => {}
                Next::End(outcome) => {
                    return Err(job
                        .input
                        .unplayable(format!("it is damaged or cut off ({})", outcome.err().unwrap_or_default())));
                }
            }
        }
        Err(job.input.unplayable(format!("it could not be decoded within {} s", PATIENCE.as_secs())))
    }

    pub(crate) fn opened(&self) -> Opened {
        self.opened.lock().clone()
    }

    /// The frames that follow are scaled to suit `shown`, if that is much smaller.
    pub(crate) fn next(&mut self, shown: Option<Size>) -> Next<Decoded> {
        match self.frames.recv_timeout(POLL) {
            Ok(Ok(frame)) => {
                self.scale_for(&frame.pixels, shown);
                self.process.yield_in_a_crowd();
                Next::Frame(frame)
            }
            Ok(Err(cause)) => Next::End(Err(cause)),
            Err(RecvTimeoutError::Timeout) => Next::Pending,
            Err(RecvTimeoutError::Disconnected) => {
                Next::End(self.process.finish().map_err(|said| self.input.scrub(&said)))
            }
        }
    }

    /// It goes by what comes, since FFmpeg forgets the command when its input changes.
    fn scale_for(&mut self, latest: &Pixels, shown: Option<Size>) {
        let natural = latest.natural_size();
        let wanted = shown.and_then(|shown| reduced_width(natural, shown));
        let is_right = wanted.map_or(latest.size().height == natural.height, |width| latest.size().width == width);
        if !is_right && self.commanded_at.is_none_or(|at| at.elapsed() >= COMMAND_INTERVAL) {
            self.commanded_at = Some(Instant::now());
            self.commands.write_all(format!("cscale@fit -1 w {}\n", width_expression(wanted)).as_bytes()).ok();
        }
    }
}

/// Large frames cost a socket a third of the kernel's time that they cost a pipe.
#[cfg(unix)]
fn connect_output(command: &mut Command) -> io::Result<impl Read + Send + use<>> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    command.stdout(std::os::fd::OwnedFd::from(theirs));
    Ok(ours)
}

#[cfg(not(unix))]
fn connect_output(command: &mut Command) -> io::Result<impl Read + Send + use<>> {
    let (ours, theirs) = io::pipe()?;
    command.stdout(theirs);
    Ok(ours)
}

fn reduced_width(natural: Size, shown: Size) -> Option<u32> {
    let scale =
        (f64::from(shown.width) / f64::from(natural.width)).min(f64::from(shown.height) / f64::from(natural.height));
    let is_worth_it = scale <= LARGEST_SCALE && natural.width.saturating_mul(natural.height) >= SMALLEST_SCALED;
    is_worth_it.then(|| ((f64::from(natural.width) * scale).round() as u32).max(16).min(natural.width))
}

/// Whether a video is shown so small that decoding it need not be exact.
pub(crate) fn is_tiny(natural: Size, shown: Option<Size>) -> bool {
    let width = shown.and_then(|shown| reduced_width(natural, shown));
    width.is_some_and(|width| f64::from(width) <= (f64::from(natural.width) * LARGEST_UNFILTERED).ceil())
}

fn width_expression(most: Option<u32>) -> String {
    format!("clip(round(iw*sar),1,{})", most.unwrap_or(u32::from(u16::MAX)))
}

/// Without a render node FFmpeg would only spend time on finding nothing.
pub(crate) fn may_have_hardware() -> bool {
    !cfg!(target_os = "linux")
        || ["/dev/dri", "/dev/nvidiactl"].iter().any(|node| std::fs::exists(node).unwrap_or(false))
}

fn read_log(
    mut describer: Describer,
    described: Sender<Description>,
    opened: Arc<Mutex<Opened>>,
) -> impl FnMut(String) {
    move |line| {
        if let Some((format, _)) = line.split_once("] Input #0, ").and_then(|(_, rest)| rest.split_once(", from")) {
            opened.lock().format.get_or_insert_with(|| format.to_owned());
        } else if let Some((_, length)) = line.split_once("]   Duration: ") {
            opened.lock().has_length.get_or_insert(!length.starts_with("N/A") && !length.starts_with("00:00:00.00"));
        } else if line.contains("Stream #0:") && line.contains(": Audio: ") {
            opened.lock().has_sound = true;
        } else if let Some(description) = describer.read(&line) {
            described.send(description).ok();
        }
    }
}

/// Each frame is copied once, from the pipe into memory that is used again.
fn read_frames(
    pipe: impl Read,
    pool: &PixelPool,
    descriptions: &Receiver<Description>,
    frames: &SyncSender<Result<Decoded, String>>,
    sound: &SyncSender<SoundPacket>,
) -> io::Result<()> {
    let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    // A read that is larger than its buffer goes past it.
    let mut pipe = BufReader::with_capacity(256, pipe);
    let mut container = NutReader::default();

    loop {
        let packet = container.next(&mut pipe)?;
        if packet.is_sound {
            let mut samples = vec![[0.0; 2]; packet.length / 8];
            packet.prefix.chain(&mut pipe).read_exact(bytemuck::cast_slice_mut(&mut samples))?;
            sound.try_send((packet.micros, samples)).ok();
            continue;
        }
        let mut described = std::iter::from_fn(|| descriptions.recv_timeout(DESCRIPTION_PATIENCE).ok());
        let Description { size, yuv, natural_size, is_interlaced, rate } =
            described.find(|description| description.bytes() == packet.length).ok_or_else(|| {
                invalid(format!(
                    "its frames cannot be taken. A side may be {} pixels, and FFmpeg must be 5.1 or later",
                    Size::MAX_SIDE
                ))
            })?;
        let pixels = pool.read(size, yuv, &mut packet.prefix.chain(&mut pipe)).map_err(io::Error::other)?;
        let pixels = if natural_size == size {
            pixels
        } else {
            pixels.standing_for(natural_size).map_err(|error| invalid(error.to_string()))?
        };
        frames.send(Ok(Decoded { micros: packet.micros, pixels, is_interlaced, rate })).map_err(io::Error::other)?;
    }
}
