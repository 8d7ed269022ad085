//! One clip of a show by itself, to take a picture of.

use super::{plan::Plan, player::Player};
use framefan::{AnySource, Parameter};
use std::{sync::Arc, time::Duration};

impl Plan {
    pub(crate) fn play_clip(&self, name: &str) -> Option<AnySource> {
        self.clip_named(name).map(|clip| self.play_alone(clip, &[]))
    }

    /// What a cue leads to, with the clip's time at which it does. One with no clip changes that which is `on_air`.
    pub(crate) fn play_cue(&self, name: &str, on_air: &str) -> Option<(AnySource, Duration)> {
        let cue = self.cues.iter().find(|cue| cue.name == name)?;
        let (clip, at) = cue
            .link
            .as_ref()
            .map(|link| (link.passage.to, link.passage.at))
            .or(self.clip_named(on_air).zip(Some(0)))?;
        Some((self.play_alone(clip, &cue.state), Duration::from_millis(at)))
    }

    fn play_alone(&self, start: usize, state: &[Parameter]) -> AnySource {
        let plan = Self { start, links: Vec::new(), cues: Vec::new(), scheduled: Vec::new(), ..self.clone() };
        let mut source = AnySource::from(Player::new(Arc::new(plan), None));
        for Parameter { name, value, text, .. } in state {
            match text {
                Some(text) => source.set_text(name, text).ok(),
                None => source.set(name, value).ok(),
            };
        }
        source
    }
}
