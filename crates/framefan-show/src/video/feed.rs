use super::{pass::Pass, probe::Probe, tool::Stopper};
use crate::lock;
use framefan::{Pixels, Rate, Result};
use std::{
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, SyncSender, sync_channel},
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
    /// Counted on through loops and reconnections.
    pub at: Duration,
    /// Whether the video had come to its end before this frame.
    pub looped: bool,
    pub pixels: Pixels,
}

/// A thread that decodes a video over and over, and starts FFmpeg again whenever it fails.
pub(super) struct Feed {
    pub frames: Receiver<Result<Decoded>>,
    /// `None` once the feed is dropped.
    tools: Arc<Mutex<Option<Vec<Stopper>>>>,
}

struct Feeder {
    probe: Arc<Probe>,
    frames: SyncSender<Result<Decoded>>,
    tools: Arc<Mutex<Option<Vec<Stopper>>>>,
    use_hardware: bool,
    /// The time at which the current loop began.
    origin: Duration,
    looped: bool,
    standby: Option<Pass>,
    sent_until: Option<Duration>,
}

impl Feed {
    pub(super) fn start(probe: &Arc<Probe>, time: Duration) -> Result<Self> {
        let within =
            probe.duration.map_or(time, |length| Duration::from_nanos((time.as_nanos() % length.as_nanos()) as u64));
        let (sender, frames) = sync_channel((QUEUE_BYTES / probe.frame_bytes()).clamp(QUEUE_FRAMES.0, QUEUE_FRAMES.1));
        let tools = Arc::new(Mutex::new(Some(Vec::new())));
        // Without a render node FFmpeg would only spend time on finding nothing.
        let use_hardware = !cfg!(target_os = "linux")
            || ["/dev/dri", "/dev/nvidiactl"].iter().any(|node| std::fs::exists(node).unwrap_or(false));
        let (origin, looped) = (on_grid(time - within, probe.rate), time > within);
        let mut feeder = Feeder {
            probe: probe.clone(),
            frames: sender,
            tools: tools.clone(),
            use_hardware,
            origin,
            looped,
            standby: None,
            sent_until: None,
        };
        let thread = std::thread::Builder::new().name("framefan-video".into());
        let from = within.saturating_sub(SEEK_MARGIN.max(probe.rate.period()));
        thread.spawn(move || feeder.run(from)).map_err(|cause| probe.input.unplayable(cause))?;
        Ok(Self { frames, tools })
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        lock(&self.tools).take().iter().flatten().for_each(Stopper::stop);
    }
}

impl Feeder {
    /// Runs until the feed is dropped, which is what `None` means throughout.
    fn run(&mut self, mut from: Duration) -> Option<()> {
        loop {
            let mut kept = (from.is_zero() && !self.probe.is_live()).then(Vec::new);
            let (last, outcome) =
                match self.standby.take_if(|_| from.is_zero()).map_or_else(|| self.start_pass(from), Ok) {
                    Ok(mut pass) => (self.play(&mut pass, &mut kept)?, pass.tool.finish()),
                    Err(cause) => (None, Err(cause)),
                };
            lock(&self.tools).as_ref()?;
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
                    (from, self.origin, self.looped) = (Duration::ZERO, self.origin + end, true);
                }
                // The seek went past the last frame.
                (None, Ok(())) if !from.is_zero() => {
                    (from, self.origin, self.looped) = (Duration::ZERO, self.origin + from, true);
                }
                (None, outcome) => {
                    let cause = outcome.err().unwrap_or_else(|| "it has no frame that can be decoded".to_owned());
                    self.frames.send(Err(self.probe.input.unplayable(cause))).ok()?;
                    std::thread::sleep(RETRY_AFTER);
                }
            }
        }
    }

    fn start_pass(&self, from: Duration) -> Result<Pass, String> {
        let mut tools = lock(&self.tools);
        let tools = tools.as_mut().ok_or("the video was closed")?;
        tools.retain(|tool| !tool.is_spent());
        Pass::start(&self.probe, from, self.use_hardware).inspect(|pass| tools.push(pass.tool.stopper()))
    }

    /// Sends a pass's frames, and gives the time of its last.
    fn play(&mut self, pass: &mut Pass, kept: &mut Option<Vec<(Duration, Pixels)>>) -> Option<Option<Duration>> {
        let frames = self.probe.duration.map_or(0, |duration| self.probe.rate.frame_at(duration));
        kept.take_if(|_| frames > (KEPT_BYTES / self.probe.frame_bytes()) as u64);
        let mut last = None;
        while let Some((time, pixels)) = pass.next_frame() {
            last = Some(time);
            kept.take_if(|kept| kept.len() * self.probe.frame_bytes() > KEPT_BYTES);
            kept.iter_mut().for_each(|kept| kept.push((time, pixels.clone())));
            self.send(time, pixels)?;
            let nears_end = self.probe.duration.is_some_and(|duration| time + STANDBY_LEAD > duration);
            if nears_end && kept.is_none() && self.standby.is_none() {
                self.standby = self.start_pass(Duration::ZERO).ok();
            }
        }
        Some(last)
    }

    fn replay(&mut self, frames: &[(Duration, Pixels)], length: Duration) -> Option<()> {
        loop {
            (self.origin, self.looped) = (self.origin + length, true);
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
        self.frames.send(Ok(Decoded { at, looped: self.looped, pixels })).ok()
    }
}

fn on_grid(time: Duration, rate: Rate) -> Duration {
    let nearest = rate.time_of(rate.frame_at(time + rate.period() / 2));
    if nearest.abs_diff(time) <= GRID_TOLERANCE { nearest } else { time }
}
