use super::{
    Bgra,
    colour::Curves,
    srgb,
    yuv_format::{Conversion, Plane, YuvFormat},
};
use crate::core::simd::{mad, round_to_byte, vectorised};
use std::ops::Range;

/// What converting rows keeps from one to the next.
#[derive(Default)]
pub(super) struct Converter {
    work: Vec<f32>,
    curves: Option<Curves>,
}

impl Converter {
    /// Converts some `columns` of one row into `out`, which is as long, interpolating the chroma.
    pub(super) fn convert(
        &mut self,
        format: YuvFormat,
        [luma_plane, chroma_planes @ ..]: [Plane<'_>; 3],
        y: usize,
        columns: Range<usize>,
        out: &mut [Bgra],
    ) {
        let width = columns.len();
        let padded = width + 4;
        self.work.resize(4 * padded, 0.0);
        let (luma, work) = self.work.split_at_mut(padded);
        let (narrow, chroma) = work.split_at_mut(padded);

        let bytes = format.sample_bytes();
        let luma_row = &luma_plane.row(y)[columns.start * bytes..columns.end * bytes];
        mix_rows(luma_row, luma_row, 0.0, bytes == 2, luma);

        let (halved_across, halved_down) = format.halved();
        let (centred_across, centred_down) = format.is_centred();
        let (near, far, far_share) = match (halved_down, centred_down, y.is_multiple_of(2)) {
            (false, ..) => (y, y, 0.0),
            (true, true, true) => (y / 2, (y / 2).saturating_sub(1), 0.25),
            (true, true, false) => (y / 2, y / 2 + 1, 0.25),
            (true, false, is_even) => (y / 2, y / 2 + 1, if is_even { 0.0 } else { 0.5 }),
        };
        for (plane, full) in chroma_planes.into_iter().zip(chroma.chunks_exact_mut(padded)) {
            let mix = |samples: Range<usize>, out: &mut [f32]| {
                let part = samples.start * bytes..samples.end * bytes;
                mix_rows(&plane.row(near)[part.clone()], &plane.row(far)[part], far_share, bytes == 2, out);
            };
            if !halved_across {
                mix(columns.clone(), full);
                continue;
            }
            // With a neighbour on each side, which at the picture's edge is the same sample again.
            let own = columns.start / 2..columns.end.div_ceil(2);
            let after = own.end.min(plane.size.width as usize - 1);
            let before = own.start.saturating_sub(1);
            mix(before..before + 1, narrow);
            mix(own.clone(), &mut narrow[1..]);
            mix(after..after + 1, &mut narrow[own.len() + 1..]);
            double_width(&narrow[..own.len() + 2], centred_across, full);
        }
        let skipped = if halved_across { columns.start % 2 } else { 0 };
        let (u, v) = chroma.split_at_mut(padded);
        let samples = [&mut luma[..width], &mut u[skipped..][..width], &mut v[skipped..][..width]];
        if format.colour.is_plain() {
            return to_bgra(format.conversion(), samples[0], samples[1], samples[2], out);
        }
        self.curves.take_if(|curves| curves.colour != format.colour);
        through_curves(
            format.conversion(),
            self.curves.get_or_insert_with(|| Curves::new(format.colour)),
            samples,
            out,
        );
    }
}

vectorised! {
    fn mix_rows(near: &[u8], far: &[u8], far_share: f32, wide_samples: bool, out: &mut [f32]) {
        let mix = |near: i32, far: i32| mad::<FUSED>(near as f32, 1.0 - far_share, far as f32 * far_share);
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
    /// `narrow` has a sample before the first and one after the last.
    fn double_width(narrow: &[f32], is_centred: bool, out: &mut [f32]) {
        let [of_before, of_after] = if is_centred { [0.25, 0.25] } else { [0.0, 0.5] };
        for (((pair, &before), &own), &after) in out.as_chunks_mut().0.iter_mut().zip(narrow).zip(&narrow[1..]).zip(&narrow[2..]) {
            *pair = [mad::<FUSED>(before - own, of_before, own), mad::<FUSED>(after - own, of_after, own)];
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

vectorised! {
    /// `samples` are used up.
    fn through_curves(conversion: Conversion, curves: &Curves, samples: [&mut [f32]; 3], out: &mut [Bgra]) {
        let [first, second, third] = samples;
        for ((y, u), v) in first.iter_mut().zip(second.iter_mut()).zip(third.iter_mut()) {
            let dot = |row: [f32; 4]| mad::<FUSED>(*y, row[0], mad::<FUSED>(*u, row[1], mad::<FUSED>(*v, row[2], row[3])));
            [*y, *u, *v] = [dot(conversion.red), dot(conversion.green), dot(conversion.blue)];
        }
        curves.apply([&mut *first, &mut *second, &mut *third]);
        let byte = |light: f32| srgb::encode::<FUSED>(if light < 1.0 { light } else { 1.0 });
        for (((pixel, &r), &g), &b) in out.iter_mut().zip(&*first).zip(&*second).zip(&*third) {
            *pixel = (byte(b) | byte(g) << 8 | byte(r) << 16 | 0xff00_0000).to_le_bytes();
        }
    }
}
