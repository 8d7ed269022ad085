//! Images, video and streams, in and out.

mod audio_file;
pub(crate) mod capture;
mod clip;
mod colour;
mod ffmpeg;
mod image;
mod keyboard;
pub(crate) mod listing;
pub mod projector;
mod recorder;
mod recording;
mod sound;
mod stream;
mod video;
mod watched;
pub(crate) mod web;

pub(crate) use {
    self::image::{Still, is_heif, is_image, open_heif, open_image, open_sequence, open_svg, svg_links},
    clip::{ENDS, PLAY},
    colour::{colour_in, open_colour, parse_colour},
    ffmpeg::Input,
    keyboard::Keyboard,
    sound::{AUDIO, Analysis, Capture, SOUND},
    stream::{open_url, stream_state},
    video::open_video,
    watched::watched,
};
pub use {
    capture::cameras,
    ffmpeg::stop_child_processes,
    recorder::Recorder,
    recording::{Codec, Recording, RunningRecording},
    stream::{StreamState, StreamStatus, streams},
};
