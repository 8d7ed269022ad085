//! Video files and streams.

mod decoder;
mod player;
mod probe;
mod run;

pub(crate) use player::Video;
