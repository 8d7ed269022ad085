use super::colour::{Colour, Primaries, Transfer};
use crate::core::Size;

/// How planar video samples are laid out and what they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct YuvFormat {
    subsampling: Subsampling,
    matrix: Matrix,
    full_range: bool,
    ten_bit: bool,
    siting: Siting,
    pub(crate) colour: Colour,
}

/// Where a chroma sample lies among the luma samples that share it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Siting {
    /// On the left column and midway between the rows, as in most video.
    #[default]
    Left,
    /// In the middle, as in JPEG.
    Center,
    /// On the top left sample, as in most HDR.
    TopLeft,
}

/// How many luma samples share one pair of chroma samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subsampling {
    /// Two across and two down.
    Yuv420,
    /// Two across.
    Yuv422,
    /// None.
    Yuv444,
}

/// The standard that relates YUV to RGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Matrix {
    /// Standard definition and JPEG.
    Bt601,
    /// High definition.
    Bt709,
    /// Ultra high definition, with non-constant luminance.
    Bt2020,
}

/// Takes raw samples to encoded RGB in 0..=1: each channel is `y, u, v, 1` dotted with its row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion {
    pub red: [f32; 4],
    pub green: [f32; 4],
    pub blue: [f32; 4],
}

/// One plane's samples.
#[derive(Clone, Copy)]
pub(crate) struct Plane<'a> {
    /// In samples.
    pub size: Size,
    /// From the first sample to the last.
    pub bytes: &'a [u8],
    /// The bytes of one row's samples.
    pub row_bytes: usize,
    /// The bytes from one row to the next.
    pub stride: usize,
}

impl<'a> Plane<'a> {
    /// Past the bottom, it gives the last row.
    pub(crate) fn row(self, y: usize) -> &'a [u8] {
        &self.bytes[y.min(self.size.height as usize - 1) * self.stride..][..self.row_bytes]
    }
}

impl YuvFormat {
    /// One byte a sample, in limited range (16 to 235).
    pub fn new(subsampling: Subsampling, matrix: Matrix) -> Self {
        Self { subsampling, matrix, full_range: false, ten_bit: false, siting: Siting::Left, colour: Colour::PLAIN }
    }

    /// Whether samples use their whole range, as in JPEG.
    pub fn full_range(self, full_range: bool) -> Self {
        Self { full_range, ..self }
    }

    /// Whether samples are 10 bits, each in the low bits of two little-endian bytes.
    pub fn ten_bit(self, ten_bit: bool) -> Self {
        Self { ten_bit, ..self }
    }

    /// Where the chroma samples lie.
    pub fn siting(self, siting: Siting) -> Self {
        Self { siting, ..self }
    }

    /// How the values stand for light.
    pub fn transfer(self, transfer: Transfer) -> Self {
        Self { colour: Colour { transfer, ..self.colour }, ..self }
    }

    /// The colours of red, green and blue.
    pub fn primaries(self, primaries: Primaries) -> Self {
        Self { colour: Colour { primaries, ..self.colour }, ..self }
    }

    /// For HDR, the brightest light in the video, in cd/m². The default is 1000.
    pub fn peak(self, nits: u16) -> Self {
        Self { colour: Colour { peak_nits: nits.min(10_000), ..self.colour }, ..self }
    }

    /// Whether chroma lies between the luma samples, across and down.
    pub(crate) fn is_centred(self) -> (bool, bool) {
        let (across, down) = self.halved();
        (across && self.siting == Siting::Center, down && self.siting != Siting::TopLeft)
    }

    /// The bytes in one picture of `size`. Odd sides round the chroma planes up.
    pub fn frame_bytes(self, size: Size) -> usize {
        (size.area() + 2 * self.chroma_size(size).area()) * self.sample_bytes()
    }

    pub(crate) fn sample_bytes(self) -> usize {
        1 + usize::from(self.ten_bit)
    }

    /// Whether chroma is halved across, and down.
    pub(crate) fn halved(self) -> (bool, bool) {
        (self.subsampling != Subsampling::Yuv444, self.subsampling == Subsampling::Yuv420)
    }

    fn chroma_size(self, size: Size) -> Size {
        let (across, down) = self.halved();
        Size::new(size.width.div_ceil(1 + u32::from(across)), size.height.div_ceil(1 + u32::from(down)))
    }

    /// The sizes of Y, U and V, in samples.
    pub(super) fn plane_sizes(self, size: Size) -> [Size; 3] {
        [size, self.chroma_size(size), self.chroma_size(size)]
    }

    pub(crate) fn conversion(self) -> Conversion {
        let (red_share, blue_share) = match self.matrix {
            Matrix::Bt601 => (0.299, 0.114),
            Matrix::Bt709 => (0.2126, 0.0722),
            Matrix::Bt2020 => (0.2627, 0.0593),
        };
        let unit = if self.ten_bit { 4.0 } else { 1.0 };
        let (black, luma_span, chroma_span) = match self.full_range {
            true => (0.0, 256.0 * unit - 1.0, 256.0 * unit - 1.0),
            false => (16.0 * unit, 219.0 * unit, 224.0 * unit),
        };
        let row = |u: f32, v: f32| {
            let offset = -black / luma_span - (u + v) * 128.0 * unit / chroma_span;
            [1.0 / luma_span, u / chroma_span, v / chroma_span, offset]
        };
        let red_v = 2.0 * (1.0 - red_share);
        let blue_u = 2.0 * (1.0 - blue_share);
        let green_share = 1.0 - red_share - blue_share;
        Conversion {
            red: row(0.0, red_v),
            green: row(-blue_u * blue_share / green_share, -red_v * red_share / green_share),
            blue: row(blue_u, 0.0),
        }
    }
}
