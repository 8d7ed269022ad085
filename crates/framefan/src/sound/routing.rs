//! From the mix's eight speakers to a device's or a file's channels.

use crate::source::SoundSample;
use std::f32::consts::FRAC_1_SQRT_2;

/// A speaker's place in a [`SoundSample`].
pub(super) type Speaker = usize;

const LEFT: Speaker = 0;
const RIGHT: Speaker = 1;
pub(super) const CENTRE: Speaker = 2;

/// Each channel that is in use, from 0, with its share of each speaker.
pub(crate) struct Routing(pub(super) Vec<(usize, SoundSample)>);

/// The usual order of so many channels.
pub(super) fn usual_speakers(count: usize) -> Vec<Option<Speaker>> {
    let speakers: &[Speaker] = match count {
        1 => &[CENTRE],
        4 => &[0, 1, 4, 5],
        6 => &[0, 1, 2, 3, 4, 5],
        8 => &[0, 1, 2, 3, 4, 5, 6, 7],
        _ => &[LEFT, RIGHT],
    };
    (0..count).map(|channel| speakers.get(channel).copied()).collect()
}

impl Routing {
    /// For a file, which has as many channels as are `chosen`, or two.
    pub(crate) fn of_file(chosen: &[usize]) -> Self {
        Self::fold(usual_speakers(if chosen.is_empty() { 2 } else { chosen.len() }).into_iter().enumerate())
    }

    /// `own` is what the device says of each channel.
    pub(super) fn of_device(own: &[Option<Speaker>], chosen: &[usize]) -> Result<Self, String> {
        if let Some(channel) = chosen.iter().find(|&&channel| channel > own.len()) {
            return Err(format!("the device has {} channels, and so no channel {channel}", own.len()));
        }
        Ok(match chosen {
            [] if own.contains(&Some(LEFT)) && own.contains(&Some(RIGHT)) => {
                Self::fold(own.iter().copied().enumerate())
            }
            [] => Self::fold(usual_speakers(own.len().min(2)).into_iter().enumerate()),
            _ => Self::fold(chosen.iter().map(|channel| channel - 1).zip(usual_speakers(chosen.len()))),
        })
    }

    /// What has no speaker goes to its neighbours, as in ITU-R BS.775. Low frequencies are dropped.
    fn fold(channels: impl Iterator<Item = (usize, Option<Speaker>)>) -> Self {
        let channels: Vec<_> = channels.filter_map(|(channel, speaker)| Some((channel, speaker?))).collect();
        let has = |speaker| channels.iter().any(|&(_, own)| own == speaker);
        let share = |to: Speaker, from: Speaker| match from {
            _ if channels.len() == 1 => {
                [0.5, 0.5, FRAC_1_SQRT_2, 0.0].get(from).copied().unwrap_or(FRAC_1_SQRT_2 / 2.0)
            }
            _ if has(from) => f32::from(to == from),
            CENTRE if to <= RIGHT => FRAC_1_SQRT_2,
            // Back and side stand in for each other.
            4.. if has(from ^ 2) => f32::from(to == from ^ 2),
            4.. if to == from % 2 => FRAC_1_SQRT_2,
            _ => 0.0,
        };
        Self(channels.iter().map(|&(channel, to)| (channel, std::array::from_fn(|from| share(to, from)))).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Interleaved, for the channels in use.
    pub(crate) fn apply(&self, samples: &[SoundSample]) -> impl Iterator<Item = f32> {
        let sum = |sample: &SoundSample, shares: &SoundSample| sample.iter().zip(shares).map(|(a, b)| a * b).sum();
        samples.iter().flat_map(move |sample| self.0.iter().map(move |(_, shares)| sum(sample, shares)))
    }
}
