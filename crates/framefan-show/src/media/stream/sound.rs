//! A live stream's sound, on its frames' clock.

use framefan::{Result, Sound, SoundSample, SoundTrack};
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

const RATE: f64 = Sound::RATE as f64;
const KEPT: usize = 5 * Sound::RATE as usize;
/// A packet that lies further from the end of the last one starts anew, in samples.
const LARGEST_GAP: i64 = 480;
/// Sound is mixed ahead of the picture, and comes unevenly.
const MARGIN: Duration = Duration::from_millis(120);
const LONGEST_HOLD: Duration = Duration::from_secs(1);
/// Sound is moved once the picture has drifted this far from it, in seconds.
const LARGEST_DRIFT: f64 = 0.015;

/// The latest seconds, in stereo.
#[derive(Default)]
pub(super) struct LiveTrack {
    /// With the first one's number.
    samples: Mutex<(i64, VecDeque<[f32; 2]>)>,
    is_wanted: AtomicBool,
}

/// Holds frames back for as long as their sound has lately taken to follow them.
pub(super) struct FrameHold<Frame> {
    frames: VecDeque<(Duration, Frame)>,
    span: Duration,
}

/// How far the stream's time on screen is ahead of its source's own, in seconds.
#[derive(Default)]
pub(super) struct Lead {
    /// As measured lately, and as sound has it.
    both: Option<(f64, f64)>,
}

impl LiveTrack {
    /// Whether anybody has listened.
    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Relaxed)
    }

    /// Gives the time up to which it has sound.
    pub(super) fn add(&self, seconds: f64, packet: &[[f32; 2]]) -> Duration {
        let (first, samples) = &mut *self.samples.lock();
        let at = (seconds * RATE) as i64;
        if (at - (*first + samples.len() as i64)).abs() > LARGEST_GAP {
            samples.clear();
            *first = at;
        }
        samples.extend(packet);
        let surplus = samples.len().saturating_sub(KEPT);
        samples.drain(..surplus);
        *first += surplus as i64;
        Duration::try_from_secs_f64((*first + samples.len() as i64) as f64 / RATE).unwrap_or_default()
    }
}

impl SoundTrack for LiveTrack {
    fn read(&self, from: u64, into: &mut [SoundSample], _waits: bool) -> Result<bool> {
        self.is_wanted.store(true, Relaxed);
        let (first, samples) = &*self.samples.lock();
        let start =
            usize::try_from(from.cast_signed() - first).ok().filter(|start| start + into.len() <= samples.len());
        let Some(start) = start else { return Ok(false) };
        into.iter_mut().zip(samples.range(start..)).for_each(|(to, sample)| to[..2].copy_from_slice(sample));
        Ok(true)
    }
}

impl<Frame> FrameHold<Frame> {
    pub(super) fn new() -> Self {
        Self { frames: VecDeque::new(), span: Duration::ZERO }
    }

    /// Gives the frames that may go on. With no sound, or none lately, that is the one at hand.
    pub(super) fn pass(
        &mut self,
        time: Duration,
        frame: Frame,
        sound_until: Option<Duration>,
    ) -> impl Iterator<Item = Frame> {
        let needed =
            sound_until.map(|until| (time + MARGIN).saturating_sub(until)).filter(|span| *span <= LONGEST_HOLD);
        self.span = needed.map_or(Duration::ZERO, |needed| self.span.max(needed));
        self.frames.push_back((time, frame));
        let due = self.frames.partition_point(|(own, _)| *own + self.span <= time);
        self.frames.drain(..due).map(|(_, frame)| frame)
    }
}

impl Lead {
    /// For each new frame.
    pub(super) fn observe(&mut self, shown: Duration, own: Duration) {
        let now = shown.as_secs_f64() - own.as_secs_f64();
        let (measured, used) = self.both.get_or_insert((now, now));
        *measured = if (now - *measured).abs() > 0.1 { now } else { *measured + (now - *measured) / 16.0 };
        *used = if (*measured - *used).abs() > LARGEST_DRIFT { *measured } else { *used };
    }

    pub(super) fn place(&self, track: &Arc<LiveTrack>) -> Option<Sound> {
        let (_, lead) = self.both?;
        let [ahead, behind] = [lead, -lead].map(|seconds| Duration::from_secs_f64(seconds.max(0.0)));
        Some(Sound::new(track.clone()).shifted(ahead, behind))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_wait_evenly_for_sound_that_comes_in_bursts_and_not_for_sound_that_has_stopped() {
        let mut hold = FrameHold::new();
        let mut pass = |number: u64, until: Option<u64>| {
            Vec::from_iter(hold.pass(Duration::from_millis(40 * number), number, until.map(Duration::from_millis)))
        };
        assert_eq!(pass(0, None), [0]);
        let passed: Vec<_> = (1..20).map(|number| pass(number, Some(number / 5 * 200))).collect();
        assert_eq!(passed[9..], Vec::from_iter((3..13).map(|number| vec![number])));
        assert_eq!(pass(60, Some(600)).last(), Some(&60));
    }
}
