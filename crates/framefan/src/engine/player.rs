//! One canvas's source, as the render thread plays it.

use super::status::CanvasStatus;
use crate::{
    core::{Action, CommandHandle, ErrorKind, Result, Waker},
    gpu::CommandBatch,
    source::{AnySource, Canvas, Step},
};
use std::time::Duration;

/// What has failed is left alone this long, so that it cannot flood the log.
pub(super) const RETRY_AFTER: Duration = Duration::from_millis(250);

pub(super) struct Player {
    pub source: AnySource,
    waker: Waker,
    /// The engine's count of steps at its own first.
    first_step: Option<u64>,
    /// The costs of the frames that were finished since its last step, by its own step numbers.
    finished: Vec<(u64, Duration)>,
    /// A paused show is drawn once more, after a command or on a new device.
    is_stale: bool,
    /// The source has yet to be prepared for a new device.
    is_unprepared: bool,
    retry_at: Option<Duration>,
    /// Whether this tick has brought a new picture.
    outcome: Result<bool>,
}

impl Player {
    pub(super) fn new(source: AnySource, waker: Waker) -> Self {
        Self {
            source,
            waker,
            first_step: None,
            finished: Vec::new(),
            is_stale: false,
            // The device may have been replaced since the caller prepared it.
            is_unprepared: true,
            retry_at: None,
            outcome: Ok(false),
        }
    }

    pub(super) fn obey(&mut self, action: &Action, time: Duration, handle: CommandHandle) -> Result<()> {
        self.is_stale = true;
        self.source.obey(action, time, handle)
    }

    /// The show's time that a command leads to, if it moves that. A timeline moves its own clip.
    pub(super) fn seek_target(&self, action: &Action, now: Duration, tick: Duration) -> Option<Duration> {
        let Action::Navigate(navigation) = action else { return None };
        self.source.timeline().is_none().then(|| navigation.target(now, self.source.info().rate, tick))?
    }

    /// It gets a step even in a pause.
    pub(super) fn make_stale(&mut self) {
        self.is_stale = true;
    }

    /// Its live source has a picture, so a failure is over.
    pub(super) fn wake(&mut self) {
        self.retry_at = None;
    }

    pub(super) fn change_device(&mut self) {
        self.is_stale = true;
        self.is_unprepared = true;
        self.retry_at = None;
    }

    pub(super) fn record_cost(&mut self, step: u64, cost: Duration) {
        self.finished.extend(self.first_step.and_then(|first| step.checked_sub(first)).map(|own| (own, cost)));
    }

    pub(super) fn is_due(&self, canvas: &Canvas, is_paused: bool, now: Duration) -> bool {
        (!is_paused || self.is_stale || canvas.lacks_picture()) && self.retry_at.is_none_or(|at| now >= at)
    }

    /// Takes the source's picture for `step`. Returns whether that is a new one.
    pub(super) fn step(
        &mut self,
        canvas: &mut Canvas,
        batch: &mut CommandBatch,
        step: &mut Step,
        now: Duration,
    ) -> bool {
        let serial = canvas.serial();
        step.number -= *self.first_step.get_or_insert(step.number);
        step.pointer = canvas.pointer;
        step.live.waker = Some(self.waker.clone());
        step.live.finished = std::mem::take(&mut self.finished);
        let updated = self.prepare(batch).and_then(|()| canvas.update(batch, &mut self.source, step));
        self.is_stale &= updated.is_err() || step.live.is_pending;
        self.retry_at = updated.is_err().then_some(now + RETRY_AFTER);
        // Windows need some picture, to be on the screen and to carry a notice.
        if serial == 0
            && updated.as_ref().is_err_and(|error| matches!(error.kind(), ErrorKind::NoSignal | ErrorKind::Sharing))
        {
            canvas.show_nothing();
        }
        self.outcome = updated.map(|()| canvas.serial() != serial);
        canvas.serial() != serial
    }

    fn prepare(&mut self, batch: &CommandBatch) -> Result<()> {
        if self.is_unprepared {
            self.source.prepare(&batch.gpu)?;
            self.is_unprepared = false;
        }
        Ok(())
    }

    /// Ends its tick, in which the rest of the engine's work came to `shared`.
    pub(super) fn report(&mut self, shared: &Result<()>, status: &mut CanvasStatus) {
        match std::mem::replace(&mut self.outcome, Ok(false)).and_then(|is_new| shared.clone().map(|()| is_new)) {
            // A live source can be back with nothing new to show.
            Ok(false) if self.retry_at.is_none() => {
                drop(status.error.take_if(|error| error.kind() == ErrorKind::NoSignal))
            }
            Ok(false) => {}
            Ok(true) => status.error = None,
            Err(error) => status.error = Some(error),
        }
    }
}
