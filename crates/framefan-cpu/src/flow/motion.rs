//! All that is known of the motion between two pictures.

use super::{
    field::{Field, Vector},
    pyramid::Pyramid,
    search::Search,
};

/// Across a cut, more than this share of the nodes match badly. In fast footage a quarter do at most.
const CUT: f32 = 0.55;
/// In 8-bit steps: for a node that does not come back along the other direction, and for one that does.
const MATCHES_BADLY: (f32, f32) = (1.5, 6.0);
/// The newest pair's share in the running correlation of accelerations.
const NEWEST: f32 = 0.3;

/// The motion from one of the two pictures to the other, in the pictures' own samples.
#[derive(Default)]
pub(super) struct Direction {
    pub motion: Field<Vector>,
    /// In 8-bit steps.
    pub mismatch: Field<f32>,
    /// From 0 to 1: how little of it the other picture shows.
    pub hidden: Field<f32>,
}

#[derive(Default)]
pub(super) struct Flow {
    /// From the earlier picture, and from the later.
    pub directions: [Direction; 2],
    /// How much the motion at each place of the earlier picture has changed since the pair before.
    pub acceleration: Field<Vector>,
    /// How alike the accelerations of one pair and the next have lately been, from -1 to 1.
    correlation: f32,
    pub is_cut: bool,
}

/// What finding flow keeps from one pair to the next.
#[derive(Default)]
pub struct Finder {
    searches: [Search; 2],
    hints: [Field<Vector>; 2],
    /// Whether the two directions take a core each.
    pub is_parallel: bool,
}

impl Finder {
    /// `before` is the flow of the pair that ended with the earlier picture. The finest level gets `rounds`.
    pub(super) fn find(&mut self, pyramids: [&Pyramid; 2], before: Option<&Flow>, rounds: usize, flow: &mut Flow) {
        let before = before.filter(|before| !before.is_cut);
        let count = pyramids[0].levels.len();
        for level in (0..count).rev() {
            let planes = [0, 1].map(|side| [&pyramids[side].levels[level], &pyramids[1 - side].levels[level]]);
            let scale = (pyramids[0].scale << level) as f32;
            for (side, (search, hints)) in self.searches.iter_mut().zip(&mut self.hints).enumerate() {
                search.enter(planes[side], level + 1 == count);
                hints.cover_like(&search.motion);
                // Things tend to move on as they did.
                let Some(came_from) = before.map(|before| &before.directions[1].motion) else { continue };
                let factor = [-1.0, 1.0][side] / scale;
                hints
                    .places()
                    .for_each(|(index, place)| hints.nodes[index] = came_from.nearest(place * scale) * factor);
            }
            // The coarser levels cost little.
            for round in 0..rounds + level.min(3) {
                let ([forward, backward], [first, second]) = (&mut self.searches, &mut self.hints);
                if round > 0 {
                    reverse(&backward.motion, &forward.motion, first);
                    reverse(&forward.motion, &backward.motion, second);
                }
                let mut both =
                    (|| forward.improve(planes[0], round, first), || backward.improve(planes[1], round, second));
                if self.is_parallel {
                    rayon::join(both.0, both.1)
                } else {
                    (both.0(), both.1())
                };
            }
        }
        flow.take(&self.searches, pyramids[0].scale as f32, before);
    }
}

impl Flow {
    /// How much of the acceleration to expect in this pair. Frames that were taken at uneven times seem to speed
    /// up and slow down by turns, which foretells nothing.
    #[inline(always)]
    pub(super) fn steadiness(&self) -> f32 {
        (1.0 + 6.0 * self.correlation).clamp(0.0, 1.1)
    }

    /// One sample of the `searches` spans `scale` of the pictures'.
    fn take(&mut self, searches: &[Search; 2], scale: f32, before: Option<&Self>) {
        for (Direction { motion, mismatch, .. }, search) in self.directions.iter_mut().zip(searches) {
            motion.cover_like(&search.motion);
            motion.spacing *= scale;
            motion.nodes.iter_mut().zip(&search.motion.nodes).for_each(|(out, &own)| *out = own * scale);
            mismatch.cover_like(motion);
            mismatch.nodes.copy_from_slice(&search.mismatch.nodes);
        }
        let [forward, backward] = &mut self.directions;
        find_hidden(&backward.motion, &mut forward.hidden);
        find_hidden(&forward.motion, &mut backward.hidden);
        self.acceleration.cover_like(&forward.motion);
        let mut lost = 0;
        let [mut both, mut own, mut earlier] = [0.0; 3];
        for (index, place) in forward.motion.places() {
            let (motion, mismatch) = (forward.motion.nodes[index], forward.mismatch.nodes[index]);
            let astray = (motion + backward.motion.nearest(place + motion)).span() / scale;
            let comes_back = astray <= 2.0 + 0.1 * motion.span() / scale;
            lost += usize::from(mismatch > if comes_back { MATCHES_BADLY.1 } else { MATCHES_BADLY.0 });
            let Some(Self { directions: [_, back], acceleration, .. }) = before else { continue };
            let came_from = back.motion.nearest(place);
            let change = motion + came_from;
            // A change counts for less where either flow is unsure, and where it is large beside the motion itself.
            let doubt = 0.028 * (mismatch + back.mismatch.nearest(place)) + 0.1 * astray;
            let now = change * (0.94 / (1.0 + doubt + 0.17 * change.span() / (scale + motion.span())));
            let then = acceleration.nearest(place + came_from);
            (both, own, earlier) = (both + now.dot(then), own + now.dot(now), earlier + then.dot(then));
            self.acceleration.nodes[index] = now;
        }
        let correlation = both / ((own * earlier).sqrt() + 1e-3);
        self.correlation =
            before.map_or(0.0, |before| before.correlation + NEWEST * (correlation - before.correlation));
        self.is_cut = lost as f32 > CUT * forward.motion.nodes.len() as f32;
    }
}

/// Turns the motions of `other` round, onto the nodes where they arrive. Others keep their `own`.
fn reverse(other: &Field<Vector>, own: &Field<Vector>, out: &mut Field<Vector>) {
    out.nodes.copy_from_slice(&own.nodes);
    for (index, place) in own.places() {
        let motion = other.nodes[index];
        let target = out.nearest_index(place + motion);
        if (out.nodes[target] - own.nodes[target]).span() < (own.nodes[target] + motion).span() {
            out.nodes[target] = motion * -1.0;
        }
    }
}

/// What none of the other picture's nodes `arrive` at is hidden in that picture.
fn find_hidden(arriving: &Field<Vector>, hidden: &mut Field<f32>) {
    hidden.cover_like(arriving);
    for (index, place) in arriving.places() {
        let (corner, part) = hidden.cell(place + arriving.nodes[index]);
        for (start, share) in [(corner, 1.0 - part.y), (corner + hidden.columns, part.y)] {
            hidden.nodes[start] += share * (1.0 - part.x);
            hidden.nodes[start + 1] += share * part.x;
        }
    }
    hidden.nodes.iter_mut().for_each(|arrived| *arrived = (1.0 - *arrived).max(0.0));
}
