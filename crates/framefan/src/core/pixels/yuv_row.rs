use super::{
    Bgra,
    yuv_format::{Conversion, Plane, YuvFormat},
};
use crate::core::simd::{mad, round_to_byte, vectorised};

/// Converts one row of a YUV picture, interpolating its chroma.
pub(super) fn convert_row(
    format: YuvFormat,
    [luma_plane, chroma_planes @ ..]: [Plane<'_>; 3],
    y: usize,
    work: &mut Vec<f32>,
    out: &mut [Bgra],
) {
    let width = luma_plane.size.width as usize;
    let padded = width + 2;
    work.resize(4 * padded, 0.0);
    let (luma, work) = work.split_at_mut(padded);
    let (narrow, chroma) = work.split_at_mut(padded);

    let wide_samples = format.sample_bytes() == 2;
    let luma_row = luma_plane.row(y);
    mix_rows(luma_row, luma_row, wide_samples, luma);

    let (halved_across, halved_down) = format.halved();
    let (near, far) = match halved_down {
        false => (y, y),
        true if y.is_multiple_of(2) => (y / 2, (y / 2).saturating_sub(1)),
        true => (y / 2, y / 2 + 1),
    };
    for (plane, full) in chroma_planes.into_iter().zip(chroma.chunks_exact_mut(padded)) {
        let mixed = if halved_across { &mut *narrow } else { &mut *full };
        mix_rows(plane.row(near), plane.row(far), wide_samples, mixed);
        if halved_across {
            let samples = plane.size.width as usize;
            narrow[samples] = narrow[samples - 1];
            double_width(&narrow[..=samples], full);
        }
    }
    to_bgra(format.conversion(), luma, &chroma[..padded], &chroma[padded..], out);
}

vectorised! {
    /// Three parts of `near` and one of `far`.
    fn mix_rows(near: &[u8], far: &[u8], wide_samples: bool, out: &mut [f32]) {
        let mix = |near: i32, far: i32| mad::<FUSED>(near as f32, 0.75, far as f32 * 0.25);
        if wide_samples {
            for ((out, &near), &far) in out.iter_mut().zip(near.as_chunks().0).zip(far.as_chunks().0) {
                *out = mix(u16::from_le_bytes(near).into(), u16::from_le_bytes(far).into());
            }
        } else {
            for ((out, &near), &far) in out.iter_mut().zip(near).zip(far) {
                *out = mix(near.into(), far.into());
            }
        }
    }
}

vectorised! {
    fn double_width(narrow: &[f32], out: &mut [f32]) {
        for ((pair, &left), &right) in out.as_chunks_mut().0.iter_mut().zip(narrow).zip(&narrow[1..]) {
            *pair = [left, mad::<FUSED>(right - left, 0.5, left)];
        }
    }
}

vectorised! {
    fn to_bgra(conversion: Conversion, luma: &[f32], u: &[f32], v: &[f32], out: &mut [Bgra]) {
        let [red, green, blue] = [conversion.red, conversion.green, conversion.blue].map(|row| row.map(|term| term * 255.0));
        for (((pixel, &y), &u), &v) in out.iter_mut().zip(luma).zip(u).zip(v) {
            let r = mad::<FUSED>(v, red[2], mad::<FUSED>(y, red[0], red[3]));
            let g = mad::<FUSED>(u, green[1], mad::<FUSED>(v, green[2], mad::<FUSED>(y, green[0], green[3])));
            let b = mad::<FUSED>(u, blue[1], mad::<FUSED>(y, blue[0], blue[3]));
            *pixel = (round_to_byte(b) | round_to_byte(g) << 8 | round_to_byte(r) << 16 | 0xff00_0000).to_le_bytes();
        }
    }
}
