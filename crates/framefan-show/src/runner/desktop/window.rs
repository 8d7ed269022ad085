use super::monitors::{Area, Monitor, is_wayland, is_weston};
use crate::{
    hud::Hud,
    runner::{
        session::Session,
        spec::{Place, WindowSpec, canvas_id},
    },
};
use framefan::{Engine, Error, ErrorKind, Output, OutputId, Rate, Result, Route, Size};
use std::sync::Arc;
use winit::{
    dpi::{PhysicalPosition, PhysicalSize},
    event::{MouseButton, WindowEvent},
    event_loop::ActiveEventLoop,
    window::{Fullscreen, Window, WindowLevel},
};

/// One of a show's windows. Dropping it removes its output.
pub(super) struct ShowWindow {
    pub window: Arc<Window>,
    pub spec: WindowSpec,
    /// The area of the monitor that it was opened for.
    pub pinned_to: Option<Area>,
    engine: Arc<Engine>,
    route: Option<Route>,
    output: Option<OutputId>,
    /// Kept from events, since asking the window costs a round trip and panics once it is gone.
    area: Area,
    /// Where it goes back to, while it fills a monitor.
    restored: Option<Area>,
    pointer: ([f64; 2], bool),
}

impl ShowWindow {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        spec: WindowSpec,
        area: Area,
        fills: Option<&Monitor>,
        session: &Session,
    ) -> Result<Self> {
        let is_in_grid = matches!(spec.place, Place::Window(tile) if tile.grid != Size::new(1, 1));
        let attributes = Window::default_attributes()
            .with_title(format!("Framefan: {}", spec.name))
            .with_position(PhysicalPosition::new(area.x, area.y))
            .with_inner_size(PhysicalSize::new(area.size.width, area.size.height))
            .with_decorations(fills.is_none() && !is_in_grid && !is_weston())
            .with_fullscreen(
                fills.and_then(|monitor| monitor.handle.clone()).map(|handle| Fullscreen::Borderless(Some(handle))),
            );
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .map_err(|cause| Error::new(ErrorKind::Display, format!("cannot open a window: {cause}")))?,
        );
        let small = Area { size: Size::new(area.size.width.div_ceil(2), area.size.height.div_ceil(2)), ..area };
        let pinned_to = fills.map(|_| area);
        let restored = fills.map(|_| small);
        Ok(Self {
            window,
            spec,
            pinned_to,
            engine: session.engine.clone(),
            route: session.route,
            output: None,
            area,
            restored,
            pointer: Default::default(),
        })
    }

    pub(super) fn attach(&mut self, monitors: &[Monitor]) -> Result<()> {
        self.area.size = <(u32, u32)>::from(self.window.inner_size()).into();
        let WindowSpec { name, canvas, look, .. } = &self.spec;
        let output = Output::window(self.window.clone(), self.area.size).name(name).refresh(self.refresh(monitors));
        self.output = Some(self.engine.add(look.onto(output, canvas_id(canvas)).route(self.route))?);
        if self.restored.is_some() {
            self.apply_fullscreen(monitors);
        }
        Ok(())
    }

    /// Dropping them one by one would wait for the engine, and idle its presenters, once for each.
    pub(super) fn close_together(mut windows: Vec<Self>) {
        let outputs = Vec::from_iter(windows.iter_mut().filter_map(|window| window.output.take()));
        windows.first().map(|first| first.engine.remove_many(outputs));
    }

    /// Shows what an edited output shows, in the same window.
    pub(super) fn take_over(&mut self, spec: &WindowSpec) {
        let is_same = canvas_id(&spec.canvas) == canvas_id(&self.spec.canvas) && spec.look == self.spec.look;
        let Some(output) = self.output.filter(|_| !is_same) else { return };
        let outcome = self
            .engine
            .set_canvas(output, canvas_id(&spec.canvas))
            .and_then(|()| spec.look.replace(&self.spec.look, &self.engine, output));
        outcome.unwrap_or_else(|error| tracing::error!("{}: {error}", spec.name));
        self.spec = spec.clone();
    }

    /// With no `labeller`, the name is taken away.
    pub(super) fn show_name(&self, labeller: Option<&mut Hud>) {
        let label = labeller.and_then(|labeller| labeller.label(&self.spec.name, self.area.size).ok());
        self.output.map(|output| self.engine.set_label(output, label));
    }

    pub(super) fn is_fullscreen(&self) -> bool {
        self.restored.is_some()
    }

    /// Passes on what the engine needs to know of the window.
    pub(super) fn follow(&mut self, monitors: &[Monitor], event: WindowEvent) {
        let Some(output) = self.output else { return };
        let engine = &self.engine;
        let told = match event {
            WindowEvent::RedrawRequested => engine.repaint(output),
            WindowEvent::Resized(size) => {
                self.area.size = Size::new(size.width, size.height);
                engine.resize(output, self.area.size).and_then(|()| engine.set_refresh(output, self.refresh(monitors)))
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer.0 = position.into();
                engine.set_pointer(output, self.pointer.0, self.pointer.1)
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                self.pointer.1 = state.is_pressed();
                engine.set_pointer(output, self.pointer.0, self.pointer.1)
            }
            WindowEvent::Moved(position) => {
                (self.area.x, self.area.y) = position.into();
                engine.set_refresh(output, self.refresh(monitors))
            }
            // Sizes are physical, so a new scale factor leaves them as they are.
            WindowEvent::ScaleFactorChanged { mut inner_size_writer, .. } if !self.is_fullscreen() => {
                inner_size_writer
                    .request_inner_size(PhysicalSize::new(self.area.size.width, self.area.size.height))
                    .ok();
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(error) = told {
            tracing::warn!("{}: {error}", self.spec.name);
        }
    }

    pub(super) fn toggle_fullscreen(&mut self, monitors: &[Monitor]) {
        let Some(monitor) = self.monitor(monitors) else { return };
        let (area, fullscreen) = match self.restored.take() {
            Some(restored) => (restored, None),
            None => {
                self.restored = Some(self.area);
                (monitor.area, monitor.handle.clone().map(|handle| Fullscreen::Borderless(Some(handle))))
            }
        };
        self.window.set_fullscreen(fullscreen);
        // With no window manager, or on a monitor that it does not know, the request does nothing.
        self.window.set_decorations(!self.is_fullscreen() && !is_weston());
        self.window.set_outer_position(PhysicalPosition::new(area.x, area.y));
        if let Some(size) = self.window.request_inner_size(PhysicalSize::new(area.size.width, area.size.height)) {
            self.follow(monitors, WindowEvent::Resized(size));
        }
        self.apply_fullscreen(monitors);
    }

    fn apply_fullscreen(&self, monitors: &[Monitor]) {
        let fullscreen = self.is_fullscreen();
        let unmanaged = fullscreen && self.monitor(monitors).is_some_and(|monitor| monitor.handle.is_none());
        self.window.set_window_level(if unmanaged { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal });
        self.window.set_cursor_visible(!fullscreen);
        self.output.map(|output| self.engine.keep_awake(output, fullscreen));
    }

    fn monitor<'m>(&self, monitors: &'m [Monitor]) -> Option<&'m Monitor> {
        // Wayland tells a window its monitor, but not its position.
        let told = is_wayland().then(|| self.window.current_monitor()).flatten();
        monitors
            .iter()
            .rev()
            .max_by_key(|monitor| (told.is_some() && monitor.handle == told, monitor.area.overlap(self.area)))
    }

    fn refresh(&self, monitors: &[Monitor]) -> Option<Rate> {
        self.monitor(monitors)?.refresh
    }
}

impl Drop for ShowWindow {
    fn drop(&mut self) {
        self.output.map(|output| self.engine.remove(output));
    }
}
