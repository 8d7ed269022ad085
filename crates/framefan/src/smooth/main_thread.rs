//! The thread that makes main frames ahead of their time.

use super::{
    method::Method,
    renderer::{MainFrame, MainFrameRenderer},
};
use crate::{
    core::{Error, Rate, Result, clock, spawn},
    source::Step,
};
use framefan_time::Reserve;
use parking_lot::{Condvar, Mutex};
use std::{sync::Arc, time::Duration};

/// The time that a search on the CPU is given, before its pair is needed.
const SEARCH_TICKS: u32 = 2;

pub(super) struct MainFrameThread {
    shared: Arc<(Mutex<State>, Condvar)>,
    thread: Option<std::thread::JoinHandle<()>>,
}

struct State {
    reserve: Reserve,
    /// The least time between the source's pictures.
    spacing: Duration,
    /// The latest tick, and when it is presented.
    asked: Option<(Step, Duration)>,
    ready: Vec<MainFrame>,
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
        let open = if self.is_fresh { asked.time() } else { asked.time() + asked.period };
        let until_due = due.saturating_sub(now);
        let time = self.reserve.next(open, if self.is_fresh { Duration::MAX } else { until_due }, asked.period)?;
        let ahead = time.saturating_sub(asked.time());
        *count = (*count + 1).max(asked.number + ahead.div_duration_f64(asked.period).round() as u64 + 1);
        let step = asked.at(*count - 1, time, asked.period.max(self.spacing));
        self.is_fresh = false;
        Some((step, (ahead + until_due).saturating_sub(asked.period)))
    }
}

impl MainFrameThread {
    /// `depth` main frames are made ahead of the tick at hand.
    pub(super) fn start(renderer: Arc<MainFrameRenderer>, depth: u32) -> Result<Self> {
        let reserve = Reserve::new(depth - 1, false, None);
        let state = State {
            reserve,
            spacing: Default::default(),
            asked: Default::default(),
            ready: Default::default(),
            error: Default::default(),
            is_fresh: true,
            closed: false,
        };
        let shared = Arc::new((Mutex::new(state), Condvar::new()));
        let ours = shared.clone();
        let run = move || {
            let (state, changed) = &*ours;
            let mut count = 0;
            let mut guard = state.lock();
            while !guard.closed {
                let started = clock::now();
                let Some((step, lead)) = guard.next(&mut count, started) else {
                    changed.wait(&mut guard);
                    continue;
                };
                drop(guard);
                let period = step.period;
                let made = renderer.make(step, lead);
                guard = state.lock();
                guard.reserve.record(clock::now() - started, period);
                match made {
                    // It began before a cue.
                    Ok(_) if guard.is_fresh => {}
                    Ok(main) => guard.ready.extend(main),
                    Err(error) => {
                        guard.error = Some(error);
                        guard.asked = None;
                    }
                }
            }
        };
        Ok(Self { thread: Some(spawn("framefan-main", run)?), shared })
    }

    /// Says how frames are generated, and the source's own rate.
    pub(super) fn follow(&self, method: &Method, rate: Option<Rate>) {
        let mut state = self.shared.0.lock();
        let interpolates = method.interpolates();
        state.reserve.set_margin(if method.flows_on_cpu() { SEARCH_TICKS } else { 0 });
        let grid = rate.filter(|_| interpolates);
        state.reserve.set_interpolates(interpolates, grid);
        state.spacing = grid.map(Rate::period).unwrap_or_default();
    }

    /// Throws away the frames that are prepared ahead.
    pub(super) fn discard(&self) {
        let mut state = self.shared.0.lock();
        state.reserve.discard();
        state.ready = Vec::new();
        state.asked = None;
        state.is_fresh = true;
    }

    /// Names the coming tick, and gives the frames that are done with the cost of the next. It does not wait.
    pub(super) fn collect(&self, step: &Step, due: Duration) -> (Result<Vec<MainFrame>>, Duration) {
        let mut state = self.shared.0.lock();
        state.asked = Some((step.clone(), due));
        self.shared.1.notify_all();
        (state.error.take().map_or_else(|| Ok(std::mem::take(&mut state.ready)), Err), state.reserve.expected_cost())
    }
}

impl Drop for MainFrameThread {
    /// A driver that is still drawing when the process exits may crash it.
    fn drop(&mut self) {
        self.shared.0.lock().closed = true;
        self.shared.1.notify_all();
        self.thread.take().map(std::thread::JoinHandle::join);
    }
}
