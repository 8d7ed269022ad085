//! The files that line a projector up, for a [`Calibration`]. An error names the file and, in text, the line.

mod mpcdi;

use super::image::{explain_within, limits};
use framefan::{Calibration, Error, ErrorKind, Lut, Mask, Mesh, Result, Size};
use image::{GenericImageView, ImageReader};
use std::{io::Cursor, path::Path};

/// A PFM of a 4K projector's every pixel has 106 MB.
const LARGEST_FILE: u64 = 256 << 20;

/// Reads a 1D or 3D `.cube` file.
pub fn open_lut(path: impl AsRef<Path>) -> Result<Lut> {
    open(path.as_ref(), parse)
}

/// Reads an image that is white where the picture shows, and black or transparent where it does not.
pub fn open_mask(path: impl AsRef<Path>) -> Result<Mask> {
    open(path.as_ref(), mask)
}

/// Reads one of Paul Bourke's warp files, or an MPCDI file of the 2D profile with its blend maps.
/// If that has several regions, `region` says which.
pub fn open_mesh(path: impl AsRef<Path>, region: Option<&str>) -> Result<Calibration> {
    open_mesh_for(path.as_ref(), region, "")
}

/// Without a `region`, it takes the one that is called like the `output`.
pub(crate) fn open_mesh_for(path: &Path, region: Option<&str>, output: &str) -> Result<Calibration> {
    open(path, |bytes| match bytes {
        [b'P', b'K', ..] => mpcdi::read(bytes, region, output),
        _ if region.is_some() => Err("only an MPCDI file has regions".to_owned()),
        _ => parse::<Mesh>(bytes).map(|mesh| Calibration::new().mesh(mesh)),
    })
}

fn open<T>(path: &Path, read: impl FnOnce(&[u8]) -> Result<T, String>) -> Result<T> {
    let bytes = match path.metadata() {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Err("there is no such file".to_owned()),
        Ok(found) if !found.is_file() => Err("it is not a plain file".to_owned()),
        Ok(found) if found.len() > LARGEST_FILE => Err("it is past the limit of 256 MiB".to_owned()),
        _ => std::fs::read(path).map_err(|cause| cause.to_string()),
    };
    bytes
        .and_then(|bytes| read(&bytes))
        .map_err(|cause| Error::new(ErrorKind::Source, format!("cannot use {}: {cause}", path.display())))
}

/// Titles and comments come in any encoding, and are not needed.
fn parse<T: std::str::FromStr<Err = Error>>(bytes: &[u8]) -> Result<T, String> {
    if bytes.contains(&0) {
        return Err("it is not plain text. Save it as UTF-8".to_owned());
    }
    String::from_utf8_lossy(bytes).parse().map_err(|error: Error| error.to_string())
}

/// Its values as they are, with all their bits.
fn mask(bytes: &[u8]) -> Result<Mask, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| cause.to_string())?;
    reader.limits(limits(Mask::MAX_SIDE));
    let image = reader.decode().map_err(|cause| explain_within(Mask::MAX_SIDE, cause))?;
    let size = Size::from(image.dimensions());
    let image = image.into_rgba16();
    let level = |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(|part| f32::from(part) / 65_535.0);
        [red, green, blue].map(|part| part * alpha)
    };
    Mask::image(size, level).map_err(|error| error.to_string())
}
