use crate::base::unplayable;
use framefan::{Gpu, Picture, Pixels, Result, Size, Source, SourceInfo, Step};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::{fs::File, io::BufReader, path::Path};

/// A PNG, JPEG or WebP image.
pub(crate) struct Still {
    pixels: Pixels,
    handed_over: bool,
}

impl Still {
    /// Whether the file's content is one of those formats, whatever its name says. So is a file that
    /// cannot be read, for opening it to say why.
    pub(crate) fn is_one(path: &Path) -> bool {
        let is_known = |format| matches!(format, Some(ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP));
        reader(path).map_or(true, |reader| is_known(reader.format()))
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let fail = |cause: String| unplayable(path.display(), cause);
        let reader = reader(path).map_err(|cause| fail(cause.to_string()))?;
        if reader.format() == Some(ImageFormat::Jpeg) && !jpeg_is_whole(path) {
            return Err(fail("the image is cut off. Copy or export it again".to_owned()));
        }
        let image = decode(reader).map_err(|cause| match cause {
            ImageError::Limits(_) => fail(format!("it is larger than {0}x{0} pixels. Scale it down", Size::MAX_SIDE)),
            cause => fail(format!("the image is damaged or cut off ({cause}). Copy or export it again")),
        })?;
        let pixels = Pixels::from_rgba((image.width(), image.height()), image.into_rgba8().into_raw())?;
        Ok(Self { pixels, handed_over: false })
    }
}

fn reader(path: &Path) -> std::io::Result<ImageReader<BufReader<File>>> {
    ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()
}

fn decode(mut reader: ImageReader<BufReader<File>>) -> image::ImageResult<DynamicImage> {
    let mut limits = image::Limits::no_limits();
    limits.max_image_width = Some(Size::MAX_SIDE);
    limits.max_image_height = Some(Size::MAX_SIDE);
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// The JPEG decoder fills a missing part with grey. This looks for the end marker after the
/// first scan, stepping over the headers because a thumbnail in them has an end of its own.
fn jpeg_is_whole(path: &Path) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let bytes = std::fs::read(path).unwrap_or_default();
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest
        && ![START_OF_SCAN, 0xff].contains(&marker)
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

impl Source for Still {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.pixels.size()).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        let known = std::mem::replace(&mut self.handed_over, true);
        Ok(if known { Picture::Unchanged } else { Picture::Pixels(self.pixels.clone()) })
    }
}
