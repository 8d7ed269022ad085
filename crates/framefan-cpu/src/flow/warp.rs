//! Makes the picture at a phase between two others, from overlapping blocks. Each sample is the mean of all
//! guesses that cover it, weighted by how well the two pictures agree there.

use super::{
    field::Vector,
    guess::{Guess, guesses},
    motion::Flow,
    plane::{HalfSampled, Reader},
    still::{Kind, NOISE, Stills, TILE},
};
use crate::simd::{mad, round_to_byte, vectorised};
use rayon::prelude::*;
use std::{cell::RefCell, ops::Range};

/// A block's side.
const SIDE: usize = 16;
/// The rows that one thread makes at a time.
const BAND: usize = 48;
/// The deviation of the bell curve that a block is weighted by.
const BELL_WIDTH: f32 = 5.6;
/// The sum of nine gaps between the pictures, in 16ths of a step, at which a guess counts half.
const AGREEMENT: f32 = 9.0 * 16.0 * 4.0;
/// The gaps that are assumed where a sample cannot be read.
const ONE_HIDDEN: u16 = 8 * 16;
const BOTH_HIDDEN: u16 = 250 * 16;
const UNMOVED_TRUST: f32 = 0.3;
/// How much of a sample at the edge of text is taken to be text.
const FRINGE_SHARE: f32 = 0.4;

type Block = [[f32; SIDE]; SIDE];

pub(super) struct Warp<'a> {
    /// The planes of the earlier picture and of the later. The first is compared for the weights.
    pub pictures: [&'a [HalfSampled]; 2],
    /// Whether the other planes are halved across, and down.
    pub halved: [bool; 2],
    pub flow: &'a Flow,
    /// That of the next pair, if it is known.
    pub after: Option<&'a Flow>,
    pub stills: &'a Stills,
    pub phase: f32,
    /// From one block to the next: an even number of samples, up to its side.
    pub spacing: usize,
}

/// A band's sums, with a block's width to spare on both sides: the weights, then each plane's samples.
#[derive(Default)]
struct Sums {
    planes: [Vec<f32>; 5],
    stride: usize,
}

thread_local! {
    static SUMS: RefCell<Sums> = RefCell::default();
}

impl Warp<'_> {
    /// Writes the planes one after the other.
    pub(super) fn run(&self, mut out: &mut [u8]) {
        let height = self.pictures[0][0].whole().height;
        let mut bands: Vec<[&mut [u8]; 4]> = (0..height.div_ceil(BAND)).map(|_| Default::default()).collect();
        for (index, plane) in self.pictures[0].iter().map(HalfSampled::whole).enumerate() {
            let own = out.split_off_mut(..plane.width * plane.height).unwrap_or_default();
            let parts = own.chunks_mut(plane.width * (BAND >> self.shifts(index)[1]));
            bands.iter_mut().zip(parts).for_each(|(band, part)| band[index] = part);
        }
        bands.into_par_iter().enumerate().for_each(|(band, mut out)| {
            let rows = band * BAND..height.min((band + 1) * BAND);
            SUMS.with_borrow_mut(|sums| make_band(self, rows.clone(), sums, &mut out));
            self.keep_stills(rows, &mut out);
        });
    }

    #[inline(always)]
    fn shifts(&self, plane: usize) -> [usize; 2] {
        if plane > 0 { [self.halved[0].into(), self.halved[1].into()] } else { [0; 2] }
    }

    fn keep_stills(&self, rows: Range<usize>, out: &mut [&mut [u8]; 4]) {
        for &[left, top] in self.stills.tiles.iter().filter(|corner| rows.contains(&corner[1])) {
            for (index, out) in out.iter_mut().enumerate().take(self.pictures[0].len()) {
                let [earlier, later] = self.pictures.map(|planes| planes[index].whole());
                let [across, down] = self.shifts(index);
                for y in top >> down..earlier.height.min((top + TILE) >> down) {
                    let out = &mut out[(y - (rows.start >> down)) * earlier.width..];
                    let (was, is) = (earlier.row(y), later.row(y));
                    for x in left >> across..earlier.width.min((left + TILE) >> across) {
                        let own = match self.stills.kind(x << across, y << down) {
                            Kind::Moving => continue,
                            Kind::Still if index == 0 || was[x].abs_diff(is[x]) <= NOISE => 1.0,
                            _ if index > 0 && was[x] == is[x] => 1.0,
                            _ => FRINGE_SHARE,
                        };
                        let unmoved = f32::from(was[x]) * (1.0 - self.phase) + f32::from(is[x]) * self.phase;
                        out[x] = round_to_byte(unmoved * own + f32::from(out[x]) * (1.0 - own)) as u8;
                    }
                }
            }
        }
    }
}

vectorised! {
    fn make_band(warp: &Warp, rows: Range<usize>, sums: &mut Sums, out: &mut [&mut [u8]; 4]) {
        let (width, count) = (warp.pictures[0][0].whole().width, warp.pictures[0].len());
        sums.stride = width + 2 * SIDE;
        for (index, plane) in sums.planes[..=count].iter_mut().enumerate() {
            let [across, down] = warp.shifts(index.saturating_sub(1));
            plane.clear();
            plane.resize((sums.stride >> across) * (BAND >> down), 0.0);
        }
        let bell: [f32; SIDE] = std::array::from_fn(|at| (-((at as f32 - 7.5) / BELL_WIDTH).powi(2) / 2.0).exp());
        let mut weights = [[[0.0; SIDE]; SIDE]; 2];
        let first = (rows.start + 1).saturating_sub(SIDE / 2).next_multiple_of(warp.spacing);
        for y in (first..rows.end + SIDE / 2).step_by(warp.spacing) {
            let top = y as isize - (SIDE / 2) as isize;
            let own = (rows.start as isize - top).max(0) as usize..((rows.end as isize - top) as usize).min(SIDE);
            for x in (0..width + SIDE / 2).step_by(warp.spacing) {
                let centre = Vector::new(x as f32, y as f32);
                let corner = centre - Vector::new(0.5, 0.5) * SIDE as f32;
                let place = [x, (top + own.start as isize) as usize - rows.start];
                // Where text hides a place in both pictures, what lies there unmoved is the last resort.
                let unmoved = Guess { share: warp.phase, trust: UNMOVED_TRUST, ..Guess::default() };
                let unmoved = warp.stills.has_any_at(x, y).then_some(unmoved);
                for guess in guesses(warp.flow, warp.after, centre, warp.phase).iter().chain([&unmoved]).flatten() {
                    let block = Placed { corner, rows: own.clone(), place, guess };
                    block.add_first::<FUSED>(warp, &bell, &mut weights, sums);
                    if warp.halved[0] {
                        block.add_others::<FUSED, { SIDE / 2 }>(warp, &weights, sums);
                    } else {
                        block.add_others::<FUSED, SIDE>(warp, &weights, sums);
                    }
                }
            }
        }
        sums.planes[0].iter_mut().for_each(|weight| *weight = 1.0 / (256.0 * *weight));
        for (index, out) in out.iter_mut().enumerate().take(count) {
            let [across, down] = warp.shifts(index);
            for (y, out) in out.chunks_mut(warp.pictures[0][index].whole().width).enumerate() {
                let inverses = &sums.planes[0][(y << down) * sums.stride + SIDE / 2..];
                let samples = &sums.planes[index + 1][y * (sums.stride >> across) + ((SIDE / 2) >> across)..];
                let pairs = out.iter_mut().zip(samples);
                if across == 0 {
                    pairs.zip(inverses).for_each(|((out, sum), inverse)| *out = round_to_byte(sum * inverse) as u8);
                } else {
                    let inverses = inverses.as_chunks::<2>().0;
                    pairs.zip(inverses).for_each(|((out, sum), inverse)| *out = round_to_byte(sum * inverse[0]) as u8);
                }
            }
        }
    }
}

/// A guess for one block.
struct Placed<'a> {
    corner: Vector,
    /// Those of its own that lie in the band.
    rows: Range<usize>,
    /// Of the first of those, in the sums.
    place: [usize; 2],
    guess: &'a Guess,
}

impl Placed<'_> {
    #[inline(always)]
    fn reader<'a>(&self, warp: &Warp<'a>, side: usize, plane: usize) -> Reader<'a> {
        let start = self.corner + self.guess.offsets[side];
        let [across, down] = warp.shifts(plane);
        warp.pictures[side][plane].reader([start.x * [1.0, 0.5][across], start.y * [1.0, 0.5][down]])
    }

    /// Adds the first plane, and leaves the weights of both pictures' samples.
    #[inline(always)]
    fn add_first<const FUSED: bool>(
        &self,
        warp: &Warp<'_>,
        bell: &[f32; SIDE],
        weights: &mut [Block; 2],
        sums: &mut Sums,
    ) {
        let (mask, offsets) = (&warp.stills.mask, self.guess.offsets);
        let readers = [self.reader(warp, 0, 0), self.reader(warp, 1, 0)];
        let (masks, stride) = ([mask.near(self.corner + offsets[0]), mask.near(self.corner + offsets[1])], mask.stride);
        let mut samples = [[[0u16; SIDE]; 2]; SIDE];
        // In 16ths of a step, with a row to spare above and below.
        let mut gaps = [[0u16; SIDE]; SIDE + 2];
        let mut blocked = [[0i16; SIDE]; SIDE];
        for y in self.rows.start.saturating_sub(1)..(self.rows.end + 1).min(SIDE) {
            let [earlier, later] = [readers[0].row::<SIDE>(y), readers[1].row::<SIDE>(y)];
            let [first, second] = [&masks[0][y * stride..][..SIDE], &masks[1][y * stride..][..SIDE]];
            for x in 0..SIDE {
                let gap = earlier[x].abs_diff(later[x]) >> 4;
                let gap = if first[x] | second[x] == 0 { gap } else { ONE_HIDDEN };
                gaps[y + 1][x] = if first[x] & second[x] == 0 { gap } else { BOTH_HIDDEN };
                blocked[y][x] = i16::from(first[x] & 1) - i16::from(second[x] & 1);
            }
            samples[y] = [earlier, later];
        }
        (gaps[0], gaps[SIDE + 1]) = (gaps[1], gaps[SIDE]);
        let mut columns = [[0u16; SIDE]; SIDE + 2];
        for y in self.rows.clone() {
            for x in 0..SIDE {
                columns[y + 1][x] = gaps[y][x].wrapping_add(gaps[y + 1][x]).wrapping_add(gaps[y + 2][x]);
            }
        }
        let [totals, values, ..] = &mut sums.planes;
        for (row, y) in self.rows.clone().enumerate() {
            let around = &columns.as_flattened()[(y + 1) * SIDE - 1..][..SIDE + 2];
            let start = (self.place[1] + row) * sums.stride + self.place[0];
            let (mut total, mut value) = ([0.0; SIDE], [0.0; SIDE]);
            total.copy_from_slice(&totals[start..][..SIDE]);
            value.copy_from_slice(&values[start..][..SIDE]);
            let trust = self.guess.trust * bell[y];
            for x in 0..SIDE {
                let gap = f32::from(around[x].wrapping_add(around[x + 1]).wrapping_add(around[x + 2]));
                let weight = trust * bell[x] / (AGREEMENT + gap);
                let share = self.guess.share + f32::from(blocked[y][x]);
                let share = if share > 0.0 { share } else { 0.0 };
                let later = weight * if share < 1.0 { share } else { 1.0 };
                (weights[0][y][x], weights[1][y][x]) = (weight - later, later);
                total[x] += weight;
                let sum = mad::<FUSED>(samples[y][0][x].into(), weight - later, value[x]);
                value[x] = mad::<FUSED>(samples[y][1][x].into(), later, sum);
            }
            totals[start..][..SIDE].copy_from_slice(&total);
            values[start..][..SIDE].copy_from_slice(&value);
        }
    }

    /// `N` is the block's width in those planes.
    #[inline(always)]
    fn add_others<const FUSED: bool, const N: usize>(&self, warp: &Warp<'_>, weights: &[Block; 2], sums: &mut Sums) {
        let [across, down] = warp.shifts(1);
        for index in 1..warp.pictures[0].len() {
            let readers = [self.reader(warp, 0, index), self.reader(warp, 1, index)];
            for (row, y) in (self.rows.start >> down..(self.rows.end + down) >> down).enumerate() {
                let start = ((self.place[1] >> down) + row) * (sums.stride >> across) + (self.place[0] >> across);
                let out = &mut sums.planes[index + 1][start..][..N];
                let (earlier, later) = (readers[0].row::<N>(y), readers[1].row::<N>(y));
                let (first, second) = (&weights[0][y << down], &weights[1][y << down]);
                let mut value = [0.0; N];
                for x in 0..N {
                    let sum = mad::<FUSED>(earlier[x].into(), first[x * (SIDE / N)], out[x]);
                    value[x] = mad::<FUSED>(later[x].into(), second[x * (SIDE / N)], sum);
                }
                out.copy_from_slice(&value);
            }
        }
    }
}
