//! Compares a patch of one picture with the other picture.

use super::{field::Vector, plane::Bordered};
use crate::simd::mad;

const SIDE: usize = 8;

type Row = [f32; SIDE];

/// How much each row and each column of a patch counts. They add up to 1.
const BELL: Row = [0.07, 0.115, 0.15, 0.165, 0.165, 0.15, 0.115, 0.07];
/// The share of a patch's mean difference that is put down to exposure.
const MEAN_REMOVED: f32 = 0.83;
/// Differences below this all weigh about the same.
const NOISE: f32 = 1.1;

/// The samples around a node.
pub(super) struct Patch<'a> {
    /// From one sample above and left of it.
    samples: &'a [f32],
    stride: usize,
    corner: Vector,
}

/// What a patch says of a change to its motion: the normal equations of one Lucas-Kanade step.
#[derive(Clone, Copy, Default)]
pub(super) struct Equations {
    pub xx: f32,
    pub xy: f32,
    pub yy: f32,
    pub pull: Vector,
    pub mismatch: f32,
}

/// A row from a value for each column. A closure might be compiled without the caller's instruction set.
macro_rules! each {
    (|$x:ident| $value:expr) => {{
        let mut row = [0.0f32; SIDE];
        #[allow(clippy::needless_range_loop, reason = "the value indexes other rows")]
        for $x in 0..SIDE {
            row[$x] = $value;
        }
        row
    }};
}

#[inline(always)]
fn shifted<const FUSED: bool>(samples: &[f32], by: f32) -> Row {
    let row = &samples[..=SIDE];
    each!(|x| mad::<FUSED>(row[x + 1] - row[x], by, row[x]))
}

#[inline(always)]
fn total(row: Row) -> f32 {
    let row = each!(|x| row[x] * BELL[x]);
    let half = [row[0] + row[4], row[1] + row[5], row[2] + row[6], row[3] + row[7]];
    (half[0] + half[2]) + (half[1] + half[3])
}

impl<'a> Patch<'a> {
    #[inline(always)]
    pub(super) fn around(plane: &'a Bordered<f32>, node: Vector) -> Self {
        let corner = node - Vector::new(1.0, 1.0) * (SIDE / 2) as f32;
        Self { samples: plane.block(corner.x as i32 - 1, corner.y as i32 - 1), stride: plane.stride, corner }
    }

    #[inline(always)]
    fn row(&self, x: usize, y: usize) -> &[f32] {
        &self.samples[y * self.stride + x..][..SIDE]
    }

    /// What `other` has over it under `motion`, less most of the mean, since exposure changes.
    #[inline(always)]
    fn differences<const FUSED: bool>(&self, other: &Bordered<f32>, motion: Vector) -> [Row; SIDE] {
        let at = self.corner + motion;
        let (left, top) = (at.x.floor(), at.y.floor());
        let (right, down) = (at.x - left, at.y - top);
        let samples = other.block(left as i32, top as i32);
        let mut differences = [[0.0; SIDE]; SIDE];
        let mut sums = [0.0; SIDE];
        let mut upper = shifted::<FUSED>(samples, right);
        for y in 0..SIDE {
            let (lower, own) = (shifted::<FUSED>(&samples[(y + 1) * other.stride..], right), self.row(1, y + 1));
            differences[y] = each!(|x| mad::<FUSED>(lower[x] - upper[x], down, upper[x]) - own[x]);
            sums = each!(|x| mad::<FUSED>(differences[y][x], BELL[y], sums[x]));
            upper = lower;
        }
        let mean = MEAN_REMOVED * total(sums);
        for row in &mut differences {
            *row = each!(|x| row[x] - mean);
        }
        differences
    }

    /// In 8-bit steps.
    #[inline(always)]
    pub(super) fn mismatch<const FUSED: bool>(&self, other: &Bordered<f32>, motion: Vector) -> f32 {
        let differences = self.differences::<FUSED>(other, motion);
        let mut sums = [0.0; SIDE];
        for y in 0..SIDE {
            sums = each!(|x| mad::<FUSED>(differences[y][x].abs(), BELL[y], sums[x]));
        }
        total(sums)
    }

    #[inline(always)]
    pub(super) fn equations<const FUSED: bool>(&self, other: &Bordered<f32>, motion: Vector) -> Equations {
        let differences = self.differences::<FUSED>(other, motion);
        let mut sums = [[0.0; SIDE]; 6];
        for y in 0..SIDE {
            let [left, right, up, down] = [self.row(0, y + 1), self.row(2, y + 1), self.row(1, y), self.row(1, y + 2)];
            let (across, along) = (each!(|x| 0.5 * (right[x] - left[x])), each!(|x| 0.5 * (down[x] - up[x])));
            let difference = differences[y];
            // Samples of another object, which cannot match, count for less.
            let weight = each!(|x| BELL[y] / (NOISE + difference[x].abs()));
            let (wx, wy) = (each!(|x| weight[x] * across[x]), each!(|x| weight[x] * along[x]));
            sums = [
                each!(|x| mad::<FUSED>(wx[x], across[x], sums[0][x])),
                each!(|x| mad::<FUSED>(wx[x], along[x], sums[1][x])),
                each!(|x| mad::<FUSED>(wy[x], along[x], sums[2][x])),
                each!(|x| mad::<FUSED>(wx[x], difference[x], sums[3][x])),
                each!(|x| mad::<FUSED>(wy[x], difference[x], sums[4][x])),
                each!(|x| mad::<FUSED>(difference[x].abs(), BELL[y], sums[5][x])),
            ];
        }
        let pull = Vector::new(-total(sums[3]), -total(sums[4]));
        Equations { xx: total(sums[0]), xy: total(sums[1]), yy: total(sums[2]), pull, mismatch: total(sums[5]) }
    }
}

impl Equations {
    #[inline(always)]
    pub(super) fn weighted(self, weight: f32) -> Self {
        Self { xx: self.xx * weight, xy: self.xy * weight, yy: self.yy * weight, pull: self.pull * weight, ..self }
    }
}
