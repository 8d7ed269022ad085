use crate::timeline::ShowFile;
use framefan::{Command, Engine, Result, Route, Stats};
use parking_lot::{Condvar, Mutex};
use std::{
    sync::{Arc, OnceLock, atomic::AtomicBool},
    time::Duration,
};

/// What the threads of one running show share.
pub(super) struct Session {
    pub engine: Arc<Engine>,
    pub show_file: Option<ShowFile>,
    pub route: Option<Route>,
    pub shows_hud: AtomicBool,
    /// Its first window's, once it has had one.
    pub scale_factor: OnceLock<f64>,
    /// How it ended, and the statistics from before the outputs went.
    end: Mutex<Option<(Result<()>, Stats)>>,
    ended: Condvar,
}

impl Session {
    pub(super) fn new(engine: Arc<Engine>, show_file: Option<ShowFile>, route: Option<Route>, shows_hud: bool) -> Self {
        Self {
            engine,
            show_file,
            route,
            shows_hud: shows_hud.into(),
            scale_factor: OnceLock::new(),
            end: Mutex::default(),
            ended: Condvar::new(),
        }
    }

    /// The first outcome stands.
    pub(super) fn end(&self, outcome: Result<()>) {
        self.end.lock().get_or_insert_with(|| (outcome, self.engine.stats()));
        self.ended.notify_all();
    }

    /// How it ended, if it does within `span`.
    pub(super) fn wait(&self, span: Duration) -> Option<Result<()>> {
        let mut end = self.end.lock();
        self.ended.wait_while_for(&mut end, |end| end.is_none(), span);
        end.as_ref().map(|(outcome, _)| outcome.clone())
    }

    pub(super) fn stats(&self) -> Stats {
        self.end.lock().as_ref().map_or_else(|| self.engine.stats(), |(_, stats)| stats.clone())
    }

    /// Adding and removing windows takes many round trips, which are slow while pictures flow.
    pub(super) fn while_paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_paused = self.engine.state().paused;
        self.engine.send(Command::pause(true)).ok();
        let done = work();
        self.engine.send(Command::pause(was_paused)).ok();
        done
    }
}
