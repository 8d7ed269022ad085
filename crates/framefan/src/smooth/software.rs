//! Generates candidate frames where the adapter is the CPU, which runs `cpu::Detail` many times
//! faster than it runs the shaders.

use super::{lender::Loan, maker::Main};
use crate::{
    Gpu, Picture, Pixels, Result, Step,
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
        mut source: Loan,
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
        let small_step = |step: &Step| Step { is_candidate: true, ..step.clone() };
        let mut mains_own = None;
        self.detail.take_if(|(id, _)| *id != main.id);
        if self.detail.is_none() {
            canvas.take(&mut self.shop, &mut source, Picture::Draw, &small_step(&main.step))?;
            mains_own = Some(canvas.in_memory(&mut self.shop, |rows| rows.to_bgra())?);
        }
        canvas.take(&mut self.shop, &mut source, Picture::Draw, &small_step(step))?;
        drop(source);
        let (_, detail) = self.detail.get_or_insert_with(|| {
            let (whole, own) = (Rows::from(pixels).to_bgra(), mains_own.unwrap_or_default());
            (main.id, Detail::new(whole.as_chunks().0, size, own.as_chunks().0, small))
        });
        let candidate = canvas.in_memory(&mut self.shop, |rows| rows.to_bgra())?;
        Ok(self.recycler.filled(size, |bytes| {
            bytes.resize(size.area() * 4, 0);
            detail.add_to(candidate.as_chunks().0, bytes.as_chunks_mut().0);
        }))
    }
}
