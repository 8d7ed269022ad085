use framefan::{Gpu, Picture, Pixels, Result, Source, SourceInfo, Step};

/// One picture, for ever.
pub(crate) struct Still {
    pixels: Pixels,
    handed_over: bool,
}

impl Still {
    pub(crate) fn new(pixels: Pixels) -> Self {
        Self { pixels, handed_over: false }
    }
}

impl Source for Still {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.pixels.natural_size()).draws_ahead(false)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        let known = std::mem::replace(&mut self.handed_over, true);
        Ok(if known { Picture::Unchanged } else { Picture::Pixels(self.pixels.clone()) })
    }
}
