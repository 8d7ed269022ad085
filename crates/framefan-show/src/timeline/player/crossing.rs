//! Makes one picture and one sound of the clip that comes and the one that goes.

use super::Player;
use crate::{
    base::discard,
    timeline::{cache::LoadKey, playing::Playing, view::crossfade},
};
use framefan::{Picture, Sound, Step};
use std::time::Duration;

impl Player {
    /// The time since the link that is being crossed fired, and its share of the fade.
    pub(super) fn progress(&self) -> Option<(Duration, f64)> {
        let (link, ..) = self.position.transition()?;
        let since = self.time.saturating_sub(self.current.entered());
        Some((since, since.div_duration_f64(Duration::from_millis(link.passage.fade))))
    }

    pub(super) fn transition_key(&self) -> Option<LoadKey> {
        self.position.transition()?.0.transition.clone().map(LoadKey::Transition)
    }

    pub(super) fn compose(&mut self, step: &mut Step) -> Picture {
        let wanted = self.transition_key();
        self.shader.keep_only(wanted.as_ref(), &mut self.cache, step);

        let is_over = self.progress().is_none() && self.current.picture().is_some();
        self.snapshot
            .take_if(|(_, entered)| is_over || *entered != self.position.sequencer.current().entered)
            .into_iter()
            .for_each(discard);
        self.snapshot_sounds.retain(|_| self.snapshot.is_some());
        let outgoing =
            self.snapshot.as_ref().map(|(snapshot, _)| snapshot).or(self.previous.as_ref().and_then(Playing::picture));
        let pictures = (outgoing.cloned(), self.current.picture().cloned());
        match (pictures, self.progress()) {
            ((Some(from), Some(to)), Some(progress)) => {
                let clips = [from, to];
                let fade = self.position.transition().map_or(0, |(link, ..)| link.passage.fade);
                self.view.fade = Some((self.current.entered(), Duration::from_millis(fade)));
                match wanted.and_then(|key| self.shader.advance(key, &clips, progress, &mut self.cache, step)) {
                    Some(shader) => self.view.show(&shader, Some(clips)),
                    None => self.view.mix(clips, progress.1 as f32, self.position.plan.canvas),
                }
            }
            ((_, Some(only)) | (Some(only), None), _) => self.view.show(&only, None),
            ((None, None), _) => Picture::Unchanged,
        }
    }

    pub(super) fn sounds_on_air(&self) -> Vec<Sound> {
        let previous = self.previous.iter().filter(|_| self.snapshot.is_none()).flat_map(Playing::sounds);
        let progress = self.current.picture().map_or(0.0, |_| self.progress().map_or(1.0, |(_, share)| share));
        crossfade(previous.chain(self.snapshot_sounds.iter().cloned()), self.current.sounds(), progress)
    }

    pub(super) fn act_on_fault(&mut self, step: &Step) {
        let Some((nested, error)) = self.view.take_fault() else { return };
        self.previous.iter_mut().chain([&mut self.current]).for_each(|playing| playing.blame(&nested, &error, step));
        self.shader.blame(&nested, &error, step);
    }
}
