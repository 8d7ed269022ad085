use super::probe::{PATIENCE, Probe};
use crate::media::{Input, process::ChildProcess};
use framefan::Pixels;
use std::{
    io::Read,
    process::ChildStdout,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, channel},
    },
    time::Duration,
};

/// One run of FFmpeg through a video, from some time to its end.
pub(super) struct DecodeRun {
    pub process: ChildProcess,
    probe: Arc<Probe>,
    pipe: ChildStdout,
    /// Microseconds, from the log. Raw frames carry none.
    stamps: Receiver<Option<i64>>,
    /// Added to a stamp to give the time in the video. From the start, the first frame sets it.
    shift: Option<i64>,
    last: Option<Duration>,
}

impl DecodeRun {
    pub(super) fn start(probe: &Arc<Probe>, from: Duration, use_hardware: bool) -> Result<Self, String> {
        let mut command = ChildProcess::command("ffmpeg");
        let mut trim = String::new();
        let mut shift = None;
        match probe.seek_lead {
            _ if from.is_zero() => {}
            Some(lead) => {
                command.args(["-ss", &format!("{}us", (from + lead).as_micros())]);
                shift = Some(from.as_micros() as i64);
            }
            None => {
                trim = format!("setpts=PTS-STARTPTS,trim=start={}us,", from.as_micros());
                shift = Some(0);
            }
        }
        match probe.decoder {
            Some(decoder) => drop(command.args(["-c:v", decoder])),
            None if use_hardware => drop(command.args(["-hwaccel", "auto"])),
            None => {}
        }
        command.args(["-threads", &decoder_threads(probe).to_string()]);
        let filters = format!("{trim}{},settb=AVTB,showinfo=checksum=0,setpts=N/TB", probe.filters);
        command.args(probe.input.arguments()).args(["-map", "0:V:0", "-vf", &filters, "-fps_mode", "passthrough"]);
        // Unbuffered, each frame goes into the pipe in one write and is not copied on the way.
        command.args(["-threads", "1", "-avioflags", "direct", "-f", "rawvideo", "pipe:1"]);

        let (found, stamps) = channel();
        let mut process = ChildProcess::start(&mut command, move |line| {
            stamp(&line).into_iter().for_each(|stamp| found.send(stamp).unwrap_or(()))
        })?;
        let pipe = process.take_stdout();
        // The default 64 KiB would take dozens of wake-ups for each frame.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&pipe, 1 << 20).ok();
        Ok(Self { process, probe: probe.clone(), pipe, stamps, shift, last: None })
    }

    /// The next frame and its time in the video, which always grows. `None` once FFmpeg has ended.
    pub(super) fn next_frame(&mut self) -> Option<(Duration, Pixels)> {
        let stamp = match self.probe.input {
            // A file may take long to decode up to a seek, but a stream that falls silent is given up.
            Input::File(_) => self.stamps.recv().ok()?,
            Input::Url(_) => match self.stamps.recv_timeout(PATIENCE) {
                Ok(stamp) => stamp,
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {
                    self.process.stopper().stop();
                    return None;
                }
            },
        };
        let length = self.probe.frame_bytes();
        let mut bytes = Vec::with_capacity(length);
        self.pipe.by_ref().take(length as u64).read_to_end(&mut bytes).ok()?;
        let pixels = match self.probe.yuv {
            Some(format) => Pixels::from_yuv(self.probe.size, format, bytes),
            None => Pixels::from_bgra(self.probe.size, bytes),
        };
        Some((self.time_of(stamp), pixels.ok()?))
    }

    fn time_of(&mut self, stamp: Option<i64>) -> Duration {
        let expected = self.last.map_or(Duration::ZERO, |last| last + self.probe.rate.period());
        let stated = stamp
            .zip(self.shift)
            .map(|(stamp, shift)| Duration::from_micros(stamp.saturating_add(shift).max(0) as u64));
        let jumps = |time: Duration, last: Duration| time <= last || (self.probe.is_live() && time > last + PATIENCE);
        let time = stated.filter(|&time| !self.last.is_some_and(|last| jumps(time, last))).unwrap_or_else(|| {
            self.shift = stamp.map(|stamp| (expected.as_micros() as i64).saturating_sub(stamp));
            expected
        });
        *self.last.insert(time)
    }
}

/// Half of the cores, unless the video needs more. Each further thread pushes the display
/// server off its core more often.
fn decoder_threads(probe: &Probe) -> usize {
    const PIXELS_PER_SECOND_EACH: f64 = 64e6;
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(16);
    let pixels_per_second = f64::from(probe.size.width * probe.size.height) * probe.rate.hz();
    ((pixels_per_second / PIXELS_PER_SECOND_EACH).ceil() as usize).clamp(cores.div_ceil(2), cores)
}

/// Reads `[Parsed_showinfo_1 @ 0x1] [info] n:   1 pts:  16667 pts_time:...`.
fn stamp(line: &str) -> Option<Option<i64>> {
    let (_, fields) = line.strip_prefix("[Parsed_showinfo_")?.split_once("] n:")?;
    Some(fields.split_once("pts:")?.1.split_whitespace().next()?.parse().ok())
}
