//! Still and animated pictures.

mod animation;
mod decode;
mod heif;
mod icc;
mod sequence;
mod still;
mod svg;

pub(super) use still::Still;
pub(crate) use {
    decode::is_image,
    heif::{is_heif, open_heif},
    sequence::open_sequence,
    svg::open_svg,
};

use crate::base::{has_extension, numbered, unplayable};
use animation::Animation;
use framefan::{AnySource, Result};
use std::path::Path;

/// Opens a file that [is an image](is_image).
pub(crate) fn open_image(path: &Path) -> Result<AnySource> {
    let fail = |cause| unplayable(path.display(), cause);
    match Animation::open(path).map_err(fail)? {
        Some(animation) => super::clip::play(animation),
        None => Ok(Still::new(decode::picture(path).map_err(fail)?).into()),
    }
}

/// Whether a file is a picture that never ends, as far as can be told without decoding it.
pub(crate) fn is_still(path: &Path) -> bool {
    let is_picture =
        has_extension(path, &["svg", "svgz", "heic", "heif"]) || image::ImageFormat::from_path(path).is_ok();
    is_picture && numbered::files(path).is_empty() && !(path.is_file() && animation::is_animated(path))
}
