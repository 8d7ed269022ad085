use super::{
    plane::{Bordered, HalfSampled},
    pyramid::Pyramid,
};
use crate::simd::vectorised;

/// BGRA's channels in the order of their planes. Green is first, as the nearest to luma.
const CHANNELS: [usize; 4] = [1, 0, 2, 3];

/// A picture in 8-bit planes, as flow is found on it. It keeps its memory from one use to the next.
#[derive(Default)]
pub struct Picture {
    pub(super) planes: [HalfSampled; 4],
    pub(super) pyramid: Pyramid,
    /// Unless the first plane is that.
    luma: Option<Bordered<u8>>,
}

impl Picture {
    /// Begins with Y, U and V of these widths and heights. `row` gives one of a plane's.
    pub fn load_yuv<'a>(&mut self, sizes: [[usize; 2]; 3], row: impl Fn(usize, usize) -> &'a [u8]) {
        self.luma = None;
        for (index, (plane, [width, height])) in self.planes.iter_mut().zip(sizes).enumerate() {
            plane.resize(width, height);
            (0..height).for_each(|y| plane.0[0].row_mut(y).copy_from_slice(row(index, y)));
        }
    }

    /// Begins with BGRA, whose rows are [set](Self::set_bgra_row) next.
    pub fn begin_bgra(&mut self, [width, height]: [usize; 2]) {
        self.planes.iter_mut().for_each(|plane| plane.resize(width, height));
        self.luma.get_or_insert_default().resize(width, height);
    }

    pub fn set_bgra_row(&mut self, y: usize, row: &[[u8; 4]]) {
        self.luma.iter_mut().for_each(|luma| split(row, y, &mut self.planes, luma.row_mut(y)));
    }

    /// Its motion will be searched on the first level that has no more than `most_samples`.
    pub fn finish(&mut self, most_samples: usize) {
        let count = if self.luma.is_some() { 4 } else { 3 };
        self.planes[..count].iter_mut().for_each(HalfSampled::finish);
        self.luma.iter_mut().for_each(Bordered::repeat_edges);
        self.pyramid.load(self.luma.as_ref().unwrap_or(self.planes[0].whole()), most_samples);
    }

    pub(super) fn luma(&self) -> &Bordered<u8> {
        self.luma.as_ref().unwrap_or(self.planes[0].whole())
    }
}

vectorised! {
    fn split(row: &[[u8; 4]], y: usize, planes: &mut [HalfSampled], luma: &mut [u8]) {
        for (plane, channel) in planes.iter_mut().zip(CHANNELS) {
            for (out, &pixel) in plane.0[0].row_mut(y).iter_mut().zip(row) {
                *out = (u32::from_le_bytes(pixel) >> (8 * channel)) as u8;
            }
        }
        for (out, &pixel) in luma.iter_mut().zip(row) {
            let pixel = u32::from_le_bytes(pixel);
            *out = (((pixel & 255) + 5 * (pixel >> 8 & 255) + 2 * (pixel >> 16 & 255) + 4) >> 3) as u8;
        }
    }
}

vectorised! {
    /// From four planes, as a [`Picture`] orders BGRA's channels.
    pub fn join_channels(channels: &[u8], out: &mut [[u8; 4]]) {
        let [green, blue, red, alpha] = [0, 1, 2, 3].map(|plane| &channels[plane * out.len()..][..out.len()]);
        for (at, out) in out.iter_mut().enumerate() {
            *out = [blue[at], green[at], red[at], alpha[at]];
        }
    }
}
