use crate::{
    core::{Bgra, Bitmap, Bytes, Fit, Layout, Pixels, Result, Rows, Scaler, Size},
    gpu::{
        CommandBatch, Gpu, Readback, ReadbackRing, Uploader,
        render::{CANVAS_FORMAT, Target},
    },
    source::{AnySource, Frame, Picture, Pointer, Step},
};
use std::sync::Arc;

/// The current picture. It stays where it was made, on the GPU or in memory, and crosses over
/// only when an output needs it on the other side.
pub(crate) struct Canvas {
    size: Size,
    /// Whether it takes each new size of the source.
    pub follows_source: bool,
    /// Where the mouse was last seen over one of its outputs.
    pub pointer: Option<Pointer>,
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
    pub(crate) fn new(gpu: &Gpu, size: Size) -> Result<Self> {
        Ok(Self {
            size: size.within(gpu.max_side())?,
            follows_source: false,
            pointer: None,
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
        self.serial = previous.serial;
        self.pointer = previous.pointer;
        self.follows_source = previous.follows_source;
        self
    }

    /// Lets go of all that is on the device. Only a picture from memory survives.
    pub(crate) fn leave_device(&mut self) {
        self.target = Default::default();
        self.uploader = Default::default();
        self.readback = Default::default();
        self.readbacks = Default::default();
        self.on_gpu = Default::default();
        self.is_wiped = self.serial > 0 && self.pixels.is_none();
    }

    /// Advances `source` and takes its picture. After an error the last picture is still there.
    pub(crate) fn update(&mut self, batch: &mut CommandBatch, source: &mut AnySource, step: &mut Step) -> Result<()> {
        let picture = match source.advance(step)? {
            Picture::Unchanged if self.is_wiped => Picture::Draw,
            picture => picture,
        };
        if self.follows_source && !matches!(picture, Picture::Unchanged) && source.info().size != self.size {
            *self = Self::new(&batch.gpu, source.info().size)?.succeed(self);
        }
        self.take(batch, source, picture, step)
    }

    /// Makes what `source` answered with the picture.
    pub(crate) fn take(
        &mut self,
        batch: &mut CommandBatch,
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
            Picture::Draw => self.draw(batch, |batch, target| {
                let gpu = batch.gpu.clone();
                source.draw(&mut Frame { gpu: &gpu, batch, target, step })
            }),
        }
    }

    pub(crate) fn show(&mut self, pixels: Pixels) {
        self.replace(Some(pixels));
    }

    /// Makes a new picture on the GPU and submits it.
    pub(crate) fn draw(
        &mut self,
        batch: &mut CommandBatch,
        paint: impl FnOnce(&mut CommandBatch, &Target) -> Result<()>,
    ) -> Result<()> {
        let target = self.target(batch);
        // So that there is a submission to follow, even if the source submits by itself.
        batch.encoder();
        let drawn = batch.gpu.clone().checked(|| paint(batch, &target).map(|()| batch.submit()));
        batch.discard();
        drawn.map(|_| self.replace(None))
    }

    fn replace(&mut self, pixels: Option<Pixels>) {
        self.on_gpu = pixels.is_none();
        self.in_memory = false;
        self.pixels = pixels;
        self.readback = None;
        self.is_wiped = false;
        self.serial += 1;
    }

    fn target(&mut self, batch: &CommandBatch) -> Target {
        self.target.get_or_insert_with(|| Target::new(&batch.gpu, "canvas", self.size, CANVAS_FORMAT)).clone()
    }

    /// The picture as a texture, which is the same texture for as long as the canvas lives.
    pub(crate) fn on_gpu(&mut self, batch: &mut CommandBatch) -> Result<Target> {
        let target = self.target(batch);
        if let Some(pixels) = self.pixels.as_ref().filter(|_| !self.on_gpu) {
            pixels.size.within(batch.gpu.max_side())?;
            self.uploader.take_if(|uploader| !uploader.suits(pixels));
            self.uploader
                .get_or_insert_with(|| Uploader::new(batch, pixels, self.size))
                .record(batch, pixels, &target)?;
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
    pub(crate) fn start_readback(&mut self, batch: &mut CommandBatch) -> Arc<Readback> {
        let target = self.target(batch);
        self.readback.get_or_insert_with(|| self.readbacks.start(batch, &target.texture)).clone()
    }

    /// Lends the picture in memory. A drawn one is read back, which waits for the GPU.
    pub(crate) fn in_memory<T>(&mut self, batch: &mut CommandBatch, read: impl FnOnce(Rows<'_>) -> T) -> Result<T> {
        let outdated = !std::mem::replace(&mut self.in_memory, true);
        let Some(rows) = self.pixels.as_ref().map(Pixels::rows) else {
            let readback = self.start_readback(batch);
            return readback.finish(&batch.gpu).and_then(|()| readback.read(read));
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
