//! Mixes what sources let be heard, and plays it in step with the picture.

#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(not(target_os = "linux"), path = "cpal.rs")]
mod device;
mod mixer;
mod output;
mod playback;
mod routing;
mod settings;
mod tap;

pub(crate) use {mixer::Mixer, output::SoundOutput, routing::Routing, tap::SoundFeed};
pub use {
    output::sound_devices,
    settings::{SoundDevice, SoundSettings},
    tap::SoundTap,
};
