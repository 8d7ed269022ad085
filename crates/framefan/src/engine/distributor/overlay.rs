use crate::{
    core::{Bitmap, Pixels, Rect, Size},
    gpu::{
        CommandBatch,
        render::{CANVAS_FORMAT, Target},
    },
};
use std::sync::Arc;

/// A panel in every output's top left corner. It is copied in after scaling, so it stays crisp.
#[derive(Default)]
pub(super) struct Overlay {
    serial: u64,
    panel: Option<Arc<PanelPixels>>,
    /// With its serial.
    uploaded: Option<(u64, Target)>,
}

pub(super) struct PanelPixels {
    size: Size,
    bgra: Vec<u8>,
}

impl Overlay {
    pub(super) fn serial(&self) -> u64 {
        self.serial
    }

    pub(super) fn replace(&mut self, pixels: Option<Pixels>) {
        self.panel = pixels.map(|pixels| Arc::new(PanelPixels { size: pixels.size, bgra: pixels.rows().to_bgra() }));
        self.serial += 1;
    }

    pub(super) fn panel(&self) -> Option<&Arc<PanelPixels>> {
        self.panel.as_ref()
    }

    pub(super) fn leave_device(&mut self) {
        self.uploaded = None;
    }

    pub(super) fn copy_to_texture(&mut self, batch: &mut CommandBatch, output: &Target) {
        let Some(panel) = &self.panel else { return };
        self.uploaded.take_if(|(_, texture)| texture.size() != panel.size);
        let (serial, texture) =
            self.uploaded.get_or_insert_with(|| (0, Target::new(&batch.gpu, "overlay", panel.size, CANVAS_FORMAT)));
        if std::mem::replace(serial, self.serial) != self.serial {
            texture.write(&batch.gpu, &panel.bgra);
        }
        let extent = panel.area(output.size()).size.extent();
        batch.encoder().copy_texture_to_texture(
            texture.texture.as_image_copy(),
            output.texture.as_image_copy(),
            extent,
        );
    }
}

impl PanelPixels {
    /// The part of an output that it covers.
    fn area(&self, output: Size) -> Rect {
        Rect::all(Size::new(self.size.width.min(output.width), self.size.height.min(output.height)))
    }

    /// Gives the part that it has covered.
    pub(super) fn copy_to_bitmap(&self, bitmap: &mut Bitmap) -> Rect {
        let area = self.area(bitmap.size);
        let stride = bitmap.size.width as usize;
        let rows = self.bgra.as_chunks().0.chunks_exact(self.size.width as usize);
        for (row, out) in rows.zip(bitmap.pixels_mut().chunks_exact_mut(stride)) {
            out[..area.size.width as usize].copy_from_slice(&row[..area.size.width as usize]);
        }
        area
    }
}
