//! Sound from files and devices, and as shaders see it.

mod analysis;
mod capture;
mod track;

pub(super) use track::{Origin, Track};
pub(crate) use {
    analysis::{Analysis, SOUND},
    capture::Capture,
};

/// Of files that hold sound alone.
pub(crate) const AUDIO: &[&str] =
    &["aac", "aif", "aiff", "flac", "m4a", "mka", "mp3", "oga", "ogg", "opus", "wav", "wma"];
