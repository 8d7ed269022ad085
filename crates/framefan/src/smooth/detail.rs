//! The `candidate` method at its cheapest: one motion for each block, in encoded values.

use crate::core::{Bgra, Size, simd::vectorised};

/// In the candidate's pixels: a block, and the window around it that is matched.
const BLOCK: usize = 6;
const WINDOW: usize = 12;
/// The longest motion, and the border that lets every window be read without a check.
const REACH: i32 = 24;
const BORDER: usize = REACH as usize + WINDOW + 2;

/// Brightness, with the edges repeated into a border.
struct Plane {
    values: Vec<f32>,
    stride: usize,
}

/// A main frame's fine detail, ready to be laid over later candidates.
pub(crate) struct Detail {
    size: Size,
    small: Size,
    detail: Vec<[i16; 4]>,
    plane: Plane,
    /// Each block's whole-pixel motion in the last frame, where the next search starts.
    motions: Vec<[i32; 2]>,
}

impl Plane {
    fn new(pixels: &[Bgra], size: Size) -> Self {
        let (width, height) = (size.width as usize, size.height as usize);
        let mut values = Vec::with_capacity((width + 2 * BORDER) * (height + 2 * BORDER));
        let brightness =
            |pixel: &Bgra| (f32::from(pixel[0]) + 3.0 * f32::from(pixel[1]) + 2.0 * f32::from(pixel[2])) / 6.0;
        for y in 0..height + 2 * BORDER {
            let row = &pixels[y.saturating_sub(BORDER).min(height - 1) * width..][..width];
            values.extend([brightness(&row[0]); BORDER]);
            values.extend(row.iter().map(brightness));
            values.extend([brightness(&row[width - 1]); BORDER]);
        }
        Self { values, stride: width + 2 * BORDER }
    }

    /// The rows of the window around the block at `corner`, moved by `shift`.
    fn window(&self, corner: [usize; 2], shift: [i32; 2]) -> impl Iterator<Item = &[f32; WINDOW]> {
        let [x, y] =
            [0, 1].map(|axis| (corner[axis] + BORDER - (WINDOW - BLOCK) / 2).wrapping_add_signed(shift[axis] as isize));
        self.values[y * self.stride + x..].chunks(self.stride).take(WINDOW).filter_map(<[f32]>::first_chunk)
    }
}

impl Detail {
    /// `low` is the main frame's own candidate.
    pub(crate) fn new(main: &[Bgra], size: Size, low: &[Bgra], small: Size) -> Self {
        let mut enlarged = vec![Bgra::default(); size.area()];
        enlarge(low, small, &mut enlarged, size);
        let mut detail = vec![[0; 4]; size.area()];
        for ((out, &main), &low) in
            detail.as_flattened_mut().iter_mut().zip(main.as_flattened()).zip(enlarged.as_flattened())
        {
            *out = i16::from(main) - i16::from(low);
        }
        let blocks = (small.width as usize).div_ceil(BLOCK) * (small.height as usize).div_ceil(BLOCK);
        Self { size, small, detail, plane: Plane::new(low, small), motions: vec![[0; 2]; blocks] }
    }

    pub(crate) fn add_to(&mut self, candidate: &[Bgra], out: &mut [Bgra]) {
        enlarge(candidate, self.small, out, self.size);
        let now = Plane::new(candidate, self.small);
        let columns = (self.small.width as usize).div_ceil(BLOCK);
        let [whole, small] = [self.size, self.small].map(|size| [size.width as usize, size.height as usize]);
        for block in 0..self.motions.len() {
            let corner = [block % columns * BLOCK, block / columns * BLOCK];
            let starts = [
                [0; 2],
                self.motions[block],
                self.motions[block.saturating_sub(1)],
                self.motions[block.saturating_sub(columns)],
            ];
            self.motions[block] = self.search(&now, corner, starts);
            let (motion, trust) = self.refine(&now, corner, self.motions[block]);

            // The part of the block whose source lies inside the main frame.
            let shift = [0, 1].map(|axis| (motion[axis] * whole[axis] as f32 / small[axis] as f32).round() as isize);
            let [across, down] = [0, 1].map(|axis| {
                let edge = |at: usize| (at.min(small[axis]) * whole[axis] / small[axis]) as isize;
                edge(corner[axis]).max(-shift[axis])..edge(corner[axis] + BLOCK).min(whole[axis] as isize - shift[axis])
            });
            for y in down.filter(|_| !across.is_empty()) {
                let start = y * whole[0] as isize + across.start;
                let detail = &self.detail[(start + shift[1] * whole[0] as isize + shift[0]) as usize..][..across.len()];
                add_scaled(
                    detail.as_flattened(),
                    (trust * 64.0).round() as i16,
                    out[start as usize..][..across.len()].as_flattened_mut(),
                );
            }
        }
    }

    /// Goes downhill from the best of `starts`, to where the block was in the main frame.
    fn search(&self, now: &Plane, corner: [usize; 2], starts: [[i32; 2]; 4]) -> [i32; 2] {
        let better = |best: ([i32; 2], f32), motion: [i32; 2]| {
            if motion == best.0 || motion.iter().any(|part| part.abs() > REACH) {
                return best;
            }
            let mut sums = [0.0; WINDOW];
            for (now, then) in now.window(corner, [0; 2]).zip(self.plane.window(corner, motion)) {
                (0..WINDOW).for_each(|x| sums[x] += (now[x] - then[x]).abs());
            }
            Some((motion, sums.iter().sum())).filter(|found| found.1 < best.1).unwrap_or(best)
        };
        let mut best = starts.into_iter().fold(([i32::MAX; 2], f32::MAX), better);
        loop {
            let [x, y] = best.0;
            best = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].into_iter().fold(best, better);
            if best.0 == [x, y] {
                return best.0;
            }
        }
    }

    /// One Lucas-Kanade step for the fraction of a pixel, and how far to trust it, from 0 to 1.
    fn refine(&self, now: &Plane, corner: [usize; 2], [x, y]: [i32; 2]) -> ([f32; 2], f32) {
        let then = |dx, dy| self.plane.window(corner, [x + dx, y + dy]);
        let mut sums = [[0.0f32; WINDOW]; 6];
        for (((now, here), (left, right)), (up, down)) in
            now.window(corner, [0; 2]).zip(then(0, 0)).zip(then(-1, 0).zip(then(1, 0))).zip(then(0, -1).zip(then(0, 1)))
        {
            for at in 0..WINDOW {
                let across = (right[at] - left[at]) / 2.0;
                let along = (down[at] - up[at]) / 2.0;
                let change = now[at] - here[at];
                for (sum, term) in sums.iter_mut().zip([
                    across * across,
                    along * along,
                    across * along,
                    across * change,
                    along * change,
                    change * change,
                ]) {
                    sum[at] += term;
                }
            }
        }
        let [xx, yy, xy, xt, yt, tt] = sums.map(|sum| sum.iter().sum::<f32>());
        let xx = xx + 50.0;
        let yy = yy + 50.0;
        let [dx, dy] = [yy * xt - xy * yt, xx * yt - xy * xt].map(|part| (part / (xx * yy - xy * xy)).clamp(-1.0, 1.0));
        let unexplained = (tt - dx * xt - dy * yt).max(0.0) / (xx + yy);
        ([x as f32 + dx, y as f32 + dy], 1.0 / (1.0 + 4.0 * unexplained))
    }
}

vectorised! {
    /// `trust` is in 64ths.
    fn add_scaled(detail: &[i16], trust: i16, out: &mut [u8]) {
        let _ = FUSED;
        for (out, &detail) in out.iter_mut().zip(detail) {
            *out = (i16::from(*out) + ((detail * trust + 32) >> 6)).clamp(0, 255) as u8;
        }
    }
}

/// Bilinear, with weights in sixteenths.
fn enlarge(small: &[Bgra], from: Size, out: &mut [Bgra], to: Size) {
    let taps = |from: u32, to: u32| {
        (0..to).map(move |at| {
            let place = ((at as f32 + 0.5) * from as f32 / to as f32 - 0.5).max(0.0);
            (place as usize, (place as usize + 1).min(from as usize - 1), (place.fract() * 16.0).round() as u16)
        })
    };
    let across = Vec::from_iter(taps(from.width, to.width));
    let width = to.width as usize;
    let mut wide = vec![[0u16; 4]; width * from.height as usize];
    for (row, wide) in small.chunks_exact(from.width as usize).zip(wide.chunks_exact_mut(width)) {
        for (out, &(left, right, share)) in wide.iter_mut().zip(&across) {
            (0..4).for_each(|channel| {
                out[channel] = u16::from(row[left][channel]) * (16 - share) + u16::from(row[right][channel]) * share
            });
        }
    }
    for (out, (upper, lower, share)) in out.chunks_exact_mut(width).zip(taps(from.height, to.height)) {
        let [upper, lower] = [upper, lower].map(|row| wide[row * width..][..width].as_flattened());
        for ((out, &upper), &lower) in out.as_flattened_mut().iter_mut().zip(upper).zip(lower) {
            *out = ((upper * (16 - share) + lower * share + 128) >> 8) as u8;
        }
    }
}
