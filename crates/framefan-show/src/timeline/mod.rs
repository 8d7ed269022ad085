//! Shows: clips, the links between them, and outputs. A show file holds the same [`Show`].
//!
//! ```
//! use framefan_show::timeline::{Clip, Link, Show};
//!
//! let show = Show::new()
//!     .clip("intro", Clip::new("testcard"))
//!     .clip("main", Clip::new("nebula"))
//!     .link(Link::new("intro", "main").when("time >= 3").fade(0.5));
//! let source = show.play()?;
//! # Ok::<(), framefan::Error>(())
//! ```

mod cache;
mod calibration;
mod carried;
mod condition;
mod cue;
mod cue_list;
mod edit;
mod excerpt;
pub(crate) mod file;
mod graph;
mod hints;
pub(crate) mod keys;
mod layer;
mod layer_plan;
mod layer_text;
mod logic;
mod media_check;
mod midi;
mod mixer;
mod model;
mod nesting;
mod osc;
mod output_keys;
pub(crate) mod outputs;
mod page_state;
pub(crate) mod plan;
mod playback;
pub(crate) mod player;
mod playing;
pub(crate) mod playlist;
mod position;
pub(crate) mod problems;

mod reading;
mod recipe;
pub(crate) mod references;
pub(crate) mod review;
mod show_file;
mod sound;
mod state;
mod transition;
mod value;
mod view;
mod warnings;

pub use {
    cue::Cue,
    layer::{Effect, Keyframe, Layer},
    midi::MidiMapping,
    model::{Clip, Inherit, Link, Show},
    osc::{OscMessage, OscValue},
    output_keys::{Blend, MaskSource, MeshSource, Output},
    outputs::{Destination, Placement},
    show_file::ShowFile,
    sound::SoundOutput,
    value::Value,
};

use crate::base::{Openers, has_extension};
use std::ffi::OsStr;

pub(crate) const EXTENSIONS: &[&str] = &["toml"];
/// The newest version of the show file's format. Each earlier one keeps its meaning.
const VERSION: u32 = 2;

/// Whether a source is a show file, by its name.
pub(crate) fn is_show(source: &OsStr, openers: Openers) -> bool {
    has_extension(source.as_ref(), EXTENSIONS) && openers.is_file(source)
}
