//! What the windows' events do to their shows. Nothing here draws.

use super::{key_codes::key_code, keys::press, window_set::WindowSet};
use crate::{
    media::Keyboard,
    runner::{session::Session, spec::WindowSpec},
};
use framefan::{Error, Result};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use winit::{
    event::{ElementState, KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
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
            self.shows.iter_mut().filter(|show| show.needs_watching()).for_each(|show| show.refresh(event_loop));
        }
        let is_needed = self.shows.iter().any(WindowSet::needs_watching);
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
        match &event {
            WindowEvent::KeyboardInput { event, .. } => key_code(&event.logical_key)
                .into_iter()
                .for_each(|code| Keyboard::report(code, event.state.is_pressed())),
            WindowEvent::Focused(false) => Keyboard::release_all(),
            _ => {}
        }
        match event {
            WindowEvent::CloseRequested if show.session.is_locked() => {}
            WindowEvent::Destroyed if window.spec.is_from_file || show.session.is_locked() => {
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
