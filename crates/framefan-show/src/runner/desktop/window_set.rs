//! Keeps a window open for each output, as outputs and monitors come and go.

use super::{
    arrange::arrange,
    monitors::{self, Monitor},
    window::ShowWindow,
};
use crate::{
    hud::Hud,
    runner::{
        session::Session,
        spec::{Place, WindowSpec, canvas_id},
    },
};
use framefan::Result;
use std::{
    process::{Child, Command},
    sync::Arc,
};
use winit::event_loop::ActiveEventLoop;

pub(super) struct WindowSet {
    pub session: Arc<Session>,
    pub open: Vec<ShowWindow>,
    pub monitors: Vec<Monitor>,
    pub wanted: Vec<WindowSpec>,
    /// Sets the outputs' names, while those are shown.
    labeller: Option<Hud>,
    /// Keeps macOS's displays awake.
    caffeinate: Option<Child>,
}

impl WindowSet {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        session: Arc<Session>,
        wanted: Vec<WindowSpec>,
        is_start: bool,
    ) -> Result<Self> {
        let mut set = Self {
            session: session.clone(),
            open: Vec::new(),
            monitors: Vec::new(),
            wanted,
            labeller: None,
            caffeinate: None,
        };
        set.find_monitors(event_loop)?;
        let windows = set.update(event_loop)?;
        // A show that is running already must not stop for them.
        if is_start {
            session.while_paused(|| set.attach(windows))?
        } else {
            set.attach(windows)?
        }
        set.open.first().map(|first| session.scale_factor.set(first.window.scale_factor()));
        if cfg!(target_os = "macos") && set.has_pinned() {
            // It ends by itself if we are killed.
            set.caffeinate =
                Command::new("caffeinate").args(["-d", "-w", &std::process::id().to_string()]).spawn().ok();
        }
        Ok(set)
    }

    /// Opens and closes windows as the monitors and the outputs now are.
    pub(super) fn refresh(&mut self, event_loop: &ActiveEventLoop) {
        self.monitors = monitors::all(event_loop);
        if let Err(error) = self.update(event_loop).and_then(|windows| self.attach(windows)) {
            tracing::error!("{error}");
        }
    }

    /// A monitor that the program names must be there at the start. From then on it goes by its name.
    fn find_monitors(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.monitors = monitors::all(event_loop);
        for spec in &mut self.wanted {
            let Place::Monitor(choice) = &mut spec.place else { continue };
            match monitors::find(&self.monitors, choice) {
                Ok(monitor) if !spec.is_from_file => {
                    spec.name.clone_from(&monitor.name);
                    choice.clone_from(&monitor.name);
                }
                Ok(_) => {}
                Err(error) if spec.is_from_file => {
                    tracing::warn!("output '{}' waits for its monitor: {error}", spec.name)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub(super) fn has_pinned(&self) -> bool {
        self.wanted.iter().any(|spec| matches!(spec.place, Place::Monitor(_)))
    }

    /// Takes an edited show file's outputs. The program's own stay, unless they were a default.
    pub(super) fn want(&mut self, specs: Vec<WindowSpec>) {
        let is_pinned_by_program = |spec: &WindowSpec| !spec.is_from_file && matches!(spec.place, Place::Monitor(_));
        self.wanted.retain(is_pinned_by_program);
        self.wanted.extend(specs.into_iter().filter(|spec| !is_pinned_by_program(spec)));
    }

    /// Closes a window. Unless it is `dismissed`, the next update opens it again.
    pub(super) fn close(&mut self, index: usize, dismissed: bool) {
        let window = self.open.remove(index);
        self.wanted.retain(|spec| !(dismissed && spec.is_same_window(&window.spec)));
    }

    /// Returns the new windows, which have no picture until they are attached.
    fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<Vec<ShowWindow>> {
        let Self { session, open, monitors, wanted, .. } = self;
        let monitor = |spec: &WindowSpec| match &spec.place {
            Place::Monitor(choice) => Some(monitors::find(monitors, choice).ok()),
            Place::Window(_) => None,
        };
        open.retain_mut(|window| {
            let spec = wanted.iter().find(|spec| spec.is_same_window(&window.spec));
            let stays = spec.is_some_and(|spec| {
                monitor(spec).is_none_or(|monitor| monitor.map(|monitor| monitor.area) == window.pinned_to)
            });
            match spec {
                Some(spec) if stays => window.take_over(spec),
                Some(spec) => tracing::warn!("the monitor of '{}' has gone or changed", spec.name),
                None => {}
            }
            stays
        });
        let is_open = |spec: &WindowSpec| open.iter().any(|window| window.spec.is_same_window(spec));
        if wanted.iter().all(|spec| is_open(spec) || monitor(spec) == Some(None)) {
            return Ok(Vec::new());
        }

        let areas = arrange(wanted, monitors, |spec| {
            session.engine.canvas(canvas_id(&spec.canvas)).map(|canvas| canvas.size()).unwrap_or_default()
        });
        let new = wanted.iter().zip(areas).filter(|(spec, _)| !is_open(spec)).filter_map(|(spec, area)| {
            let fills = monitor(spec).flatten();
            Some(ShowWindow::open(
                event_loop,
                spec.clone(),
                area.or(fills.map(|monitor| monitor.area))?,
                fills,
                session,
            ))
        });
        new.collect()
    }

    fn attach(&mut self, windows: Vec<ShowWindow>) -> Result<()> {
        for mut window in windows {
            window.attach(&self.monitors)?;
            window.show_name(self.labeller.as_mut());
            self.open.push(window);
        }
        Ok(())
    }

    pub(super) fn toggle_names(&mut self) {
        self.labeller = self.labeller.is_none().then(|| Hud::new(1.0));
        self.open.iter().for_each(|window| window.show_name(self.labeller.as_mut()));
    }
}

impl Drop for WindowSet {
    fn drop(&mut self) {
        self.session.while_paused(|| self.open.clear());
        self.caffeinate.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}
