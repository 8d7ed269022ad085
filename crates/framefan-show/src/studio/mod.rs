//! What the console needs to build a show: changes to its files, its media, and stills. Not part of the API.

mod arrays;
mod changes;
mod comments;
mod editor;
mod folder;
mod media;
mod playlist;
mod start;
mod stills;

pub use {
    changes::Change,
    editor::{Document, Editor},
    media::{Media, Upload},
    playlist::Listing,
    start::find_or_start,
    stills::{Stills, Subject},
};
