use super::{Overlay, Version};
use crate::{
    Fit, Mapping, Result, Route, Size,
    bitmap::Bitmap,
    canvas::Canvas,
    cpu::{Rows, Scaler},
    geometry::Rect,
    layout::Layout,
    passes::{
        MapPass, Readback, Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
    pixels::Recycler,
};
use std::sync::Arc;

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

/// The picture at one shape, and what it takes to make it.
pub(super) struct Group {
    route: Route,
    canvas_size: Size,
    mapping: Mapping,
    layout: Layout,
    version: Option<Version>,
    on_gpu: Option<(MapPass, Target)>,
    readback: Option<Readback>,
    scaler: Option<Scaler>,
    bitmap: Option<Arc<Bitmap>>,
    bitmaps: Recycler<Bitmap>,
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
            on_gpu: None,
            readback: None,
            scaler: None,
            bitmap: None,
            bitmaps: Recycler::default(),
        }
    }

    pub(super) fn canvas_size(&self) -> Size {
        self.canvas_size
    }

    pub(super) fn holds(&self, version: Version) -> bool {
        self.version == Some(version)
    }

    pub(super) fn texture(&self) -> Option<&wgpu::Texture> {
        self.on_gpu.as_ref().map(|(_, target)| &target.texture)
    }

    pub(super) fn bitmap(&self) -> Option<&Arc<Bitmap>> {
        self.bitmap.as_ref()
    }

    pub(super) fn update(
        &mut self,
        version: Version,
        shop: &mut Workshop,
        canvas: &mut Canvas,
        overlay: &mut Overlay,
    ) -> Result<()> {
        if self.holds(version) {
            return Ok(());
        }
        match self.route {
            Route::Gpu => {
                let scaled = self.scale_on_gpu(shop, canvas)?;
                if version.is_black {
                    scaled.clear_pass(shop.encoder());
                }
                overlay.copy_to_texture(shop, &scaled);
            }
            Route::Bitmap => self.make_bitmap(shop, canvas, overlay, version.is_black)?,
        }
        self.version = Some(version);
        Ok(())
    }

    fn scale_on_gpu(&mut self, shop: &mut Workshop, canvas: &mut Canvas) -> Result<Target> {
        let source = canvas.on_gpu(shop)?;
        let (pass, scaled) = self.on_gpu.get_or_insert_with(|| {
            (
                MapPass::new(shop, &source, self.mapping, self.layout),
                Target::new(&shop.gpu, "scaled", self.layout.output(), CANVAS_FORMAT),
            )
        });
        pass.record(shop.encoder(), scaled);
        Ok(scaled.clone())
    }

    fn make_bitmap(
        &mut self,
        shop: &mut Workshop,
        canvas: &mut Canvas,
        overlay: &Overlay,
        is_black: bool,
    ) -> Result<()> {
        let size = self.layout.output();
        let is_as_it_came = size == self.canvas_size
            && self.layout.is_unscaled()
            && self.mapping == Mapping::new()
            && overlay.area(size).size.is_empty()
            && !is_black;
        if let Some(bitmap) = canvas.bitmap().filter(|_| is_as_it_came) {
            self.bitmap = Some(bitmap.clone());
            return Ok(());
        }
        if shop.gpu.adapter().software && !self.mapping.needs_warp() {
            let region = self.mapping.region(self.canvas_size);
            return canvas
                .in_memory(shop, |rows| self.fill_bitmap(rows.cropped(region), self.layout, overlay, is_black))?;
        }
        let scaled = self.scale_on_gpu(shop, canvas)?;
        let mut readback = self.readback.take().unwrap_or_else(|| Readback::new(&shop.gpu, size));
        readback.fetch(shop, &scaled.texture)?;
        let filled =
            readback.read(|rows| self.fill_bitmap(rows, Layout::new(size, size, Fit::OneToOne), overlay, is_black));
        self.readback = Some(readback);
        filled?
    }

    fn fill_bitmap(&mut self, rows: Rows<'_>, layout: Layout, overlay: &Overlay, is_black: bool) -> Result<()> {
        let size = self.layout.output();
        self.bitmap = None;
        let mut bitmap = self.bitmaps.take_free().map_or_else(|| Bitmap::new(size), Ok)?;
        let covered = if self.mapping.needs_warp() { Rect::all(size) } else { self.layout.covered() };
        // An overlay may have reached into the bars.
        if is_black || bitmap.content.union(covered) != covered {
            bitmap.pixels_mut().fill([0; 4]);
        }
        if !is_black {
            self.scaler.get_or_insert_with(|| Scaler::new(layout)).run(rows, bitmap.pixels_mut());
        }
        overlay.copy_to_bitmap(&mut bitmap);
        bitmap.content = covered.union(overlay.area(size));
        self.bitmap = Some(self.bitmaps.lend(bitmap));
        Ok(())
    }
}
