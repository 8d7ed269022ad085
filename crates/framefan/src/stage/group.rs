use super::{Overlay, Version};
use crate::{
    Fit, Result, Route, Size,
    bitmap::Bitmap,
    canvas::Canvas,
    cpu::Scaler,
    layout::Layout,
    passes::{
        Readback, ScalePass, Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
};
use std::sync::Arc;

/// Outputs that agree in this share one scaled picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub size: Size,
    pub fit: Fit,
    pub route: Route,
    pub has_overlay: bool,
}

/// The picture at one shape, and what it takes to make it.
pub(super) struct Group {
    route: Route,
    layout: Layout,
    version: Option<Version>,
    on_gpu: Option<(ScalePass, Target)>,
    readback: Option<Readback>,
    scaler: Option<Scaler>,
    /// The newest is last. The pool grows only while displays hold all that it has.
    bitmaps: Vec<Arc<Bitmap>>,
}

impl Group {
    pub(super) fn new(shape: Shape, canvas: Size) -> Self {
        let layout = Layout::new(canvas, shape.size, shape.fit);
        Self {
            route: shape.route,
            layout,
            version: None,
            on_gpu: None,
            readback: None,
            scaler: None,
            bitmaps: Vec::new(),
        }
    }

    pub(super) fn canvas_size(&self) -> Size {
        Size::new(self.layout.x.source, self.layout.y.source)
    }

    pub(super) fn holds(&self, version: Version) -> bool {
        self.version == Some(version)
    }

    pub(super) fn texture(&self) -> Option<&wgpu::Texture> {
        self.on_gpu.as_ref().map(|(_, target)| &target.texture)
    }

    pub(super) fn bitmap(&self) -> Option<&Arc<Bitmap>> {
        self.bitmaps.last()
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
                overlay.copy_to_texture(shop, &scaled);
            }
            Route::Bitmap => self.make_bitmap(shop, canvas, overlay)?,
        }
        self.version = Some(version);
        Ok(())
    }

    fn scale_on_gpu(&mut self, shop: &mut Workshop, canvas: &mut Canvas) -> Result<Target> {
        let source = canvas.on_gpu(shop)?;
        let (pass, scaled) = self.on_gpu.get_or_insert_with(|| {
            (
                ScalePass::new(shop, &source, self.layout),
                Target::new(&shop.gpu, "scaled", self.layout.output(), CANVAS_FORMAT),
            )
        });
        pass.record(shop.encoder(), scaled);
        Ok(scaled.clone())
    }

    fn make_bitmap(&mut self, shop: &mut Workshop, canvas: &mut Canvas, overlay: &Overlay) -> Result<()> {
        let size = self.layout.output();
        let (rows, layout) = if shop.gpu.adapter().software {
            (canvas.in_memory(shop)?, self.layout)
        } else {
            let scaled = self.scale_on_gpu(shop, canvas)?;
            let readback = self.readback.get_or_insert_with(|| Readback::new(&shop.gpu, size));
            readback.fetch(shop, &scaled.texture)?;
            (readback.rows()?, Layout::new(size, size, Fit::OneToOne))
        };

        // The most recent free one is the likeliest to be in the cache.
        let free = self.bitmaps.iter().rposition(|bitmap| Arc::strong_count(bitmap) == 1);
        let reused = free.and_then(|index| Arc::into_inner(self.bitmaps.remove(index)));
        let mut bitmap = reused.map_or_else(|| Bitmap::new(size), Ok)?;
        let covered = self.layout.covered();
        if bitmap.content.union(covered) != covered {
            // An overlay reached into the bars.
            bitmap.pixels_mut().fill([0; 4]);
        }
        self.scaler.get_or_insert_with(|| Scaler::new(layout)).run(rows, bitmap.pixels_mut());
        overlay.copy_to_bitmap(&mut bitmap);
        bitmap.content = covered.union(overlay.area(size));
        self.bitmaps.push(Arc::new(bitmap));
        Ok(())
    }
}
