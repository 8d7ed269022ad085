use super::{panes::Panes, switchboard::Spot};
use crate::{attendant::Attendant, monitors, summary};
use anyhow::Result;
use framefan::{Command, Engine};
use framefan_show::timeline::Installation;
use std::time::{Duration, Instant};
use winit::{
    application::ApplicationHandler,
    event::{ElementState, KeyEvent, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents},
    keyboard::Key,
    window::WindowId,
};

/// winit does not tell when a monitor comes or goes.
const MONITOR_INTERVAL: Duration = Duration::from_millis(400);

pub(super) enum Event {
    Outputs(Vec<Spot>),
    Quit,
}

/// The UI thread's part: it handles the windows' events. It never draws.
pub(super) struct Desktop<'a> {
    engine: &'a Engine,
    attendant: &'a Attendant<'a>,
    installation: Option<Installation>,
    panes: Panes,
    failure: Option<anyhow::Error>,
}

impl<'a> Desktop<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        attendant: &'a Attendant<'a>,
        installation: Option<Installation>,
        panes: Panes,
    ) -> Self {
        Self { engine, attendant, installation, panes, failure: None }
    }

    pub(super) fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        event_loop.listen_device_events(DeviceEvents::Never);
        self.panes.find_monitors(event_loop)?;
        let panes = self.panes.update(event_loop)?;
        // Attaching a window takes many round trips, which are slow once pictures are flowing.
        self.engine.send(Command::pause(true))?;
        self.panes.attach(panes)?;
        self.engine.send(Command::pause(false))?;
        if self.installation.is_some() {
            super::start_time(self.engine)?;
        }
        self.attendant.begin(self.panes.open.first().map_or(1.0, |pane| pane.window.scale_factor()));
        tracing::info!("{}", summary::route(&self.attendant.stats()));
        #[cfg(target_os = "macos")]
        if self.panes.has_pinned() {
            // It ends by itself when we do.
            std::process::Command::new("caffeinate").args(["-d", "-w", &std::process::id().to_string()]).spawn().ok();
        }
        self.schedule(event_loop);
        Ok(())
    }

    fn update(&mut self, event_loop: &ActiveEventLoop) {
        self.panes.monitors = monitors::all(event_loop);
        if let Err(error) = self.panes.update(event_loop).and_then(|panes| self.panes.attach(panes)) {
            tracing::error!("{error:#}");
        }
        self.schedule(event_loop);
    }

    fn schedule(&self, event_loop: &ActiveEventLoop) {
        let next = ControlFlow::WaitUntil(Instant::now() + MONITOR_INTERVAL);
        event_loop.set_control_flow(if self.panes.has_pinned() { next } else { ControlFlow::Wait });
    }

    /// A show file's keys come before ours.
    fn press(&mut self, event_loop: &ActiveEventLoop, pane: usize, key: &Key) {
        let name = match key {
            Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
            key => key.to_text().unwrap_or_default().to_owned(),
        };
        let name = name.to_lowercase();
        if let Some(cue) = self.installation.as_ref().and_then(|installation| installation.cue_for(&name)) {
            return self.engine.send(Command::cue(cue)).unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        match name.as_str() {
            "f" | "f11" => self.panes.open[pane].toggle_fullscreen(&self.panes.monitors),
            "q" | "escape" => event_loop.exit(),
            "h" => self.attendant.toggle_hud(),
            "n" => self.panes.toggle_names(),
            "space" => drop(self.engine.send(Command::pause(!self.engine.state().paused))),
            _ => {}
        }
    }
}

impl ApplicationHandler<Event> for Desktop<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Err(error) = self.open(event_loop) {
            self.failure = Some(error);
            event_loop.exit();
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            self.update(event_loop);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: Event) {
        match event {
            Event::Outputs(spots) => {
                self.panes.want(spots);
                self.update(event_loop);
            }
            Event::Quit => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(index) = self.panes.open.iter().position(|pane| pane.window.id() == id) else { return };
        let pane = &mut self.panes.open[index];
        match event {
            WindowEvent::Destroyed if pane.spot.is_from_file => {
                self.panes.close(index, false);
                self.update(event_loop);
            }
            WindowEvent::CloseRequested | WindowEvent::Destroyed if self.panes.wanted.len() == 1 => event_loop.exit(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.panes.close(index, true),
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, repeat: false, logical_key, .. },
                is_synthetic: false,
                ..
            } => self.press(event_loop, index, &logical_key),
            event => {
                // A window manager moves a window off a monitor that has gone.
                let may_be_homeless = pane.pinned_to.is_some() && matches!(event, WindowEvent::Moved(_));
                pane.follow(&self.panes.monitors, event);
                if may_be_homeless {
                    self.update(event_loop);
                }
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.attendant.end();
        self.engine.send(Command::pause(true)).ok();
        self.panes.open.drain(..).for_each(|mut pane| pane.detach());
    }
}
