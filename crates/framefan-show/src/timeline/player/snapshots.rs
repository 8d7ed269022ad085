//! A show's place, for the same show on the other machines of a cluster.

use super::Player;
use crate::timeline::{
    cue_list::{CueList, SavedCues},
    position::{Position, SavedPosition, milliseconds},
};
use framefan::Step;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
struct Saved {
    position: SavedPosition,
    cues: SavedCues,
    /// The scheduled clips that were due.
    due: Option<Vec<String>>,
    /// Of the playlists and shows that the clip plays.
    inner: Value,
}

impl Player {
    pub(super) fn snapshot(&self) -> Option<Value> {
        let source = self.current.source().filter(|_| self.is_on_current());
        let saved = Saved {
            position: self.position.save()?,
            cues: self.cue_list.save(),
            due: self.due.as_ref().map(|(_, clips)| clips.clone()),
            inner: source.and_then(|nested| nested.with(|source| source.save())).unwrap_or_default(),
        };
        serde_json::to_value(saved).ok()
    }

    /// Goes back to the snapshot that it has been given, if any,  The clips play on meanwhile.
    pub(super) fn go_back(&mut self, step: &Step) {
        let Some(saved) = self.saved.take() else { return };
        let plan = self.position.plan.clone();
        // A show inside another is handed its snapshot some time later.
        let now = Some(milliseconds(step.time())).filter(|_| !self.is_inner);
        self.scheduled_to = step.time();
        let restored = Saved::deserialize(saved).ok().and_then(|Saved { position, cues, due, inner }| {
            let position = Position::restored(plan.clone(), position, now)?;
            let inner = (!inner.is_null()).then(|| (position.sequencer.current(), inner));
            Some((position, CueList::restored(&plan, cues)?, due.map(|clips| (i64::MIN, clips)), inner))
        });
        (self.position, self.cue_list, self.due, self.saved_inner) =
            restored.unwrap_or_else(|| (Position::new(plan), CueList::default(), None, None));
        if self.current.clip.name == self.position.clip().name {
            let values = self.position.state.starting_values(&self.current.defaults());
            self.position.state.read(values);
        }
        self.has_gone_back = true;
    }

    /// Has the clip on air take what has come of going back.
    pub(super) fn hand_down(&mut self) {
        if std::mem::take(&mut self.has_gone_back) {
            let (state, clip) = (&self.position.state, self.position.clip());
            // A layer's value that is given to it no longer follows its keyframes.
            self.current.apply(state, |name| !clip.owns(name) || state.is_set(name));
        }
        if let Some(nested) = self.current.source()
            && let Some((visit, saved)) = self.saved_inner.take()
            && visit == self.position.sequencer.current()
        {
            nested.with(|source| source.restore(&saved));
        }
    }

    fn is_on_current(&self) -> bool {
        self.current.is(self.position.clip(), self.position.sequencer.current())
    }
}
