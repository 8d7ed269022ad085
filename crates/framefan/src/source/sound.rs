//! What a source lets be heard.

use crate::core::Result;
use parking_lot::Mutex;
use std::{collections::VecDeque, fmt, sync::Arc, time::Duration};

/// One instant of sound, by speaker: left, right, centre, low frequencies, back left and right, side left and right.
pub type SoundSample = [f32; 8];

/// Recorded sound, at [`Sound::RATE`]. It is read on the sound's thread.
pub trait SoundTrack: Send + Sync + 'static {
    /// Fills `samples`, which are silent, from sample number `from` on. It returns false if it does not have them yet, and
    /// blocks for them only if it `waits`.
    fn read(&self, from: u64, samples: &mut [SoundSample], waits: bool) -> Result<bool>;

    /// Says that it may soon be read from there.
    fn expect(&self, _from: u64) {}
}

/// A track, laid along a source's time. From [`Source::sounds`](crate::Source::sounds).
#[derive(Clone)]
pub struct Sound {
    pub(crate) track: Arc<dyn SoundTrack>,
    /// The sample at which its part begins.
    pub(crate) start: u64,
    pub(crate) length: Option<Duration>,
    pub(crate) loops: bool,
    /// How far its time is ahead of the source's, in nanoseconds.
    pub(crate) lead: i128,
    pub(crate) gain: f32,
    /// Its time at which it may begin, if it is not heard yet.
    pub(crate) upcoming: Option<i128>,
}

/// The latest of the mix, in mono.
#[derive(Clone, Default)]
pub(crate) struct RecentSound(Arc<Mutex<(VecDeque<f32>, [f32; 2])>>);

impl Sound {
    /// Samples a second.
    pub const RATE: u32 = 48_000;

    /// All of `track`, from the source's time zero.
    pub fn new(track: Arc<dyn SoundTrack>) -> Self {
        Self { track, start: 0, length: None, loops: false, lead: 0, gain: 1.0, upcoming: None }
    }

    /// Only a part of the track, from the source's time zero.
    pub fn part(self, start: Duration, length: Option<Duration>) -> Self {
        Self { start: sample_at(nanos(start)).cast_unsigned(), length, ..self }
    }

    /// Repeats that part.
    pub fn looping(self) -> Self {
        Self { loops: true, ..self }
    }

    /// Ends with the first round if `ends`.
    #[doc(hidden)]
    pub fn once(self, ends: bool) -> Self {
        Self { loops: self.loops && !ends, ..self }
    }

    /// As part of an outer source, whose time is `outer` when its own source's is `own`.
    pub fn shifted(self, own: Duration, outer: Duration) -> Self {
        Self { lead: self.lead + nanos(own) - nanos(outer), ..self }
    }

    /// With its amplitude multiplied.
    pub fn gain(self, gain: f64) -> Self {
        Self { gain: self.gain * gain as f32, ..self }
    }

    /// Not heard, but made ready to begin at its source's `time`.
    pub fn upcoming(self, time: Duration) -> Self {
        Self { upcoming: self.upcoming.or(Some(nanos(time) + self.lead)), ..self }
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sound").field("lead", &self.lead).field("gain", &self.gain).finish_non_exhaustive()
    }
}

pub(crate) fn nanos(time: Duration) -> i128 {
    time.as_nanos().cast_signed()
}

/// The nearest.
pub(crate) fn sample_at(nanos: i128) -> i64 {
    (nanos * i128::from(Sound::RATE) + 500_000_000).div_euclid(1_000_000_000) as i64
}

impl RecentSound {
    const KEPT: usize = 4096;
    /// Of a peak with each sample: 20 dB a second.
    const FALL: f32 = 0.999_952;

    /// Takes the left and the right of each sample.
    pub(crate) fn add(&self, stereo: impl Iterator<Item = [f32; 2]>) {
        let (kept, peaks) = &mut *self.0.lock();
        for [left, right] in stereo {
            kept.push_back((left + right) / 2.0);
            *peaks = [(peaks[0] * Self::FALL).max(left.abs()), (peaks[1] * Self::FALL).max(right.abs())];
        }
        // Or they would fall for ever, through numbers that are slow to compute with.
        *peaks = peaks.map(|peak| if peak < 1e-4 { 0.0 } else { peak });
        kept.drain(..kept.len().saturating_sub(Self::KEPT));
    }

    pub(crate) fn peaks(&self) -> [f32; 2] {
        self.0.lock().1
    }

    pub(crate) fn read(&self, samples: &mut [f32]) {
        samples.iter_mut().rev().zip(self.0.lock().0.iter().rev()).for_each(|(sample, kept)| *sample = *kept);
    }
}

impl fmt::Debug for RecentSound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RecentSound")
    }
}
