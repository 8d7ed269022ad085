//! A position as a cluster's snapshot has it.

use super::Position;
use crate::timeline::{
    carried::{Carried, Start},
    plan::Plan,
    state::{self, SavedValues, State},
};
use framefan_time::{Sequencer, Visit};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

/// Times are the show's milliseconds.
#[derive(Serialize, Deserialize)]
pub(in crate::timeline) struct SavedPosition {
    clip: String,
    entered: u64,
    at: u64,
    hold: Option<u64>,
    state: SavedValues,
    carried: Vec<Option<Start>>,
    kept: BTreeMap<String, SavedValues>,
}

impl Position {
    /// `None` during a transition, or while a cue waits.
    pub(in crate::timeline) fn save(&self) -> Option<SavedPosition> {
        let (clip, Visit { entered, at, .. }) = (self.clip(), self.sequencer.current());
        (self.transition().is_none() && self.waiting.is_empty()).then(|| SavedPosition {
            clip: clip.name.clone(),
            entered,
            at,
            hold: self.sequencer.hold(),
            state: self.state.save(&clip.state, |name| clip.owns(name)),
            carried: self.carried[0].save(&clip.shared),
            kept: self.kept.iter().map(|(clip, values)| (clip.clone(), state::save(values.iter()))).collect(),
        })
    }

    /// `now` is when it was saved. Without that, it goes on from the beginning of its visit.
    pub(in crate::timeline) fn restored(plan: Arc<Plan>, saved: SavedPosition, now: Option<u64>) -> Option<Self> {
        let now = now.unwrap_or(saved.entered);
        let clip = plan.clip_named(&saved.clip)?;
        let mut sequencer =
            Sequencer::new(plan.passages(), Visit { clip, entered: saved.entered.min(now), at: saved.at }, now);
        sequencer.hold_until(saved.hold.unwrap_or(0));
        Some(Self {
            sequencer,
            state: State::restored(&plan.clips[clip].state, saved.state),
            carried: [Carried::restored(&plan.clips[clip].shared, saved.carried), Carried::default()],
            kept: saved.kept.into_iter().map(|(clip, values)| (clip, state::restored(values))).collect(),
            ..Self::new(plan)
        })
    }
}
