use super::{running::RunningShow, session::Session, spec::Wanted};
use crate::{sources::Options, timeline::ShowFile};
use framefan::{Calibration, Engine, Error, ErrorKind, Fit, Gpu, Output, Result, Route, Settings, Size, child::Parent};
use std::{ffi::OsStr, sync::Arc};

/// Plays a source as `framefan show` does: a show file in its own outputs, and anything else in a window.
///
/// ```no_run
/// framefan_show::run("wall.toml")?.wait()?;
/// # Ok::<(), framefan::Error>(())
/// ```
pub fn run(source: impl AsRef<OsStr>) -> Result<RunningShow> {
    let (source, show_file) = Options::new().open_with_file(source)?;
    let engine = Arc::new(Engine::start(&Gpu::open()?, source, Settings::new())?);
    Runner::new().show_file(show_file).start(&engine)
}

/// Which outputs to give an engine, and to keep up while it runs.
///
/// The windows of all shows in a process share one winit event loop, on a thread of its own. A
/// program that has a winit loop itself adds its own windows with [`Output::window`] instead. On
/// macOS that thread has to be the main one: start, wait for and drop the show there.
#[derive(Clone, Debug, Default)]
pub struct Runner {
    wanted: Wanted,
    show_file: Option<ShowFile>,
    hud: bool,
    lock: bool,
}

impl Runner {
    /// A show file's outputs, and else one window.
    pub fn new() -> Self {
        Self::default()
    }

    /// The file that the engine plays. Its outputs are opened, its keys work, and both follow its edits.
    pub fn show_file(self, show_file: impl Into<Option<ShowFile>>) -> Self {
        Self { show_file: show_file.into(), ..self }
    }

    /// Opens so many windows, in place of a show file's outputs. It may be none.
    pub fn windows(mut self, count: impl Into<Option<usize>>) -> Self {
        self.wanted.windows = count.into();
        self
    }

    /// Also fills a monitor, by its name or its index among the [`monitors`](crate::monitors).
    pub fn fullscreen(mut self, monitor: impl Into<String>) -> Self {
        self.wanted.fullscreen.push(monitor.into());
        self
    }

    /// Fills another program's window, in place of a show file's outputs. The show ends with that window.
    pub fn parent(mut self, parent: impl Into<Option<Parent>>) -> Self {
        self.wanted.parent = parent.into();
        self
    }

    /// The size of windows that have none, in physical pixels. Left alone, it is the canvas, shrunk until all fit.
    pub fn window_size(mut self, size: impl Into<Option<Size>>) -> Self {
        self.wanted.size = size.into();
        self
    }

    /// How the picture is laid into the outputs that are not a show file's.
    pub fn fit(mut self, fit: Fit) -> Self {
        self.wanted.look.fit = fit;
        self
    }

    /// How the windows that are not a show file's are lined up.
    pub fn calibration(mut self, calibration: Calibration) -> Self {
        self.wanted.look.calibration = calibration;
        self
    }

    /// Forces the windows' route.
    pub fn route(mut self, route: impl Into<Option<Route>>) -> Self {
        self.wanted.route = route.into();
        self
    }

    /// Shows the statistics in every window from the start.
    pub fn hud(self, hud: bool) -> Self {
        Self { hud, ..self }
    }

    /// Keeps Escape, Q and closing a window from ending the show. A window that is destroyed opens again.
    pub fn lock(self, lock: bool) -> Self {
        Self { lock, ..self }
    }

    /// Opens the outputs and starts the show's time. It waits until that is done.
    ///
    /// A show file's output that cannot be opened is in the engine's health and is tried again, unless none can. One whose monitor is
    /// missing waits for it.
    pub fn start(&self, engine: &Arc<Engine>) -> Result<RunningShow> {
        let count = self.wanted.windows.unwrap_or_default().saturating_add(self.wanted.fullscreen.len());
        if count > Output::MAX_COUNT {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("{count} outputs are past the limit of {}", Output::MAX_COUNT),
            ));
        }
        if let Some(size) = self
            .wanted
            .size
            .filter(|size| !(1..=Size::MAX_SIDE).contains(&size.width) || !(1..=Size::MAX_SIDE).contains(&size.height))
        {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("a window cannot be {size}; a side has 1 to {} pixels", Size::MAX_SIDE),
            ));
        }
        let session = Session::new(engine.clone(), self.show_file.clone(), self.wanted.route, self.hud, self.lock);
        RunningShow::start(Arc::new(session), self.wanted.clone())
    }
}
