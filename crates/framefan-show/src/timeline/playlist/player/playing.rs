//! An item that is on air.

use crate::timeline::playlist::finder::{Choice, Finder};
use framefan::{Error, NestedSource, Sound, Step};
use std::{sync::Arc, time::Duration};

pub(super) struct Playing {
    pub choice: Choice,
    pub nested: Arc<NestedSource>,
    pub entered: Duration,
    /// Its own time then.
    pub at: Duration,
    pub fade: Duration,
    pub has_failed: bool,
}

impl Playing {
    pub(super) fn length(&self) -> Option<Duration> {
        self.nested.info().duration.filter(|_| !self.choice.item.is_picture())
    }

    pub(super) fn time(&self, show: Duration) -> Duration {
        show.saturating_sub(self.entered) + self.at
    }

    pub(super) fn sounds(&self) -> impl Iterator<Item = Sound> {
        self.nested.sounds().into_iter().map(|sound| sound.once(self.length().is_some()).shifted(self.at, self.entered))
    }

    /// A video stops on its last picture.
    pub(super) fn advance(&mut self, finder: &Finder, step: &mut Step) {
        let last =
            self.length().zip(self.nested.info().rate).map(|(length, rate)| length.saturating_sub(rate.period() / 2));
        let time = self.time(step.time()).min(last.unwrap_or(Duration::MAX));
        if !self.has_failed
            && let Err(error) = self.nested.advance_to(time, step, last.is_some())
        {
            self.fail(finder, &error);
        }
    }

    pub(super) fn fail(&mut self, finder: &Finder, error: &Error) {
        self.has_failed = true;
        finder.blame(&self.choice, error);
    }
}
