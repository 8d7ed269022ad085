//! Keeps an engine's health and writes its log, apart from the render thread, which may hang.

use super::{
    CanvasId,
    distributor::OutputRegistry,
    health_tracker::{HealthChange, HealthTracker, Stall},
    status::{Note, Status},
};
use crate::core::{Health, HealthEntry, HealthState, Incident, OutcomeState, Subject, unix_time};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    fmt,
    sync::{
        Arc, Weak,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::Duration,
};

const INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Monitor {
    status: Arc<Mutex<Status>>,
    registry: Arc<OutputRegistry>,
    observed: Mutex<Observations>,
}

#[derive(Default)]
struct Observations {
    tracker: HealthTracker,
    turns: Stall,
    frames: Stall,
    outputs: Vec<(CanvasId, HealthEntry)>,
    reported: Vec<Weak<Mutex<Vec<HealthEntry>>>>,
}

/// Tells an engine of what it cannot see for itself, such as a monitor that is missing. Dropping
/// it takes that back. From [`Engine::reporter`](crate::Engine::reporter).
pub struct Reporter(Arc<Mutex<Vec<HealthEntry>>>);

impl Reporter {
    /// Replaces all that it has told.
    pub fn set(&self, entries: Vec<HealthEntry>) {
        *self.0.lock() = entries;
    }
}

impl fmt::Debug for Reporter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Reporter").field(&self.0.lock()).finish()
    }
}

impl Monitor {
    pub(super) fn new(status: Arc<Mutex<Status>>, registry: Arc<OutputRegistry>) -> Self {
        Self { status, registry, observed: Mutex::default() }
    }

    pub(super) fn reporter(&self) -> Reporter {
        let entries = Arc::default();
        self.observed.lock().reported.push(Arc::downgrade(&entries));
        Reporter(entries)
    }

    /// Returns when it is told to stop.
    pub(super) fn run(&self, notes: &Receiver<Note>) {
        let mut due = Duration::ZERO;
        loop {
            let now = self.registry.clock.now();
            if now >= due {
                self.look();
                due = now + INTERVAL;
            }
            match notes.recv_timeout(due - now) {
                Ok(Note::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Ok(Note::Held(is_held)) => self.registry.rest_meters(is_held),
                Ok(note) => self.log(note),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    /// Brings the health up to date.
    pub(super) fn look(&self) -> Health {
        let observed = &mut *self.observed.lock();
        let clock = &self.registry.clock;
        if let Some(outputs) = self.registry.health() {
            observed.outputs = outputs;
        }
        observed.reported.retain(|entries| entries.strong_count() > 0);
        let mut entries: Vec<_> = observed.outputs.iter().map(|(_, entry)| entry.clone()).collect();
        entries.extend(observed.reported.iter().filter_map(Weak::upgrade).flat_map(|reported| reported.lock().clone()));
        let names: BTreeMap<_, _> =
            observed.outputs.iter().rev().map(|(canvas, entry)| (*canvas, &*entry.name)).collect();

        let status = self.status.lock();
        for (id, canvas) in &status.canvases {
            let name = if *id == CanvasId::MAIN {
                "main canvas".to_owned()
            } else {
                format!("canvas of {}", names.get(id).unwrap_or(&"no output"))
            };
            let own = HealthEntry::new(Subject::Source, name).failing(canvas.error.as_ref());
            let worst = if canvas.is_unseen { HealthState::Warning } else { HealthState::Failing };
            entries.extend(
                [own]
                    .into_iter()
                    .chain(canvas.health.iter().cloned())
                    .map(|entry| HealthEntry { state: entry.state.min(worst), ..entry }),
            );
        }
        let progress = status.progress;
        let now = clock.now();
        let stalls = [
            (
                observed.turns.is_hung(Some(progress.turns).filter(|&turns| turns > 0), now),
                "the render thread hangs, in a source or a driver",
            ),
            (
                observed.frames.is_hung((progress.submitted > progress.finished).then_some(progress.finished), now),
                "the GPU does not finish its frame; a shader may be in an endless loop",
            ),
        ];
        entries.push(
            HealthEntry::new(Subject::Engine, "pictures")
                .failing(stalls.into_iter().find_map(|(is_hung, cause)| is_hung.then_some(cause))),
        );
        observed
            .tracker
            .update(entries, unix_time(clock.wall()))
            .into_iter()
            .for_each(|change| status.note(Note::Health(change)));
        observed.tracker.0.clone()
    }

    fn log(&self, note: Note) {
        let now = unix_time(self.registry.clock.wall());
        match note {
            Note::Health(HealthChange::Opened(HealthEntry { subject, name, state, cause, .. })) => {
                let cause = cause.unwrap_or_default();
                match state {
                    HealthState::Failing => tracing::error!(event = "problem", %subject, name, "{cause}"),
                    _ => tracing::warn!(event = "problem", %subject, name, "{cause}"),
                }
            }
            Note::Health(HealthChange::Closed(HealthEntry { subject, name, since, .. })) => {
                tracing::info!(event = "recovery", %subject, name, "the problem of {subject} '{name}' is over, after {:.1} s", now - since);
            }
            Note::Incident(error) => tracing::error!(event = "incident", "{error}"),
            Note::Clip(clip) => tracing::info!(event = "clip", clip, "clip '{clip}' is on air"),
            Note::Command(outcome) if outcome.state == OutcomeState::Refused => {
                self.status.lock().show.record(&outcome, now);
                tracing::warn!(event = "command", id = outcome.id, "{outcome}");
            }
            Note::Command(outcome) if outcome.state == OutcomeState::Applied && outcome.reason.is_some() => {
                tracing::warn!(event = "command", id = outcome.id, "{outcome}");
            }
            Note::Command(outcome) => tracing::info!(event = "command", id = outcome.id, "{outcome}"),
            Note::Held(_) | Note::Stop => {}
        }
    }
}

/// The open problems among the incidents of the last minute.
pub(super) fn errors(mut incidents: Vec<Incident>, health: &Health, now: f64) -> Vec<Incident> {
    const KEPT_SECONDS: f64 = 60.0;
    const MOST: usize = 20;
    incidents.retain(|incident| now - incident.unix_time < KEPT_SECONDS);
    incidents.extend(
        health
            .problems()
            .map(|entry| Incident { unix_time: entry.since, message: entry.cause.clone().unwrap_or_default() }),
    );
    incidents.sort_by(|a, b| a.unix_time.total_cmp(&b.unix_time));
    incidents.split_off(incidents.len().saturating_sub(MOST))
}
