//! One source's picture as an input to another.

use crate::{
    AnySource, Frame, Gpu, Picture, Pixels, Result, Size, SourceInfo, Step,
    canvas::Canvas,
    lock,
    passes::{Workshop, kit::Target},
};
use std::{
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

/// No two pictures share a serial, even of different feeds, so a mirror can serve any feed.
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

/// An inner source, and its latest picture.
pub struct Feed {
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
}

/// A feed's picture on one device.
#[derive(Default)]
pub struct Mirror(Option<(Canvas, u64)>);

impl State {
    fn own_step(&self, outer: &Step) -> Step {
        let time = (outer.time.as_nanos().cast_signed() - self.behind).max(0);
        Step { time: Duration::from_nanos_u128(time.cast_unsigned()), ..outer.clone() }
    }
}

impl Feed {
    /// Takes over `source`.
    pub fn new(source: AnySource) -> Self {
        let state = State { source, picture: Picture::Unchanged, serial: 0, behind: 0 };
        Self { state: Mutex::new(state), is_frozen: false }
    }

    /// Makes it keep its first picture.
    pub fn frozen(self) -> Self {
        Self { is_frozen: true, ..self }
    }

    /// See [`AnySource::info`].
    pub fn info(&self) -> SourceInfo {
        lock(&self.state).source.info()
    }

    /// Whether its pictures come when they will, as a stream's or another process's do.
    pub fn is_live(&self) -> bool {
        let info = self.info();
        info.live.is_some() || (info.rate.is_some() && info.duration.is_none() && !info.keeps_state)
    }

    /// See [`AnySource::prepare`].
    pub fn prepare(&self, gpu: &Gpu) -> Result<()> {
        lock(&self.state).source.prepare(gpu)
    }

    /// Lends the source out.
    pub fn with<T>(&self, call: impl FnOnce(&mut AnySource) -> T) -> T {
        call(&mut lock(&self.state).source)
    }

    /// In a live show, an inner source that fails keeps its picture and the outer one goes on.
    pub fn advance(&self, step: &mut Step) -> Result<()> {
        match self.take_next(step, false) {
            Err(error) if step.is_offline() => return Err(error),
            Err(error) => tracing::debug!("{error}"),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Moves on to a `time` of its own. With `plays_once`, it keeps its last picture at its end.
    pub fn advance_to(&self, time: Duration, step: &mut Step, plays_once: bool) -> Result<()> {
        lock(&self.state).behind = step.time.as_nanos().cast_signed() - time.as_nanos().cast_signed();
        step.nested(time, |step| self.take_next(step, plays_once))
    }

    fn take_next(&self, step: &mut Step, plays_once: bool) -> Result<()> {
        let mut state = lock(&self.state);
        match state.source.advance(step)? {
            Picture::Unchanged => {}
            _ if state.serial > 0 && (self.is_frozen || (plays_once && step.ended)) => {}
            picture => (state.picture, state.serial) = (picture, NEXT_SERIAL.fetch_add(1, Relaxed)),
        }
        Ok(())
    }

    /// Differs for each picture, and is `None` before the first.
    pub fn serial(&self) -> Option<u64> {
        Some(lock(&self.state).serial).filter(|&serial| serial > 0)
    }

    /// The latest picture, if it is in memory.
    pub fn pixels(&self) -> Option<Pixels> {
        match &lock(&self.state).picture {
            Picture::Pixels(pixels) => Some(pixels.clone()),
            _ => None,
        }
    }

    /// Draws a picture that is not in memory straight into `frame`.
    pub fn draw(&self, frame: &mut Frame<'_>) -> Result<()> {
        let mut state = lock(&self.state);
        let step = &state.own_step(frame.step);
        state.source.draw(&mut Frame { gpu: frame.gpu, shop: frame.shop, target: frame.target, step })
    }

    /// Draws it once, tiny, since some drivers compile only at the first draw.
    pub fn warm_up(&self, gpu: &Gpu, step: &Step) -> Result<()> {
        let (mut shop, mut state) = (Workshop::new(gpu.clone()), lock(&self.state));
        Canvas::new(&shop, Size::new(64, 64))?.take(&mut shop, &mut state.source, Picture::Draw, step)?;
        shop.submit().map_or(Ok(()), |drawn| gpu.wait_for(drawn))
    }
}

impl Mirror {
    /// The picture at `size`, and whether it differs from the last call's. It submits what the
    /// frame has recorded so far.
    pub fn update(&mut self, feed: &Feed, frame: &mut Frame<'_>, size: Size) -> Result<(Target, bool)> {
        self.0.take_if(|(canvas, _)| canvas.size() != size);
        let (canvas, serial) = match &mut self.0 {
            Some(known) => known,
            None => self.0.insert((Canvas::new(frame.shop, size)?, u64::MAX)),
        };
        let state = &mut *lock(&feed.state);
        let is_new = *serial != state.serial;
        if is_new {
            let step = state.own_step(frame.step);
            canvas.take(frame.shop, &mut state.source, state.picture.clone(), &step)?;
            *serial = state.serial;
        }
        Ok((canvas.on_gpu(frame.shop)?, is_new))
    }
}
