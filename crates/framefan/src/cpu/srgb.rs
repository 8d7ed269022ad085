//! The sRGB curve as polynomials, which vectorise where table look-ups do not. Each is within
//! 0.2 of an 8-bit step, so every value survives the way there and back.

use super::{Bgra, mad, round_to_byte, vectorised};

/// Linear light from the encoded value in 0..=1, lowest power first.
const DECODE: [f32; 5] = [0.001_143_7, 0.026_461_9, 0.569_806_8, 0.511_651, -0.109_679_2];
/// The encoded value in 0..=255 from the square root of linear light.
const ENCODE: [f32; 5] = [-9.437_56, 369.228_33, -240.983_91, 214.967_56, -78.965_12];
const LINEAR_SLOPE: f32 = 12.92 * 255.0;
/// The encoded value at which the straight part of the curve ends.
const KNEE: f32 = 10.315;

#[inline(always)]
fn polynomial<const FUSED: bool>(terms: [f32; 5], x: f32) -> f32 {
    let step = |sum, term| mad::<FUSED>(sum, x, term);
    step(step(step(step(terms[4], terms[3]), terms[2]), terms[1]), terms[0])
}

#[inline(always)]
fn decode<const FUSED: bool>(encoded: f32) -> f32 {
    let curved = polynomial::<FUSED>(DECODE, encoded * (1.0 / 255.0));
    if encoded < KNEE { encoded * (1.0 / LINEAR_SLOPE) } else { curved }
}

#[inline(always)]
fn encode<const FUSED: bool>(linear: f32) -> u32 {
    let curved = polynomial::<FUSED>(ENCODE, linear.sqrt());
    round_to_byte(if linear < KNEE / LINEAR_SLOPE { linear * LINEAR_SLOPE } else { curved })
}

vectorised! {
    /// Splits pixels into planes of linear light: blue, green, red and, if given, alpha.
    pub(super) fn decode_row(pixels: &[Bgra], planes: &mut [f32]) {
        for (channel, plane) in planes.chunks_exact_mut(pixels.len()).enumerate() {
            let values = pixels.iter().map(|&pixel| ((u32::from_le_bytes(pixel) >> (8 * channel)) & 0xff) as i32 as f32);
            match channel {
                3 => plane.iter_mut().zip(values).for_each(|(out, value)| *out = value * (1.0 / 255.0)),
                _ => plane.iter_mut().zip(values).for_each(|(out, value)| *out = decode::<FUSED>(value)),
            }
        }
    }
}

vectorised! {
    /// The reverse of `decode_row`. Without an alpha plane the pixels are opaque.
    pub(super) fn encode_row(planes: &[f32], pixels: &mut [Bgra]) {
        let (blue, rest) = planes.split_at(pixels.len());
        let (green, rest) = rest.split_at(pixels.len());
        let (red, alpha) = rest.split_at(pixels.len());
        for (((pixel, &blue), &green), &red) in pixels.iter_mut().zip(blue).zip(green).zip(red) {
            let packed = encode::<FUSED>(blue) | encode::<FUSED>(green) << 8 | encode::<FUSED>(red) << 16;
            *pixel = (packed | 0xff00_0000).to_le_bytes();
        }
        for (pixel, &alpha) in pixels.iter_mut().zip(alpha) {
            *pixel = (u32::from_le_bytes(*pixel) & 0x00ff_ffff | round_to_byte(alpha * 255.0) << 24).to_le_bytes();
        }
    }
}

fn scale_light(pixels: &mut [Bgra], factor: impl Fn(f32) -> f32) {
    for pixel in pixels.iter_mut().filter(|pixel| pixel[3] != u8::MAX) {
        let factor = factor(f32::from(pixel[3]) / 255.0);
        for channel in &mut pixel[..3] {
            *channel = encode::<false>((decode::<false>(f32::from(*channel)) * factor).min(1.0)) as u8;
        }
    }
}

pub(crate) fn premultiply(pixels: &mut [Bgra]) {
    scale_light(pixels, |alpha| alpha);
}

pub(crate) fn unpremultiply(pixels: &mut [Bgra]) {
    scale_light(pixels, |alpha| if alpha > 0.0 { alpha.recip() } else { 0.0 });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_decoding_and_encoding() {
        let pixels: Vec<Bgra> = (0..=255).map(|value| [value; 4]).collect();
        let (mut planes, mut back) = (vec![0.0; 1024], vec![[0; 4]; 256]);
        decode_row(&pixels, &mut planes);
        encode_row(&planes, &mut back);
        assert_eq!(back, pixels);
        assert!((planes[188] - 0.5029).abs() < 0.001);
    }
}
