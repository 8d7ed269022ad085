mod courier;
mod link;
mod open;

pub(crate) use {
    courier::Courier,
    link::{Link, Pending, Receipt},
    open::{BitmapSink, Port},
};

use crate::{Fit, Mapping, Pixels, Rate, Size, share::Transport};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use serde::{Deserialize, Serialize};
use std::{fmt, sync::Arc};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}
impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

/// A place to show the picture, ready to be added to an [`Engine`](crate::Engine) or a
/// [`Fanout`](crate::Fanout).
///
/// An output that is not ready for a picture skips its turn. It never holds up another.
pub struct Output {
    pub(crate) place: Place,
    pub(crate) size: Size,
    pub(crate) fit: Fit,
    pub(crate) mapping: Mapping,
    pub(crate) is_listed: bool,
    pub(crate) name: Option<String>,
    pub(crate) refresh: Option<Rate>,
    pub(crate) route: Option<Route>,
}

pub(crate) enum Place {
    Window(Arc<dyn Window>),
    Texture(wgpu::Texture),
    Callback(Box<dyn FnMut(Pixels) + Send>),
    Share(String, Transport),
}

/// Names an output that was added. No two are alike, even across engines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OutputId(pub(crate) u64);

/// How pictures reach an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Route {
    /// Pixels stay on the GPU, and windows get them through a swapchain.
    #[default]
    Gpu,
    /// One bitmap is made for each size, and the display server copies it to each window.
    Bitmap,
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
        Self::new(Place::Window(Arc::new(window)), size.into())
    }

    /// A colour texture on the same [`Gpu`](crate::Gpu), with `RENDER_ATTACHMENT` usage. In the
    /// canvas format and with `COPY_DST`, it is filled by a plain copy.
    pub fn texture(texture: wgpu::Texture) -> Self {
        let size = Size::of(&texture);
        Self::new(Place::Texture(texture), size)
    }

    /// A function that is given each picture at `size`, on a thread of its own. While it runs,
    /// the output skips pictures.
    pub fn callback(size: impl Into<Size>, show: impl FnMut(Pixels) + Send + 'static) -> Self {
        Self::new(Place::Callback(Box::new(show)), size.into())
    }

    /// A sender that other processes [receive](crate::share::Receiver) by `name`. It sends the
    /// canvas without the overlay, and does no work while nobody listens.
    pub fn share(name: impl Into<String>, transport: Transport) -> Self {
        Self::new(Place::Share(name.into(), transport), Size::default())
    }

    fn new(place: Place, size: Size) -> Self {
        let (fit, mapping) = Default::default();
        Self { place, size, fit, mapping, is_listed: true, name: None, refresh: None, route: None }
    }

    /// How the picture is laid into it.
    pub fn fit(self, fit: Fit) -> Self {
        Self { fit, ..self }
    }

    /// Which part of the canvas it shows, turned, warped and blended how.
    pub fn mapping(self, mapping: Mapping) -> Self {
        Self { mapping, ..self }
    }

    /// Keeps it out of the statistics, and the overlay off it.
    #[doc(hidden)]
    pub fn unlisted(self) -> Self {
        Self { is_listed: false, ..self }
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
