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
use framefan::{Error, HealthEntry, Result, Subject};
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
    /// Those that the user has closed. They stay so until the file no longer has them.
    dismissed: Vec<WindowSpec>,
    /// Why the latest windows could not be opened.
    failure: Option<Error>,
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
            dismissed: Vec::new(),
            failure: None,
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
        set.report();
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
        self.failure = self.update(event_loop).and_then(|windows| self.attach(windows)).err();
        self.report();
    }

    /// Tells the engine of the windows that are not open.
    fn report(&self) {
        let unopened =
            self.wanted.iter().filter(|spec| !self.open.iter().any(|window| window.spec.is_same_window(spec)));
        let cause = |spec: &WindowSpec| {
            let no_monitor = if let Place::Monitor(choice) = &spec.place {
                monitors::find(&self.monitors, choice).err()
            } else {
                None
            };
            no_monitor
                .map(|error| format!("it waits for its monitor: {error}"))
                .or(self.failure.as_ref().map(Error::to_string))
        };
        let closed = self.dismissed.iter().map(|spec| absent(&spec.name, "its window was closed"));
        self.session
            .absent_windows
            .set(unopened.filter_map(|spec| Some(absent(&spec.name, cause(spec)?))).chain(closed).collect());
    }

    /// Whether windows may have to be opened or closed with no event to say so.
    pub(super) fn needs_watching(&self) -> bool {
        self.has_pinned() || self.failure.is_some()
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
                Err(error) if !spec.is_from_file => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn has_pinned(&self) -> bool {
        self.wanted.iter().any(|spec| matches!(spec.place, Place::Monitor(_)))
    }

    /// Takes an edited show file's outputs. The program's own stay, unless they were a default.
    pub(super) fn want(&mut self, specs: Vec<WindowSpec>) {
        let is_pinned_by_program = |spec: &WindowSpec| !spec.is_from_file && matches!(spec.place, Place::Monitor(_));
        self.wanted.retain(is_pinned_by_program);
        self.dismissed
            .retain(|closed| !self.session.is_locked() && specs.iter().any(|spec| spec.is_same_window(closed)));
        let is_closed = |spec: &WindowSpec| self.dismissed.iter().any(|closed| closed.is_same_window(spec));
        self.wanted.extend(specs.into_iter().filter(|spec| !is_pinned_by_program(spec) && !is_closed(spec)));
    }

    /// Closes a window. Unless it is `dismissed`, the next update opens it again.
    pub(super) fn close(&mut self, index: usize, dismissed: bool) {
        let window = self.open.remove(index);
        self.wanted.retain(|spec| !(dismissed && spec.is_same_window(&window.spec)));
        self.dismissed.extend(dismissed.then(|| WindowSpec { canvas: None, ..window.spec.clone() }));
        self.report();
    }

    /// Returns the new windows, which have no picture until they are attached.
    fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<Vec<ShowWindow>> {
        let Self { session, open, monitors, wanted, .. } = self;
        let monitor = |spec: &WindowSpec| match &spec.place {
            Place::Monitor(choice) => Some(monitors::find(monitors, choice).ok()),
            Place::Window(_) => None,
        };
        let unwanted = open.extract_if(.., |window| {
            let spec = wanted.iter().find(|spec| spec.is_same_window(&window.spec));
            let stays = spec.is_some_and(|spec| {
                monitor(spec).is_none_or(|monitor| monitor.map(|monitor| monitor.area) == window.pinned_to)
            });
            spec.filter(|_| stays).inspect(|spec| window.take_over(spec));
            !stays
        });
        ShowWindow::close_together(unwanted.collect());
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

pub(super) fn absent(name: &str, cause: impl std::fmt::Display) -> HealthEntry {
    HealthEntry::new(Subject::Output, name).failing(Some(format!("output '{name}': {cause}")))
}

impl Drop for WindowSet {
    fn drop(&mut self) {
        self.session.absent_windows.set(Vec::new());
        self.session.while_paused(|| ShowWindow::close_together(std::mem::take(&mut self.open)));
        self.caffeinate.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}
