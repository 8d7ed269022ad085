use framefan::{Frame, Gpu, NestedSource, Picture, Result, Source, SourceInfo, Step};
use parking_lot::Mutex;
use std::sync::{Arc, Weak};

/// A transition shader's input, which shows whichever clip it is pointed at.
#[derive(Clone, Default)]
pub(crate) struct Relay {
    clip: Arc<Mutex<Weak<NestedSource>>>,
    passed_on: Option<u64>,
}

impl Relay {
    pub(crate) fn point_at(&self, clip: &Arc<NestedSource>) {
        *self.clip.lock() = Arc::downgrade(clip);
    }

    fn clip(&self) -> Option<Arc<NestedSource>> {
        self.clip.lock().upgrade()
    }
}

impl Source for Relay {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.clip().map_or((16, 16).into(), |clip| clip.info().size))
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        let Some(clip) = self.clip() else { return Ok(Picture::Draw) };
        let is_known = std::mem::replace(&mut self.passed_on, clip.serial()) == clip.serial();
        Ok(if is_known { Picture::Unchanged } else { clip.pixels().map_or(Picture::Draw, Picture::Pixels) })
    }

    fn draw(&self, (): &mut (), frame: &mut Frame<'_>) -> Result<()> {
        match self.clip() {
            Some(clip) => clip.draw(frame),
            None => {
                frame.pass();
                Ok(())
            }
        }
    }
}
