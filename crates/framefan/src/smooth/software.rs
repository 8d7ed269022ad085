//! Generates candidate frames where the adapter is the CPU, which runs `Detail` many times
//! faster than it runs the shaders.

use super::{detail::Detail, renderer::MainFrame, shared_source::SourceGuard};
use crate::{
    core::{BufferPool, Pixels, Result},
    gpu::{CommandBatch, Gpu},
    source::{Canvas, Picture, Step},
};

pub(super) struct SoftwareGenerator {
    batch: CommandBatch,
    canvas: Option<Canvas>,
    /// With the main frame that it is from.
    detail: Option<(u64, Detail)>,
    pool: BufferPool,
}

impl SoftwareGenerator {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { batch: CommandBatch::new(gpu.clone()), canvas: None, detail: None, pool: BufferPool::default() }
    }

    pub(super) fn generate(
        &mut self,
        mut source: SourceGuard,
        (main, pixels): (&MainFrame, &Pixels),
        step: &Step,
        divisor: u32,
    ) -> Result<Pixels> {
        let size = pixels.size;
        let small = pixels.size.divided(divisor);
        let canvas = match self.canvas.take().filter(|canvas| canvas.size() == small) {
            Some(canvas) => self.canvas.insert(canvas),
            None => {
                self.detail = None;
                self.canvas.insert(Canvas::new(&self.batch.gpu, small)?)
            }
        };
        let small_step = |step: &Step| Step { is_candidate: true, ..step.clone() };
        let mut mains_own = None;
        self.detail.take_if(|(id, _)| *id != main.id);
        if self.detail.is_none() {
            canvas.take(&mut self.batch, &mut source, Picture::Draw, &small_step(&main.step))?;
            mains_own = Some(canvas.in_memory(&mut self.batch, |rows| rows.to_bgra())?);
        }
        canvas.take(&mut self.batch, &mut source, Picture::Draw, &small_step(step))?;
        drop(source);
        let (_, detail) = self.detail.get_or_insert_with(|| {
            let whole = pixels.rows().to_bgra();
            let own = mains_own.unwrap_or_default();
            (main.id, Detail::new(whole.as_chunks().0, size, own.as_chunks().0, small))
        });
        let candidate = canvas.in_memory(&mut self.batch, |rows| rows.to_bgra())?;
        Ok(self.pool.filled(size, |bytes| {
            bytes.resize(size.area() * 4, 0);
            detail.add_to(candidate.as_chunks().0, bytes.as_chunks_mut().0);
        }))
    }
}
