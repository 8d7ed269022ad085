use super::{
    desktop,
    outputs::{OutputSet, Update},
    overlay::Overlays,
    session::Session,
    spec::Wanted,
};
use crate::base::spawn;
use framefan::{Engine, Result, Stats, child::View};
use parking_lot::Mutex;
use std::{
    fmt,
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

const CHECK_INTERVAL: Duration = Duration::from_millis(25);
/// The show file's outputs are looked at on one check in so many.
const CHECKS_PER_LOOK: usize = 4;
const OPENING_POLL: Duration = Duration::from_millis(2);

/// A show with its outputs open. It ends when its last window is closed, on Q or Escape, or when
/// it is stopped. Dropping it closes the outputs, and leaves the engine running.
pub struct RunningShow {
    session: Arc<Session>,
    supervisor: Mutex<Option<JoinHandle<()>>>,
}

impl RunningShow {
    pub(super) fn start(session: Arc<Session>, wanted: Wanted) -> Result<Self> {
        let show = Self { session: session.clone(), supervisor: Mutex::default() };
        let engine = &session.engine;
        let view = wanted.parent.map(|parent| {
            View::attach(engine, parent, wanted.size, |output| {
                wanted.look.onto(output.name(format!("parent {parent}")), framefan::CanvasId::MAIN).route(wanted.route)
            })
        });
        let view = view.transpose()?;
        let mut outputs = OutputSet::new(engine.clone(), wanted, session.show_file.clone());
        let failures = loop {
            match outputs.update(Instant::now()) {
                Update::Opening => std::thread::sleep(OPENING_POLL),
                Update::Applied(failures) => break failures,
                Update::Nothing => break Vec::new(),
            }
        };
        // One output that fails does not stop the others from starting.
        if let Some(error) = failures.first().filter(|_| outputs.is_empty()) {
            return Err(error.clone());
        }
        if outputs.ignores_size() {
            tracing::warn!("the size is not used, since none of the show file's outputs is a window without one");
        }
        desktop::open(&session, outputs.windows())?;
        engine.start_clock();
        *show.supervisor.lock() = Some(spawn("framefan-show", move || supervise(&session, outputs, view))?);
        Ok(show)
    }

    /// The engine, to send commands to or to read.
    pub fn engine(&self) -> &Arc<Engine> {
        &self.session.engine
    }

    /// Waits until the show ends. It fails if the display went away.
    pub fn wait(&self) -> Result<()> {
        loop {
            if let Some(outcome) = self.wait_timeout(Duration::from_secs(3600)) {
                return outcome;
            }
        }
    }

    /// As [`wait`](Self::wait), or `None` if the show is still running after `timeout`.
    pub fn wait_timeout(&self, timeout: Duration) -> Option<Result<()>> {
        let started = Instant::now();
        loop {
            let left = timeout.saturating_sub(started.elapsed());
            let slice = left.min(CHECK_INTERVAL);
            let outcome = self.session.wait(if desktop::serve_here(slice) { Duration::ZERO } else { slice });
            if outcome.is_some() || left == slice {
                return outcome;
            }
        }
    }

    /// Ends the show, from any thread. It does not wait for the outputs to close.
    pub fn stop(&self) {
        self.session.end(Ok(()));
    }

    /// Ends the show, and waits until its outputs are closed.
    pub fn close(&self) {
        self.stop();
        self.supervisor.lock().take().map(JoinHandle::join);
        desktop::close(&self.session);
    }

    /// The engine's statistics or, once the show has ended, those from just before its outputs closed.
    pub fn stats(&self) -> Stats {
        self.session.stats()
    }
}

/// Does what goes by the clock, so that the windows' thread has only events to handle.
fn supervise(session: &Arc<Session>, mut outputs: OutputSet, view: Option<View>) {
    let mut overlays = Overlays::default();
    for check in (0..CHECKS_PER_LOOK).cycle().take_while(|_| session.wait(CHECK_INTERVAL).is_none()) {
        if view.as_ref().is_some_and(|view| view.size().is_err()) {
            session.end(Ok(()));
        }
        if check == 0
            && let Update::Applied(_) = outputs.update(Instant::now())
        {
            desktop::edit(session, outputs.windows());
        }
        overlays.update(session, Instant::now());
    }
    overlays.clear(session);
    desktop::close_soon(session);
}

impl Drop for RunningShow {
    fn drop(&mut self) {
        self.close();
    }
}

impl fmt::Debug for RunningShow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunningShow").finish_non_exhaustive()
    }
}
