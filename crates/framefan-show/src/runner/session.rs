use crate::timeline::ShowFile;
use framefan::{Engine, Reporter, Result, Route, Stats};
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
    is_locked: bool,
    /// Tells of the windows that are not open.
    pub absent_windows: Reporter,
    /// Its first window's, once it has had one.
    pub scale_factor: OnceLock<f64>,
    /// How it ended, and the statistics from before the outputs went.
    end: Mutex<Option<(Result<()>, Stats)>>,
    ended: Condvar,
}

impl Session {
    pub(super) fn new(
        engine: Arc<Engine>,
        show_file: Option<ShowFile>,
        route: Option<Route>,
        shows_hud: bool,
        is_locked: bool,
    ) -> Self {
        Self {
            absent_windows: engine.reporter(),
            is_locked,
            engine,
            show_file,
            route,
            shows_hud: shows_hud.into(),
            scale_factor: OnceLock::new(),
            end: Mutex::default(),
            ended: Condvar::new(),
        }
    }

    pub(super) fn is_locked(&self) -> bool {
        self.is_locked || self.show_file.as_ref().is_some_and(ShowFile::is_locked)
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
        let _hold = self.engine.hold_time();
        work()
    }
}
