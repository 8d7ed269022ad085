//! The options for sound.

use crate::args::SoundArgs;
use framefan::SoundSettings;
use framefan_show::timeline::ShowFile;

impl SoundArgs {
    /// The options come before a show file's settings. Any other source sounds if it does so `by_default`.
    pub(crate) fn settings(&self, show_file: Option<&ShowFile>, by_default: bool) -> SoundSettings {
        let given = show_file.map_or(by_default.then(SoundSettings::new), ShowFile::sound);
        let is_asked_for = self.volume.is_some() || self.audio_device.is_some() || !self.audio_channels.is_empty();
        let is_muted = self.mute || (given.is_none() && !is_asked_for);
        let mut settings = given.unwrap_or_default().mute(is_muted);
        settings = self.audio_device.iter().fold(settings, SoundSettings::device);
        settings = self.volume.into_iter().fold(settings, SoundSettings::volume);
        settings = self.audio_delay.into_iter().fold(settings, SoundSettings::delay);
        settings = self.blackout_fade.into_iter().fold(settings, SoundSettings::blackout_fade);
        if self.audio_channels.is_empty() { settings } else { settings.channels(self.audio_channels.clone()) }
    }
}
