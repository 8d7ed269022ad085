//! One source's picture as an input to another.

use crate::{
    core::{Error, HealthEntry, Pixels, Result, Size, Subject},
    gpu::{CommandBatch, Gpu, render::Target},
    source::{AnySource, Canvas, Frame, Picture, Sound, SourceInfo, Step},
};
use parking_lot::Mutex;
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

/// No two pictures share a serial, even of different sources, so one texture can serve any.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

/// A source inside another, and its latest picture. The outer one advances it in its own
/// `advance`, and in its `draw` draws it or takes its [`NestedTexture`].
pub struct NestedSource {
    state: Mutex<State>,
    is_frozen: bool,
}

struct State {
    source: AnySource,
    picture: Picture,
    /// Zero until there is a picture.
    serial: u64,
    /// How far the source's own time was behind the outer one at its last step, in nanoseconds.
    behind: i128,
    /// How often its own time has jumped.
    seeks: u64,
    /// Why its picture stands still, if [`NestedSource::advance`] has kept that to itself.
    failure: Option<Error>,
}

/// A [`NestedSource`]'s picture on one device.
#[derive(Default)]
pub struct NestedTexture(Option<(Canvas, Option<u64>)>);

impl State {
    fn own_step(&self, outer: &Step) -> Step {
        let time = (outer.time().as_nanos().cast_signed() - self.behind).max(0);
        let mut step = outer.clone();
        step.playhead.correct(Duration::from_nanos_u128(time.cast_unsigned()));
        step
    }
}

impl NestedSource {
    /// Takes over `source`.
    pub fn new(source: AnySource) -> Self {
        let state = State { source, picture: Picture::Unchanged, serial: 0, behind: 0, seeks: 0, failure: None };
        Self { state: Mutex::new(state), is_frozen: false }
    }

    /// Makes it keep its first picture.
    pub fn frozen(self) -> Self {
        Self { is_frozen: true, ..self }
    }

    /// See [`AnySource::info`].
    pub fn info(&self) -> SourceInfo {
        self.state.lock().source.info()
    }

    /// Whether its pictures come when they will, as a stream's or another process's do.
    pub fn is_live(&self) -> bool {
        let info = self.info();
        info.live.is_some() || (info.rate.is_some() && info.duration.is_none() && !info.keeps_state)
    }

    /// See [`AnySource::prepare`].
    pub fn prepare(&self, gpu: &Gpu) -> Result<()> {
        self.state.lock().source.prepare(gpu)
    }

    /// Lends the source out.
    pub fn with<T>(&self, call: impl FnOnce(&mut AnySource) -> T) -> T {
        call(&mut self.state.lock().source)
    }

    /// In a live show, an inner source that fails keeps its picture and the outer one goes on.
    pub fn advance(&self, step: &mut Step) -> Result<()> {
        match self.take_next(step, false) {
            Err(error) if step.is_offline() => return Err(error),
            outcome => self.state.lock().failure = outcome.err(),
        }
        Ok(())
    }

    /// The source's [`health`](crate::Source::health), and an entry called `name` if [`advance`](Self::advance) fails.
    pub fn health(&self, name: &str) -> Vec<HealthEntry> {
        let state = self.state.lock();
        let own = state.failure.as_ref().map(|error| HealthEntry::new(Subject::Source, name).failing(Some(error)));
        own.into_iter().chain(state.source.health()).collect()
    }

    /// The source's [`sounds`](crate::Source::sounds), along its own time.
    pub fn sounds(&self) -> Vec<Sound> {
        self.state.lock().source.sounds()
    }

    /// Says that its own time jumps before its next step, so that a video seeks and does not catch up.
    #[doc(hidden)]
    pub fn mark_seek(&self) {
        self.state.lock().seeks += 1;
    }

    /// Moves on to a `time` of its own. With `plays_once`, it keeps its last picture at its end.
    pub fn advance_to(&self, time: Duration, step: &mut Step, plays_once: bool) -> Result<()> {
        self.state.lock().behind = step.time().as_nanos().cast_signed() - time.as_nanos().cast_signed();
        step.nested(time, |step| {
            step.playhead.add_generations(self.state.lock().seeks);
            self.take_next(step, plays_once)
        })
    }

    fn take_next(&self, step: &mut Step, plays_once: bool) -> Result<()> {
        let mut state = self.state.lock();
        match state.source.advance(step)? {
            Picture::Unchanged => {}
            _ if state.serial > 0 && (self.is_frozen || (plays_once && step.ended)) => {}
            picture => {
                state.picture = picture;
                state.serial = NEXT_SERIAL.fetch_add(1, Relaxed);
            }
        }
        Ok(())
    }

    /// The [`candidate_key`](crate::Source::candidate_key) of a source that is made of these.
    #[doc(hidden)]
    pub fn candidate_key_of<'a>(parts: impl IntoIterator<Item = &'a Arc<Self>>) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        for part in parts {
            let state = part.state.lock();
            let info = state.source.info();
            let is_still = matches!(state.picture, Picture::Pixels(_))
                && info.rate.is_none()
                && info.live.is_none()
                && !info.keeps_state;
            (Arc::as_ptr(part), state.source.candidate_key().or(is_still.then_some(0))?, state.seeks).hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    /// Whether a canvas that holds its picture of `known` needs it anew for `step`, and what it then holds.
    pub(crate) fn is_outdated(&self, known: &mut Option<u64>, step: &Step) -> bool {
        let is_other_time = step.is_candidate && !self.is_frozen && self.pixels().is_none();
        let held = Some(self.serial().unwrap_or(0)).filter(|_| !is_other_time);
        std::mem::replace(known, held) != held || is_other_time
    }

    /// Differs for each picture, and is `None` before the first.
    pub fn serial(&self) -> Option<u64> {
        Some(self.state.lock().serial).filter(|&serial| serial > 0)
    }

    /// The latest picture, if it is in memory.
    pub fn pixels(&self) -> Option<Pixels> {
        match &self.state.lock().picture {
            Picture::Pixels(pixels) => Some(pixels.clone()),
            _ => None,
        }
    }

    /// Draws a picture that is not in memory straight into `frame`.
    pub fn draw(&self, frame: &mut Frame<'_>) -> Result<()> {
        frame.batch.before_drawing(std::ptr::from_ref(self).addr());
        let mut state = self.state.lock();
        let step = &state.own_step(frame.step);
        state.source.draw(&mut Frame { gpu: frame.gpu, batch: frame.batch, target: frame.target, step })
    }

    /// Makes its latest picture the canvas's.
    pub(crate) fn show_on(&self, canvas: &mut Canvas, batch: &mut CommandBatch, step: &Step) -> Result<()> {
        batch.before_drawing(std::ptr::from_ref(self).addr());
        let state = &mut *self.state.lock();
        let step = state.own_step(step);
        canvas.take(batch, &mut state.source, state.picture.clone(), &step)
    }

    /// Draws it once, tiny, since some drivers compile only at the first draw.
    pub fn warm_up(&self, gpu: &Gpu, step: &Step) -> Result<()> {
        let mut batch = CommandBatch::new(gpu.clone());
        let mut state = self.state.lock();
        Canvas::new(&batch.gpu, Size::new(64, 64))?.take(&mut batch, &mut state.source, Picture::Draw, step)?;
        batch.submit().map_or(Ok(()), |drawn| gpu.wait_for(drawn))
    }
}

impl NestedTexture {
    /// The picture at `size`, and whether it differs from the last call's. It submits what the
    /// frame has recorded so far.
    pub fn update(&mut self, nested: &NestedSource, frame: &mut Frame<'_>, size: Size) -> Result<(Target, bool)> {
        self.0.take_if(|(canvas, _)| canvas.size() != size);
        let (canvas, serial) = match &mut self.0 {
            Some(known) => known,
            None => self.0.insert((Canvas::new(&frame.batch.gpu, size)?, None)),
        };
        let is_new = nested.is_outdated(serial, frame.step);
        if is_new {
            nested.show_on(canvas, frame.batch, frame.step).inspect_err(|_| *serial = None)?;
        }
        Ok((canvas.on_gpu(frame.batch)?, is_new))
    }
}
