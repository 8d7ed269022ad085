use super::{Courier, Link, Place, Receipt, Route};
use crate::{
    Error, Gpu, Pixels, Result, Size,
    bitmap::Bitmap,
    clock,
    geometry::Rect,
    native::{Displays, NativeWindow},
    passes::{Importer, kit::CANVAS_FORMAT},
    pixels::Bytes,
    present::Swapchain,
    share::Sender,
};
use std::sync::{Arc, mpsc};

/// Something that displays bitmaps.
pub(crate) trait BitmapSink: Send {
    /// Starts showing `bitmap`, of which `damage` differs from what is there. It never blocks.
    fn show(&mut self, bitmap: &Arc<Bitmap>, damage: Rect, receipt: Receipt);

    /// How many pictures may be on their way at once. With two, the display copies one while
    /// the next waits in its queue.
    fn depth(&self) -> u32 {
        2
    }
}

/// An open output, as the render thread holds it.
pub(crate) enum Port {
    Window(Box<dyn NativeWindow>),
    Callback(Callback),
    Swapchain(Box<Swapchain>, Option<Box<dyn NativeWindow>>),
    /// Until its device is lost.
    Texture(Option<wgpu::Texture>),
    Share(Box<Sender>),
}

pub(crate) struct Callback(Courier<(Arc<Bitmap>, Receipt)>);

impl Port {
    pub(crate) fn open(
        place: Place,
        route: Option<Route>,
        (gpu, canvas): (Result<Gpu>, Size),
        displays: &Displays,
        link: &Arc<Link>,
    ) -> Result<Self> {
        let window = match place {
            Place::Window(window) => window,
            Place::Texture(texture) => return Self::texture(&gpu?, texture),
            Place::Callback(show) => return Callback::new(show).map(Self::Callback),
            Place::Share(name, transport) => {
                return Sender::open(name, transport, route, &gpu?, canvas, link)
                    .map(|sender| Self::Share(Box::new(sender)));
            }
        };
        let (gpu, native) = (gpu?, displays.attach(&window, link));
        let feedback = native.as_ref().ok().and_then(|native| native.feedback());
        let swapchain = || Swapchain::new(&gpu, window.clone(), link, feedback).map(Box::new);
        match (native, route) {
            (Ok(native), Some(Route::Bitmap)) => Ok(Self::Window(native)),
            (Err(error), Some(Route::Bitmap)) => Err(error),
            (native, Some(Route::Gpu)) => Ok(Self::Swapchain(swapchain()?, native.ok())),
            (Ok(native), None) if gpu.adapter().software || !native.accepts_gpu_pictures() => Ok(Self::Window(native)),
            (Ok(native), None) => Ok(match swapchain() {
                Ok(swapchain) => Self::Swapchain(swapchain, Some(native)),
                Err(_) => Self::Window(native),
            }),
            (Err(error), None) => swapchain().map(|swapchain| Self::Swapchain(swapchain, None)).map_err(|_| error),
        }
    }

    fn texture(gpu: &Gpu, texture: wgpu::Texture) -> Result<Self> {
        let plain =
            texture.sample_count() == 1 && texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1;
        let colour = matches!(texture.format().sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        if !(plain && colour && texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)) {
            return Err(Error::invalid(
                "an output texture needs a colour format, RENDER_ATTACHMENT usage, one layer, one mip level and one sample",
            ));
        }
        // So that the render thread does not compile it.
        gpu.checked(|| Ok(Importer::pipeline(gpu, CANVAS_FORMAT, texture.format())))?;
        Ok(Self::Texture(Some(texture)))
    }

    pub(crate) fn route(&self) -> Route {
        match self {
            Self::Window(_) | Self::Callback(_) => Route::Bitmap,
            // While its presenter is blocked, it goes on with bitmaps where it can.
            Self::Swapchain(swapchain, Some(native)) if swapchain.is_held_up() && native.mixes_routes() => {
                Route::Bitmap
            }
            Self::Swapchain(..) | Self::Texture(_) => Route::Gpu,
            Self::Share(sender) => sender.route(),
        }
    }

    /// The size that its next picture must have, given the size that it was told.
    pub(crate) fn picture_size(&self, told: Size) -> Size {
        match self {
            Self::Swapchain(swapchain, _) if self.route() == Route::Gpu => swapchain.size(),
            Self::Texture(texture) => texture.as_ref().map(Size::of).unwrap_or_default(),
            Self::Share(sender) => sender.size(),
            Self::Window(_) | Self::Callback(_) | Self::Swapchain(..) => told,
        }
    }

    pub(crate) fn is_swapchain(&self) -> bool {
        matches!(self, Self::Swapchain(..))
    }

    pub(crate) fn is_window(&self) -> bool {
        matches!(self, Self::Window(_) | Self::Swapchain(..))
    }

    pub(crate) fn has_native(&self) -> bool {
        matches!(self, Self::Window(_) | Self::Swapchain(_, Some(_)))
    }

    /// `done` is dropped once all threads have let go of the window.
    pub(crate) fn close(self, done: mpsc::Sender<()>) {
        if let Self::Swapchain(mut swapchain, _) = self {
            swapchain.close(Some(done.clone()));
        }
    }

    pub(crate) fn native(&mut self) -> Option<&mut Box<dyn NativeWindow>> {
        match self {
            Self::Window(native) => Some(native),
            Self::Swapchain(_, native) => native.as_mut(),
            Self::Callback(_) | Self::Texture(_) | Self::Share(_) => None,
        }
    }

    pub(crate) fn sink(&mut self) -> Option<&mut dyn BitmapSink> {
        match self {
            Self::Window(native) | Self::Swapchain(_, Some(native)) => Some(native.as_mut()),
            Self::Callback(callback) => Some(callback),
            Self::Swapchain(..) | Self::Texture(_) | Self::Share(_) => None,
        }
    }
}

impl Callback {
    fn new(mut show: Box<dyn FnMut(Pixels) + Send>) -> Result<Self> {
        let deliver = move |(bitmap, receipt): (Arc<Bitmap>, Receipt)| {
            let copy = Pixels { size: bitmap.size, yuv: None, bytes: Bytes::Heap(Arc::new(bitmap.bytes().to_vec())) };
            drop(bitmap);
            show(copy);
            receipt.confirm(clock::now());
        };
        Courier::new("framefan-callback", deliver).map(Self)
    }
}

impl BitmapSink for Callback {
    fn show(&mut self, bitmap: &Arc<Bitmap>, _damage: Rect, receipt: Receipt) {
        self.0.send((bitmap.clone(), receipt));
    }

    fn depth(&self) -> u32 {
        1
    }
}
