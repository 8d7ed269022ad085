//! A show's `[sound]` table.

use framefan::SoundSettings;
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;

/// Where and how loud a show sounds. It is read at the start only.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SoundOutput {
    /// With false, the show is as silent as one of version 1, and the other keys do not count.
    pub enabled: Option<bool>,
    /// A device's name in `framefan list`, or a part of it. The default is the system's.
    pub device: Option<String>,
    /// The device's channel, from 1, for each speaker of mono, stereo, quad, 5.1 or 7.1.
    #[serde(default)]
    pub channels: Vec<usize>,
    /// Plays it so many seconds later, from -2 to 2.
    #[serde(default)]
    pub delay: f64,
    /// The amplitude at the start, from 0 to 1.
    pub volume: Option<f64>,
    /// The seconds in which a blackout fades the sound out. Without it, the sound goes on.
    pub blackout_fade: Option<f64>,
}

impl SoundOutput {
    pub(super) fn settings(&self) -> Result<SoundSettings, String> {
        let settings =
            SoundSettings::new().channels(self.channels.clone()).delay(self.delay).volume(self.volume.unwrap_or(1.0));
        let settings = self.device.iter().fold(settings, SoundSettings::device);
        framefan::Settings::new().sound(settings.clone()).check().map_err(|error| error.to_string())?;
        let fade = self.blackout_fade.map(Duration::try_from_secs_f64).transpose();
        Ok(fade.map_err(|_| "blackout_fade is in seconds")?.into_iter().fold(settings, SoundSettings::blackout_fade))
    }
}
