use super::{Frame, Picture, Source, SourceInfo, Step};
use crate::{Error, ErrorKind, Gpu, Parameter, Result, Timeline, control::Action, gpu::PerDevice};
use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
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

    /// See [`Source::parameters`].
    pub fn parameters(&self) -> Vec<Parameter> {
        contain(|| Ok(self.0.parameters())).unwrap_or_default()
    }

    /// See [`Source::set`].
    pub fn set(&mut self, name: &str, value: &[f64]) -> Result<()> {
        self.obey(&Action::Set(name.to_owned(), value.to_vec()), Duration::ZERO)
    }

    /// See [`Source::timeline`].
    pub fn timeline(&self) -> Option<Timeline> {
        contain(|| Ok(self.0.timeline())).unwrap_or_default()
    }

    /// See [`Source::cue`].
    pub fn cue(&mut self, name: &str, time: Duration) -> Result<()> {
        self.obey(&Action::Cue(name.to_owned()), time)
    }

    pub(crate) fn obey(&mut self, action: &Action, time: Duration) -> Result<()> {
        contain(|| self.0.obey(action, time))
    }
}

impl<S: Source> From<S> for AnySource {
    fn from(source: S) -> Self {
        Self(Box::new(Prepared { source, resources: PerDevice::default() }))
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
    fn parameters(&self) -> Vec<Parameter>;
    fn timeline(&self) -> Option<Timeline>;
    fn obey(&mut self, action: &Action, time: Duration) -> Result<()>;
}

struct Prepared<S: Source> {
    source: S,
    resources: PerDevice<S::Resources>,
}

impl<S: Source> Prepared<S> {
    fn on<T>(&self, gpu: &Gpu, lend: impl FnOnce(&mut S::Resources) -> T) -> Result<T> {
        self.resources.with(gpu, || gpu.checked(|| self.source.prepare(gpu)), lend)
    }
}

impl<S: Source> Erased for Prepared<S> {
    fn info(&self) -> SourceInfo {
        self.source.info()
    }

    fn prepare(&mut self, gpu: &Gpu) -> Result<()> {
        self.on(gpu, |_| ())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.source.advance(step)
    }

    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        self.on(frame.gpu, |resources| self.source.draw(resources, frame))?
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.source.parameters()
    }

    fn timeline(&self) -> Option<Timeline> {
        self.source.timeline()
    }

    fn obey(&mut self, action: &Action, time: Duration) -> Result<()> {
        match action {
            Action::Set(name, value) => self.source.set(name, value),
            Action::Cue(name) => self.source.cue(name, time),
            Action::Pause(_) | Action::Blackout(_) => {
                return Err(Error::invalid("only an engine pauses or blacks out"));
            }
        }
        Ok(())
    }
}
