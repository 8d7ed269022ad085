#![cfg_attr(not(any(target_os = "linux", windows)), allow(dead_code, reason = "no window system reports here"))]

use crate::{Engine, OutputId, Rate, Size, lock};
use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

/// How often to look which monitor a view is on. A child is not told when its ancestors move.
pub(super) const MONITOR_INTERVAL: Duration = Duration::from_secs(1);

/// Passes what the window system says of one child window on to the engine.
#[derive(Default)]
pub(super) struct Watch(Mutex<Known>);

#[derive(Default)]
struct Known {
    size: Size,
    refresh: Option<Rate>,
    is_gone: bool,
    output: Option<(Arc<Engine>, OutputId)>,
}

impl Watch {
    /// Starts passing things on, beginning with what has happened so far.
    pub(super) fn connect(&self, engine: Arc<Engine>, output: OutputId) {
        let mut known = lock(&self.0);
        known.output = Some((engine, output));
        known.tell();
    }

    /// After this the window system's thread holds no engine, so it can never be the one to drop it.
    pub(super) fn disconnect(&self) {
        lock(&self.0).output = None;
    }

    /// `None` once the window is gone.
    pub(super) fn size(&self) -> Option<Size> {
        let known = lock(&self.0);
        (!known.is_gone).then_some(known.size)
    }

    pub(super) fn resized(&self, size: Size) {
        self.update(|known| std::mem::replace(&mut known.size, size) != size);
    }

    pub(super) fn found_refresh(&self, refresh: Option<Rate>) {
        self.update(|known| std::mem::replace(&mut known.refresh, refresh) != refresh);
    }

    pub(super) fn destroyed(&self) {
        self.update(|known| !std::mem::replace(&mut known.is_gone, true));
    }

    /// On X11 the engine's own connection hears of this.
    #[cfg(windows)]
    pub(super) fn exposed(&self) {
        if let Some((engine, output)) = &lock(&self.0).output {
            engine.repaint(*output).ok();
        }
    }

    fn update(&self, change: impl FnOnce(&mut Known) -> bool) {
        let mut known = lock(&self.0);
        if change(&mut known) {
            known.tell();
        }
    }
}

impl Known {
    fn tell(&self) {
        let Some((engine, output)) = &self.output else { return };
        let (size, refresh) = if self.is_gone { Default::default() } else { (self.size, self.refresh) };
        if let Err(error) = engine.resize(*output, size).and_then(|()| engine.set_refresh(*output, refresh)) {
            tracing::warn!("a view cannot follow its parent: {error}");
        }
    }
}
