use super::{
    bitmap::Bitmap,
    rows::Rows,
    srgb,
    yuv_format::{Plane, YuvFormat},
};
use crate::core::{Error, Fit, Layout, Result, Size};
use std::{fmt, ops::Deref, sync::Arc};

/// A picture in memory, sRGB-encoded, with rows from the top. Clones share it.
#[derive(Clone)]
pub struct Pixels {
    pub(crate) size: Size,
    /// Without one, the bytes are the canvas's own: BGRA, premultiplied in linear light.
    pub(crate) yuv: Option<YuvFormat>,
    pub(crate) bytes: Bytes,
    /// Each YUV plane's offset and stride, in bytes. BGRA has no padding.
    planes: [(usize, usize); 3],
    /// The size that it stands for, if that is not its own.
    pub(crate) stands_for: Option<Size>,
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
        Self::premultiplied(size.into(), bytes)
    }

    /// Takes the Y, U and V planes, one after the other.
    pub fn from_yuv(size: impl Into<Size>, format: YuvFormat, bytes: Vec<u8>) -> Result<Self> {
        let size = size.into().within(Size::MAX_SIDE)?;
        check_length(size, format.frame_bytes(size), &bytes)?;
        Ok(Self::of_yuv(size, format, Arc::new(bytes)))
    }

    /// `bytes` are the three planes with no padding, for exactly `size`.
    pub(super) fn of_yuv(size: Size, format: YuvFormat, bytes: Arc<Vec<u8>>) -> Self {
        let [luma, chroma, _] = format
            .plane_sizes(size)
            .map(|plane| (plane.area() * format.sample_bytes(), plane.width as usize * format.sample_bytes()));
        let planes = [(0, luma.1), (luma.0, chroma.1), (luma.0 + chroma.0, chroma.1)];
        Self { size, yuv: Some(format), bytes: Bytes::Heap(bytes), planes, stands_for: None }
    }

    /// Takes the Y, U and V planes where they lie in `bytes`, with no copy. Each begins at its
    /// offset, and has its stride from one row to the next, both in bytes.
    pub fn from_planes(
        size: impl Into<Size>,
        format: YuvFormat,
        bytes: Vec<u8>,
        offsets: [usize; 3],
        strides: [usize; 3],
    ) -> Result<Self> {
        let size = size.into().within(Size::MAX_SIDE)?;
        let planes = [0, 1, 2].map(|index| (offsets[index], strides[index]));
        for (plane, (offset, stride)) in format.plane_sizes(size).into_iter().zip(planes) {
            check_rows(plane, format.sample_bytes(), stride, bytes.len().saturating_sub(offset))?;
        }
        Ok(Self { size, yuv: Some(format), bytes: Bytes::Heap(Arc::new(bytes)), planes, stands_for: None })
    }

    /// Takes the canvas's own bytes.
    pub(crate) fn premultiplied(size: Size, bytes: Vec<u8>) -> Result<Self> {
        check_length(size.within(Size::MAX_SIDE)?, size.area() * 4, &bytes)?;
        Ok(Self::of(size, Bytes::Heap(Arc::new(bytes))))
    }

    /// `bytes` are the canvas's own, for exactly `size`.
    pub(crate) fn of(size: Size, bytes: Bytes) -> Self {
        Self { size, yuv: None, bytes, planes: Default::default(), stands_for: None }
    }

    /// Y, U and V, unless it is BGRA.
    pub(crate) fn planes(&self) -> Option<[Plane<'_>; 3]> {
        let format = self.yuv?;
        let sizes = format.plane_sizes(self.size);
        Some([0, 1, 2].map(|index| {
            let size = sizes[index];
            let (offset, stride) = self.planes[index];
            let row_bytes = size.width as usize * format.sample_bytes();
            let bytes = &self.bytes[offset..][..stride * (size.height as usize - 1) + row_bytes];
            Plane { size, bytes, row_bytes, stride }
        }))
    }

    pub(crate) fn rows(&self) -> Rows<'_> {
        match self.yuv.zip(self.planes()) {
            Some((format, planes)) => Rows::yuv(format, planes),
            None => Rows::bgra(self.size, &self.bytes, self.size.width as usize * 4),
        }
    }

    /// Marks it as a picture of another `size`: one that was made at the size at which it is
    /// [shown](crate::Step::shown_size), or whose pixels are not square. It takes that size's shape and
    /// place, and is scaled to each output straight from its own pixels.
    pub fn standing_for(self, size: impl Into<Size>) -> Result<Self> {
        Ok(Self { stands_for: Some(size.into().within(Size::MAX_SIDE)?), ..self })
    }

    /// The size that it [stands for](Self::standing_for), and else its own.
    pub fn natural_size(&self) -> Size {
        self.stands_for.unwrap_or(self.size)
    }

    /// Whether they are clones.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(&*self.bytes, &*other.bytes)
    }

    /// It looks at every pixel of BGRA.
    pub(crate) fn is_opaque(&self) -> bool {
        let is_run_opaque =
            |run: &[[u8; 4]]| run.iter().fold(!0, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 0xff;
        self.yuv.is_some() || self.bytes.as_chunks().0.chunks(1024).all(is_run_opaque)
    }

    /// How it is fitted into a canvas.
    pub(crate) fn layout(&self, canvas: Size) -> Layout {
        Layout::new(self.natural_size(), canvas, Fit::Fit).with_source(self.size)
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Its own bytes with no copy, unless it is YUV: blue first, and premultiplied in linear light.
    pub fn as_bgra(&self) -> Option<&[u8]> {
        self.yuv.is_none().then_some(&self.bytes)
    }

    /// A copy with four bytes a pixel, red first, and straight alpha.
    pub fn to_rgba(&self) -> Vec<u8> {
        self.rows().to_rgba()
    }

    /// A copy with three bytes a pixel, red first, over black as a window shows it.
    pub fn to_rgb(&self) -> Vec<u8> {
        let bgra = self.rows().to_bgra();
        let rgb: Vec<_> = bgra.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect();
        rgb.into_flattened()
    }
}

fn check_length(size: Size, needed: usize, bytes: &[u8]) -> Result<()> {
    if bytes.len() != needed {
        return Err(Error::invalid(format!("a {size} picture needs {needed} bytes, not {}", bytes.len())));
    }
    Ok(())
}

/// Refuses rows that overlap, or that do not fit into `length` bytes. The last needs no padding.
pub(super) fn check_rows(size: Size, pixel_bytes: usize, stride: usize, length: usize) -> Result<()> {
    let row = size.width as usize * pixel_bytes;
    let needed = stride.saturating_mul(size.height as usize - 1).saturating_add(row);
    if stride < row {
        Err(Error::invalid(format!("the stride is {stride} bytes, but a row has {row}")))
    } else if length < needed {
        Err(Error::invalid(format!("a {size} frame needs {needed} bytes, not {length}")))
    } else if u32::try_from(stride).is_err() {
        Err(Error::invalid(format!("a stride of {stride} bytes is past the limit of 4 GiB")))
    } else {
        Ok(())
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pixels").field("size", &self.size).field("yuv", &self.yuv).finish_non_exhaustive()
    }
}
