//! Two clips at once: the plain mix, and the way into a transition shader.

use crate::lock;
use framefan::{
    Frame, Gpu, Picture, Result, Source, SourceInfo, Step,
    internal::{self, Feed, Mirror},
};
use std::sync::{Arc, Mutex, Weak};

/// One device's pipeline, and its two targets, which every transition reuses.
pub(super) struct Mixer {
    pipeline: wgpu::RenderPipeline,
    progress: wgpu::Buffer,
    mirrors: [Mirror; 2],
}

/// A feed that could not be drawn, and why.
pub(super) type Fault = (Arc<Feed>, framefan::Error);

impl Mixer {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = internal::shader(gpu, "dissolve", include_str!("mixer.wgsl"));
        let pipeline = internal::pipeline(gpu, &module, ["cover", "dissolve"], &[], gpu.canvas_format());
        Self { pipeline, progress: internal::uniform(gpu, &[0f32; 4]), mirrors: Default::default() }
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>, feeds: &[Arc<Feed>; 2], progress: f32) -> Result<(), Fault> {
        let (gpu, size) = (frame.gpu(), frame.size());
        let mut target = |side: usize| {
            let updated = self.mirrors[side].update(&feeds[side], frame, size);
            updated.map(|(target, _)| target).map_err(|error| (feeds[side].clone(), error))
        };
        let (from, to) = (target(0)?, target(1)?);
        gpu.queue().write_buffer(&self.progress, 0, bytemuck::bytes_of(&progress));
        let group =
            internal::bind(gpu, &self.pipeline, &[from.binding(), to.binding(), self.progress.as_entire_binding()]);
        internal::draw(&mut frame.pass(), &self.pipeline, &group, 3);
        Ok(())
    }
}

/// A transition shader's input, which shows whichever clip it is pointed at.
#[derive(Clone, Default)]
pub(crate) struct Relay {
    clip: Arc<Mutex<Weak<Feed>>>,
    passed_on: Option<u64>,
}

impl Relay {
    pub(super) fn point_at(&self, clip: &Arc<Feed>) {
        *lock(&self.clip) = Arc::downgrade(clip);
    }

    fn clip(&self) -> Option<Arc<Feed>> {
        lock(&self.clip).upgrade()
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
