use super::{
    Finisher, Overlay, Version,
    bitmaps::{Bitmaps, Label},
    finisher::contained,
};
use crate::{
    Fit, Mapping, Result, Route, Size,
    bitmap::Bitmap,
    canvas::Canvas,
    external::Exports,
    layout::Layout,
    passes::{
        MapPass, Readback, ReadbackRing, Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
    pixels::Recycler,
    present::Handoff,
    source::Wake,
};
use std::sync::Arc;

/// One is being read, one is on the GPU, and one is being drawn.
const MOST_READBACKS: usize = 3;

/// Outputs that agree in this share one scaled picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub size: Size,
    pub fit: Fit,
    pub mapping: Mapping,
    pub route: Route,
    pub panel: Panel,
}

/// What covers an output's corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Panel {
    None,
    Overlay,
    /// Its own, by a number that no other has.
    Label(u64),
}

/// What all groups make one picture from.
pub(super) struct Making<'a> {
    pub shop: &'a mut Workshop,
    pub canvas: &'a mut Canvas,
    pub finisher: &'a mut Finisher,
    /// Called when a bitmap has been made on another thread.
    pub wake: &'a Wake,
    pub label: Label,
    /// Whether the bitmap goes to a window, so that the frame is not done until it is made.
    pub is_urgent: bool,
}

/// The picture at one shape, and what it takes to make it.
pub(super) struct Group {
    route: Route,
    canvas_size: Size,
    mapping: Mapping,
    layout: Layout,
    /// What it has, or has set about making.
    version: Option<Version>,
    pass: Option<(MapPass, Target)>,
    texture: Option<Target>,
    /// For presenters on this device, and on another.
    handoffs: [Option<Handoff>; 2],
    locals: Recycler<Target>,
    exports: Exports,
    readbacks: ReadbackRing,
    bitmaps: Arc<Bitmaps>,
    bitmap: Option<(Label, Arc<Bitmap>)>,
    /// The order of the latest bitmap that it has had.
    collected: u64,
}

impl Group {
    pub(super) fn new(shape: Shape, canvas: Size) -> Self {
        let layout = Layout::new(shape.mapping.size(canvas), shape.size, shape.fit);
        Self {
            route: shape.route,
            canvas_size: canvas,
            mapping: shape.mapping,
            layout,
            version: None,
            pass: None,
            texture: None,
            handoffs: [None, None],
            locals: Recycler::default(),
            exports: Exports::default(),
            readbacks: ReadbackRing::default(),
            bitmaps: Arc::new(Bitmaps::new(layout, shape.mapping)),
            bitmap: None,
            collected: 0,
        }
    }

    pub(super) fn canvas_size(&self) -> Size {
        self.canvas_size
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
    pub(super) fn update(&mut self, making: &mut Making<'_>, overlay: &mut Overlay) -> Result<()> {
        let version = making.label.version;
        if self.version == Some(version) {
            return Ok(());
        }
        let is_as_it_came = self.layout.output() == self.canvas_size
            && self.layout.is_unscaled()
            && self.mapping == Mapping::new()
            && overlay.panel().is_none()
            && !version.is_black;
        let is_begun = match self.route {
            Route::Gpu => {
                self.handoffs = [None, None];
                let texture = if is_as_it_came { making.canvas.on_gpu(making.shop)? } else { self.scale(making)? };
                if version.is_black {
                    texture.clear_pass(making.shop.encoder());
                }
                overlay.copy_to_texture(making.shop, self.texture.insert(texture));
                true
            }
            Route::Bitmap => self.make_bitmap(making, overlay, is_as_it_came)?,
        };
        self.version = is_begun.then_some(version);
        Ok(())
    }

    /// Copies the picture to where a presenter can read it while the next is drawn.
    pub(super) fn hand_off(&mut self, shop: &mut Workshop, crosses: bool) -> Result<()> {
        let (Some(picture), place @ None) = (&self.texture, &mut self.handoffs[usize::from(crosses)]) else {
            return Ok(());
        };
        *place = Some(if crosses {
            Handoff::Crossing(self.exports.write(shop, &picture.texture)?)
        } else {
            let size = picture.size();
            let copy =
                self.locals.take_free().unwrap_or_else(|| Target::new(&shop.gpu, "handoff", size, CANVAS_FORMAT));
            shop.encoder().copy_texture_to_texture(
                picture.texture.as_image_copy(),
                copy.texture.as_image_copy(),
                size.extent(),
            );
            Handoff::Local(self.locals.lend(copy))
        });
        Ok(())
    }

    fn scale(&mut self, Making { shop, canvas, .. }: &mut Making<'_>) -> Result<Target> {
        let source = canvas.on_gpu(shop)?;
        let (pass, scaled) = self.pass.get_or_insert_with(|| {
            (
                MapPass::new(shop, &source, self.mapping, self.layout),
                Target::new(&shop.gpu, "scaled", self.layout.output(), CANVAS_FORMAT),
            )
        });
        pass.record(shop.encoder(), scaled);
        Ok(scaled.clone())
    }

    /// Returns whether it has made the bitmap or set about it.
    fn make_bitmap(&mut self, making: &mut Making<'_>, overlay: &Overlay, is_as_it_came: bool) -> Result<bool> {
        let (label, panel) = (making.label, overlay.panel().cloned());
        // Its outputs have had it, and its memory can take the next.
        self.bitmap = None;
        if let Some(bitmap) = making.canvas.bitmap().filter(|_| is_as_it_came) {
            self.bitmaps.post(label, Ok(bitmap.clone()));
            return Ok(true);
        }
        let on_cpu = making.shop.gpu.adapter().software && !self.mapping.needs_warp();
        if on_cpu && !making.canvas.is_drawn() {
            let is_black = label.version.is_black;
            let bitmap = making
                .canvas
                .in_memory(making.shop, |rows| self.bitmaps.fill(rows, false, panel.as_deref(), is_black))??;
            self.bitmaps.post(label, Ok(bitmap));
            return Ok(true);
        }
        let Some(readback) = self.read_back(making, on_cpu)? else { return Ok(false) };
        let (gpu, bitmaps, wake) = (making.shop.gpu.clone(), self.bitmaps.clone(), making.wake.clone());
        making.finisher.read(making.is_urgent, move || {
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
    fn read_back(&mut self, making: &mut Making<'_>, on_cpu: bool) -> Result<Option<Arc<Readback>>> {
        // Each job holds the bitmaps.
        if Arc::strong_count(&self.bitmaps) > MOST_READBACKS {
            return Ok(None);
        }
        Ok(Some(if on_cpu {
            making.canvas.start_readback(making.shop)
        } else {
            let scaled = self.scale(making)?;
            self.readbacks.start(making.shop, &scaled.texture)
        }))
    }
}
