//! The mix for a recorder, which goes by the engine's clock and needs no device.

use super::{
    playback::{Exchange, Playback},
    routing::usual_speakers,
    settings::SoundSettings,
};
use crate::{
    core::{Error, Result},
    source::Sound,
};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};

#[derive(Clone, Default)]
pub(crate) struct SoundFeed(pub(super) Arc<Mutex<Exchange>>);

/// An engine's sound in stereo at [`Sound::RATE`], after its volume.
pub struct SoundTap(Playback);

impl SoundFeed {
    pub(crate) fn peaks(&self) -> [f32; 2] {
        self.0.lock().recent.peaks()
    }

    pub(crate) fn tap(&self, engines: &SoundSettings) -> Result<SoundTap> {
        let settings = SoundSettings { blackout_fade: engines.blackout_fade, ..SoundSettings::new() };
        let playback = Playback::new(&Arc::downgrade(&self.0), &settings, Sound::RATE, &usual_speakers(2));
        playback.map(|playback| SoundTap(playback.beside_the_device())).map_err(Error::invalid)
    }
}

impl SoundTap {
    /// The samples from the engine's time `at` on, which has to be about now and to go on from the last call's.
    pub fn fill(&mut self, samples: &mut [[f32; 2]], at: Duration) {
        if !self.0.fill(samples.as_flattened_mut(), at) {
            samples.fill([0.0; 2]);
        }
    }
}
