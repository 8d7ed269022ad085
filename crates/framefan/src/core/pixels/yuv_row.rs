//! YUV to BGRA, a row at a time. Samples are 16-bit whole numbers throughout, of which a vector holds twice as many as of floats.

use super::{
    Bgra,
    colour::Curves,
    srgb,
    yuv_format::{Conversion, Plane, YuvFormat},
};
use crate::core::simd::{mad, vectorised};
use std::ops::Range;

/// The bits after the point while a channel's terms are added up.
const FRACTION_BITS: u32 = 5;

/// What converting rows keeps from one to the next.
#[derive(Default)]
pub(super) struct Converter {
    work: Vec<i16>,
    light: Vec<f32>,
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
        self.work.resize(4 * padded, 0);
        let (luma, work) = self.work.split_at_mut(padded);
        let (narrow, chroma) = work.split_at_mut(padded);

        let bytes = format.sample_bytes();
        let is_wide = bytes == 2;
        // What brings a sample to 14 bits.
        let unit = if is_wide { 16 } else { 64 };
        let luma_row = &luma_plane.row(y)[columns.start * bytes..columns.end * bytes];
        mix_rows([luma_row, luma_row], [2 * unit, 0], 0, is_wide, luma);

        let (halved_across, halved_down) = format.halved();
        let (centred_across, centred_down) = format.is_centred();
        let (near, far, far_quarters) = match (halved_down, centred_down, y.is_multiple_of(2)) {
            (false, ..) => (y, y, 0),
            (true, true, true) => (y / 2, (y / 2).saturating_sub(1), 1),
            (true, true, false) => (y / 2, y / 2 + 1, 1),
            (true, false, is_even) => (y / 2, y / 2 + 1, if is_even { 0 } else { 2 }),
        };
        // Doubling the width adds two bits.
        let quarter = if halved_across { unit / 4 } else { unit };
        let grey = if halved_across { 1 << 13 } else { i16::MIN };
        let weights = [(4 - far_quarters) * quarter, far_quarters * quarter];
        for (plane, full) in chroma_planes.into_iter().zip(chroma.chunks_exact_mut(padded)) {
            let rows = [plane.row(near), plane.row(far)];
            let mix = |samples: Range<usize>, out: &mut [i16]| {
                mix_rows(rows.map(|row| &row[samples.start * bytes..samples.end * bytes]), weights, grey, is_wide, out);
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
        let (u, v) = chroma.split_at(padded);
        let samples = [&luma[..width], &u[skipped..][..width], &v[skipped..][..width]];
        let conversion = for_samples(format.conversion(), unit.into());
        if format.colour.is_plain() {
            return to_bgra(conversion, samples, out);
        }
        self.curves.take_if(|curves| curves.colour != format.colour);
        self.light.resize(3 * width, 0.0);
        through_curves(
            conversion,
            self.curves.get_or_insert_with(|| Curves::new(format.colour)),
            samples,
            &mut self.light,
            out,
        );
    }
}

/// The same conversion, from luma that has 15 bits and chroma that has all 16, with grey at 0.
fn for_samples(conversion: Conversion, unit: f32) -> Conversion {
    let row = |[y, u, v, offset]: [f32; 4]| {
        [y / (2.0 * unit), u / (4.0 * unit), v / (4.0 * unit), offset + (u + v) * 8192.0 / unit]
    };
    Conversion { red: row(conversion.red), green: row(conversion.green), blue: row(conversion.blue) }
}

vectorised! {
    fn mix_rows(rows: [&[u8]; 2], weights: [i16; 2], less: i16, is_wide: bool, out: &mut [i16]) {
        let mix = |near: i16, far: i16| near.wrapping_mul(weights[0]).wrapping_add(far.wrapping_mul(weights[1])).wrapping_sub(less);
        if is_wide {
            let sample = |bytes| u16::from_le_bytes(bytes).min(1023).cast_signed();
            for ((out, &near), &far) in out.iter_mut().zip(rows[0].as_chunks().0).zip(rows[1].as_chunks().0) {
                *out = mix(sample(near), sample(far));
            }
        } else {
            for ((out, &near), &far) in out.iter_mut().zip(rows[0]).zip(rows[1]) {
                *out = mix(near.into(), far.into());
            }
        }
    }
}

vectorised! {
    /// `narrow` has a sample before the first and one after the last. The result is four times as large.
    fn double_width(narrow: &[i16], is_centred: bool, out: &mut [i16]) {
        let [of_before, of_after] = if is_centred { [1, 1] } else { [0, 2] };
        let mix = |own: i16, other: i16, quarters: i16| (own << 2).wrapping_add(other.wrapping_sub(own).wrapping_mul(quarters));
        for (((pair, &before), &own), &after) in out.as_chunks_mut().0.iter_mut().zip(narrow).zip(&narrow[1..]).zip(&narrow[2..]) {
            *pair = [mix(own, before, of_before), mix(own, after, of_after)];
        }
    }
}

vectorised! {
    fn to_bgra(conversion: Conversion, samples: [&[i16]; 3], out: &mut [Bgra]) {
        let steps = (255 << FRACTION_BITS) as f32;
        let [red, green, blue] = [conversion.red, conversion.green, conversion.blue].map(|row| row.map(|term| (term * steps * 65536.0).round() as i16));
        // Half a step rounds the sum, and 1 makes up for the products, which are rounded down.
        let offset = (conversion.red[3] * steps).round() as i16 + (1 << (FRACTION_BITS - 1)) + 1;
        let times = |sample: i16, factor: i16| ((i32::from(sample) * i32::from(factor)) >> 16) as i16;
        let byte = |sum: i16| (sum >> FRACTION_BITS).clamp(0, 255).cast_unsigned();
        let (halves, _) = out.as_flattened_mut().as_chunks_mut::<2>().0.as_chunks_mut::<2>();
        for (((pixel, &y), &u), &v) in halves.iter_mut().zip(samples[0]).zip(samples[1]).zip(samples[2]) {
            let grey = times(y, red[0]).wrapping_add(offset);
            let r = byte(grey.wrapping_add(times(v, red[2])));
            let g = byte(grey.wrapping_add(times(u, green[1])).wrapping_add(times(v, green[2])));
            let b = byte(grey.wrapping_add(times(u, blue[1])));
            *pixel = [(b | g << 8).to_le_bytes(), (r | 0xff00).to_le_bytes()];
        }
    }
}

vectorised! {
    /// `light` has room for three rows.
    fn through_curves(conversion: Conversion, curves: &Curves, samples: [&[i16]; 3], light: &mut [f32], out: &mut [Bgra]) {
        let (red, rest) = light.split_at_mut(out.len());
        let (green, blue) = rest.split_at_mut(out.len());
        for (channel, row) in [(&mut *red, conversion.red), (&mut *green, conversion.green), (&mut *blue, conversion.blue)] {
            for (((value, &y), &u), &v) in channel.iter_mut().zip(samples[0]).zip(samples[1]).zip(samples[2]) {
                *value = mad::<FUSED>(y.into(), row[0], mad::<FUSED>(u.into(), row[1], mad::<FUSED>(v.into(), row[2], row[3])));
            }
        }
        curves.apply([&mut *red, &mut *green, &mut *blue]);
        let byte = |light: f32| srgb::encode::<FUSED>(if light < 1.0 { light } else { 1.0 });
        for (((pixel, &r), &g), &b) in out.iter_mut().zip(&*red).zip(&*green).zip(&*blue) {
            *pixel = (byte(b) | byte(g) << 8 | byte(r) << 16 | 0xff00_0000).to_le_bytes();
        }
    }
}
