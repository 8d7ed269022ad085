//! The thread that keeps a device playing, and finds it again when it has gone.

use super::{
    device,
    playback::{Exchange, Playback},
    routing::usual_speakers,
    settings::{SoundDevice, SoundSettings},
    tap::SoundFeed,
};
use crate::{
    core::{Error, ErrorKind, HealthEntry, Playhead, Result, Subject, clock, spawn},
    source::{RecentSound, Sound},
};
use parking_lot::Mutex;
use std::{
    sync::{Arc, Weak},
    time::Duration,
};

const RETRY_AFTER: Duration = Duration::from_secs(1);
/// With no device, it mixes so many times a second.
const IDLE_BLOCKS: u32 = 100;

/// The devices that play and those that capture. It fails if there is no sound system to ask.
pub fn sound_devices() -> Result<Vec<SoundDevice>> {
    device::all().map_err(|cause| Error::new(ErrorKind::System, cause))
}

/// The render thread's end. The sound's thread starts with the first sound, and ends when this is dropped.
pub(crate) struct SoundOutput {
    settings: SoundSettings,
    exchange: Arc<Mutex<Exchange>>,
    is_started: bool,
}

impl Drop for SoundOutput {
    /// A recorder may outlive the engine, and must not keep its sources.
    fn drop(&mut self) {
        *self.exchange.lock() = Exchange { has_ended: true, ..Exchange::default() };
    }
}

impl SoundOutput {
    pub(crate) fn new(settings: &SoundSettings, SoundFeed(exchange): SoundFeed) -> Self {
        Self { settings: settings.clone(), exchange, is_started: false }
    }

    /// `None` while it is muted.
    pub(crate) fn recent(&self) -> Option<RecentSound> {
        (!self.settings.is_muted).then(|| self.exchange.lock().recent.clone())
    }

    /// Says what is to be heard from now on, and gives what is wrong.
    pub(crate) fn update(
        &mut self,
        sounds: impl FnOnce() -> Vec<Sound>,
        playhead: Option<Playhead>,
        volume: f64,
        is_black: bool,
    ) -> Option<HealthEntry> {
        self.settings.is_muted &= volume == 0.0;
        if self.settings.is_muted {
            return None;
        }
        let sounds = sounds();
        if !self.is_started && sounds.is_empty() {
            return None;
        }
        let mut exchange = self.exchange.lock();
        (exchange.sounds, exchange.playhead) = (sounds.into(), playhead);
        (exchange.volume, exchange.is_black) = (volume, is_black);
        if !std::mem::replace(&mut self.is_started, true) {
            let (shared, settings) = (Arc::downgrade(&self.exchange), self.settings.clone());
            let started = spawn("framefan-sound", move || keep_up(&shared, &settings));
            exchange.device_error = started.err().map(|error| error.to_string());
        }
        let lack = exchange.device_error.as_ref().map(|cause| format!("there is no sound: {cause}"));
        let cause = lack.or(exchange.track_error.as_ref().map(ToString::to_string));
        cause.map(|cause| HealthEntry::new(Subject::Output, "sound").warning(Some(cause)))
    }
}

fn keep_up(exchange: &Weak<Mutex<Exchange>>, settings: &SoundSettings) {
    let open = |rate, speakers: &[_]| Playback::new(exchange, settings, rate, speakers);
    // It goes on mixing, for shaders that listen, and to learn whether anything is being missed.
    let Ok(mut idle) = Playback::new(exchange, &SoundSettings::new(), Sound::RATE, &usual_speakers(1)) else { return };
    idle.is_idle = true;
    let mut samples = [0.0; (Sound::RATE / IDLE_BLOCKS) as usize];
    while let Err(cause) = if settings.wants_device() { device::play(settings, &open) } else { Err(String::new()) } {
        let failed_at = clock::now();
        for block in 0..IDLE_BLOCKS {
            let at = failed_at + RETRY_AFTER * block / IDLE_BLOCKS;
            std::thread::sleep(at.saturating_sub(clock::now()));
            idle.fill(&mut samples, at);
            let Some(exchange) = exchange.upgrade().filter(|exchange| !exchange.lock().has_ended) else { return };
            // The first cause stays, so that there is one warning.
            if idle.has_sounded && settings.wants_device() {
                exchange.lock().device_error.get_or_insert_with(|| cause.clone());
            }
        }
    }
}
