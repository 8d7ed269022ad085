//! The kinds of output, and how each opens its sink.

mod callback;
mod texture;

use super::{CanvasId, OutputId};
use crate::{
    core::{Alignment, Calibration, Fit, Mapping, Rate, Result, Size},
    display::{Displays, Presenters, Window, WindowSink},
    gpu::Gpu,
    share::{Sender, Transport},
    sink::{OutputTracker, Route, Sink},
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::{fmt, sync::Arc};

/// A place to show the picture, ready to be added to an [`Engine`](crate::Engine) or a
/// [`Fanout`](crate::Fanout).
///
/// An output that is not ready for a picture skips its turn. It never holds up another.
pub struct Output {
    pub(crate) open: Opener,
    /// Kept by the caller's side too, since some platforms want it dropped on the caller's thread.
    pub(crate) window: Option<Arc<dyn Window>>,
    pub(crate) canvas: CanvasId,
    pub(crate) size: Size,
    pub(crate) fit: Fit,
    pub(crate) alignment: Alignment,
    pub(crate) is_listed: bool,
    pub(crate) name: Option<String>,
    pub(crate) refresh: Option<Rate>,
    pub(crate) route: Option<Route>,
    /// Whether it is a recorder's, which has no overlay, and whose refresh sets no pace.
    pub(crate) is_timed: bool,
    pub(crate) mirrors: Option<OutputId>,
}

type Opener = Box<dyn FnOnce(SinkContext<'_>) -> Result<Box<dyn Sink>> + Send>;

/// What a sink is opened with, on the thread that adds its output.
pub(crate) struct SinkContext<'a> {
    pub gpu: Result<Gpu>,
    pub route: Option<Route>,
    /// The size of its part of the canvas.
    pub canvas: Size,
    pub displays: &'a Displays,
    pub presenters: &'a Presenters,
    pub tracker: &'a Arc<OutputTracker>,
}

impl Output {
    /// The longest list of outputs.
    pub const MAX_COUNT: usize = 256;

    /// A window of `size` physical pixels, such as an `Arc` of a winit window. It is kept alive
    /// until the output is removed.
    pub fn window(
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
        size: impl Into<Size>,
    ) -> Self {
        let window: Arc<dyn Window> = Arc::new(window);
        let kept = Some(window.clone());
        let open = move |SinkContext { gpu, route, displays, presenters, tracker, .. }: SinkContext<'_>| {
            WindowSink::open(&window, route, &gpu?, displays, presenters, tracker)
        };
        Self { window: kept, ..Self::new(size.into(), open) }
    }

    /// A sender that other processes [receive](crate::share::Receiver) by `name`. It sends the
    /// canvas without the overlay, and does no work while nobody listens.
    pub fn share(name: impl Into<String>, transport: Transport) -> Self {
        let name = name.into();
        Self::new(Size::default(), move |SinkContext { gpu, route, canvas, tracker, .. }| {
            Sender::open(name, transport, route, &gpu?, canvas, tracker)
        })
    }

    pub(super) fn new<S: Sink + 'static>(
        size: Size,
        open: impl FnOnce(SinkContext<'_>) -> Result<S> + Send + 'static,
    ) -> Self {
        Self {
            open: Box::new(|context| Ok(Box::new(open(context)?))),
            window: None,
            canvas: CanvasId::MAIN,
            size,
            fit: Default::default(),
            alignment: Default::default(),
            is_listed: true,
            name: None,
            refresh: None,
            route: None,
            is_timed: false,
            mirrors: None,
        }
    }

    /// The canvas that it shows, in place of the main one.
    pub fn canvas(self, canvas: CanvasId) -> Self {
        Self { canvas, ..self }
    }

    /// How the picture is laid into it.
    pub fn fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Which part of the canvas it shows, turned, warped and blended how.
    pub fn mapping(mut self, mapping: Mapping) -> Self {
        self.alignment.mapping = mapping;
        self
    }

    /// Its projector's mesh, colour, blend and mask.
    pub fn calibration(mut self, calibration: Calibration) -> Self {
        self.alignment.calibration = calibration;
        self
    }

    /// Keeps it out of the statistics, and the overlay off it, as suits a preview.
    pub fn unlisted(self) -> Self {
        Self { is_listed: false, ..self }
    }

    /// Has it show what another output shows: its canvas, laid in as there, with its blackout and its freeze.
    #[doc(hidden)]
    pub fn mirror(self, other: Option<OutputId>) -> Self {
        Self { mirrors: other, ..self }
    }

    /// Its name in the statistics.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The refresh rate of its monitor. The fastest among the outputs sets the engine's tick.
    pub fn refresh(self, rate: impl Into<Option<Rate>>) -> Self {
        Self { refresh: rate.into(), ..self }
    }

    /// Forces a window's route. Left alone, it is [`Route::Gpu`] wherever a hardware adapter can
    /// present to the display.
    pub fn route(self, route: impl Into<Option<Route>>) -> Self {
        Self { route: route.into(), ..self }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").field("name", &self.name).field("size", &self.size).finish_non_exhaustive()
    }
}
