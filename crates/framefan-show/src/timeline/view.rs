//! What a timeline's or a playlist's picture is made of: one source, or a mix of two.

use super::mixer::{Fault, Mixer};
use framefan::{
    Dissolve, Error, Frame, Gpu, NestedSource, PerDevice, Picture, Pixels, Result, Size, Sound, Source, SourceInfo,
    Step,
};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// Of snapshots within snapshots, which drawing goes down through.
const DEEPEST: usize = 16;

#[derive(Default)]
pub(super) struct View {
    content: Content,
    /// The latest picture, if it is in memory.
    pixels: Option<Pixels>,
    /// Of the snapshots that have been taken since a picture was last made of one source alone.
    depth: usize,
    /// When the latest transition began, and how long it takes. A candidate's progress comes from that.
    pub fade: Option<(Duration, Duration)>,
    dissolve: Dissolve,
    pub mixes_on_cpu: AtomicBool,
    mixers: Arc<PerDevice<Mixer>>,
    /// Left by `draw` for the next step to act on.
    fault: Mutex<Option<Fault>>,
}

#[derive(Clone, Default)]
enum Content {
    #[default]
    Nothing,
    /// With the serial of its picture, and what a transition's shader reads.
    One(Arc<NestedSource>, Option<u64>, Option<[Arc<NestedSource>; 2]>),
    Mixed([Arc<NestedSource>; 2], f32),
}

/// A view as it was at one step.
struct Snapshot {
    content: Content,
    pixels: Option<Pixels>,
    size: Size,
    mixers: Arc<PerDevice<Mixer>>,
}

/// Both sides of a transition, at equal power.
pub(super) fn crossfade(
    from: impl IntoIterator<Item = Sound>,
    to: impl IntoIterator<Item = Sound>,
    progress: f64,
) -> Vec<Sound> {
    let (rising, falling) = (progress.clamp(0.0, 1.0) * std::f64::consts::FRAC_PI_2).sin_cos();
    let from = from.into_iter().filter(|_| progress < 1.0).map(|sound| sound.gain(falling));
    from.chain(to.into_iter().map(|sound| sound.gain(rising))).collect()
}

impl View {
    pub(super) fn prepare(&self, gpu: &Gpu) {
        self.mixes_on_cpu.store(gpu.adapter().software && gpu.canvas_format().has_srgb_suffix(), Relaxed);
        self.mixers.insert(gpu, Mixer::new(gpu));
    }

    /// `inputs` are the clips that it reads, if it is a transition.
    pub(super) fn show(&mut self, nested: &Arc<NestedSource>, inputs: Option<[Arc<NestedSource>; 2]>) -> Picture {
        let is_known = matches!(&self.content, Content::One(_, serial, _) if *serial == nested.serial());
        self.depth *= usize::from(inputs.is_some());
        self.content = Content::One(nested.clone(), nested.serial(), inputs);
        self.pixels = nested.pixels();
        if is_known { Picture::Unchanged } else { self.picture() }
    }

    pub(super) fn mix(&mut self, clips: [Arc<NestedSource>; 2], progress: f32, canvas: Size) -> Picture {
        let pixels = clips[0].pixels().zip(clips[1].pixels()).filter(|_| self.mixes_on_cpu.load(Relaxed));
        self.pixels = None;
        self.pixels = pixels.map(|pixels| self.dissolve.mix(pixels.into(), progress, canvas));
        self.content = Content::Mixed(clips, progress);
        self.picture()
    }

    fn picture(&self) -> Picture {
        self.pixels.clone().map_or(Picture::Draw, Picture::Pixels)
    }

    /// The latest picture as a source, for a transition that begins in the middle of another.
    pub(super) fn snapshot(&mut self, size: Size, step: &Step) -> Option<Arc<NestedSource>> {
        let content = if self.pixels.is_some() { Content::Nothing } else { self.content.clone() };
        self.depth = if self.pixels.is_some() { 0 } else { self.depth + 1 };
        if self.depth > DEEPEST || matches!(self.content, Content::Nothing) {
            self.depth = 0;
            return None;
        }
        let nested = NestedSource::new(
            Snapshot { content, pixels: self.pixels.clone(), size, mixers: self.mixers.clone() }.into(),
        );
        nested.advance(&mut step.clone()).ok().map(|()| Arc::new(nested))
    }

    /// The source that could not be drawn, and why.
    pub(super) fn take_fault(&mut self) -> Option<Fault> {
        self.fault.get_mut().take().inspect(|_| self.content = Content::Nothing)
    }

    pub(super) fn draw(&self, mixer: &mut Option<Mixer>, frame: &mut Frame<'_>) -> Result<()> {
        let fade = self.fade.filter(|_| frame.is_candidate());
        let progress = fade.map(|(start, length)| frame.time().saturating_sub(start).div_duration_f64(length).min(1.0));
        let content = match (&self.content, progress) {
            (Content::Mixed(clips, _), Some(progress)) => &Content::Mixed(clips.clone(), progress as f32),
            // Its next step sets it again.
            (content @ Content::One(shader, _, Some(_)), Some(progress)) => {
                shader.with(|source| source.set("progress", &[progress])).map(|()| content)?
            }
            (content, _) => content,
        };
        content.draw(mixer, &self.mixers, frame).map_err(|fault| self.fault.lock().insert(fault).1.clone())
    }

    /// See [`Source::candidate_key`].
    pub(super) fn candidate_key(&self) -> Option<u64> {
        match &self.content {
            _ if self.pixels.is_some() => None,
            Content::Nothing => None,
            Content::One(nested, _, inputs) => NestedSource::candidate_key_of(inputs.iter().flatten().chain([nested])),
            Content::Mixed(clips, _) => NestedSource::candidate_key_of(clips),
        }
    }
}

impl Content {
    fn draw(
        &self,
        mixer: &mut Option<Mixer>,
        mixers: &PerDevice<Mixer>,
        frame: &mut Frame<'_>,
    ) -> Result<(), (Arc<NestedSource>, Error)> {
        let gpu = frame.gpu();
        match self {
            Self::Nothing => Ok(()),
            Self::One(nested, _, _inputs) => nested.draw(frame).map_err(|error| (nested.clone(), error)),
            Self::Mixed(clips, progress) => {
                let make = || mixers.get(gpu, |known| known.sibling(gpu)).unwrap_or_else(|| Mixer::new(gpu));
                mixer.get_or_insert_with(make).draw(frame, clips, *progress)
            }
        }
    }
}

impl Source for Snapshot {
    type Resources = Option<Mixer>;

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.size)
    }

    fn prepare(&self, _gpu: &Gpu) -> Result<Option<Mixer>> {
        Ok(None)
    }

    fn advance(&mut self, _step: &mut Step) -> Result<Picture> {
        Ok(self.pixels.clone().map_or(Picture::Draw, Picture::Pixels))
    }

    /// Its parts would move in a candidate.
    fn candidate_key(&self) -> Option<u64> {
        None
    }

    fn draw(&self, mixer: &mut Option<Mixer>, frame: &mut Frame<'_>) -> Result<()> {
        self.content.draw(mixer, &self.mixers, frame).map_err(|(_, error)| error)
    }
}
