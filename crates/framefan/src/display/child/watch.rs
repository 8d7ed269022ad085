#![cfg_attr(not(any(target_os = "linux", windows)), allow(dead_code, reason = "no window system reports here"))]

use crate::core::{Rate, Size};
use parking_lot::Mutex;
use std::time::Duration;

/// How often to look which monitor a view is on. A child is not told when its ancestors move.
pub(super) const MONITOR_INTERVAL: Duration = Duration::from_secs(1);

/// What the window system says of a child window.
pub(crate) enum ChildEvent {
    /// Its size and its monitor's refresh. Once it is gone, it has neither.
    Changed(Size, Option<Rate>),
    /// It has lost its content.
    #[cfg(windows)]
    Exposed,
}

/// Passes one child window's [`ChildEvent`] on.
#[derive(Default)]
pub(crate) struct Watch(Mutex<Known>);

#[derive(Default)]
struct Known {
    size: Size,
    refresh: Option<Rate>,
    is_gone: bool,
    listener: Option<Box<dyn Fn(ChildEvent) + Send>>,
}

impl Watch {
    /// Starts passing things on, beginning with what has happened so far.
    pub(crate) fn connect(&self, listener: impl Fn(ChildEvent) + Send + 'static) {
        let mut known = self.0.lock();
        known.listener = Some(Box::new(listener));
        known.tell();
    }

    /// After this the window system's thread cannot be the one to drop what the listener holds.
    pub(crate) fn disconnect(&self) {
        self.0.lock().listener = None;
    }

    /// `None` once the window is gone.
    pub(crate) fn size(&self) -> Option<Size> {
        let known = self.0.lock();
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
        self.0.lock().listener.iter().for_each(|listener| listener(ChildEvent::Exposed));
    }

    fn update(&self, change: impl FnOnce(&mut Known) -> bool) {
        let mut known = self.0.lock();
        if change(&mut known) {
            known.tell();
        }
    }
}

impl Known {
    fn tell(&self) {
        let (size, refresh) = if self.is_gone { Default::default() } else { (self.size, self.refresh) };
        self.listener.iter().for_each(|listener| listener(ChildEvent::Changed(size, refresh)));
    }
}
