//! A playlist's place, for the same playlist on the other machines of a cluster.

use super::{MOST_LATE, Playing, Playlist};
use crate::timeline::playlist::finder::Direction;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::Duration;

/// A snapshot is a few seconds old at most, and items may be short.
const KEPT: usize = 64;

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Saved {
    place: String,
    round: i64,
    entered: Duration,
    at: Duration,
}

impl Playing {
    fn save(&self) -> Saved {
        Saved { place: self.choice.item.place.clone(), round: self.choice.round, entered: self.entered, at: self.at }
    }
}

impl Playlist {
    pub(super) fn snapshot(&self) -> Option<Value> {
        serde_json::to_value(self.current.as_ref().filter(|_| self.request.is_none())?.save()).ok()
    }

    pub(super) fn note_played(&mut self) {
        self.played.truncate(KEPT);
        self.current.iter().for_each(|current| self.played.push_front(current.save()));
    }

    /// One that it has been through changes nothing.
    pub(super) fn take_snapshot(&mut self, saved: &Value) {
        let Some(saved) = Saved::deserialize(saved).ok().filter(|saved| !self.played.contains(saved)) else { return };
        match &mut self.current {
            Some(own) if (&own.choice.item.place, own.choice.round) == (&saved.place, saved.round) => {
                if (own.entered + saved.at).abs_diff(saved.entered + own.at) > MOST_LATE {
                    own.nested.mark_seek();
                }
                (own.entered, own.at) = (saved.entered, saved.at);
            }
            _ => {
                self.agreed = Some([saved.entered, saved.at]);
                self.request =
                    Some((Direction::At(saved.place, saved.round), Some(Duration::ZERO), Default::default()));
                self.search_anew();
            }
        }
    }
}
