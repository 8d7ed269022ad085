//! Images, video and streams, in and out.

mod clip;
mod colour;
mod ffmpeg;
mod image;
pub(crate) mod listing;
mod recorder;
mod stream;
mod video;
mod watched;

pub(crate) use {
    self::image::{is_heif, is_image, open_heif, open_image, open_sequence, open_svg, svg_links},
    clip::{ENDS, PLAY},
    colour::{colour_in, open_colour, parse_colour},
    ffmpeg::Input,
    stream::{open_url, stream_state},
    video::open_video,
    watched::watched,
};
pub use {
    ffmpeg::stop_child_processes,
    recorder::Recorder,
    stream::{StreamState, StreamStatus, streams},
};
