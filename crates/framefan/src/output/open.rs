use super::{Courier, Link, Place, Receipt, Route, Swapchain};
use crate::{
    Error, Gpu, Pixels, Result, Size,
    bitmap::Bitmap,
    clock,
    geometry::Rect,
    native::{Displays, NativeWindow},
    pixels::Bytes,
    share::Sender,
};
use std::sync::Arc;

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
    Texture(wgpu::Texture),
    Share(Box<Sender>),
}

pub(crate) struct Callback(Courier<(Arc<Bitmap>, Receipt)>);

impl Port {
    pub(crate) fn open(
        place: Place,
        route: Option<Route>,
        (gpu, canvas): (&Gpu, Size),
        displays: &Displays,
        link: &Arc<Link>,
    ) -> Result<Self> {
        let window = match place {
            Place::Window(window) => window,
            Place::Texture(texture) => return Self::texture(texture),
            Place::Callback(show) => return Callback::new(show).map(Self::Callback),
            Place::Share(name, transport) => {
                return Sender::open(name, transport, route, gpu, canvas, link)
                    .map(|sender| Self::Share(Box::new(sender)));
            }
        };
        let swapchain = || Swapchain::new(gpu, window.clone()).map(Box::new);
        match (displays.attach(&window, link), route) {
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

    fn texture(texture: wgpu::Texture) -> Result<Self> {
        let plain =
            texture.sample_count() == 1 && texture.mip_level_count() == 1 && texture.depth_or_array_layers() == 1;
        let colour = matches!(texture.format().sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        if !(plain && colour && texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)) {
            return Err(Error::invalid(
                "an output texture needs a colour format, RENDER_ATTACHMENT usage, one layer, one mip level and one sample",
            ));
        }
        Ok(Self::Texture(texture))
    }

    pub(crate) fn route(&self) -> Route {
        match self {
            Self::Window(_) | Self::Callback(_) => Route::Bitmap,
            Self::Swapchain(..) | Self::Texture(_) => Route::Gpu,
            Self::Share(sender) => sender.route(),
        }
    }

    /// The size that its next picture must have, given the size that it was told.
    pub(crate) fn picture_size(&self, told: Size) -> Size {
        match self {
            Self::Swapchain(swapchain, _) => swapchain.size(),
            Self::Texture(texture) => Size::of(texture),
            Self::Share(sender) => sender.size(),
            Self::Window(_) | Self::Callback(_) => told,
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
            Self::Window(native) => Some(native.as_mut()),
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
