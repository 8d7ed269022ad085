//! Finds text and logos that stand still over motion.

use super::{
    field::Vector,
    motion::Flow,
    plane::{BORDER, Bordered},
};
use crate::simd::vectorised;

/// The side of the squares that are judged as one.
pub(super) const TILE: usize = 8;

/// Compression changes a still sample by up to this, and most by no more than `SLIGHT`.
pub(super) const NOISE: u8 = 8;
const SLIGHT: u8 = 1;
/// The least step to a neighbour at a sharp edge, and how many such samples a tile and those around it need.
const SHARP: u8 = 24;
const LEAST_UNMOVED: u32 = 6;
/// The samples of a row that are counted at once.
const RUN: usize = 4 * TILE;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Moving = 0,
    /// Beside a still sample, so that it may be a part of both.
    Fringe = 1,
    Still = 3,
}

#[derive(Default)]
pub(super) struct Stills {
    /// Each sample's [`Kind`]. It is odd where nothing that moves can be read, as also outside the picture.
    pub mask: Bordered<u8>,
    /// The corners of the tiles that have any, row by row.
    pub tiles: Vec<[usize; 2]>,
    counts: Vec<u8>,
}

impl Stills {
    /// A sample is still if it is the same in both pictures, close to motion and to sharp edges that have
    /// not moved either. Elsewhere that may be chance.
    pub(super) fn find(&mut self, lumas: [&Bordered<u8>; 2], flow: &Flow) {
        let (width, height) = (lumas[0].width, lumas[0].height);
        let (columns, rows) = (width.div_ceil(TILE), height.div_ceil(TILE));
        self.counts.resize(columns * rows, 0);
        count_unmoved(lumas, columns, &mut self.counts);
        self.mask.resize(width, height);
        self.mask.samples.fill(1);
        (0..height).for_each(|y| self.mask.row_mut(y).fill(0));
        self.tiles.clear();
        for row in 0..rows {
            let near_rows = &self.counts[row.saturating_sub(1) * columns..(row + 2).min(rows) * columns];
            for column in 0..columns {
                let near = near_rows
                    .chunks(columns)
                    .flat_map(|near| &near[column.saturating_sub(1)..(column + 2).min(columns)]);
                if near.map(|&count| u32::from(count)).sum::<u32>() >= LEAST_UNMOVED
                    && has_motion_near(flow, column, row)
                {
                    self.tiles.push([column * TILE, row * TILE]);
                }
            }
        }
        let stride = self.mask.stride;
        let around = [0, 1, 2, stride, stride + 2, 2 * stride, 2 * stride + 1, 2 * stride + 2];
        for &[left, top] in &self.tiles {
            for (x, y) in
                (top..height.min(top + TILE)).flat_map(|y| (left..width.min(left + TILE)).map(move |x| (x, y)))
            {
                let corner = (y + BORDER - 1) * stride + x + BORDER - 1;
                let gap = |at: usize| lumas[0].samples[corner + at].abs_diff(lumas[1].samples[corner + at]);
                let own = gap(stride + 1);
                let unchanged = || around.into_iter().filter(|&at| gap(at) <= SLIGHT).count();
                if own == 0 || (own <= NOISE && unchanged() > usize::from(own > SLIGHT)) {
                    self.mask.samples[corner + stride + 1] = Kind::Still as u8;
                    if unchanged() >= 2 {
                        around.into_iter().for_each(|at| self.mask.samples[corner + at] |= Kind::Fringe as u8);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn has_any_at(&self, x: usize, y: usize) -> bool {
        self.tiles.binary_search_by_key(&[y / TILE, x / TILE], |corner| [corner[1] / TILE, corner[0] / TILE]).is_ok()
    }

    pub(super) fn kind(&self, x: usize, y: usize) -> Kind {
        [Kind::Moving, Kind::Fringe, Kind::Moving, Kind::Still][usize::from(self.mask.row(y)[x])]
    }
}

fn has_motion_near(flow: &Flow, column: usize, row: usize) -> bool {
    let centre = Vector::new(column as f32 + 0.5, row as f32 + 0.5) * TILE as f32;
    let motion = &flow.directions[0].motion;
    let reach = TILE as f32 + motion.spacing;
    let mut around = [-reach, 0.0, reach].into_iter().flat_map(|y| [-reach, 0.0, reach].map(|x| Vector::new(x, y)));
    around.any(|offset| motion.nearest(centre + offset).span() > 0.5)
}

vectorised! {
    /// Counts the samples at sharp edges that are the same in both pictures.
    fn count_unmoved(lumas: [&Bordered<u8>; 2], columns: usize, counts: &mut [u8]) {
        let stride = lumas[0].stride;
        for (row, counts) in counts.chunks_mut(columns).enumerate() {
            for (run, counts) in counts.chunks_mut(RUN / TILE).enumerate() {
                let corner = (row * TILE + BORDER) * stride + run * RUN + BORDER;
                let mut sums = [0u8; RUN];
                for y in 0..TILE {
                    let start = corner + y * stride;
                    let mut contrasts = [[0u8; RUN]; 2];
                    for (luma, contrasts) in lumas.iter().zip(&mut contrasts) {
                        let own = &luma.samples[start..][..RUN];
                        for other in [start - 1, start + 1, start - stride, start + stride] {
                            let other = &luma.samples[other..][..RUN];
                            for x in 0..RUN {
                                contrasts[x] = contrasts[x].max(own[x].abs_diff(other[x]));
                            }
                        }
                    }
                    let (earlier, later) = (&lumas[0].samples[start..][..RUN], &lumas[1].samples[start..][..RUN]);
                    for x in 0..RUN {
                        let is_sharp = contrasts[0][x].min(contrasts[1][x]) > SHARP;
                        sums[x] += u8::from(is_sharp & (earlier[x] == later[x]));
                    }
                }
                counts.iter_mut().zip(sums.as_chunks::<TILE>().0).for_each(|(count, sums)| *count = sums.iter().sum());
            }
        }
    }

}
