use super::{
    Bgra, srgb,
    yuv_format::{Plane, YuvFormat},
    yuv_row::Converter,
};
use crate::core::{Rect, Size};

/// A borrowed picture that is read row by row, so that converting it needs no full-size copy.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    /// The part that is read.
    region: Rect,
    samples: Samples<'a>,
}

#[derive(Clone, Copy)]
enum Samples<'a> {
    /// With the bytes from one row to the next.
    Bgra(&'a [u8], usize),
    Yuv(YuvFormat, [Plane<'a>; 3]),
}

#[derive(Default)]
pub(crate) struct RowScratch {
    converted: Vec<Bgra>,
    converter: Converter,
}

impl<'a> Rows<'a> {
    pub(crate) fn bgra(size: Size, bytes: &'a [u8], stride: usize) -> Self {
        Self { region: Rect::all(size), samples: Samples::Bgra(bytes, stride) }
    }

    pub(super) fn yuv(format: YuvFormat, planes: [Plane<'a>; 3]) -> Self {
        Self { region: Rect::all(planes[0].size), samples: Samples::Yuv(format, planes) }
    }

    pub(crate) fn cropped(self, region: Rect) -> Self {
        Self { region, ..self }
    }

    pub(crate) fn size(self) -> Size {
        self.region.size
    }

    pub(crate) fn row<'s>(self, y: usize, scratch: &'s mut RowScratch) -> &'s [Bgra]
    where
        'a: 's,
    {
        let y = y + self.region.y as usize;
        let columns = self.region.x as usize..(self.region.x + self.region.size.width) as usize;
        match self.samples {
            Samples::Bgra(bytes, stride) => &bytes[y * stride..].as_chunks().0[columns],
            Samples::Yuv(format, planes) => {
                scratch.converted.resize(columns.len(), Bgra::default());
                scratch.converter.convert(format, planes, y, columns, &mut scratch.converted);
                &scratch.converted
            }
        }
    }

    /// Writes a row's columns from `first` on into `out`. YUV is converted straight into it.
    pub(crate) fn copy_row(self, y: usize, first: usize, scratch: &mut RowScratch, out: &mut [Bgra]) {
        let start = self.region.x as usize + first;
        match self.samples {
            Samples::Bgra(..) => out.copy_from_slice(&self.row(y, scratch)[first..][..out.len()]),
            Samples::Yuv(format, planes) => {
                scratch.converter.convert(format, planes, y + self.region.y as usize, start..start + out.len(), out)
            }
        }
    }

    /// Gives each row's BGRA bytes, from the top.
    pub(crate) fn for_each(self, mut take: impl FnMut(&[u8])) {
        let mut scratch = RowScratch::default();
        (0..self.size().height as usize).for_each(|y| take(self.row(y, &mut scratch).as_flattened()));
    }

    /// `bytes` has room for exactly its BGRA rows.
    pub(crate) fn copy_to(self, bytes: &mut [u8]) {
        let mut lines = bytes.chunks_exact_mut(self.size().width as usize * 4);
        self.for_each(|row| lines.next().into_iter().for_each(|line| line.copy_from_slice(row)));
    }

    pub(crate) fn to_bgra(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size().area() * 4);
        self.for_each(|row| bytes.extend_from_slice(row));
        bytes
    }

    /// Red first, with straight alpha.
    pub(crate) fn to_rgba(self) -> Vec<u8> {
        let mut bytes = self.to_bgra();
        let pixels = bytes.as_chunks_mut().0;
        srgb::unpremultiply(pixels);
        pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        bytes
    }
}
