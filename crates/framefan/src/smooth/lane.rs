//! The thread that makes main frames ahead of their time.

use super::maker::{Main, Maker};
use crate::{Error, Rate, Result, Step, clock, lock};
use framefan_time::Reserve;
use std::{
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

pub(super) struct Lane {
    shared: Arc<(Mutex<State>, Condvar)>,
    thread: Option<std::thread::JoinHandle<()>>,
}

struct State {
    reserve: Reserve,
    /// The least time between the source's pictures.
    spacing: Duration,
    /// The latest tick, and when it is presented.
    asked: Option<(Step, Duration)>,
    ready: Vec<Main>,
    error: Option<Error>,
    /// Nothing has been begun since the start or a cue.
    is_fresh: bool,
    closed: bool,
}

impl State {
    /// The next main frame's step, and how long before its tick it is begun.
    fn next(&mut self, count: &mut u64, now: Duration) -> Option<(Step, Duration)> {
        let (asked, due) = self.asked.as_ref()?;
        // The latest tick has its picture, and the one after it takes its own when that one is presented.
        let open = if self.is_fresh { asked.time } else { asked.time + asked.period };
        let until_due = due.saturating_sub(now);
        let time = self.reserve.next(open, if self.is_fresh { Duration::MAX } else { until_due }, asked.period)?;
        let ahead = time.saturating_sub(asked.time);
        *count = (*count + 1).max(asked.number + ahead.div_duration_f64(asked.period).round() as u64 + 1);
        let step = Step::new(*count - 1, time, asked.period.max(self.spacing));
        self.is_fresh = false;
        Some((
            Step { pointer: asked.pointer, epoch: asked.epoch, ..step },
            (ahead + until_due).saturating_sub(asked.period),
        ))
    }
}

impl Lane {
    /// `depth` main frames are made ahead of the tick at hand.
    pub(super) fn start(maker: Arc<Maker>, depth: u32) -> Result<Self> {
        let (reserve, (spacing, asked, ready, error)) = (Reserve::new(depth - 1, false, None), Default::default());
        let state = State { reserve, spacing, asked, ready, error, is_fresh: true, closed: false };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        let ours = shared.clone();
        let run = move || {
            let ((state, changed), mut count) = (&*ours, 0);
            let mut guard = lock(state);
            while !guard.closed {
                let started = clock::now();
                let Some((step, lead)) = guard.next(&mut count, started) else {
                    guard = changed.wait(guard).unwrap_or_else(PoisonError::into_inner);
                    continue;
                };
                drop(guard);
                let (period, made) = (step.period, maker.make(step, lead));
                guard = lock(state);
                guard.reserve.record(clock::now() - started, period);
                match made {
                    // It began before a cue.
                    Ok(_) if guard.is_fresh => {}
                    Ok(main) => guard.ready.extend(main),
                    Err(error) => (guard.error, guard.asked) = (Some(error), None),
                }
            }
        };
        Ok(Self { thread: Some(crate::spawn("framefan-main", run)?), shared })
    }

    /// Says whether frames are generated between two main frames, and the source's own rate.
    pub(super) fn set_interpolates(&self, interpolates: bool, rate: Option<Rate>) {
        let (mut state, grid) = (lock(&self.shared.0), rate.filter(|_| interpolates));
        state.reserve.set_interpolates(interpolates, grid);
        state.spacing = grid.map(Rate::period).unwrap_or_default();
    }

    /// Throws away the frames that are prepared ahead.
    pub(super) fn discard(&self) {
        let mut state = lock(&self.shared.0);
        state.reserve.discard();
        (state.ready, state.asked, state.is_fresh) = (Vec::new(), None, true);
    }

    /// Names the coming tick, and gives the frames that are done with the cost of the next. It does not wait.
    pub(super) fn collect(&self, step: &Step, due: Duration) -> (Result<Vec<Main>>, Duration) {
        let mut state = lock(&self.shared.0);
        state.asked = Some((step.clone(), due));
        self.shared.1.notify_all();
        (state.error.take().map_or_else(|| Ok(std::mem::take(&mut state.ready)), Err), state.reserve.expected_cost())
    }
}

impl Drop for Lane {
    /// A driver that is still drawing when the process exits may crash it.
    fn drop(&mut self) {
        lock(&self.shared.0).closed = true;
        self.shared.1.notify_all();
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}
