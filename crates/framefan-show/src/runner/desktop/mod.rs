//! The windows of running shows.

mod arrange;
mod event_loop;
mod events;
mod key_codes;
mod keys;
mod monitors;
mod tiling;
mod window;
mod window_set;

pub(super) use event_loop::serve_here;
pub use monitors::Monitor;

use super::{session::Session, spec::WindowSpec};
use event_loop::{call, is_in_use, post};
use framefan::Result;
use std::sync::Arc;

/// The desktop's monitors. It fails if there is no display. On macOS, call it on the main thread.
pub fn monitors() -> Result<Vec<Monitor>> {
    call(|_, event_loop| Ok(monitors::all(event_loop)))
}

/// Fails if there is no monitor of that name or index.
pub(crate) fn find_monitor(name: &str) -> Result<()> {
    monitors::find(&monitors()?, name).map(drop)
}

/// Opens a show's first windows, and waits for that. With none, it needs no display.
pub(super) fn open(session: &Arc<Session>, specs: Vec<WindowSpec>) -> Result<()> {
    let session = session.clone();
    if specs.is_empty() {
        Ok(())
    } else {
        call(move |desktop, event_loop| desktop.show(event_loop, session, specs, true))
    }
}

/// Brings a show's windows up to date, and does not wait.
pub(super) fn edit(session: &Arc<Session>, specs: Vec<WindowSpec>) {
    let session = session.clone();
    if is_in_use() || !specs.is_empty() {
        post(move |desktop| {
            let names: Vec<_> = specs.iter().map(|spec| spec.name.clone()).collect();
            let shown =
                desktop.and_then(|(desktop, event_loop)| desktop.show(event_loop, session.clone(), specs, false));
            if let Err(error) = shown {
                session.absent_windows.set(names.iter().map(|name| window_set::absent(name, &error)).collect());
            } else if names.is_empty() {
                session.absent_windows.set(Vec::new());
            }
        });
    }
}

pub(super) fn close_soon(session: &Arc<Session>) {
    let session = session.clone();
    if is_in_use() {
        post(move |desktop| desktop.into_iter().for_each(|(desktop, _)| desktop.close(&session)));
    }
}

pub(super) fn close(session: &Arc<Session>) {
    let session = session.clone();
    if is_in_use() {
        call(move |desktop, _| {
            desktop.close(&session);
            Ok(())
        })
        .ok();
    }
}
