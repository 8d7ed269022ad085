//! What the windows' events do to their shows. Nothing here draws.

use super::window_set::WindowSet;
use crate::runner::{session::Session, spec::WindowSpec};
use framefan::{Command, Error, Result};
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::{Duration, Instant},
};
use winit::{
    event::{ElementState, KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    keyboard::Key,
    window::WindowId,
};

/// winit does not tell when a monitor comes or goes.
const MONITOR_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Desktop {
    shows: Vec<WindowSet>,
    monitors_due: Option<Instant>,
}

impl Desktop {
    /// Gives a show these windows, whether or not it has had any.
    pub(super) fn show(
        &mut self,
        event_loop: &ActiveEventLoop,
        session: Arc<Session>,
        specs: Vec<WindowSpec>,
        is_start: bool,
    ) -> Result<()> {
        match self.shows.iter_mut().find(|show| Arc::ptr_eq(&show.session, &session)) {
            Some(show) => {
                show.want(specs);
                show.refresh(event_loop);
            }
            None if specs.is_empty() => {}
            None => self.shows.push(WindowSet::open(event_loop, session, specs, is_start)?),
        }
        Ok(())
    }

    pub(super) fn close(&mut self, session: &Arc<Session>) {
        self.shows.retain(|show| !Arc::ptr_eq(&show.session, session));
    }

    pub(super) fn fail(&mut self, error: &Error) {
        self.shows.drain(..).for_each(|show| show.session.end(Err(error.clone())));
    }

    pub(super) fn watch_monitors(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        if self.monitors_due.take_if(|due| now >= *due).is_some() {
            self.shows.iter_mut().filter(|show| show.has_pinned()).for_each(|show| show.refresh(event_loop));
        }
        let is_needed = self.shows.iter().any(WindowSet::has_pinned);
        self.monitors_due = is_needed.then(|| self.monitors_due.unwrap_or(now + MONITOR_INTERVAL));
        event_loop.set_control_flow(self.monitors_due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    pub(super) fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let found = self
            .shows
            .iter_mut()
            .find_map(|show| Some((show.open.iter().position(|own| own.window.id() == id)?, show)));
        let Some((index, show)) = found else { return };
        let window = &mut show.open[index];
        match event {
            WindowEvent::Destroyed if window.spec.is_from_file => {
                show.close(index, false);
                show.refresh(event_loop);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed if show.wanted.len() == 1 => show.session.end(Ok(())),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => show.close(index, true),
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, repeat: false, logical_key, .. },
                is_synthetic: false,
                ..
            } => press(show, index, &logical_key),
            event => {
                // A window manager moves a window off a monitor that has gone.
                let may_have_lost_monitor = window.pinned_to.is_some() && matches!(event, WindowEvent::Moved(_));
                window.follow(&show.monitors, event);
                if may_have_lost_monitor {
                    show.refresh(event_loop);
                }
            }
        }
    }
}

/// A show file's keys come before ours.
fn press(show: &mut WindowSet, window: usize, key: &Key) {
    let name = match key {
        Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
        key => key.to_text().unwrap_or_default().to_owned(),
    };
    let name = name.to_lowercase();
    let Session { engine, show_file, shows_hud, .. } = &*show.session;
    if let Some(cue) = show_file.as_ref().and_then(|show_file| show_file.cue_for(&name)) {
        return engine.send(Command::cue(cue)).unwrap_or_else(|error| tracing::warn!("{error}"));
    }
    match name.as_str() {
        "f" | "f11" => show.open[window].toggle_fullscreen(&show.monitors),
        "q" | "escape" => show.session.end(Ok(())),
        "h" => drop(shows_hud.fetch_not(SeqCst)),
        "n" => show.toggle_names(),
        "space" => drop(engine.send(Command::pause(!engine.state().paused))),
        _ => {}
    }
}
