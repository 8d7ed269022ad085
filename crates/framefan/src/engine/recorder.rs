use super::status::Status;
use crate::{
    core::{Error, RecorderState, Result, clock::Clock},
    sound::{SoundSettings, SoundTap},
};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};

/// A recorder's place in an engine's [`State`](crate::State), where commands turn it on and off. Dropping it gives that up.
pub struct RecorderHandle {
    name: String,
    status: Arc<Mutex<Status>>,
    clock: Arc<dyn Clock>,
    sound: SoundSettings,
}

impl RecorderHandle {
    pub(super) fn new(
        state: RecorderState,
        status: Arc<Mutex<Status>>,
        clock: Arc<dyn Clock>,
        sound: SoundSettings,
    ) -> Result<Self> {
        let name = state.name.clone();
        let recorders = &mut status.lock().show.recorders;
        if recorders.iter().any(|other| other.name == name) {
            return Err(Error::invalid(format!("another output is called '{name}'")));
        }
        recorders.push(state);
        Ok(Self { name, status: status.clone(), clock, sound })
    }

    /// Whether it is meant to be running.
    pub fn is_on(&self) -> bool {
        self.status.lock().show.recorders.iter().any(|own| own.name == self.name && own.is_on)
    }

    /// Says which file it writes.
    pub fn set_file(&self, file: &str) {
        let recorders = &mut self.status.lock().show.recorders;
        recorders.iter_mut().filter(|own| own.name == self.name).for_each(|own| own.file = Some(file.to_owned()));
    }

    /// The clock that [timed](crate::Output::timed) pictures and the sound go by.
    pub fn now(&self) -> Duration {
        self.clock.now()
    }

    /// A new tap of the engine's sound.
    pub fn sound(&self) -> Result<SoundTap> {
        let feed = self.status.lock().sound.clone();
        feed.tap(&self.sound)
    }
}

impl Drop for RecorderHandle {
    fn drop(&mut self) {
        self.status.lock().show.recorders.retain(|own| own.name != self.name);
    }
}
