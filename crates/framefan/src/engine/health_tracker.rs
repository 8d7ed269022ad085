//! Opens and closes problems, from what is wrong at each look. It reads no clock.

use crate::core::{Health, HealthEntry, HealthState, Subject};
use std::time::Duration;

/// What has made no progress for this long hangs.
const HUNG_AFTER: Duration = Duration::from_secs(2);
/// No more than this counts from one look to the next, since a suspended process has not hung.
const LONGEST_GAP: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct HealthTracker(pub Health);

#[derive(Debug, PartialEq)]
pub(super) enum HealthChange {
    /// It is new, or has another cause.
    Opened(HealthEntry),
    /// As it was.
    Closed(HealthEntry),
}

/// Tells when a count has stopped going up.
#[derive(Default)]
pub(super) struct Stall {
    count: Option<u64>,
    looked_at: Duration,
    lasted: Duration,
}

impl HealthTracker {
    /// Of entries with one subject and name, the worst counts.
    pub(super) fn update(&mut self, mut entries: Vec<HealthEntry>, unix_time: f64) -> Vec<HealthChange> {
        entries.sort_by(|a, b| key(a).cmp(&key(b)).then(b.state.cmp(&a.state)));
        entries.dedup_by(|a, b| key(a) == key(b));
        let mut changes = Vec::new();
        for entry in &mut entries {
            let known = find(&self.0.entries, entry).filter(|known| known.state == entry.state);
            entry.since = known.map_or(unix_time, |known| known.since);
            if entry.state != HealthState::Ok && known.is_none_or(|known| known.cause != entry.cause) {
                changes.push(HealthChange::Opened(entry.clone()));
            }
        }
        let is_over = |known: &&HealthEntry| find(&entries, known).is_none_or(|entry| entry.state == HealthState::Ok);
        changes.extend(self.0.problems().filter(is_over).cloned().map(HealthChange::Closed));
        self.0.entries = entries;
        changes
    }
}

fn key(entry: &HealthEntry) -> (Subject, &str) {
    (entry.subject, &entry.name)
}

fn find<'a>(sorted: &'a [HealthEntry], like: &HealthEntry) -> Option<&'a HealthEntry> {
    sorted.binary_search_by(|entry| key(entry).cmp(&key(like))).ok().map(|index| &sorted[index])
}

impl Stall {
    /// `count` is `None` while no progress is expected.
    pub(super) fn is_hung(&mut self, count: Option<u64>, now: Duration) -> bool {
        let gap = now.saturating_sub(std::mem::replace(&mut self.looked_at, now)).min(LONGEST_GAP);
        let is_same = std::mem::replace(&mut self.count, count) == count && count.is_some();
        self.lasted = if is_same { self.lasted + gap } else { Duration::ZERO };
        self.lasted >= HUNG_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_opens_once_keeps_its_time_and_closes_also_when_its_subject_goes() {
        let clip = |cause: Option<&str>| HealthEntry::new(Subject::Source, "clip").failing(cause);
        let mut tracker = HealthTracker::default();
        let looks = [
            vec![clip(None)],
            vec![clip(None), clip(Some("a"))],
            vec![clip(Some("a"))],
            vec![clip(Some("b"))],
            vec![clip(None)],
            vec![clip(Some("c"))],
            vec![],
        ];
        let told =
            looks.into_iter().zip(0..).flat_map(|(entries, time)| tracker.update(entries, time.into())).map(|change| {
                match change {
                    HealthChange::Opened(entry) => format!("+{} {}", entry.cause.unwrap(), entry.since),
                    HealthChange::Closed(entry) => format!("-{} {}", entry.cause.unwrap(), entry.since),
                }
            });
        assert_eq!(Vec::from_iter(told), ["+a 1", "+b 1", "-b 1", "+c 5", "-c 5"]);
    }

    #[test]
    fn a_hang_is_told_within_three_seconds_and_a_suspension_is_none() {
        let mut stall = Stall::default();
        let mut look = |count, millis| stall.is_hung(count, Duration::from_millis(millis));
        assert_eq!((0..30).position(|tenth| look(Some(1), tenth * 100)), Some(20));
        assert!(!look(Some(2), 3000) && !look(Some(2), 600_000));
        assert!((0..50).all(|tenth| !look(None, 600_000 + tenth * 100)));
    }
}
