//! Planes with a border, so that a block can be read anywhere with no check for each sample.

use super::field::Vector;
use crate::simd::vectorised;

/// Samples on each side. A block that would reach further is moved back in.
pub(super) const BORDER: usize = 20;

#[derive(Default)]
pub(super) struct Bordered<T> {
    pub width: usize,
    pub height: usize,
    pub stride: usize,
    pub samples: Vec<T>,
}

/// A plane at whole and half positions: itself, half a sample right, half down, and both.
#[derive(Default)]
pub(super) struct HalfSampled(pub [Bordered<u8>; 4]);

/// Reads rows of a [`HalfSampled`] at a position in between.
pub(super) struct Reader<'a> {
    corners: [&'a [u8]; 4],
    /// They add up to 256.
    weights: [u16; 4],
    stride: usize,
}

impl<T: Copy + Default> Bordered<T> {
    /// What it holds afterwards is left over from before.
    pub(super) fn resize(&mut self, width: usize, height: usize) {
        (self.width, self.height, self.stride) = (width, height, width + 2 * BORDER);
        self.samples.resize(self.stride * (height + 2 * BORDER), T::default());
    }

    pub(super) fn row(&self, y: usize) -> &[T] {
        &self.samples[(y + BORDER) * self.stride + BORDER..][..self.width]
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.samples[(y + BORDER) * self.stride + BORDER..][..self.width]
    }

    /// The samples from the corner of a block of at most 18 each way.
    #[inline(always)]
    pub(super) fn block(&self, x: i32, y: i32) -> &[T] {
        let place = |at: i32, side: usize| ((at + BORDER as i32).max(0) as usize).min(side + 2 * BORDER - 18);
        &self.samples[place(y, self.height) * self.stride + place(x, self.width)..][..17 * self.stride + 18]
    }

    /// The block whose corner is nearest to `place`.
    #[inline(always)]
    pub(super) fn near(&self, place: Vector) -> &[T] {
        self.block((place.x + 0.5).floor() as i32, (place.y + 0.5).floor() as i32)
    }

    pub(super) fn repeat_edges(&mut self) {
        let (width, stride) = (self.width, self.stride);
        for row in self.samples[BORDER * stride..].chunks_exact_mut(stride).take(self.height) {
            let (first, last) = (row[BORDER], row[BORDER + width - 1]);
            row[..BORDER].fill(first);
            row[BORDER + width..].fill(last);
        }
        let last = BORDER + self.height - 1;
        for y in 0..BORDER {
            self.samples.copy_within(BORDER * stride..(BORDER + 1) * stride, y * stride);
            self.samples.copy_within(last * stride..(last + 1) * stride, (last + 1 + y) * stride);
        }
    }
}

impl HalfSampled {
    pub(super) fn whole(&self) -> &Bordered<u8> {
        &self.0[0]
    }

    pub(super) fn resize(&mut self, width: usize, height: usize) {
        self.0.iter_mut().for_each(|plane| plane.resize(width, height));
    }

    /// Makes the rest from the rows of the first.
    pub(super) fn finish(&mut self) {
        let [whole, right, down, both] = &mut self.0;
        whole.repeat_edges();
        halfway(&whole.samples, 1, &mut right.samples);
        halfway(&whole.samples, whole.stride, &mut down.samples);
        halfway(&right.samples, whole.stride, &mut both.samples);
    }

    /// In half samples.
    #[inline(always)]
    fn block(&self, x: i32, y: i32) -> &[u8] {
        self.0[((x & 1) + 2 * (y & 1)) as usize].block(x >> 1, y >> 1)
    }

    #[inline(always)]
    pub(super) fn reader(&self, [x, y]: [f32; 2]) -> Reader<'_> {
        // In 16ths of a half sample, kept where the filter has had all its taps.
        let place = |at: f32, side: usize| (at.clamp(-16.0, side as f32 - 1.0) * 32.0 + 1024.5) as i32 - 1024;
        let [x, y] = [place(x, self.0[0].width), place(y, self.0[0].height)];
        let [left, top, right, down] = [x >> 4, y >> 4, x & 15, y & 15];
        Reader {
            corners: [
                self.block(left, top),
                self.block(left + 1, top),
                self.block(left, top + 1),
                self.block(left + 1, top + 1),
            ],
            weights: [(16 - right) * (16 - down), right * (16 - down), (16 - right) * down, right * down]
                .map(|weight| weight as u16),
            stride: self.0[0].stride,
        }
    }
}

impl Reader<'_> {
    /// In 256ths of a step.
    #[inline(always)]
    pub(super) fn row<const N: usize>(&self, y: usize) -> [u16; N] {
        let mut sums = [0u16; N];
        // With one length for all, one check serves them all.
        let length = self.corners[0].len();
        for (corner, weight) in self.corners.iter().zip(self.weights) {
            let row = &corner[..length][y * self.stride..][..N];
            for x in 0..N {
                sums[x] = sums[x].wrapping_add(u16::from(row[x]).wrapping_mul(weight));
            }
        }
        sums
    }
}

vectorised! {
    /// The values halfway between samples that lie `apart`, by a filter of six taps.
    fn halfway(samples: &[u8], apart: usize, out: &mut [u8]) {
        let count = samples.len() - 5 * apart;
        let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5].map(|tap| &samples[tap * apart..][..count]);
        let out = &mut out[2 * apart..][..count];
        for at in 0..count {
            let pair = |one: &[u8], other: &[u8]| i16::from(one[at]) + i16::from(other[at]);
            out[at] = ((pair(a, f) - 5 * pair(b, e) + 20 * pair(c, d) + 16) >> 5).clamp(0, 255) as u8;
        }
    }
}
