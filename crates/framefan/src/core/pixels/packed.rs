//! Other programs' arrays of pixels.

use super::picture::{Pixels, check_rows};
use crate::core::{Result, Size};

/// The bytes of one pixel, in memory order. Colour is sRGB, and alpha is straight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Red, green, blue, alpha.
    Rgba,
    /// Blue, green, red, alpha.
    Bgra,
    /// Red, green, blue.
    Rgb,
    /// Blue, green, red.
    Bgr,
    /// Blue, green, red and a byte that is ignored.
    Bgrx,
    /// One grey level.
    Gray,
}

impl Pixels {
    /// Copies rows that are `stride` bytes apart or, with `None`, have no padding.
    pub fn from_packed(
        size: impl Into<Size>,
        format: PixelFormat,
        bytes: &[u8],
        stride: Option<usize>,
    ) -> Result<Self> {
        let size = size.into().within(Size::MAX_SIDE)?;
        let bgra = match format {
            PixelFormat::Rgba => convert(size, bytes, stride, |[red, green, blue, alpha]| [blue, green, red, alpha]),
            PixelFormat::Bgra => convert(size, bytes, stride, |pixel| pixel),
            PixelFormat::Rgb => convert(size, bytes, stride, |[red, green, blue]| [blue, green, red, 255]),
            PixelFormat::Bgr => convert(size, bytes, stride, |[blue, green, red]| [blue, green, red, 255]),
            PixelFormat::Bgrx => convert(size, bytes, stride, |[blue, green, red, _]| [blue, green, red, 255]),
            PixelFormat::Gray => convert(size, bytes, stride, |[level]| [level, level, level, 255]),
        };
        Self::from_bgra(size, bgra?)
    }
}

fn convert<const N: usize>(
    size: Size,
    bytes: &[u8],
    stride: Option<usize>,
    to_bgra: impl Fn([u8; N]) -> [u8; 4],
) -> Result<Vec<u8>> {
    let row = size.width as usize * N;
    let stride = stride.unwrap_or(row);
    check_rows(size, N, stride, bytes.len())?;
    let mut converted = Vec::with_capacity(size.area());
    for line in bytes.chunks(stride).take(size.height as usize) {
        converted.extend(line[..row].as_chunks().0.iter().map(|&pixel| to_bgra(pixel)));
    }
    Ok(converted.into_flattened())
}
