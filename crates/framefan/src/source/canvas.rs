use crate::{
    core::{Axis, Bgra, Bitmap, Bytes, Fit, Layout, Pixels, Result, Rows, Scaler, Size},
    gpu::{CommandBatch, DitherPass, Gpu, Importer, Readback, ReadbackRing, Uploader, render::Target},
    source::{AnySource, Frame, Picture, Pointer, Step},
};
use std::sync::Arc;

/// The current picture. It stays where it was made, on the GPU or in memory, and crosses over
/// only when an output needs it on the other side.
pub(crate) struct Canvas {
    size: Size,
    /// Whether it takes each new size of the source.
    pub follows_source: bool,
    /// Whether its resolution follows pixels that stand for another size, so that those are scaled only once.
    pub follows_pixels: bool,
    /// No output shows it while others are at work, so its source is advanced but not drawn.
    pub is_unseen: bool,
    resolution: Size,
    max_side: u32,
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
    dither: Option<DitherPass>,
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
            follows_pixels: false,
            is_unseen: false,
            resolution: size,
            max_side: gpu.max_side(),
            dither: None,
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

    /// The pixels that it has across and down for its present picture.
    pub(crate) fn resolution(&self) -> Size {
        self.resolution
    }

    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Carries on another canvas's count, so that outputs see its next picture as new.
    pub(crate) fn succeed(mut self, previous: &Self) -> Self {
        self.serial = previous.serial;
        self.pointer = previous.pointer;
        self.follows_source = previous.follows_source;
        self.follows_pixels = previous.follows_pixels;
        self.is_unseen = previous.is_unseen;
        self
    }

    /// Another that keeps its present picture.
    pub(crate) fn snapshot(&mut self, batch: &mut CommandBatch, importer: &mut Importer) -> Result<Self> {
        let mut copy = Self::new(&batch.gpu, self.size)?.succeed(self);
        match self.pixels.clone() {
            Some(pixels) => copy.show(pixels),
            None => {
                let drawn = self.on_gpu(batch)?;
                copy.draw(batch, |batch, target| {
                    importer.record(batch, &drawn.texture, &target.texture);
                    Ok(())
                })?;
            }
        }
        copy.serial = self.serial;
        Ok(copy)
    }

    /// Lets go of all that is on the device. Only a picture from memory survives.
    pub(crate) fn leave_device(&mut self) {
        self.drop_textures();
        self.is_wiped = self.serial > 0 && self.pixels.is_none();
    }

    fn drop_textures(&mut self) {
        self.target = None;
        self.uploader = None;
        self.dither = None;
        self.readback = None;
        self.readbacks = ReadbackRing::default();
        self.on_gpu = false;
    }

    fn set_resolution(&mut self, resolution: Size) {
        if std::mem::replace(&mut self.resolution, resolution) != resolution {
            self.drop_textures();
        }
    }

    /// The resolution at which `pixels` need no scaling.
    fn resolution_for(&self, pixels: &Pixels) -> Size {
        if !self.follows_pixels || pixels.stands_for.is_none() {
            return self.size;
        }
        let Layout { x, y } = pixels.layout(self.size);
        let side = |axis: Axis| ((f64::from(axis.output) * axis.step()).round() as u32).max(axis.source);
        Size::new(side(x), side(y)).within(self.max_side).unwrap_or(self.size)
    }

    fn layout(&self, pixels: &Pixels) -> Layout {
        if self.resolution == self.size {
            pixels.layout(self.size)
        } else {
            Layout::new(pixels.size, self.resolution, Fit::OneToOne)
        }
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
        if self.is_unseen && matches!(picture, Picture::Draw) {
            self.is_wiped = true;
            return Ok(());
        }
        self.take(batch, source, picture, step)
    }

    /// Whether it is seen, and has no picture or an outdated one.
    pub(crate) fn lacks_picture(&self) -> bool {
        !self.is_unseen && (self.serial == 0 || self.is_wiped)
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
                self.show(pixels);
                Ok(())
            }
            Picture::Draw => self.draw(batch, |batch, target| {
                let gpu = batch.gpu.clone();
                source.draw(&mut Frame { gpu: &gpu, batch, target, step })
            }),
        }
    }

    pub(crate) fn show(&mut self, pixels: Pixels) {
        self.set_resolution(self.resolution_for(&pixels));
        self.replace(Some(pixels));
    }

    pub(crate) fn show_nothing(&mut self) {
        self.show(Pixels::of(self.size, Bytes::Heap(Arc::new(vec![0; self.size.area() * 4]))));
    }

    /// Makes a new picture on the GPU and submits it.
    pub(crate) fn draw(
        &mut self,
        batch: &mut CommandBatch,
        paint: impl FnOnce(&mut CommandBatch, &Target) -> Result<()>,
    ) -> Result<()> {
        let before = self.resolution;
        self.set_resolution(self.size);
        let target = self.target(batch);
        // So that there is a submission to follow, even if the source submits by itself.
        batch.encoder();
        let drawn = batch.gpu.clone().checked(|| paint(batch, &target).map(|()| batch.submit()));
        batch.discard();
        if drawn.is_err() {
            self.set_resolution(before);
        }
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
        self.target
            .get_or_insert_with(|| Target::new(&batch.gpu, "canvas", self.resolution, batch.gpu.canvas_format()))
            .clone()
    }

    /// The picture as a texture, which is the same texture for as long as the resolution stays.
    pub(crate) fn on_gpu(&mut self, batch: &mut CommandBatch) -> Result<Target> {
        let target = self.target(batch);
        if let Some(pixels) = self.pixels.as_ref().filter(|_| !self.on_gpu) {
            pixels.size.within(batch.gpu.max_side())?;
            let layout = self.layout(pixels);
            self.uploader.take_if(|uploader| !uploader.suits(pixels, layout));
            self.uploader.get_or_insert_with(|| Uploader::new(batch, pixels, layout)).record(batch, pixels, &target)?;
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
            Bytes::Bitmap(bitmap) if bitmap.size == self.resolution => Some(bitmap),
            _ => None,
        }
    }

    /// Sends the drawn picture on its way into memory, unless it is.
    pub(crate) fn start_readback(&mut self, batch: &mut CommandBatch) -> Arc<Readback> {
        let target = self.target(batch);
        let start = || {
            let dither =
                batch.gpu.is_deep().then(|| self.dither.get_or_insert_with(|| DitherPass::new(&batch.gpu, &target)));
            let plain = dither.map_or_else(|| target.clone(), |dither| dither.record(batch.encoder()));
            self.readbacks.start(batch, &plain.texture)
        };
        self.readback.get_or_insert_with(start).clone()
    }

    /// Lends the picture in memory. A drawn one is read back, which waits for the GPU.
    pub(crate) fn in_memory<T>(&mut self, batch: &mut CommandBatch, read: impl FnOnce(Rows<'_>) -> T) -> Result<T> {
        let outdated = !std::mem::replace(&mut self.in_memory, true);
        let Some(pixels) = self.pixels.as_ref().filter(|_| !batch.gpu.is_deep()) else {
            self.on_gpu(batch)?;
            let readback = self.start_readback(batch);
            return readback.finish(&batch.gpu).and_then(|()| readback.read(read));
        };
        let rows = pixels.rows();
        let layout = self.layout(pixels);
        let size = self.resolution;
        if rows.size() == size && layout.is_unscaled() {
            return Ok(read(rows));
        }
        self.fitted.take_if(|(scaler, _)| scaler.layout() != layout);
        let (scaler, fitted) = self.fitted.get_or_insert_with(|| (Scaler::new(layout), vec![[0; 4]; size.area()]));
        if outdated {
            scaler.run(rows, fitted);
        }
        Ok(read(Rows::bgra(size, fitted.as_flattened(), size.width as usize * 4)))
    }
}
