use crate::{
    Pixels, Size,
    bitmap::Bitmap,
    cpu::Rows,
    geometry::Rect,
    passes::{
        Workshop,
        kit::{CANVAS_FORMAT, Target},
    },
};

/// A panel in every output's top left corner. It is copied in after scaling, so it stays crisp.
#[derive(Default)]
pub(super) struct Overlay {
    serial: u64,
    panel: Option<(Size, Vec<u8>)>,
    /// With its serial, and the device that it is on.
    uploaded: Option<(u64, u64, Target)>,
}

impl Overlay {
    pub(super) fn serial(&self) -> u64 {
        self.serial
    }

    pub(super) fn replace(&mut self, pixels: Option<Pixels>) {
        self.panel = pixels.map(|pixels| (pixels.size, Rows::from(&pixels).to_bgra()));
        self.serial += 1;
    }

    /// The part of an output that it covers.
    pub(super) fn area(&self, output: Size) -> Rect {
        let size = self.panel.as_ref().map(|&(size, _)| size).unwrap_or_default();
        Rect::all(Size::new(size.width.min(output.width), size.height.min(output.height)))
    }

    pub(super) fn copy_to_bitmap(&self, bitmap: &mut Bitmap) {
        let Some((size, bytes)) = &self.panel else { return };
        let (width, stride) = (self.area(bitmap.size).size.width as usize, bitmap.size.width as usize);
        for (row, out) in
            bytes.as_chunks().0.chunks_exact(size.width as usize).zip(bitmap.pixels_mut().chunks_exact_mut(stride))
        {
            out[..width].copy_from_slice(&row[..width]);
        }
    }

    pub(super) fn copy_to_texture(&mut self, shop: &mut Workshop, output: &Target) {
        let Some((size, bytes)) = &self.panel else { return };
        let extent = self.area(output.size()).size.extent();
        self.uploaded.take_if(|(_, device, texture)| texture.size() != *size || *device != shop.gpu.id);
        let (serial, _, texture) = self
            .uploaded
            .get_or_insert_with(|| (0, shop.gpu.id, Target::new(&shop.gpu, "overlay", *size, CANVAS_FORMAT)));
        if std::mem::replace(serial, self.serial) != self.serial {
            texture.write(&shop.gpu, bytes);
        }
        shop.encoder().copy_texture_to_texture(texture.texture.as_image_copy(), output.texture.as_image_copy(), extent);
    }
}
