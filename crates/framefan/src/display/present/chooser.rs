//! Which windows are presented now.

use super::{
    Pace,
    backend::{Backend, Status},
    entry::Entry,
};
use crate::core::clock;
use framefan_time::hold_until;
use std::{sync::atomic::Ordering::SeqCst, time::Duration};

/// The others wait this long for a window that had an image last time, so that all stay in step.
const GATHER: Duration = Duration::from_millis(2);
/// A window with no image is asked again after half the time that it has had none, within these.
const RETRY: (Duration, Duration) = (Duration::from_micros(250), Duration::from_millis(50));
/// Pictures that a compositor has yet to report on. It does not while a window is hidden.
const MOST_UNREPORTED: u32 = 2;
/// After so many windows in a row with a full queue, the rest are taken to have one too.
const SAMPLE: u32 = 3;

/// Asks windows that were presented together for their next images. They fare alike, and a
/// hundred refusals can take a driver much of a refresh.
#[derive(Default)]
pub(super) struct Asker {
    refusals: u32,
}

impl Asker {
    /// `None` if it was not asked.
    pub(super) fn ask<B: Backend>(&mut self, entry: &mut Entry<B>, backend: &mut B) -> Option<Status> {
        let status = (self.refusals < SAMPLE).then(|| entry.acquire(backend))?;
        self.refusals = if status == Status::Busy { self.refusals + 1 } else { 0 };
        Some(status)
    }
}

/// Looks which queues are full, among the windows whose time for that has come.
pub(super) fn probe<B: Backend>(entries: &mut [Entry<B>], backend: &mut B) {
    let now = clock::now();
    let mut asker = Asker::default();
    for entry in entries {
        if entry.probe_at.take_if(|at| *at <= now).is_some() {
            let has_image = asker.ask(entry, backend).is_some_and(Status::is_ok);
            entry.backlog.observe(!has_image);
        }
    }
}

#[derive(Default)]
pub(super) struct Chooser {
    /// Since when windows that are ready have been waiting for others.
    gathering_since: Option<Duration>,
}

impl Chooser {
    /// Those with a picture and an image, and no vertical blank within the `span` that presenting takes.
    pub(super) fn choose<B: Backend>(
        &mut self,
        entries: &mut [Entry<B>],
        backend: &mut B,
        pace: Pace,
        span: Duration,
    ) -> Vec<usize> {
        let (mut ready, are_all) = find_ready(entries, backend);
        let now = clock::now();
        if !are_all && !ready.is_empty() && now < *self.gathering_since.get_or_insert(now) + GATHER {
            ready.into_iter().for_each(|index| entries[index].not_before = now + RETRY.0);
            return Vec::new();
        }
        self.gathering_since.take_if(|_| !ready.is_empty());

        let describe = |&index: &usize| (entries[index].window.tracker.blanks(now), entries[index].held[1]);
        let mut holds = hold_until(now, span, pace.lead, &Vec::from_iter(ready.iter().map(describe))).into_iter();
        ready.retain(|&index| {
            let entry = &mut entries[index];
            // Once is enough: a second blank would be a wrong report.
            let until = holds.next().flatten().filter(|_| !entry.held[0]);
            entry.held = if until.is_some() { [true; 2] } else { [false, entry.held[0]] };
            entry.not_before = until.unwrap_or_default();
            until.is_none()
        });
        ready
    }
}

/// The windows with a picture and an image, and whether no other is about to join them.
fn find_ready<B: Backend>(entries: &mut [Entry<B>], backend: &mut B) -> (Vec<usize>, bool) {
    let now = clock::now();
    let mut asker = Asker::default();
    let mut ready = Vec::new();
    let mut are_all = true;
    for (index, entry) in entries.iter_mut().enumerate() {
        let Some(size) = entry.offer.as_ref().map(|offer| offer.picture.size()) else { continue };
        let is_expected = |entry: &Entry<B>| entry.starved_since.is_some_and(|since| now < since + GATHER);
        if entry.not_before > now + RETRY.0 / 2 {
            are_all &= !is_expected(entry);
            continue;
        }
        if size != entry.size()
            || entry.window.tracker.gone.load(SeqCst)
            || (now < entry.queued_until && entry.backlog.skips())
        {
            entry.give_up_offer();
            continue;
        }
        let is_hidden = entry.window.feedback.is_some() && entry.window.tracker.in_flight() >= MOST_UNREPORTED;
        let status = match entry.starved_since {
            _ if is_hidden => Some(Status::Busy),
            None => asker.ask(entry, backend),
            Some(_) => Some(entry.acquire(backend)),
        };
        if status.is_some_and(Status::is_ok) {
            entry.starved_since = None;
            ready.push(index);
            continue;
        }
        let starved = status.map_or(Duration::ZERO, |_| now - *entry.starved_since.get_or_insert(now));
        entry.not_before = now + (starved / 2).clamp(RETRY.0, RETRY.1);
        are_all &= status.is_some() && !is_expected(entry);
    }
    (ready, are_all)
}
