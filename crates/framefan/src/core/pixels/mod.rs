//! Pictures in memory, and their colour conversion on the CPU.

mod bitmap;
mod colour;
mod packed;
mod picture;
mod pool;
mod rows;
pub(crate) mod srgb;
mod to_yuv;
mod yuv_format;
mod yuv_row;

pub(crate) use {
    bitmap::Bitmap,
    colour::WHITE_NITS,
    picture::Bytes,
    pool::BufferPool,
    rows::{RowScratch, Rows},
    yuv_format::Plane,
};
pub use {
    colour::{Primaries, Transfer},
    packed::PixelFormat,
    picture::Pixels,
    pool::PixelPool,
    yuv_format::{Matrix, Siting, Subsampling, YuvFormat},
};

#[cfg(target_os = "linux")]
pub(crate) use bitmap::BitmapId;

/// Blue, green, red and alpha: premultiplied in linear light, then sRGB-encoded.
pub(crate) type Bgra = [u8; 4];
/// The same channels in linear light, from 0 to 1.
pub(crate) type Light = [f32; 4];
