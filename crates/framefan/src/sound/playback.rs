//! Gives a device the mix for the time at which it will be heard. It reads no clock.

use super::{
    mixer::{Mixer, expect},
    routing::{Routing, Speaker},
    settings::SoundSettings,
};
use crate::{
    core::{Error, Playhead},
    source::{RecentSound, Sound, SoundSample},
};
use framefan_time::Drift;
use parking_lot::Mutex;
use rubato::{
    Adjustable, Async, FixedAsync, Resampler, SincInterpolationParameters, WindowFunction,
    audioadapter_buffers::direct::InterleavedSlice,
};
use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

/// In the device's samples. It is also the length of the fades around a jump.
const BLOCK: usize = 256;
const FILTER_LENGTH: usize = 64;
/// The show's samples in which a gain moves: a little more than from one frame to the next.
const RAMP: usize = 1200;
const VOLUME_SECONDS: f64 = 0.03;
/// Up to this, missed samples are mixed all the same, which spares a jump.
#[cfg(any(target_os = "linux", test))]
const MOST_MISSED: Duration = Duration::from_millis(50);

/// What the render thread and the sound's thread tell each other.
#[derive(Clone, Default)]
pub(super) struct Exchange {
    pub sounds: Arc<[Sound]>,
    pub playhead: Option<Playhead>,
    pub volume: f64,
    pub is_black: bool,
    pub recent: RecentSound,
    pub track_error: Option<Error>,
    /// Why there is no device, once there has been something to hear.
    pub device_error: Option<String>,
    pub has_ended: bool,
}

/// Makes a playback for a device's rate and speakers.
pub(super) type Open<'a> = &'a dyn Fn(u32, &[Option<Speaker>]) -> Result<Playback, String>;

pub(super) struct Playback {
    exchange: Weak<Mutex<Exchange>>,
    settings: SoundSettings,
    routing: Routing,
    rate: f64,
    channels: usize,
    mixer: Mixer,
    stretch: Option<Stretch>,
    /// The volume, and what a blackout has left of it, once they are known.
    gains: Option<[f64; 2]>,
    /// For the device's channels, interleaved.
    pending: VecDeque<f32>,
    /// How many of those are kept back, so that cuts and fades are delayed too.
    delayed: usize,
    mix: Vec<SoundSample>,
    routed: Vec<f32>,
    resampled: Vec<f32>,
    /// Whether it stands in for a device.
    pub is_idle: bool,
    reports: bool,
    /// Whether the mix has been other than silent.
    pub has_sounded: bool,
}

/// Playing from one jump to the next.
struct Stretch {
    resampler: Async<f32>,
    drift: Drift,
    /// The show's sample that is mixed next.
    cursor: i64,
    /// The playhead's rate and generation.
    pace: (f64, u64),
}

impl Playback {
    /// For a device of `rate`, with a speaker or none for each channel.
    pub(super) fn new(
        exchange: &Weak<Mutex<Exchange>>,
        settings: &SoundSettings,
        rate: u32,
        speakers: &[Option<Speaker>],
    ) -> Result<Self, String> {
        let routing = Routing::of_device(speakers, &settings.channels)?;
        let mut mixer = Mixer::default();
        exchange.upgrade().inspect(|exchange| mixer.recent = exchange.lock().recent.clone());
        let delayed = (settings.delay.max(0.0) * f64::from(rate)) as usize * speakers.len();
        Ok(Self {
            exchange: exchange.clone(),
            settings: settings.clone(),
            rate: rate.into(),
            channels: speakers.len(),
            mixer,
            stretch: None,
            gains: None,
            pending: vec![0.0; delayed].into(),
            delayed,
            is_idle: false,
            reports: true,
            mix: Vec::new(),
            routed: Vec::new(),
            resampled: vec![0.0; BLOCK * routing.len()],
            routing,
            has_sounded: false,
        })
    }

    /// For a second listener, which leaves what shaders hear and what is reported to the first.
    pub(super) fn beside_the_device(mut self) -> Self {
        self.mixer.recent = RecentSound::default();
        Self { is_idle: true, reports: false, ..self }
    }

    /// Fills `samples`, of which the first is heard when the engine's clock reads `at`. Returns false once the engine has gone.
    pub(super) fn fill(&mut self, samples: &mut [f32], at: Duration) -> bool {
        let Some(exchange) = self.exchange.upgrade() else { return false };
        let now = exchange.lock().clone();
        if now.has_ended {
            return false;
        }
        while self.pending.len() < samples.len() + self.delayed {
            let later = (self.pending.len() / self.channels) as f64 / self.rate;
            self.add_block(&now, Duration::from_secs_f64((at.as_secs_f64() + later - self.settings.delay).max(0.0)));
        }
        let ready = self.pending.drain(..samples.len());
        samples.iter_mut().zip(ready).for_each(|(sample, ready)| *sample = ready);
        let mut exchange = exchange.lock();
        if self.reports {
            exchange.track_error = self.mixer.error.clone();
        }
        exchange.device_error.take_if(|_| !self.is_idle);
        true
    }

    /// As [`fill`](Self::fill), for a device that asks for what it missed in an underrun too. What was due
    /// before `now` is not mixed, since that would keep the rest waiting.
    #[cfg(any(target_os = "linux", test))]
    pub(super) fn catch_up(&mut self, samples: &mut [f32], at: Duration, now: Duration) -> bool {
        if now <= at + MOST_MISSED {
            return self.fill(samples, at);
        }
        let missed = ((now - at).as_secs_f64() * self.rate) as usize * self.channels;
        let (missed, rest) = samples.split_at_mut(missed.min(samples.len()));
        missed.fill(0.0);
        self.pending.iter_mut().for_each(|stale| *stale = 0.0);
        self.stretch = None;
        self.fill(rest, now)
    }

    fn add_block(&mut self, now: &Exchange, at: Duration) {
        let [from, to] = self.resample(now, at).unwrap_or_else(|| {
            self.resampled.fill(0.0);
            self.mixer.recent.add(std::iter::repeat_n([0.0; 2], BLOCK));
            [0.0; 2]
        });
        let fade = self.settings.blackout_fade.map(|span| span.as_secs_f64().max(VOLUME_SECONDS));
        let targets = [now.volume, f64::from(!(now.is_black && fade.is_some()))];
        let steps = [VOLUME_SECONDS, fade.unwrap_or(1.0)].map(|seconds| 1.0 / (seconds * self.rate));
        let gains = self.gains.get_or_insert(targets);
        for (index, sample) in self.resampled.chunks(self.routing.len()).enumerate() {
            *gains = [0, 1].map(|which| targets[which].clamp(gains[which] - steps[which], gains[which] + steps[which]));
            let gain = gains[0] * gains[1] * (from + (to - from) * index as f64 / BLOCK as f64);
            let first = self.pending.len();
            self.pending.resize(first + self.channels, 0.0);
            for (value, (channel, _)) in sample.iter().zip(&self.routing.0) {
                self.pending[first + channel] = (value * gain as f32).clamp(-1.0, 1.0);
            }
        }
    }

    /// Gives the gains at the block's start and end, or `None` if it is silent.
    fn resample(&mut self, now: &Exchange, at: Duration) -> Option<[f64; 2]> {
        let playhead = now.playhead?;
        let pace = (playhead.rate(), playhead.generation());
        let show_rate = f64::from(Sound::RATE);
        let wanted = playhead.position_at(at).as_secs_f64() * show_rate;
        let is_new = self.stretch.is_none();
        if is_new {
            expect(&now.sounds, wanted as i64, true);
        }
        if is_new && pace.0 > 0.0 && wanted > 0.0 {
            let filter = SincInterpolationParameters::new(FILTER_LENGTH, WindowFunction::BlackmanHarris2);
            let ratio = self.rate / (show_rate * pace.0);
            let resampler = Async::new_sinc(ratio, 1.1, &filter, BLOCK, self.routing.len(), FixedAsync::Output).ok()?;
            let cursor = wanted as i64 + FILTER_LENGTH as i64 / 2;
            self.stretch = Some(Stretch { resampler, drift: Drift::default(), cursor, pace });
        }
        let stretch = self.stretch.as_mut()?;
        let behind = (wanted - (stretch.cursor - FILTER_LENGTH as i64 / 2) as f64) / (show_rate * stretch.pace.0);
        let speed = stretch.drift.speed(behind, BLOCK as f64 / self.rate).filter(|_| stretch.pace == pace);
        stretch.resampler.set_resample_ratio_relative(speed.unwrap_or(1.0).recip(), true).ok()?;

        self.mix.resize(stretch.resampler.input_frames_next(), [0.0; 8]);
        self.mixer.mix(&now.sounds, stretch.cursor, &mut self.mix, RAMP, false);
        self.has_sounded |= self.mix.as_flattened().iter().any(|&value| value != 0.0);
        stretch.cursor += self.mix.len() as i64;
        self.routed.clear();
        self.routed.extend(self.routing.apply(&self.mix));
        let input = InterleavedSlice::new(&self.routed, self.routing.len(), self.mix.len()).ok()?;
        let mut output = InterleavedSlice::new_mut(&mut self.resampled, self.routing.len(), BLOCK).ok()?;
        stretch.resampler.process_into_buffer(&input, &mut output, None).ok()?;
        self.stretch.take_if(|_| speed.is_none());
        Some([f64::from(!is_new), f64::from(speed.is_some())])
    }
}

#[cfg(test)]
mod tests;
