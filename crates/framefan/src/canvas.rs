use crate::{
    AnySource, Fit, Frame, Picture, Pixels, Result, Size, Step,
    bitmap::Bitmap,
    cpu::{Bgra, Rows, Scaler},
    layout::Layout,
    passes::{
        Readback, ReadbackRing, Uploader, Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
    pixels::Bytes,
};
use std::sync::Arc;

/// The current picture. It stays where it was made, on the GPU or in memory, and crosses over
/// only when an output needs it on the other side.
pub(crate) struct Canvas {
    size: Size,
    /// Whether it takes each new size of the source.
    pub follows_source: bool,
    /// Counts pictures; zero until there is one.
    serial: u64,
    /// The picture, if it came from memory.
    pixels: Option<Pixels>,
    on_gpu: bool,
    /// Its drawn picture went with a lost device.
    is_wiped: bool,
    in_memory: bool,
    target: Option<Target>,
    uploader: Option<Uploader>,
    /// The drawn picture, on its way into memory.
    readback: Option<Arc<Readback>>,
    readbacks: ReadbackRing,
    /// Pixels of another size, fitted into the canvas by the CPU.
    fitted: Option<(Scaler, Vec<Bgra>)>,
}

impl Canvas {
    pub(crate) fn new(shop: &Workshop, size: Size) -> Result<Self> {
        Ok(Self {
            size: size.within(shop.gpu.max_side())?,
            follows_source: false,
            serial: 0,
            pixels: None,
            on_gpu: false,
            is_wiped: false,
            in_memory: false,
            target: None,
            uploader: None,
            readback: None,
            readbacks: ReadbackRing::default(),
            fitted: None,
        })
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Carries on another canvas's count, so that outputs see its next picture as new.
    pub(crate) fn succeed(mut self, previous: &Self) -> Self {
        (self.serial, self.follows_source) = (previous.serial, previous.follows_source);
        self
    }

    /// Lets go of all that is on the device. Only a picture from memory survives.
    pub(crate) fn leave_device(&mut self) {
        (self.target, self.uploader, self.readback, self.readbacks, self.on_gpu) = Default::default();
        self.is_wiped = self.serial > 0 && self.pixels.is_none();
    }

    /// Advances `source` and takes its picture. After an error the last picture is still there.
    pub(crate) fn update(&mut self, shop: &mut Workshop, source: &mut AnySource, step: &mut Step) -> Result<()> {
        let picture = match source.advance(step)? {
            Picture::Unchanged if self.is_wiped => Picture::Draw,
            picture => picture,
        };
        if self.follows_source && !matches!(picture, Picture::Unchanged) && source.info().size != self.size {
            *self = Self::new(shop, source.info().size)?.succeed(self);
        }
        self.take(shop, source, picture, step)
    }

    /// Makes what `source` answered with the picture.
    pub(crate) fn take(
        &mut self,
        shop: &mut Workshop,
        source: &mut AnySource,
        picture: Picture,
        step: &Step,
    ) -> Result<()> {
        match picture {
            Picture::Unchanged => Ok(()),
            Picture::Pixels(pixels) => {
                self.replace(Some(pixels));
                Ok(())
            }
            Picture::Draw => self.draw(shop, |shop, target| {
                let gpu = shop.gpu.clone();
                source.draw(&mut Frame { gpu: &gpu, shop, target, step })
            }),
        }
    }

    pub(crate) fn show(&mut self, pixels: Pixels) {
        self.replace(Some(pixels));
    }

    /// Makes a new picture on the GPU and submits it.
    pub(crate) fn draw(
        &mut self,
        shop: &mut Workshop,
        paint: impl FnOnce(&mut Workshop, &Target) -> Result<()>,
    ) -> Result<()> {
        let target = self.target(shop);
        // So that there is a submission to follow, even if the source submits by itself.
        shop.encoder();
        let drawn = shop.gpu.clone().checked(|| paint(shop, &target).map(|()| shop.submit()));
        shop.discard();
        drawn.map(|_| self.replace(None))
    }

    fn replace(&mut self, pixels: Option<Pixels>) {
        (self.on_gpu, self.in_memory) = (pixels.is_none(), false);
        (self.pixels, self.readback, self.is_wiped) = (pixels, None, false);
        self.serial += 1;
    }

    fn target(&mut self, shop: &Workshop) -> Target {
        self.target.get_or_insert_with(|| Target::new(&shop.gpu, "canvas", self.size, CANVAS_FORMAT)).clone()
    }

    /// The picture as a texture, which is the same texture for as long as the canvas lives.
    pub(crate) fn on_gpu(&mut self, shop: &mut Workshop) -> Result<Target> {
        let target = self.target(shop);
        if let Some(pixels) = self.pixels.as_ref().filter(|_| !self.on_gpu) {
            pixels.size.within(shop.gpu.max_side())?;
            self.uploader.take_if(|uploader| !uploader.suits(pixels));
            self.uploader
                .get_or_insert_with(|| Uploader::new(shop, pixels, self.size))
                .record(shop, pixels, &target)?;
            self.on_gpu = true;
        }
        Ok(target)
    }

    /// Whether the picture was drawn, so that it gets into memory only by a readback.
    pub(crate) fn is_drawn(&self) -> bool {
        self.pixels.is_none()
    }

    /// The picture, if it came in a bitmap of the canvas's size.
    pub(crate) fn bitmap(&self) -> Option<&Arc<Bitmap>> {
        match &self.pixels.as_ref()?.bytes {
            Bytes::Bitmap(bitmap) if bitmap.size == self.size => Some(bitmap),
            _ => None,
        }
    }

    /// Sends the drawn picture on its way into memory, unless it is.
    pub(crate) fn start_readback(&mut self, shop: &mut Workshop) -> Arc<Readback> {
        let target = self.target(shop);
        self.readback.get_or_insert_with(|| self.readbacks.start(shop, &target.texture)).clone()
    }

    /// Lends the picture in memory. A drawn one is read back, which waits for the GPU.
    pub(crate) fn in_memory<T>(&mut self, shop: &mut Workshop, read: impl FnOnce(Rows<'_>) -> T) -> Result<T> {
        let outdated = !std::mem::replace(&mut self.in_memory, true);
        let Some(rows) = self.pixels.as_ref().map(Rows::from) else {
            let readback = self.start_readback(shop);
            return readback.finish(&shop.gpu).and_then(|()| readback.read(read));
        };
        if rows.size() == self.size {
            return Ok(read(rows));
        }
        let layout = Layout::new(rows.size(), self.size, Fit::Fit);
        self.fitted.take_if(|(scaler, _)| scaler.layout() != layout);
        let (scaler, fitted) = self.fitted.get_or_insert_with(|| (Scaler::new(layout), vec![[0; 4]; self.size.area()]));
        if outdated {
            scaler.run(rows, fitted);
        }
        Ok(read(Rows::bgra(self.size, fitted.as_flattened(), self.size.width as usize * 4)))
    }
}
