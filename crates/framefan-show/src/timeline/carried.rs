//! The times of the sources that play on from clip to clip. They follow from the links that have fired, so a late starter gets the same.

use framefan_time::Visit;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
    time::Duration,
};

/// A source that has played for a day is taken to play through every round of a loop.
const FOR_GOOD: u64 = 86_400_000;

/// By the inputs' keys, those that came into one visit from the clip before.
#[derive(Clone, Default)]
pub(super) struct Carried(BTreeMap<u64, Start>);

/// In milliseconds. When a late starter skips rounds of a loop, the first kind moves along and the second stays.
#[derive(Clone, Copy, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Start {
    BeforeEntry(u64),
    /// The show's time, which an `at` may put before 0.
    At(i64),
}

impl Start {
    fn show_time(self, entered: u64) -> i64 {
        match self {
            Self::BeforeEntry(lead) => entered.cast_signed() - lead.cast_signed(),
            Self::At(time) => time,
        }
    }
}

impl Carried {
    /// For the visit that follows `left` at `time`. Both clips have `keys`.
    pub(super) fn pass_on(&self, keys: impl Iterator<Item = u64>, left: Visit, time: u64) -> Self {
        let start = |key| {
            let began = self.0.get(&key).unwrap_or(&Start::BeforeEntry(left.at)).show_time(left.entered);
            let lead = time.cast_signed().abs_diff(began);
            (key, if lead < FOR_GOOD { Start::BeforeEntry(lead) } else { Start::At(began) })
        };
        Self(keys.map(start).collect())
    }

    /// Each one's own time at the show's `now`.
    pub(super) fn times(&self, entered: Duration, now: Duration) -> impl Iterator<Item = (u64, Duration)> {
        self.0.iter().map(move |(&key, start)| {
            let began = start.show_time(entered.as_millis() as u64);
            let distance = Duration::from_millis(began.unsigned_abs());
            (key, if began < 0 { now + distance } else { now.saturating_sub(distance) })
        })
    }

    /// By their places among the clip's `keys`, since a key depends on where the files lie.
    pub(super) fn save(&self, keys: &[u64]) -> Vec<Option<Start>> {
        keys.iter().map(|key| self.0.get(key).copied()).collect()
    }

    pub(super) fn restored(keys: &[u64], saved: Vec<Option<Start>>) -> Self {
        Self(keys.iter().zip(saved).filter_map(|(&key, start)| Some((key, start?))).collect())
    }

    pub(super) fn hash_into(&self, hasher: &mut impl Hasher) {
        self.0.hash(hasher);
    }
}
