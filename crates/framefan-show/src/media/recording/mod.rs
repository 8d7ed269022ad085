//! Records or streams a running show, at a constant rate and with its sound.

mod encoder;
mod matroska;
mod place;
mod running;
mod settings;
mod slots;
mod take;

pub use {
    running::RunningRecording,
    settings::{Codec, Recording},
};
