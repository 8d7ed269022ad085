//! Generates candidate frames where the adapter is the CPU, which runs `cpu::Detail` many times
//! faster than it runs the shaders.

use super::maker::Main;
use crate::{
    AnySource, Gpu, Picture, Pixels, Result, Step,
    canvas::Canvas,
    cpu::{Detail, Rows},
    passes::Workshop,
    pixels::Recycler,
};

pub(super) struct SoftwareGenerator {
    shop: Workshop,
    canvas: Option<Canvas>,
    /// With the main frame that it is from.
    detail: Option<(u64, Detail)>,
    recycler: Recycler,
}

impl SoftwareGenerator {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { shop: Workshop::new(gpu.clone()), canvas: None, detail: None, recycler: Recycler::default() }
    }

    pub(super) fn generate(
        &mut self,
        source: &mut AnySource,
        (main, pixels): (&Main, &Pixels),
        step: &Step,
        divisor: u32,
    ) -> Result<Pixels> {
        let (size, small) = (pixels.size, pixels.size.divided(divisor));
        let canvas = match self.canvas.take().filter(|canvas| canvas.size() == small) {
            Some(canvas) => self.canvas.insert(canvas),
            None => {
                self.detail = None;
                self.canvas.insert(Canvas::new(&self.shop, small)?)
            }
        };
        let mut candidate = |step: &Step| -> Result<Vec<u8>> {
            canvas.take(&mut self.shop, source, Picture::Draw, &Step { is_candidate: true, ..step.clone() })?;
            canvas.in_memory(&mut self.shop, |rows| rows.to_bgra())
        };
        let detail = match self.detail.take().filter(|(id, _)| *id == main.id) {
            Some((_, detail)) => detail,
            None => Detail::new(
                Rows::from(pixels).to_bgra().as_chunks().0,
                size,
                candidate(&main.step)?.as_chunks().0,
                small,
            ),
        };
        let ((_, detail), candidate) = (self.detail.insert((main.id, detail)), candidate(step)?);
        Ok(self.recycler.filled(size, |bytes| {
            bytes.resize(size.area() * 4, 0);
            detail.add_to(candidate.as_chunks().0, bytes.as_chunks_mut().0);
        }))
    }
}
