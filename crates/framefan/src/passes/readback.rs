use super::Workshop;
use crate::{Error, Gpu, Result, Size, cpu::Rows};
use std::sync::mpsc::{Receiver, channel};

/// Brings textures of one size, in the canvas format, into memory.
pub(crate) struct Readback {
    size: Size,
    stride: u32,
    buffer: wgpu::Buffer,
    pending: Option<(Option<wgpu::SubmissionIndex>, Receiver<()>)>,
    is_mapped: bool,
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
        Self { size, stride, buffer, pending: None, is_mapped: false }
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    /// Submits all recorded work and blocks until `texture` is in memory.
    pub(crate) fn fetch(&mut self, shop: &mut Workshop, texture: &wgpu::Texture) -> Result<()> {
        self.record(shop, texture);
        self.submit(shop);
        shop.gpu.wait()?;
        self.finish(&shop.gpu)
    }

    pub(crate) fn record(&mut self, shop: &mut Workshop, texture: &wgpu::Texture) {
        if std::mem::take(&mut self.is_mapped) | self.pending.take().is_some() {
            self.buffer.unmap();
        }
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(self.stride), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        shop.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, self.size.extent());
    }

    pub(crate) fn submit(&mut self, shop: &mut Workshop) {
        let (mapped, signal) = channel();
        self.pending = Some((shop.submit(), signal));
        // A failure shows when the range is asked for.
        self.buffer.map_async(wgpu::MapMode::Read, .., move |_| drop(mapped));
    }

    /// Waits for the submitted copy, without holding up other threads.
    pub(crate) fn finish(&mut self, gpu: &Gpu) -> Result<()> {
        if let Some((submission, signal)) = self.pending.take() {
            submission.map(|submission| gpu.wait_for(submission)).transpose()?;
            // Another thread's poll may be the one that is mapping it.
            while signal
                .recv_timeout(std::time::Duration::from_millis(1))
                .is_err_and(|cause| cause == std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                gpu.device().poll(wgpu::PollType::Poll).map_err(Error::gpu)?;
            }
        }
        self.is_mapped = true;
        self.read(|_| ())
    }

    /// Lends what the last copy brought. `read` must not use the device: once that is lost, wgpu's
    /// next poll or submit waits for every view of a buffer to go.
    pub(crate) fn read<T>(&self, read: impl FnOnce(Rows<'_>) -> T) -> Result<T> {
        let view = self.buffer.get_mapped_range(..).map_err(Error::gpu)?;
        Ok(read(Rows::bgra(self.size, &view, self.stride as usize)))
    }
}
