use crate::{
    core::{BufferPool, Error, Result, Rows, Size},
    gpu::{CommandBatch, Gpu},
};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel},
    },
    time::Duration,
};

/// Brings textures of one size, in the canvas format, into memory.
pub(crate) struct Readback {
    size: Size,
    stride: u32,
    buffer: wgpu::Buffer,
    pending: Mutex<Option<(Option<wgpu::SubmissionIndex>, Receiver<()>)>>,
    /// Or on its way to being so.
    is_mapped: bool,
}

/// Readbacks for textures of one size. Each is used again once nobody holds it.
#[derive(Default)]
pub(crate) struct ReadbackRing(BufferPool<Readback>);

impl ReadbackRing {
    /// Submits all recorded work, and a copy of `texture` after it.
    pub(crate) fn start(&mut self, batch: &mut CommandBatch, texture: &wgpu::Texture) -> Arc<Readback> {
        let mut readback = self.0.take_free().unwrap_or_else(|| Readback::new(&batch.gpu, Size::of(texture)));
        readback.record(batch, texture);
        readback.submit(batch);
        self.0.lend(readback)
    }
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
        Self { size, stride, buffer, pending: Mutex::default(), is_mapped: false }
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(crate) fn record(&mut self, batch: &mut CommandBatch, texture: &wgpu::Texture) {
        if std::mem::take(&mut self.is_mapped) {
            self.buffer.unmap();
        }
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(self.stride), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout };
        batch.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, self.size.extent());
    }

    pub(crate) fn submit(&mut self, batch: &mut CommandBatch) {
        let (mapped, signal) = channel();
        self.pending = Mutex::new(Some((batch.submit(), signal)));
        self.is_mapped = true;
        // A failure shows when the range is asked for.
        self.buffer.map_async(wgpu::MapMode::Read, .., move |_| drop(mapped));
    }

    /// Whether [`finish`](Self::finish) would not block.
    pub(crate) fn is_finished(&self, gpu: &Gpu) -> Result<bool> {
        gpu.device().poll(wgpu::PollType::Poll).map_err(Error::gpu)?;
        let mut pending = self.pending.lock();
        pending.take_if(|(_, signal)| signal.try_recv() == Err(TryRecvError::Disconnected));
        Ok(pending.is_none())
    }

    /// Blocks until the submitted copy is in memory. Any number of threads may.
    pub(crate) fn finish(&self, gpu: &Gpu) -> Result<()> {
        let mut pending = self.pending.lock();
        if let Some((submission, signal)) = pending.take() {
            submission.map(|submission| gpu.wait_for(submission)).transpose()?;
            // Another thread's poll may be the one that is mapping it.
            while signal.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout) {
                gpu.device().poll(wgpu::PollType::Poll).map_err(Error::gpu)?;
            }
        }
        self.read(|_| ())
    }

    /// Lends what the last copy brought. `read` must not use the device: once that is lost, wgpu's
    /// next poll or submit waits for every view of a buffer to go.
    pub(crate) fn read<T>(&self, read: impl FnOnce(Rows<'_>) -> T) -> Result<T> {
        let view = self.buffer.get_mapped_range(..).map_err(Error::gpu)?;
        Ok(read(Rows::bgra(self.size, &view, self.stride as usize)))
    }
}
