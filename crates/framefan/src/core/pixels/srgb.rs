//! The sRGB curve as polynomials, which vectorise where table look-ups do not. Each is within
//! 0.2 of an 8-bit step, so every value survives the way there and back.

use super::{Bgra, Light};
use crate::core::simd::{mad, round_to_byte, vectorised};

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
pub(crate) fn encode<const FUSED: bool>(linear: f32) -> u32 {
    let curved = polynomial::<FUSED>(ENCODE, linear.sqrt());
    round_to_byte(if linear < KNEE / LINEAR_SLOPE { linear * LINEAR_SLOPE } else { curved })
}

vectorised! {
    /// Returns whether the row is opaque. Alpha takes the curve too, which leaves 255 as it is
    /// and keeps the loop uniform; only other rows need a second pass.
    pub(crate) fn decode_row(pixels: &[Bgra], light: &mut [Light]) -> bool {
        for (out, &value) in light.as_flattened_mut().iter_mut().zip(pixels.as_flattened()) {
            *out = decode::<FUSED>(value.into());
        }
        let opaque = pixels.iter().fold(!0, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 0xff;
        if !opaque {
            light.iter_mut().zip(pixels).for_each(|(out, pixel)| out[3] = f32::from(pixel[3]) * (1.0 / 255.0));
        }
        opaque
    }
}

/// As [`decode_row`], for what lies over something else. The curve leaves an alpha of 255 a hair short of 1.
pub(crate) fn decode_cover(pixels: &[Bgra], light: &mut [Light]) -> bool {
    let is_opaque = decode_row(pixels, light);
    light.iter_mut().take(if is_opaque { pixels.len() } else { 0 }).for_each(|pixel| pixel[3] = 1.0);
    is_opaque
}

vectorised! {
    /// The reverse of `decode_row`.
    pub(crate) fn encode_row(light: &[Light], opaque: bool, pixels: &mut [Bgra]) {
        for (out, &value) in pixels.as_flattened_mut().iter_mut().zip(light.as_flattened()) {
            *out = encode::<FUSED>(value) as u8;
        }
        if !opaque {
            pixels.iter_mut().zip(light).for_each(|(out, light)| out[3] = round_to_byte(light[3] * 255.0) as u8);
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
        let mut light = vec![[0.0; 4]; 256];
        let mut back = vec![[0; 4]; 256];
        assert!(!decode_row(&pixels, &mut light));
        encode_row(&light, false, &mut back);
        assert_eq!(back, pixels);
        assert!((light[188][0] - 0.5029).abs() < 0.001);
    }
}
