//! Still and animated pictures.

mod animation;
mod decode;
mod heif;
mod icc;
mod sequence;
mod still;
mod svg;

pub(crate) use {
    decode::is_image,
    heif::{is_heif, open_heif},
    sequence::open_sequence,
    svg::{open_svg, svg_links},
};
pub(crate) use {
    decode::{explain_within, limits},
    still::Still,
};

use crate::base::unplayable;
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
