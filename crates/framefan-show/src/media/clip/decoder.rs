use super::{Clip, Facts, Frames};
use crate::{
    base::{spawn, unplayable},
    media::ffmpeg::Next,
};
use framefan::{Pixels, Rate, Result, Size, VideoFrame};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    },
    time::Duration,
};

/// Frames decoded ahead: as many as fit in this, within `QUEUE_FRAMES`.
const QUEUE_BYTES: usize = 48 << 20;
const QUEUE_FRAMES: (usize, usize) = (4, 8);
/// A clip this small loops from memory, since it may be over before FFmpeg could start again.
const KEPT_BYTES: usize = 64 << 20;
/// The next loop is begun this long before the end, and waits with its first frame.
const STANDBY_LEAD: Duration = Duration::from_secs(2);
const RETRY_AFTER: Duration = Duration::from_millis(500);
/// Containers round times to a millisecond, so a frame this near the rate's grid is on it.
const GRID_TOLERANCE: Duration = Duration::from_micros(1500);

#[derive(Clone)]
pub(super) struct Decoded {
    /// Its time is counted on through loops.
    pub frame: VideoFrame,
    /// Whether the clip had come to its end before this frame.
    pub looped: bool,
}

/// A thread that reads a clip over and over. Dropping this waits for nothing: the thread ends by itself.
pub(super) struct Decoder {
    frames: Receiver<Result<Decoded>>,
    pub shown: Arc<Mutex<Option<Size>>>,
    capacity: usize,
    queued: Arc<AtomicUsize>,
}

struct DecodeLoop {
    clip: Arc<dyn Clip>,
    facts: Facts,
    frames: SyncSender<Result<Decoded>>,
    queued: Arc<AtomicUsize>,
    /// Gone with the decoder.
    shown: Weak<Mutex<Option<Size>>>,
    /// The time at which the current loop began.
    origin: Duration,
    looped: bool,
    standby: Option<Box<dyn Frames>>,
    /// The first loop's frames, while they are few enough.
    kept: Option<Vec<(Duration, Pixels)>>,
    sent_until: Option<Duration>,
}

impl Decoded {
    pub(super) fn time(&self) -> Duration {
        self.frame.time().unwrap_or_default()
    }
}

impl Decoder {
    pub(super) fn start(clip: &Arc<dyn Clip>, time: Duration, shown: Option<Size>) -> Result<Self> {
        let facts = clip.facts();
        let length = facts.length.map(|length| on_grid(length, facts.rate)).filter(|length| !length.is_zero());
        let within = length.map_or(time, |length| Duration::from_nanos_u128(time.as_nanos() % length.as_nanos()));
        let capacity = (QUEUE_BYTES / facts.frame_bytes).clamp(QUEUE_FRAMES.0, QUEUE_FRAMES.1);
        let (sender, frames) = sync_channel(capacity);
        let queued = Arc::<AtomicUsize>::default();
        let shown = Arc::new(Mutex::new(shown));
        let mut decode_loop = DecodeLoop {
            clip: clip.clone(),
            origin: on_grid(time - within, facts.rate),
            facts: Facts { length, ..facts },
            frames: sender,
            queued: queued.clone(),
            shown: Arc::downgrade(&shown),
            looped: time > within,
            standby: None,
            kept: None,
            sent_until: None,
        };
        spawn("framefan-video", move || _ = decode_loop.run(within))?;
        Ok(Self { frames, shown, capacity, queued })
    }

    pub(super) fn next(&self, patience: Duration) -> Result<Result<Decoded>, RecvTimeoutError> {
        self.frames.recv_timeout(patience).inspect(|frame| _ = self.queued.fetch_sub(frame.is_ok().into(), Relaxed))
    }

    /// Whether it is well ahead of whoever takes its frames.
    pub(super) fn has_spare_frames(&self) -> bool {
        self.queued.load(Relaxed) > self.capacity / 2
    }
}

impl DecodeLoop {
    /// Runs until the decoder is dropped, which is what `None` means throughout.
    fn run(&mut self, mut from: Duration) -> Option<()> {
        loop {
            let Facts { rate, length, frame_bytes, .. } = self.facts;
            let is_small = length.is_some_and(|length| rate.frame_at(length) <= (KEPT_BYTES / frame_bytes) as u64);
            self.kept = (is_small && from.is_zero()).then(Vec::new);
            let shown = self.shown()?;
            let mut frames = self.standby.take().unwrap_or_else(|| self.clip.read(from, shown));
            match self.play(&mut *frames, from)? {
                Ok(last) => {
                    drop(frames);
                    let length = length.filter(|_| self.facts.is_measured).unwrap_or(last + rate.period());
                    from = Duration::ZERO;
                    self.origin += length;
                    self.looped = true;
                    if let Some(kept) = self.kept.take() {
                        return self.replay(&kept, length);
                    }
                }
                Err(cause) => {
                    self.standby = None;
                    self.frames.send(Err(unplayable(&self.facts.name, cause))).ok()?;
                    from = self.sent_until.map_or(from, |sent| sent.saturating_sub(self.origin));
                    std::thread::sleep(RETRY_AFTER);
                }
            }
        }
    }

    /// Frames that are kept have their full size, since it may grow.
    fn shown(&self) -> Option<Option<Size>> {
        Some(self.shown.upgrade()?.lock().filter(|_| self.kept.is_none()))
    }

    /// Sends one loop's frames, and gives the time of its last.
    fn play(&mut self, frames: &mut dyn Frames, from: Duration) -> Option<Result<Duration, String>> {
        let mut last = None;
        // The latest so far of those before `from`.
        let mut covering = None;
        let outcome = loop {
            let (time, pixels) = match frames.next(self.shown()?) {
                Next::Frame(frame) => frame,
                Next::Pending => continue,
                Next::End(outcome) => break outcome,
            };
            last = Some(time);
            if time + GRID_TOLERANCE < from {
                covering = Some((time, pixels));
                continue;
            }
            covering.take().into_iter().try_for_each(|(time, pixels)| self.send(time, pixels))?;
            self.kept.take_if(|kept| kept.len() * self.facts.frame_bytes > 2 * KEPT_BYTES);
            self.kept.iter_mut().for_each(|kept| kept.push((time, pixels.clone())));
            self.send(time, pixels)?;
            let nears_end = self.facts.length.is_some_and(|length| time + STANDBY_LEAD > length);
            if nears_end && self.kept.is_none() && self.standby.is_none() {
                self.standby = Some(self.clip.read(Duration::ZERO, self.shown()?));
            }
        };
        covering.into_iter().try_for_each(|(time, pixels)| self.send(time, pixels))?;
        Some(outcome.and_then(|()| last.ok_or_else(|| "it has no frame that can be decoded".to_owned())))
    }

    fn replay(&mut self, frames: &[(Duration, Pixels)], length: Duration) -> Option<()> {
        loop {
            frames.iter().try_for_each(|(time, pixels)| self.send(*time, pixels.clone()))?;
            self.origin += length;
        }
    }

    fn send(&mut self, time: Duration, pixels: Pixels) -> Option<()> {
        self.origin = on_grid(self.origin, self.facts.rate);
        let at = on_grid(self.origin + time, self.facts.rate);
        let is_past_end = self.facts.is_measured
            && self.facts.length.is_some_and(|length| time + GRID_TOLERANCE >= length)
            && !time.is_zero();
        if is_past_end || self.sent_until.is_some_and(|sent| at <= sent) {
            return Some(());
        }
        self.sent_until = Some(at);
        self.queued.fetch_add(1, Relaxed);
        self.frames.send(Ok(Decoded { frame: VideoFrame::new(pixels, at), looped: self.looped })).ok()
    }
}

pub(super) fn on_grid(time: Duration, rate: Rate) -> Duration {
    let nearest = rate.time_of(rate.frame_at(time + rate.period() / 2));
    if nearest.abs_diff(time) <= GRID_TOLERANCE { nearest } else { time }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use std::{
        sync::mpsc::{Sender, channel},
        thread::ThreadId,
    };

    /// One-pixel frames whose red is their index, at these tenths of a second. The last is the end.
    #[derive(Clone)]
    struct Scripted(Vec<u64>, Sender<ThreadId>);

    struct Reading(Scripted, usize);

    fn tenths(count: u64) -> Duration {
        Duration::from_millis(100 * count)
    }

    impl Clip for Scripted {
        fn facts(&self) -> Facts {
            let length = self.0.last().copied().map(tenths);
            let rate = Rate::new(10, 1).unwrap();
            Facts {
                name: String::new(),
                size: Size::new(1, 1),
                rate,
                length,
                is_measured: true,
                frame_bytes: KEPT_BYTES / 20,
            }
        }

        fn read(&self, _: Duration, _: Option<Size>) -> Box<dyn Frames> {
            Box::new(Reading(self.clone(), 0))
        }
    }

    impl Frames for Reading {
        fn next(&mut self, _: Option<Size>) -> Next<(Duration, Pixels)> {
            let Some([time, _, ..]) = self.0.0.get(self.1..) else { return Next::End(Ok(())) };
            self.1 += 1;
            Next::Frame((tenths(*time), Pixels::from_rgba((1, 1), vec![self.1 as u8, 0, 0, 255]).unwrap()))
        }
    }

    impl Drop for Reading {
        fn drop(&mut self) {
            self.0.1.send(std::thread::current().id()).ok();
        }
    }

    fn frame_at(decoder: &Decoder, time: Duration) -> (Duration, bool) {
        let frames = decoder.frames.iter().map(Result::unwrap);
        frames.take_while(|frame| frame.time() <= time).last().map(|frame| (frame.time(), frame.looped)).unwrap()
    }

    #[test]
    fn what_is_being_read_is_ended_on_the_decoders_own_thread() {
        let (ended, on) = channel();
        let clip: Arc<dyn Clip> = Arc::new(Scripted((0..100).collect(), ended));
        let decoder = Decoder::start(&clip, Duration::ZERO, None).unwrap();
        decoder.frames.recv().unwrap().unwrap();
        drop(decoder);
        assert_ne!(on.recv_timeout(Duration::from_secs(20)).unwrap(), std::thread::current().id());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

        #[test]
        fn entering_at_any_time_gives_the_frame_that_playing_would(holds in prop::collection::vec(1..8u64, 1..12), millis in 0..20_000u64) {
            let times = [0].into_iter().chain(holds).scan(0, |time, hold| { *time += hold; Some(*time) }).collect();
            let clip: Arc<dyn Clip> = Arc::new(Scripted(times, channel().0));
            let time = Duration::from_millis(millis);
            let [played, entered] = [Duration::ZERO, time].map(|from| frame_at(&Decoder::start(&clip, from, None).unwrap(), time));
            prop_assert_eq!(played, entered);
        }
    }
}
