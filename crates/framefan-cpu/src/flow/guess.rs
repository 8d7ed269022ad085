//! Where a block of the generated picture may come from.

use super::{field::Vector, motion::Flow};

/// Makes up for the doubt that each acceleration was lessened by, where there is one from both sides.
const CUBIC: f32 = 1.6;
/// How much more a picture counts at a place that the other does not show.
const HIDDEN: f32 = 0.62;
/// Mismatches, in 8-bit steps: one at which a guess counts half, and one that needs no third guess.
const DOUBTFUL: f32 = 5.0;
const SURE: f32 = 1.0;
/// In node spacings: directions that differ by no more agree, and how far the surroundings reach.
const SAME_MOTION: f32 = 0.125;
const WIDER: f32 = 1.7;
const WIDER_TRUST: f32 = 0.28;

#[derive(Clone, Copy, Default)]
pub(super) struct Guess {
    /// From the block to its place in the earlier picture, and in the later.
    pub offsets: [Vector; 2],
    /// The later picture's.
    pub share: f32,
    pub trust: f32,
}

/// One guess along each direction of flow, or a single one where they agree. Where both match badly, the
/// motion of the wider surroundings is a third.
#[inline(always)]
pub(super) fn guesses(flow: &Flow, after: Option<&Flow>, place: Vector, phase: f32) -> [Option<Guess>; 3] {
    let [forward, backward] = &flow.directions;
    let mut origins = [place; 2];
    let mut motions = [Vector::ZERO; 2];
    for _ in 0..2 {
        motions = [forward.motion.at(origins[0]), backward.motion.at(origins[1]) * -1.0];
        origins = [place - motions[0] * phase, place + motions[1] * (1.0 - phase)];
    }
    let acceleration = match after {
        Some(after) => {
            let [before, after] = [flow.acceleration.at(origins[0]), after.acceleration.at(origins[1])];
            (before * (2.0 - phase) + after * (1.0 + phase)) * (CUBIC / 3.0)
        }
        None => flow.acceleration.at(origins[0]) * flow.steadiness(),
    };
    let bend = acceleration * (0.5 * phase * (1.0 - phase));
    let guess = |motion: Vector, trust: f32| {
        let offsets = [bend - motion * phase, bend + motion * (1.0 - phase)];
        // What only one picture shows is taken from that one.
        let earlier = (1.0 - phase) * (1.0 + HIDDEN * forward.hidden.nearest(place + offsets[0]));
        let later = phase * (1.0 + HIDDEN * backward.hidden.nearest(place + offsets[1]));
        Some(Guess { offsets, share: later / (earlier + later), trust })
    };
    let mismatches = [forward.mismatch.nearest(origins[0]), backward.mismatch.nearest(origins[1])];
    let trust = |side: usize| 1.0 / (1.0 + mismatches[side] / DOUBTFUL);
    let trusts = [trust(0), trust(1)];
    if (motions[0] - motions[1]).span() <= SAME_MOTION * forward.motion.spacing {
        let motion = (motions[0] * trusts[0] + motions[1] * trusts[1]) * (1.0 / (trusts[0] + trusts[1]));
        return [guess(motion, trusts[0] + trusts[1]), None, None];
    }
    let is_unsure = mismatches[0].min(mismatches[1]) > SURE;
    let wider = is_unsure.then(|| {
        let reach = WIDER * forward.motion.spacing;
        let mut sum = Vector::ZERO;
        for corner in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let offset = Vector::new(corner[0], corner[1]) * reach;
            sum = sum + forward.motion.nearest(origins[0] + offset) - backward.motion.nearest(origins[1] + offset);
        }
        sum * 0.125
    });
    [
        guess(motions[0], trusts[0]),
        guess(motions[1], trusts[1]),
        wider.and_then(|motion| guess(motion, WIDER_TRUST * (trusts[0] + trusts[1]))),
    ]
}
