//! BGRA to what video encoders take.

use super::picture::Pixels;
use crate::core::simd::vectorised;

/// BT.709 in limited range, in 32768ths, for blue, green and red.
const LUMA: [i32; 3] = [2032, 20127, 5983];
const BLUE_DIFFERENCE: [i32; 3] = [14392, -11094, -3298];
const RED_DIFFERENCE: [i32; 3] = [-1320, -13072, 14392];

impl Pixels {
    /// Replaces `planes` with its Y, U and V in 4:2:0, over black, in BT.709 and limited range, with chroma in the
    /// middle of its four pixels. It has to be BGRA with even sides.
    #[doc(hidden)]
    pub fn write_yuv420(&self, planes: &mut Vec<u8>) {
        let (width, area) = (self.size.width as usize, self.size.area());
        planes.resize(area * 3 / 2, 0);
        let (luma, chroma) = planes.split_at_mut(area);
        let (blue, red) = chroma.split_at_mut(area / 4);
        let pairs = self.as_bgra().unwrap_or_default().as_chunks().0.chunks_exact(2 * width);
        let chroma = blue.chunks_exact_mut(width / 2).zip(red.chunks_exact_mut(width / 2));
        for ((rows, luma), (blue, red)) in pairs.zip(luma.chunks_exact_mut(2 * width)).zip(chroma) {
            convert(rows, luma, blue, red);
        }
    }
}

vectorised! {
    /// Two rows.
    fn convert(rows: &[[u8; 4]], luma: &mut [u8], blue: &mut [u8], red: &mut [u8]) {
        for (out, &pixel) in luma.iter_mut().zip(rows) {
            let pixel = i32::from_le_bytes(pixel);
            let sum = LUMA[0] * (pixel & 255) + LUMA[1] * (pixel >> 8 & 255) + LUMA[2] * (pixel >> 16 & 255);
            *out = ((sum + (33 << 14)) >> 15) as u8;
        }
        let (upper, lower) = rows.as_chunks::<2>().0.split_at(blue.len());
        for (((blue, red), upper), lower) in blue.iter_mut().zip(red).zip(upper).zip(lower) {
            let [a, b, c, d] = [upper[0], upper[1], lower[0], lower[1]];
            let (a, b, c, d) = (u32::from_le_bytes(a), u32::from_le_bytes(b), u32::from_le_bytes(c), u32::from_le_bytes(d));
            let outer = (a & 0xff_00ff) + (b & 0xff_00ff) + (c & 0xff_00ff) + (d & 0xff_00ff);
            let green = (a & 0xff00) + (b & 0xff00) + (c & 0xff00) + (d & 0xff00);
            let sums = [(outer & 0xffff).cast_signed(), (green >> 8).cast_signed(), (outer >> 16).cast_signed()];
            let [u, v] = [BLUE_DIFFERENCE, RED_DIFFERENCE];
            *blue = ((u[0] * sums[0] + u[1] * sums[1] + u[2] * sums[2] + (257 << 16)) >> 17) as u8;
            *red = ((v[0] * sums[0] + v[1] * sums[1] + v[2] * sums[2] + (257 << 16)) >> 17) as u8;
        }
    }
}
