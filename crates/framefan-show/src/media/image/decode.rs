//! One image file's pixels.

use super::icc::Profile;
use crate::base::has_extension;
use framefan::{Pixels, Size};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, RgbaImage};
use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

/// Enough for several frames of any camera.
const LOOKED_AT: u64 = 16 << 20;

/// Whether the file's content is a format that is read here, whatever its name says. So is a file
/// that cannot be read, for opening it to say why.
pub(crate) fn is_image(path: &Path) -> bool {
    reader(path).map_or(true, |reader| match reader.format() {
        Some(ImageFormat::Jpeg) => !is_motion_jpeg(path),
        format => format.is_some_and(|format| format.reading_enabled()),
    })
}

pub(super) fn reader(path: &Path) -> io::Result<ImageReader<BufReader<File>>> {
    let mut reader = ImageReader::new(BufReader::new(File::open(path)?)).with_guessed_format()?;
    reader.limits(limits(Size::MAX_SIDE));
    Ok(reader)
}

pub(crate) fn limits(side: u32) -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_image_width = Some(side);
    limits.max_image_height = Some(side);
    limits
}

/// Upright, and in sRGB.
pub(super) fn picture(path: &Path) -> Result<Pixels, String> {
    let reader = reader(path).map_err(|cause| cause.to_string())?;
    if reader.format() == Some(ImageFormat::Jpeg) && !jpeg_is_whole(path) {
        return Err("the image is cut off. Copy or export it again".to_owned());
    }
    let is_linear = reader.format() == Some(ImageFormat::OpenExr);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let orientation = decoder.orientation().map_err(explain)?;
    let profile = Profile::read(decoder.icc_profile().ok().flatten());
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    image.apply_orientation(orientation);
    pixels(if is_linear { encoded(image) } else { image.into_rgba8() }, profile.as_ref())
}

pub(super) fn pixels(mut image: RgbaImage, profile: Option<&Profile>) -> Result<Pixels, String> {
    profile.inspect(|profile| profile.to_srgb(&mut image));
    Pixels::from_rgba(image.dimensions(), image.into_raw()).map_err(|error| error.to_string())
}

pub(super) fn explain(error: ImageError) -> String {
    explain_within(Size::MAX_SIDE, error)
}

pub(crate) fn explain_within(side: u32, error: ImageError) -> String {
    match error {
        ImageError::Limits(_) => format!("it is larger than {side}x{side} pixels. Scale it down"),
        ImageError::Unsupported(cause) => format!("this kind of image cannot be read ({cause}). Export it as PNG"),
        cause => format!("the image is damaged or cut off ({cause}). Copy or export it again"),
    }
}

/// EXR holds linear light, multiplied by its alpha. What is brighter than white is clipped.
fn encoded(image: DynamicImage) -> RgbaImage {
    let light = image.into_rgba32f();
    RgbaImage::from_fn(light.width(), light.height(), |x, y| {
        let [red, green, blue, alpha] = light.get_pixel(x, y).0;
        let alpha = alpha.clamp(0.0, 1.0);
        let [red, green, blue] = [red, green, blue].map(|value| match (value / alpha.max(1e-6)).clamp(0.0, 1.0) {
            dark @ ..=0.003_130_8 => dark * 12.92,
            value => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        });
        [red, green, blue, alpha].map(|value| (value * 255.0).round() as u8).into()
    })
}

/// Pictures one after the other, as a camera records them. A photo may have a few more inside it,
/// and then says so.
fn is_motion_jpeg(path: &Path) -> bool {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(LOOKED_AT).read_to_end(&mut bytes)).ok();
    let is_photo = bytes.windows(4).take(1 << 17).any(|mark| mark == b"MPF\0" || mark == b"Exif");
    let mut joints = bytes.windows(5).filter(|joint| *joint == [0xff, 0xd9, 0xff, 0xd8, 0xff]);
    has_extension(path, &["mjpeg", "mjpg"]) || (!is_photo && joints.nth(1).is_some())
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
