//! Adds sounds up along the show's time, sample for sample.

use crate::{
    core::Error,
    source::{RecentSound, Sound, SoundSample, nanos, sample_at},
};
use std::{sync::Arc, time::Duration};

const SILENCE: SoundSample = [0.0; 8];
/// The samples in which a sound comes in or goes out where it is cut into, and in which a step at a loop is evened out.
const DECLICK: usize = 240;
/// The samples before a loop's end that tell how steep the wave is by itself.
const SLOPE: usize = 64;
/// So many samples before its end, a loop's start is made ready.
const LOOP_LEAD: i64 = 72_000;
/// Sounds of one track that lie nearer than this, in nanoseconds, are the same.
const SAME_LEAD: i128 = 2_000_000;

#[derive(Default)]
pub(crate) struct Mixer {
    voices: Vec<Voice>,
    /// The sample that would follow the last.
    next: Option<i64>,
    own: Vec<SoundSample>,
    pub recent: RecentSound,
    /// Of the latest call.
    pub error: Option<Error>,
}

/// A sound while it is heard.
struct Voice {
    sound: Sound,
    gain: f32,
    target: f32,
    /// By sample.
    slope: f32,
}

/// A round of a sound's part, in samples of the sound's time.
struct Round {
    number: i128,
    start: i64,
    end: i64,
}

impl Mixer {
    /// Fills `mix` from the show's sample `from` on. A gain that has changed gets there in `ramp` samples.
    pub(crate) fn mix(&mut self, sounds: &[Sound], from: i64, mix: &mut [SoundSample], ramp: usize, waits: bool) {
        let goes_on = self.next.replace(from + mix.len() as i64) == Some(from);
        if !goes_on {
            self.voices.clear();
        }
        self.follow(sounds, from, ramp, goes_on);
        if !waits {
            expect(sounds, from, false);
        }
        mix.fill(SILENCE);
        self.error = None;
        for voice in self.voices.iter_mut().filter(|voice| voice.gain.max(voice.target) > 0.0) {
            self.own.clear();
            self.own.resize(mix.len(), SILENCE);
            match read(&voice.sound, from + sample_at(voice.sound.lead), &mut self.own, waits) {
                Ok(true) => voice.add(&self.own, mix),
                outcome => {
                    self.error = outcome.err().or(self.error.take());
                    (voice.gain, voice.slope) = (0.0, 1.0 / DECLICK as f32);
                }
            }
        }
        self.recent.add(mix.iter().map(|[left, right, centre, ..]| [left + centre / 2.0, right + centre / 2.0]));
    }

    fn follow(&mut self, sounds: &[Sound], from: i64, ramp: usize, goes_on: bool) {
        let heard = || sounds.iter().filter(|sound| sound.upcoming.is_none() && sound.gain > 0.0);
        // One that two layers or both sides of a fade have is no louder for that.
        let gain = |own: &Sound| {
            let power: f32 = heard().filter(|sound| is_same(sound, own)).map(|sound| sound.gain.powi(2)).sum();
            power.sqrt().min(1.0)
        };
        self.voices.retain(|voice| voice.gain.max(voice.target) > 0.0);
        for voice in &mut self.voices {
            if let Some(sound) = heard().find(|sound| is_same(sound, &voice.sound)) {
                voice.sound = Sound { lead: voice.sound.lead, ..sound.clone() };
            }
            let target = gain(&voice.sound);
            if std::mem::replace(&mut voice.target, target) != target {
                voice.slope = (target - voice.gain).abs() / if target == 0.0 { DECLICK } else { ramp.max(1) } as f32;
            }
        }
        for sound in heard() {
            if !self.voices.iter().any(|voice| is_same(sound, &voice.sound)) {
                let (target, is_cut_into) = (gain(sound), goes_on && from + sample_at(sound.lead) > 0);
                let gain = if is_cut_into { 0.0 } else { target };
                self.voices.push(Voice { sound: sound.clone(), gain, target, slope: target / DECLICK as f32 });
            }
        }
    }
}

impl Voice {
    fn add(&mut self, own: &[SoundSample], mix: &mut [SoundSample]) {
        for (own, mix) in own.iter().zip(mix) {
            self.gain = self.target.clamp(self.gain - self.slope, self.gain + self.slope);
            let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
            mix.iter_mut().zip(own).for_each(|(sum, &value)| *sum += finite(value) * self.gain);
        }
    }
}

fn is_same(a: &Sound, b: &Sound) -> bool {
    Arc::ptr_eq(&a.track, &b.track) && a.start == b.start && (a.lead - b.lead).abs() < SAME_LEAD
}

/// Rounds begin on the sample nearest to their time, so that they do not drift from the picture's.
fn round_at(sound: &Sound, sample: i64) -> Round {
    let Some(length) = sound.length.map(|length| nanos(length.max(Duration::from_millis(1)))) else {
        return Round { number: 0, start: 0, end: i64::MAX };
    };
    let before_next = (2 * i128::from(sample.max(0)) + 1) * 500_000_000 - 1;
    let number = if sound.loops { before_next / i128::from(Sound::RATE) / length } else { 0 };
    Round { number, start: sample_at(number * length), end: sample_at((number + 1) * length) }
}

/// Has tracks get ready for what comes after the show's sample `from`. If it `stands_still`, none is being read.
pub(super) fn expect(sounds: &[Sound], from: i64, stands_still: bool) {
    for sound in sounds.iter().filter(|sound| sound.gain > 0.0) {
        let at = sound.upcoming.map_or(from + sample_at(sound.lead), sample_at).max(0);
        let round = round_at(sound, at);
        if (stands_still || sound.upcoming.is_some()) && at < round.end {
            sound.track.expect(sound.start + (at - round.start).cast_unsigned());
        } else if sound.loops && round.end - at < LOOP_LEAD {
            sound.track.expect(sound.start);
        }
    }
}

/// From the sample `from` of the sound's time. Returns false if its track is not ready.
fn read(sound: &Sound, from: i64, samples: &mut [SoundSample], waits: bool) -> crate::core::Result<bool> {
    let mut done = (-from).max(0) as usize;
    while done < samples.len() {
        let at = from + done as i64;
        let round = round_at(sound, at);
        if at >= round.end {
            break;
        }
        let count = (samples.len() - done).min((round.end - at) as usize);
        let (piece, within) = (&mut samples[done..][..count], (at - round.start) as usize);
        if !sound.track.read(sound.start + within as u64, piece, waits)? {
            return Ok(false);
        }
        if round.number > 0 && within < DECLICK {
            let step = step_at_loop(sound, round.end - round.start, waits)?;
            for (sample, within) in piece.iter_mut().zip(within..DECLICK) {
                let left = 1.0 - within as f32 / DECLICK as f32;
                sample.iter_mut().zip(step).for_each(|(value, step)| *value -= step * left);
            }
        }
        done += count;
    }
    Ok(true)
}

/// How far the wave jumps from the part's end to its start. A loop that was cut to fit is left exact.
fn step_at_loop(sound: &Sound, length: i64, waits: bool) -> crate::core::Result<SoundSample> {
    let (mut last, mut first) = ([SILENCE; SLOPE], [SILENCE]);
    let end = sound.start + length.cast_unsigned().saturating_sub(SLOPE as u64);
    if !(sound.track.read(end, &mut last, waits)? && sound.track.read(sound.start, &mut first, waits)?) {
        return Ok(SILENCE);
    }
    Ok(std::array::from_fn(|speaker| {
        let steepest = last.array_windows().map(|[a, b]| (b[speaker] - a[speaker]).abs()).fold(0.0, f32::max);
        Some(first[0][speaker] - last[SLOPE - 1][speaker]).filter(|step| step.abs() > 2.0 * steepest).unwrap_or(0.0)
    }))
}
