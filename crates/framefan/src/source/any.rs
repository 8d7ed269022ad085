use super::{Frame, Picture, Source, SourceInfo, Step};
use crate::{Error, ErrorKind, Gpu, Result};
use std::{
    collections::{HashMap, hash_map::Entry},
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// A [`Source`] of any type, with its resources. Its panics come back as errors.
pub struct AnySource(Box<dyn Erased>);

impl AnySource {
    /// See [`Source::info`].
    pub fn info(&self) -> SourceInfo {
        self.0.info()
    }

    /// Runs [`Source::prepare`] for `gpu` unless that is done, so that the first draw is quick.
    pub fn prepare(&mut self, gpu: &Gpu) -> Result<()> {
        contain(|| self.0.prepare(gpu))
    }

    /// See [`Source::advance`].
    pub fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        contain(|| self.0.advance(step))
    }

    /// See [`Source::draw`].
    pub fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        contain(|| self.0.draw(frame))
    }
}

impl<S: Source> From<S> for AnySource {
    fn from(source: S) -> Self {
        Self(Box::new(Prepared { source, by_gpu: HashMap::new() }))
    }
}

impl fmt::Debug for AnySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnySource").field(&self.info()).finish()
    }
}

fn contain<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        Err(Error::new(ErrorKind::Source, format!("the source panicked: {}", panic_text(&*panic))))
    })
}

/// The message of a panic that was caught.
pub fn panic_text(panic: &(dyn std::any::Any + Send)) -> &str {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or_else(|| panic.downcast_ref::<&str>().copied())
        .unwrap_or("no message")
}

trait Erased: Send {
    fn info(&self) -> SourceInfo;
    fn prepare(&mut self, gpu: &Gpu) -> Result<()>;
    fn advance(&mut self, step: &mut Step) -> Result<Picture>;
    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()>;
}

struct Prepared<S: Source> {
    source: S,
    by_gpu: HashMap<u64, S::Resources>,
}

impl<S: Source> Prepared<S> {
    fn on(&mut self, gpu: &Gpu) -> Result<(&S, &mut S::Resources)> {
        let resources = match self.by_gpu.entry(gpu.id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(gpu.checked(|| self.source.prepare(gpu))?),
        };
        Ok((&self.source, resources))
    }
}

impl<S: Source> Erased for Prepared<S> {
    fn info(&self) -> SourceInfo {
        self.source.info()
    }

    fn prepare(&mut self, gpu: &Gpu) -> Result<()> {
        self.on(gpu).map(drop)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.source.advance(step)
    }

    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        let (source, resources) = self.on(frame.gpu)?;
        source.draw(resources, frame)
    }
}
