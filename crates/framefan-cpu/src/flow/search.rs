//! Finds the motion from one picture to another, from coarse to fine. On each level patches take over their
//! neighbours' motions where those match better, and then all are refined together.

use super::{
    field::{Field, Vector},
    patch::{Equations, Patch},
    plane::Bordered,
};
use crate::simd::vectorised;

/// From one node to the next, in a level's samples.
const SPACING: usize = 4;
/// On the coarsest level, every motion up to this long is tried.
const REACH: i32 = 3;
/// What a motion pays, in 8-bit steps, for each sample that it differs from a neighbour's, up to an edge's worth.
const ROUGHNESS: f32 = 0.15;
const EDGE_OF_MOTION: f32 = 3.0;
/// A motion that is nearer than this to one that has been tried is left to the refining.
const DISTINCT: f32 = 0.7;
/// The tie between nodes. It is halved by each of these differences, in samples and in 8-bit steps.
const STIFFNESS: f32 = 0.31;
const SAME_MOTION: f32 = 0.15;
const EDGE_OF_LUMA: f32 = 50.0;
/// The mismatch at which a patch counts half.
const DOUBTFUL: f32 = 10.0;
/// Keeps a flat patch where it is.
const DAMPING: f32 = 0.05;
/// Of successive over-relaxation.
const SWEEPS: usize = 2;
const OVERSHOOT: f32 = 1.4;

/// One direction's search. Its results are in the samples of the level that it has reached.
#[derive(Default)]
pub(super) struct Search {
    pub motion: Field<Vector>,
    /// How badly each node matches, in 8-bit steps.
    pub mismatch: Field<f32>,
    coarser: Field<Vector>,
    equations: Vec<Equations>,
    /// How strongly each node is tied to the one on its right, and to the one below.
    ties: Vec<[f32; 2]>,
}

impl Search {
    /// Goes on to a finer level, or begins if it is the coarsest.
    pub(super) fn enter(&mut self, [from, to]: [&Bordered<f32>; 2], is_coarsest: bool) {
        std::mem::swap(&mut self.motion, &mut self.coarser);
        self.motion.cover(from.width, from.height, SPACING);
        self.mismatch.cover_like(&self.motion);
        for (index, place) in self.motion.places() {
            self.motion.nodes[index] =
                if is_coarsest { best_nearby(from, to, place) } else { self.coarser.at(place * 0.5) * 2.0 };
        }
    }

    /// `round` counts from 0 on each level. `hints` has a motion for each node that is worth a try.
    pub(super) fn improve(&mut self, [from, to]: [&Bordered<f32>; 2], round: usize, hints: &Field<Vector>) {
        self.equations.resize(self.motion.nodes.len(), Equations::default());
        propagate(from, to, round, hints, &mut self.motion, &mut self.equations);
        self.mismatch.nodes.iter_mut().zip(&self.equations).for_each(|(out, found)| *out = found.mismatch);
        self.ties.resize(self.equations.len(), [0.0; 2]);
        relax(from, &mut self.equations, &mut self.ties, &mut self.motion);
    }
}

vectorised! {
    fn best_nearby(from: &Bordered<f32>, to: &Bordered<f32>, place: Vector) -> Vector {
        let patch = Patch::around(from, place);
        let mut best = (Vector::ZERO, f32::MAX);
        for y in -REACH..=REACH {
            for x in -REACH..=REACH {
                let motion = Vector::new(x as f32, y as f32);
                let price = patch.mismatch::<FUSED>(to, motion) + motion.span();
                if price < best.1 {
                    best = (motion, price);
                }
            }
        }
        best.0
    }
}

vectorised! {
    /// Rounds take turns in direction, so that a good motion spreads all ways.
    fn propagate(
        from: &Bordered<f32>,
        to: &Bordered<f32>,
        round: usize,
        hints: &Field<Vector>,
        field: &mut Field<Vector>,
        equations: &mut [Equations],
    ) {
        let (columns, rows) = (field.columns, field.rows);
        let turn = |at: usize, count: usize| if round.is_multiple_of(2) { at } else { count - 1 - at };
        for row in (0..rows).map(|row| turn(row, rows)) {
            for column in (0..columns).map(|column| turn(column, columns)) {
                let (index, place) = (row * columns + column, field.place(column, row));
                let around = |by: usize| {
                    let at = |column: usize, row: usize| field.nodes[row.min(rows - 1) * columns + column.min(columns - 1)];
                    [at(column.saturating_sub(by), row), at(column + by, row), at(column, row.saturating_sub(by)), at(column, row + by)]
                };
                let (near, wide) = (around(1), around(2));
                let roughness = |motion: Vector| {
                    let of = |side: usize| (motion - near[side]).span().min(EDGE_OF_MOTION);
                    ROUGHNESS * (of(0) + of(1) + of(2) + of(3))
                };
                let patch = Patch::around(from, place);
                let own = field.nodes[index];
                let mut found = patch.equations::<FUSED>(to, own);
                let mut best = (own, found.mismatch + roughness(own));
                let hinted = hints.nodes[index];
                let [first, second] = if round.is_multiple_of(2) { [0, 1] } else { [1, 0] };
                let mut tried = own;
                for other in [near[first], near[first + 2], wide[second], wide[second + 2], hinted, Vector::ZERO] {
                    let apart = (other - own).span().min((other - best.0).span()).min((other - tried).span());
                    let least = roughness(other);
                    if apart > DISTINCT && least < best.1 {
                        tried = other;
                        let price = least + patch.mismatch::<FUSED>(to, other);
                        if price < best.1 {
                            best = (other, price);
                        }
                    }
                }
                if best.0 != own {
                    found = patch.equations::<FUSED>(to, best.0);
                }
                let end = place + best.0;
                if end.x < 0.0 || end.y < 0.0 || end.x > to.width as f32 || end.y > to.height as f32 {
                    // It has left the picture, so its neighbours know better where to.
                    found = found.weighted(0.5);
                }
                (field.nodes[index], equations[index]) = (best.0, found);
            }
        }
    }
}

vectorised! {
    /// Solves all patches' equations together, with each node tied to its neighbours. Ties are weak where the
    /// motion or the picture has an edge.
    fn relax(from: &Bordered<f32>, equations: &mut [Equations], ties: &mut [[f32; 2]], field: &mut Field<Vector>) {
        let (columns, rows) = (field.columns, field.rows);
        for row in 0..rows {
            for column in 0..columns {
                let index = row * columns + column;
                let own = field.nodes[index];
                let luma = |column: usize, row: usize| from.block((column * SPACING) as i32, (row * SPACING) as i32)[0];
                let tie = |other: usize, level: f32| {
                    let apart = SAME_MOTION + (field.nodes[other] - own).span();
                    STIFFNESS / (apart * (1.0 + (level - luma(column, row)).abs() / EDGE_OF_LUMA))
                };
                ties[index] = [
                    if column + 1 < columns { tie(index + 1, luma(column + 1, row)) } else { 0.0 },
                    if row + 1 < rows { tie(index + columns, luma(column, row + 1)) } else { 0.0 },
                ];
                let left = if column > 0 { ties[index - 1][0] } else { 0.0 };
                let up = if row > 0 { ties[index - columns][1] } else { 0.0 };
                let found = &mut equations[index];
                *found = found.weighted(1.0 / (1.0 + found.mismatch / DOUBTFUL));
                let (xx, xy, yy) = (found.xx + DAMPING, found.xy, found.yy + DAMPING);
                // From here on they hold the inverted matrix, and the right side for the whole motion.
                found.pull = found.pull + Vector::new(xx * own.x + xy * own.y, xy * own.x + yy * own.y);
                let tied = ties[index][0] + ties[index][1] + left + up;
                let inverse = 1.0 / ((xx + tied) * (yy + tied) - xy * xy);
                (found.xx, found.xy, found.yy) = ((yy + tied) * inverse, -xy * inverse, (xx + tied) * inverse);
            }
        }
        let last = field.nodes.len() - 1;
        // The nodes of one colour of a chessboard do not wait for each other.
        for pass in 0..2 * SWEEPS {
            for row in 0..rows {
                for index in (row * columns + (row + pass) % 2..(row + 1) * columns).step_by(2) {
                    let (left, up) = (index.checked_sub(1).unwrap_or(last), index.checked_sub(columns).unwrap_or(last));
                    let (nodes, found) = (&mut field.nodes, &equations[index]);
                    let pull = found.pull
                        + nodes[left] * ties[left][0]
                        + nodes[up] * ties[up][1]
                        + nodes[last.min(index + 1)] * ties[index][0]
                        + nodes[last.min(index + columns)] * ties[index][1];
                    let solved = Vector::new(found.xx * pull.x + found.xy * pull.y, found.xy * pull.x + found.yy * pull.y);
                    nodes[index] = nodes[index] + (solved - nodes[index]) * OVERSHOOT;
                }
            }
        }
    }
}
