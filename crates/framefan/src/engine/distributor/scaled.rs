use super::{
    Version,
    bitmaps::{Bitmaps, Label},
    overlay::Overlay,
    waiter::{GpuWaiter, contained},
};
use crate::{
    core::{Alignment, Bitmap, BufferPool, Calibration, Fit, Layout, Mapping, Result, Size, Waker},
    engine::CanvasId,
    gpu::{
        CommandBatch, DitherPass, MapPass, Readback, ReadbackRing, Tables,
        external::Exports,
        render::{CANVAS_FORMAT, Target},
    },
    sink::{Handoff, Route},
    source::Canvas,
};
use std::sync::Arc;

/// One is being read, one is on the GPU, and one is being drawn.
const MOST_READBACKS: usize = 3;

/// Outputs that agree in this share one scaled picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PictureSpec {
    pub canvas: CanvasId,
    pub size: Size,
    pub fit: Fit,
    pub mapping: Mapping,
    /// Its digest.
    pub calibration: Option<u64>,
    pub route: Route,
    pub panel: Panel,
    /// Whether its outputs are black while others are not.
    pub is_black: bool,
}

/// What covers an output's corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Panel {
    None,
    Overlay,
    /// Its own, by a number that no other has.
    Label(u64),
}

/// What a scaled picture is made with.
pub(super) struct ScaleContext<'a> {
    pub batch: &'a mut CommandBatch,
    pub tables: &'a mut Tables,
    pub canvas: &'a mut Canvas,
    pub waiter: &'a mut GpuWaiter,
    /// Called when a bitmap has been made on another thread.
    pub wake: &'a Waker,
    pub label: Label,
    /// Whether the bitmap goes to a window, so that the frame is not done until it is made.
    pub is_urgent: bool,
}

/// The picture at one spec, and what it takes to make it.
pub(super) struct ScaledPicture {
    route: Route,
    /// The canvas's size, and the pixels that it has.
    canvas_sizes: (Size, Size),
    alignment: Alignment,
    layout: Layout,
    /// What it has, or has set about making.
    version: Option<Version>,
    pass: Option<(MapPass, Target)>,
    dither: Option<DitherPass>,
    texture: Option<Target>,
    /// For presenters on this device, and on another.
    handoffs: [Option<Handoff>; 2],
    locals: BufferPool<Target>,
    exports: Exports,
    readbacks: ReadbackRing,
    bitmaps: Arc<Bitmaps>,
    bitmap: Option<(Label, Arc<Bitmap>)>,
    /// The order of the latest bitmap that it has had.
    collected: u64,
}

impl ScaledPicture {
    pub(super) fn new(spec: PictureSpec, calibration: &Calibration, canvas: &Canvas) -> Self {
        let alignment = Alignment { mapping: spec.mapping, calibration: calibration.clone() };
        let layout = Layout::new(spec.mapping.size(canvas.size()), spec.size, spec.fit)
            .with_source(spec.mapping.size(canvas.resolution()));
        Self {
            route: spec.route,
            canvas_sizes: (canvas.size(), canvas.resolution()),
            layout,
            version: None,
            pass: None,
            dither: None,
            texture: None,
            handoffs: [None, None],
            locals: BufferPool::default(),
            exports: Exports::default(),
            readbacks: ReadbackRing::default(),
            bitmaps: Arc::new(Bitmaps::new(layout, &alignment)),
            alignment,
            bitmap: None,
            collected: 0,
        }
    }

    pub(super) fn suits(&self, canvas: &Canvas) -> bool {
        self.canvas_sizes == (canvas.size(), canvas.resolution())
    }

    pub(super) fn texture(&self, version: Version) -> Option<&wgpu::Texture> {
        self.texture.as_ref().filter(|_| self.version == Some(version)).map(|target| &target.texture)
    }

    /// What [`hand_off`](Self::hand_off) has made.
    pub(super) fn handoff(&self, version: Version, crosses: bool) -> Option<Handoff> {
        self.handoffs[usize::from(crosses)].clone().filter(|_| self.version == Some(version))
    }

    /// The latest that [`collect`](Self::collect) has found.
    pub(super) fn bitmap(&self) -> Option<&(Label, Arc<Bitmap>)> {
        self.bitmap.as_ref()
    }

    /// Takes in the bitmaps that have been made, up to `order`.
    pub(super) fn collect(&mut self, order: u64) -> Result<()> {
        // Threads may finish them out of order.
        if let Some((label, made)) = self.bitmaps.take(order).filter(|(label, _)| label.order > self.collected) {
            self.collected = label.order;
            self.bitmap = Some((label, made.inspect_err(|_| self.version = None)?));
        }
        Ok(())
    }

    /// Sets about the picture, unless that is done. It leaves it out if all readbacks are in use.
    pub(super) fn update(&mut self, context: &mut ScaleContext<'_>, overlay: &mut Overlay) -> Result<()> {
        let version = context.label.version;
        if self.version == Some(version) {
            return Ok(());
        }
        let is_as_it_came = self.layout.output() == self.canvas_sizes.1
            && !context.batch.gpu.is_deep()
            && self.layout.is_unscaled()
            && self.alignment == Alignment::default()
            && overlay.panel().is_none()
            && !version.is_black;
        let is_begun = match self.route {
            Route::Gpu => {
                self.handoffs = [None, None];
                let texture = if is_as_it_came { context.canvas.on_gpu(context.batch)? } else { self.scale(context)? };
                if version.is_black {
                    texture.clear_pass(context.batch.encoder());
                }
                overlay.copy_to_texture(context.batch, self.texture.insert(texture));
                true
            }
            Route::Bitmap => self.make_bitmap(context, overlay, is_as_it_came)?,
        };
        self.version = is_begun.then_some(version);
        Ok(())
    }

    /// Copies the picture to where a presenter can read it while the next is drawn.
    pub(super) fn hand_off(&mut self, batch: &mut CommandBatch, crosses: bool) -> Result<()> {
        let (Some(picture), place @ None) = (&self.texture, &mut self.handoffs[usize::from(crosses)]) else {
            return Ok(());
        };
        *place = Some(if crosses {
            Handoff::Crossing(self.exports.write(batch, &picture.texture)?)
        } else {
            let size = picture.size();
            let copy =
                self.locals.take_free().unwrap_or_else(|| Target::new(&batch.gpu, "handoff", size, CANVAS_FORMAT));
            batch.encoder().copy_texture_to_texture(
                picture.texture.as_image_copy(),
                copy.texture.as_image_copy(),
                size.extent(),
            );
            Handoff::Local(self.locals.lend(copy))
        });
        Ok(())
    }

    fn scale(&mut self, ScaleContext { batch, tables, canvas, .. }: &mut ScaleContext<'_>) -> Result<Target> {
        let source = canvas.on_gpu(batch)?;
        let (pass, scaled) = self.pass.get_or_insert_with(|| {
            (
                MapPass::new(batch, tables, (&source, self.canvas_sizes.0), &self.alignment, self.layout),
                Target::new(&batch.gpu, "scaled", self.layout.output(), batch.gpu.canvas_format()),
            )
        });
        pass.record(batch.encoder(), scaled);
        if !batch.gpu.is_deep() {
            return Ok(scaled.clone());
        }
        Ok(self.dither.get_or_insert_with(|| DitherPass::new(&batch.gpu, scaled)).record(batch.encoder()))
    }

    /// Returns whether it has made the bitmap or set about it.
    fn make_bitmap(&mut self, context: &mut ScaleContext<'_>, overlay: &Overlay, is_as_it_came: bool) -> Result<bool> {
        let label = context.label;
        let panel = overlay.panel().cloned();
        // Its outputs have had it, and its memory can take the next.
        self.bitmap = None;
        if let Some(bitmap) = context.canvas.bitmap().filter(|_| is_as_it_came) {
            self.bitmaps.post(label, Ok(bitmap.clone()));
            return Ok(true);
        }
        let on_cpu =
            context.batch.gpu.adapter().software && !self.alignment.needs_warp() && !context.batch.gpu.is_deep();
        if on_cpu && !context.canvas.is_drawn() {
            let is_black = label.version.is_black;
            let bitmap = context
                .canvas
                .in_memory(context.batch, |rows| self.bitmaps.fill(rows, false, panel.as_deref(), is_black))??;
            self.bitmaps.post(label, Ok(bitmap));
            return Ok(true);
        }
        let Some(readback) = self.read_back(context, on_cpu)? else { return Ok(false) };
        let gpu = context.batch.gpu.clone();
        let bitmaps = self.bitmaps.clone();
        let wake = context.wake.clone();
        context.waiter.read(context.is_urgent, move || {
            let made = contained(&gpu, || {
                readback.finish(&gpu)?;
                readback.read(|rows| bitmaps.fill(rows, !on_cpu, panel.as_deref(), label.version.is_black))?
            });
            drop(readback);
            bitmaps.post(label, made);
            wake.wake();
        })?;
        Ok(true)
    }

    /// The whole canvas for the CPU to scale, or else the scaled picture.
    fn read_back(&mut self, context: &mut ScaleContext<'_>, on_cpu: bool) -> Result<Option<Arc<Readback>>> {
        // Each job holds the bitmaps.
        if Arc::strong_count(&self.bitmaps) > MOST_READBACKS {
            return Ok(None);
        }
        Ok(Some(if on_cpu {
            context.canvas.start_readback(context.batch)
        } else {
            let scaled = self.scale(context)?;
            self.readbacks.start(context.batch, &scaled.texture)
        }))
    }
}
