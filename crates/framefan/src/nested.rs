//! One source's picture as an input to another.

use crate::{
    AnySource, Frame, Gpu, Picture, Result, Size, SourceInfo, Step, canvas::Canvas, lock, passes::kit::Target,
};
use std::sync::Mutex;

/// An inner source, and its latest picture.
pub struct Feed {
    state: Mutex<State>,
    is_frozen: bool,
}

struct State {
    source: AnySource,
    picture: Picture,
    serial: u64,
}

/// A feed's picture on one device.
#[derive(Default)]
pub struct Mirror(Option<(Canvas, u64)>);

impl Feed {
    /// Takes over `source`.
    pub fn new(source: AnySource) -> Self {
        Self { state: Mutex::new(State { source, picture: Picture::Unchanged, serial: 0 }), is_frozen: false }
    }

    /// Makes it keep its first picture.
    pub fn frozen(self) -> Self {
        Self { is_frozen: true, ..self }
    }

    /// See [`AnySource::info`].
    pub fn info(&self) -> SourceInfo {
        lock(&self.state).source.info()
    }

    /// See [`AnySource::prepare`].
    pub fn prepare(&self, gpu: &Gpu) -> Result<()> {
        lock(&self.state).source.prepare(gpu)
    }

    /// In a live show, an inner source that fails keeps its picture and the outer one goes on.
    pub fn advance(&self, step: &mut Step) -> Result<()> {
        let mut state = lock(&self.state);
        match state.source.advance(step) {
            Err(error) if step.is_offline() => return Err(error),
            Err(error) => tracing::debug!("{error}"),
            Ok(Picture::Unchanged) => {}
            Ok(_) if self.is_frozen && state.serial > 0 => {}
            Ok(picture) => (state.picture, state.serial) = (picture, state.serial + 1),
        }
        Ok(())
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
        let State { source, picture, serial: latest } = &mut *lock(&feed.state);
        let is_new = serial != latest;
        if is_new {
            canvas.take(frame.shop, source, picture.clone(), frame.step)?;
            *serial = *latest;
        }
        Ok((canvas.on_gpu(frame.shop)?, is_new))
    }
}
