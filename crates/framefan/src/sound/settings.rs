use crate::core::{Error, Result};
use std::time::Duration;

const MOST_CHANNELS: usize = 64;

/// How an [`Engine`](crate::Engine) or a [`Renderer`](crate::Renderer) sounds, for [`Settings::sound`](crate::Settings::sound).
#[derive(Clone, Debug, PartialEq)]
pub struct SoundSettings {
    pub(crate) device: Option<String>,
    pub(crate) channels: Vec<usize>,
    pub(crate) delay: f64,
    pub(crate) volume: f64,
    pub(crate) is_muted: bool,
    pub(crate) blackout_fade: Option<Duration>,
}

/// A place where sound is played or captured, from [`sound_devices`](crate::sound_devices).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoundDevice {
    /// What the system calls it.
    pub name: String,
    /// What people call it.
    pub description: String,
    /// How many it has.
    pub channels: usize,
    /// Whether it captures.
    pub is_input: bool,
}

impl Default for SoundSettings {
    fn default() -> Self {
        Self { device: None, channels: Vec::new(), delay: 0.0, volume: 1.0, is_muted: false, blackout_fade: None }
    }
}

impl SoundSettings {
    /// At full volume, on the system's default device.
    pub fn new() -> Self {
        Self::default()
    }

    /// A device's name, or a part of its name or description. With `none` it is mixed for recordings and shaders alone.
    pub fn device(self, name: impl Into<String>) -> Self {
        Self { device: Some(name.into()), ..self }
    }

    /// The device's channel, from 1, for each speaker of mono, stereo, quad, 5.1 or 7.1. The mix is folded down to those.
    pub fn channels(self, channels: impl Into<Vec<usize>>) -> Self {
        Self { channels: channels.into(), ..self }
    }

    /// Plays it so many seconds later, from -2 to 2, for a display or a loudspeaker that lags.
    pub fn delay(self, delay: f64) -> Self {
        Self { delay, ..self }
    }

    /// The amplitude at the start, from 0 to 1.
    pub fn volume(self, volume: f64) -> Self {
        Self { volume, ..self }
    }

    /// Leaves all sound undecoded, until a [`volume`](crate::Command::volume) command.
    pub fn mute(self, is_muted: bool) -> Self {
        Self { is_muted, ..self }
    }

    /// Makes a blackout of all outputs fade the sound out in this time, and its end fade it in.
    pub fn blackout_fade(self, span: Duration) -> Self {
        Self { blackout_fade: Some(span), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let channels = &self.channels;
        let is_good = |(index, channel)| (1..=MOST_CHANNELS).contains(channel) && !channels[..index].contains(channel);
        Err(Error::invalid(match channels.len() {
            _ if !(0.0..=1.0).contains(&self.volume) => "the volume is from 0 to 1",
            _ if !(-2.0..=2.0).contains(&self.delay) => "the sound's delay is in seconds, from -2 to 2",
            0 | 1 | 2 | 4 | 6 | 8 if channels.iter().enumerate().all(is_good) => return Ok(()),
            _ => "the sound's channels are 1, 2, 4, 6 or 8 different numbers from 1 to 64",
        }))
    }

    pub(super) fn wants_device(&self) -> bool {
        !self.device.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("none"))
    }

    /// The one that it names among `devices`.
    pub(super) fn find<'a>(&self, devices: &'a [SoundDevice]) -> std::result::Result<Option<&'a SoundDevice>, String> {
        let Some(name) = &self.device else { return Ok(None) };
        let outputs = || devices.iter().filter(|device| !device.is_input);
        let has = |text: &str| text.to_lowercase().contains(&name.to_lowercase());
        let exact = outputs().find(|device| [&device.name, &device.description].contains(&name));
        let found = exact.or_else(|| outputs().find(|device| has(&device.name) || has(&device.description)));
        found.map(Some).ok_or_else(|| format!("there is no device '{name:.200}'; `framefan list` has their names"))
    }
}
