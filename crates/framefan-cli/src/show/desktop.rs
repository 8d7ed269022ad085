use super::{pane::Pane, tiling};
use crate::{
    args::ShowArgs,
    attendant::Attendant,
    monitors::{self, Monitor},
    summary,
};
use anyhow::Result;
use framefan::{Command, Engine, Size};
use winit::{
    application::ApplicationHandler,
    event::{ElementState, KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, DeviceEvents},
    keyboard::{Key, NamedKey},
    window::WindowId,
};

/// The UI thread's part: it opens the windows and handles their events. It never draws.
pub(super) struct Desktop<'a> {
    engine: &'a Engine,
    attendant: &'a Attendant<'a>,
    args: &'a ShowArgs,
    windows: usize,
    monitors: Vec<Monitor>,
    panes: Vec<Pane>,
    failure: Option<anyhow::Error>,
}

impl<'a> Desktop<'a> {
    pub(super) fn new(engine: &'a Engine, attendant: &'a Attendant<'a>, args: &'a ShowArgs, windows: usize) -> Self {
        Self { engine, attendant, args, windows, monitors: Vec::new(), panes: Vec::new(), failure: None }
    }

    pub(super) fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        event_loop.listen_device_events(DeviceEvents::Never);
        self.monitors = monitors::all(event_loop);
        let filled = self
            .args
            .fullscreen
            .iter()
            .map(|choice| monitors::find(&self.monitors, choice))
            .collect::<Result<Vec<_>>>()?;
        for monitor in &filled {
            self.panes.push(Pane::open(event_loop, monitor.name.clone(), monitor.area, Some(monitor))?);
        }
        let any_free = self.monitors.iter().any(|monitor| !filled.contains(&monitor));
        let free = self.monitors.iter().filter(|monitor| !(any_free && filled.contains(monitor)));
        let free: Vec<_> = free.map(|monitor| monitor.area).collect();
        let size =
            self.args.size.unwrap_or_else(|| tiling::fitting_size(&free, self.engine.stats().canvas, self.windows));
        // A Wayland compositor hangs up on a picture whose size its whole scale factor does not divide.
        let scales = self.monitors.iter().map(|monitor| monitor.scale_factor as u32).filter(|_| monitors::is_wayland());
        let step =
            scales.fold(1, |step: u32, scale| if step.is_multiple_of(scale.max(1)) { step } else { step * scale });
        let size = Size::new(size.width.next_multiple_of(step), size.height.next_multiple_of(step));
        for (index, area) in tiling::tile(&free, size, self.windows).into_iter().enumerate() {
            self.panes.push(Pane::open(event_loop, format!("window {}", index + 1), area, None)?);
        }

        // Opening a window takes many round trips, which are slow once pictures are flowing.
        self.engine.send(Command::pause(true))?;
        for pane in &mut self.panes {
            pane.attach(self.engine, &self.monitors, |output| output.fit(self.args.fit).route(self.args.route))?;
        }
        self.engine.send(Command::pause(false))?;
        self.attendant.begin(self.panes.first().map_or(1.0, |pane| pane.window.scale_factor()));
        tracing::info!("{}", summary::route(&self.engine.stats()));
        #[cfg(target_os = "macos")]
        if !filled.is_empty() {
            // It ends by itself when we do.
            std::process::Command::new("caffeinate").args(["-d", "-w", &std::process::id().to_string()]).spawn().ok();
        }
        Ok(())
    }

    fn press(&mut self, event_loop: &ActiveEventLoop, pane: usize, key: Key) {
        let letter = key.to_text().unwrap_or_default().to_lowercase();
        match (key, letter.as_str()) {
            (Key::Named(NamedKey::F11), _) | (_, "f") => {
                self.panes[pane].toggle_fullscreen(self.engine, &self.monitors)
            }
            (Key::Named(NamedKey::Escape), _) | (_, "q") => event_loop.exit(),
            (_, "h") => self.attendant.toggle_hud(),
            (_, " ") => drop(self.engine.send(Command::pause(!self.engine.state().paused))),
            _ => {}
        }
    }
}

impl ApplicationHandler for Desktop<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Err(error) = self.open(event_loop) {
            self.failure = Some(error);
            event_loop.exit();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, _quit: ()) {
        event_loop.exit();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(pane) = self.panes.iter().position(|pane| pane.window.id() == id) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed if self.panes.len() == 1 => event_loop.exit(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.panes.remove(pane).detach(self.engine),
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, repeat: false, logical_key, .. },
                is_synthetic: false,
                ..
            } => self.press(event_loop, pane, logical_key),
            event => self.panes[pane].follow(self.engine, &self.monitors, event),
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.attendant.end();
        self.engine.send(Command::pause(true)).ok();
        self.panes.drain(..).for_each(|mut pane| pane.detach(self.engine));
    }
}
