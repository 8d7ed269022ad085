use super::{probe::Probe, run::DecodeRun};
use crate::{base::spawn, media::process::Stopper};
use framefan::{Pixels, Rate, Result, VideoFrame};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, Sender, SyncSender, channel, sync_channel},
    },
    time::Duration,
};

/// Frames decoded ahead: as many as fit in this, within `QUEUE_FRAMES`.
const QUEUE_BYTES: usize = 48 << 20;
const QUEUE_FRAMES: (usize, usize) = (3, 8);
/// A clip this small loops from memory, since it may be over before FFmpeg could start again.
const KEPT_BYTES: usize = 64 << 20;
/// The next loop's FFmpeg starts this long before the end, and waits with its first frame.
const STANDBY_LEAD: Duration = Duration::from_secs(2);
/// A seek starts this early, so as to include the frame that covers the wanted time.
const SEEK_MARGIN: Duration = Duration::from_millis(500);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// Containers round times to a millisecond, so a frame this near the rate's grid is on it.
const GRID_TOLERANCE: Duration = Duration::from_micros(1500);

#[derive(Clone)]
pub(super) struct Decoded {
    /// Its time is counted on through loops and reconnections.
    pub frame: VideoFrame,
    /// Whether the video had come to its end before this frame.
    pub looped: bool,
}

impl Decoded {
    pub(super) fn time(&self) -> Duration {
        self.frame.time().unwrap_or_default()
    }
}

/// A thread that decodes a video over and over, and starts FFmpeg again whenever it fails.
pub(super) struct Decoder {
    pub frames: Receiver<Result<Decoded>>,
    /// `None` once the decoder is dropped.
    processes: Arc<Mutex<Option<Vec<Stopper>>>>,
}

struct DecodeLoop {
    probe: Arc<Probe>,
    frames: SyncSender<Result<Decoded>>,
    processes: Arc<Mutex<Option<Vec<Stopper>>>>,
    use_hardware: bool,
    /// The time at which the current loop began.
    origin: Duration,
    looped: bool,
    standby: Option<DecodeRun>,
    sent_until: Option<Duration>,
}

impl Decoder {
    pub(super) fn start(probe: &Arc<Probe>, time: Duration) -> Result<Self> {
        Self::spawn(probe, time).map(|(decoder, _)| decoder)
    }

    /// Goes on from `time`. It does not wait: the new thread ends the FFmpeg that has run so far.
    pub(super) fn restart(&mut self, probe: &Arc<Probe>, time: Duration) -> Result<()> {
        let (successor, retired) = Self::spawn(probe, time)?;
        retired.send(std::mem::replace(self, successor)).ok();
        Ok(())
    }

    /// The thread drops what it is sent, and begins to decode once the sender is gone.
    fn spawn(probe: &Arc<Probe>, time: Duration) -> Result<(Self, Sender<Self>)> {
        let within =
            probe.duration.map_or(time, |length| Duration::from_nanos((time.as_nanos() % length.as_nanos()) as u64));
        let (sender, frames) = sync_channel((QUEUE_BYTES / probe.frame_bytes()).clamp(QUEUE_FRAMES.0, QUEUE_FRAMES.1));
        let processes = Arc::new(Mutex::new(Some(Vec::new())));

        let origin = on_grid(time - within, probe.rate);
        let looped = time > within;
        let mut decode_loop = DecodeLoop {
            probe: probe.clone(),
            frames: sender,
            processes: processes.clone(),
            use_hardware: false,
            origin,
            looped,
            standby: None,
            sent_until: None,
        };

        let from = within.saturating_sub(SEEK_MARGIN.max(probe.rate.period()));
        let (retired, predecessors) = channel();
        spawn("framefan-video", move || {
            predecessors.into_iter().for_each(drop);
            decode_loop.use_hardware = may_have_hardware();
            decode_loop.run(from);
        })?;
        Ok((Self { frames, processes }, retired))
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.processes.lock().take().iter().flatten().for_each(Stopper::stop);
    }
}

impl DecodeLoop {
    /// Runs until the decoder is dropped, which is what `None` means throughout.
    fn run(&mut self, mut from: Duration) -> Option<()> {
        loop {
            let mut kept = (from.is_zero() && !self.probe.is_live()).then(Vec::new);
            let (last, outcome) =
                match self.standby.take_if(|_| from.is_zero()).map_or_else(|| self.start_run(from), Ok) {
                    Ok(mut run) => (self.play(&mut run, &mut kept)?, run.process.finish()),
                    Err(cause) => (None, Err(cause)),
                };
            self.processes.lock().as_ref()?;
            let end = last.map(|last| last + self.probe.rate.period());
            match (end, outcome) {
                (None, _) if std::mem::take(&mut self.use_hardware) => {}
                (Some(end), Err(cause)) if !self.probe.is_live() && end > from + SEEK_MARGIN => {
                    tracing::warn!("FFmpeg ended early in {} ({cause}), and is started again", self.probe.input);
                    from = end - self.probe.rate.period();
                }
                (Some(end), outcome) => {
                    if let Some(kept) = kept.filter(|_| outcome.is_ok()) {
                        return self.replay(&kept, end);
                    }
                    from = Duration::ZERO;
                    self.origin += end;
                    self.looped = true;
                }
                // The seek went past the last frame.
                (None, Ok(())) if !from.is_zero() => {
                    self.origin += std::mem::take(&mut from);
                    self.looped = true;
                }
                (None, outcome) => {
                    let cause = outcome.err().unwrap_or_else(|| "it has no frame that can be decoded".to_owned());
                    self.frames.send(Err(self.probe.input.unplayable(cause))).ok()?;
                    std::thread::sleep(RETRY_AFTER);
                }
            }
        }
    }

    fn start_run(&self, from: Duration) -> Result<DecodeRun, String> {
        let mut processes = self.processes.lock();
        let processes = processes.as_mut().ok_or("the video was closed")?;
        processes.retain(|process| !process.is_spent());
        DecodeRun::start(&self.probe, from, self.use_hardware).inspect(|run| processes.push(run.process.stopper()))
    }

    /// Sends a run's frames, and gives the time of its last.
    fn play(&mut self, run: &mut DecodeRun, kept: &mut Option<Vec<(Duration, Pixels)>>) -> Option<Option<Duration>> {
        let frames = self.probe.duration.map_or(0, |duration| self.probe.rate.frame_at(duration));
        kept.take_if(|_| frames > (KEPT_BYTES / self.probe.frame_bytes()) as u64);
        let mut last = None;
        while let Some((time, pixels)) = run.next_frame() {
            last = Some(time);
            kept.take_if(|kept| kept.len() * self.probe.frame_bytes() > KEPT_BYTES);
            kept.iter_mut().for_each(|kept| kept.push((time, pixels.clone())));
            self.send(time, pixels)?;
            let nears_end = self.probe.duration.is_some_and(|duration| time + STANDBY_LEAD > duration);
            if nears_end && kept.is_none() && self.standby.is_none() {
                self.standby = self.start_run(Duration::ZERO).ok();
            }
        }
        Some(last)
    }

    fn replay(&mut self, frames: &[(Duration, Pixels)], length: Duration) -> Option<()> {
        loop {
            self.origin += length;
            self.looped = true;
            frames.iter().try_for_each(|(time, pixels)| self.send(*time, pixels.clone()))?;
        }
    }

    fn send(&mut self, time: Duration, pixels: Pixels) -> Option<()> {
        self.origin = on_grid(self.origin, self.probe.rate);
        let at = on_grid(self.origin + time, self.probe.rate);
        if self.sent_until.is_some_and(|sent| at <= sent) {
            return Some(());
        }
        self.sent_until = Some(at);
        self.frames.send(Ok(Decoded { frame: VideoFrame::new(pixels, at), looped: self.looped })).ok()
    }
}

/// Without a render node FFmpeg would only spend time on finding nothing.
fn may_have_hardware() -> bool {
    !cfg!(target_os = "linux")
        || ["/dev/dri", "/dev/nvidiactl"].iter().any(|node| std::fs::exists(node).unwrap_or(false))
}

fn on_grid(time: Duration, rate: Rate) -> Duration {
    let nearest = rate.time_of(rate.frame_at(time + rate.period() / 2));
    if nearest.abs_diff(time) <= GRID_TOLERANCE { nearest } else { time }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::media::Input;

    #[test]
    fn a_restart_leaves_ending_the_last_ffmpeg_to_another_thread() {
        let probe = Arc::new(Probe {
            input: Input::File("missing.mkv".into()),
            size: (2, 2).into(),
            rate: Rate::DEFAULT,
            duration: Some(Duration::from_secs(60)),
            seek_lead: None,
            yuv: None,
            filters: "null".into(),
            decoder: None,
        });
        let mut decoder = Decoder::start(&probe, Duration::ZERO).unwrap();
        let last = decoder.processes.clone();
        // Ending them needs this lock, so it now takes for ever.
        let held = last.lock();
        let (done, restarted) = channel();
        std::thread::spawn(move || done.send(decoder.restart(&probe, Duration::from_secs(30))));
        assert_eq!(restarted.recv_timeout(Duration::from_secs(20)), Ok(Ok(())));
        drop(held);
        assert!((0..2000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            last.lock().is_none()
        }));
    }
}
