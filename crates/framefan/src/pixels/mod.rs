mod recycler;
mod yuv;

pub use yuv::{Matrix, Subsampling, YuvFormat};
pub(crate) use {recycler::Recycler, yuv::Conversion};

use crate::{Error, Result, Size, bitmap::Bitmap, cpu::srgb};
use std::{fmt, ops::Deref, sync::Arc};

/// A picture in memory, sRGB-encoded, with rows from the top and no padding. Clones share it.
#[derive(Clone)]
pub struct Pixels {
    pub(crate) size: Size,
    /// Without one, the bytes are the canvas's own: BGRA, premultiplied in linear light.
    pub(crate) yuv: Option<YuvFormat>,
    pub(crate) bytes: Bytes,
}

#[derive(Clone)]
pub(crate) enum Bytes {
    Heap(Arc<Vec<u8>>),
    /// A window of its size shows it with no further copy.
    Bitmap(Arc<Bitmap>),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            Self::Bitmap(bitmap) => bitmap.bytes(),
        }
    }
}

impl Pixels {
    /// Takes four bytes a pixel, red first, with straight alpha, as image files have them.
    pub fn from_rgba(size: impl Into<Size>, mut bytes: Vec<u8>) -> Result<Self> {
        bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        Self::from_bgra(size, bytes)
    }

    /// Takes four bytes a pixel, blue first, with straight alpha.
    pub fn from_bgra(size: impl Into<Size>, mut bytes: Vec<u8>) -> Result<Self> {
        srgb::premultiply(bytes.as_chunks_mut().0);
        Self::new(size.into(), None, bytes)
    }

    /// Takes the Y, U and V planes, one after the other.
    pub fn from_yuv(size: impl Into<Size>, format: YuvFormat, bytes: Vec<u8>) -> Result<Self> {
        Self::new(size.into(), Some(format), bytes)
    }

    pub(crate) fn new(size: Size, yuv: Option<YuvFormat>, bytes: Vec<u8>) -> Result<Self> {
        size.within(Size::MAX_SIDE)?;
        let needed = yuv.map_or(size.area() * 4, |format| format.frame_bytes(size));
        if bytes.len() != needed {
            return Err(Error::invalid(format!("a {size} picture needs {needed} bytes, not {}", bytes.len())));
        }
        Ok(Self { size, yuv, bytes: Bytes::Heap(Arc::new(bytes)) })
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its own bytes, blue first and premultiplied, unless it is YUV.
    #[doc(hidden)]
    pub fn as_bgra(&self) -> Option<&[u8]> {
        self.yuv.is_none().then_some(&self.bytes)
    }

    /// A copy with four bytes a pixel, red first, and straight alpha.
    pub fn to_rgba(&self) -> Vec<u8> {
        crate::cpu::Rows::from(self).to_rgba()
    }

    /// A copy with three bytes a pixel, red first, over black as a window shows it.
    pub fn to_rgb(&self) -> Vec<u8> {
        let bgra = crate::cpu::Rows::from(self).to_bgra();
        let rgb: Vec<_> = bgra.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect();
        rgb.into_flattened()
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pixels").field("size", &self.size).field("yuv", &self.yuv).finish_non_exhaustive()
    }
}
