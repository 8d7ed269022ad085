use super::Workshop;
use crate::{Error, Gpu, Result, Size, cpu::Rows};

/// Brings textures of one size, in the canvas format, into memory.
pub(crate) struct Readback {
    size: Size,
    stride: u32,
    buffer: wgpu::Buffer,
    view: Option<wgpu::BufferView>,
}

impl Readback {
    pub(crate) fn new(gpu: &Gpu, size: Size) -> Self {
        let stride = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Self { size, stride, buffer, view: None }
    }

    /// Submits all recorded work and blocks until `texture` is in memory.
    pub(crate) fn fetch(&mut self, shop: &mut Workshop, texture: &wgpu::Texture) -> Result<()> {
        if self.view.take().is_some() {
            self.buffer.unmap();
        }
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(self.stride), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        shop.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, self.size.extent());
        shop.submit();
        // A failure shows when the range is asked for.
        self.buffer.map_async(wgpu::MapMode::Read, .., drop);
        shop.gpu.wait()?;
        self.view = Some(self.buffer.get_mapped_range(..).map_err(Error::gpu)?);
        Ok(())
    }

    /// What the last `fetch` brought.
    pub(crate) fn rows(&self) -> Result<Rows<'_>> {
        let view = self.view.as_ref().ok_or_else(|| Error::gpu("the picture was not read back"))?;
        Ok(Rows::bgra(self.size, view, self.stride as usize))
    }
}
