use super::{Frame, Picture, Sound, Source, SourceInfo, Step, glide::Glide};
use crate::{
    core::{
        Action, Command, CommandHandle, Error, ErrorKind, HealthEntry, Navigation, Parameter, Result, Targets, Timeline,
    },
    gpu::{Gpu, PerDevice},
};
use serde_json::Value;
use std::{cell::RefCell, fmt, time::Duration};

/// A [`Source`] of any type, with its resources. Its panics come back as errors.
pub struct AnySource {
    source: Box<dyn Erased>,
    /// The last that it gave.
    info: RefCell<SourceInfo>,
    /// A panic in [`Source::info`], until a call that can fail has told of it.
    info_failure: RefCell<Option<Error>>,
    pub(crate) glides: Vec<Glide>,
}

impl AnySource {
    /// See [`Source::info`]. If that panics, this gives its last answer, and the next
    /// [`prepare`](Self::prepare) or [`advance`](Self::advance) fails.
    pub fn info(&self) -> SourceInfo {
        let mut failure = self.info_failure.borrow_mut();
        if failure.is_none() {
            *failure = contain(|| Ok(self.source.info())).map(|info| self.info.replace(info)).err();
        }
        self.info.borrow().clone()
    }

    /// Runs [`Source::prepare`] for `gpu` unless that is done, so that the first draw is quick.
    pub fn prepare(&mut self, gpu: &Gpu) -> Result<()> {
        self.info();
        self.info_failure.take().map_or_else(|| contain(|| self.source.prepare(gpu)), Err)
    }

    /// See [`Source::advance`].
    pub fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.glide_to(step.time())?;
        self.info_failure.take().map_or_else(|| contain(|| self.source.advance(step)), Err)
    }

    fn glide_to(&mut self, time: Duration) -> Result<()> {
        for glide in &self.glides {
            let action = Action::Set(glide.name.clone(), glide.value_at(time));
            contain(|| self.source.obey(&action, time, &CommandHandle::default()))?;
        }
        self.glides.retain(|glide| !glide.is_over(time));
        Ok(())
    }

    /// See [`Source::catch_up`].
    pub(crate) fn catch_up(&mut self, step: &mut Step) -> bool {
        let has_arrived = contain(|| Ok(self.source.catch_up(step))).unwrap_or(true);
        self.glide_to(step.time()).ok();
        has_arrived
    }

    /// See [`Source::save`].
    #[doc(hidden)]
    pub fn save(&self) -> Option<Value> {
        contain(|| Ok(self.source.save())).unwrap_or_default()
    }

    /// See [`Source::restore`].
    #[doc(hidden)]
    pub fn restore(&mut self, saved: &Value) {
        contain(|| {
            self.source.restore(saved);
            Ok(())
        })
        .ok();
    }

    /// See [`Source::draw`].
    pub fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        contain(|| self.source.draw(frame))
    }

    pub(crate) fn candidate_key(&self) -> Option<u64> {
        contain(|| Ok(self.source.candidate_key())).unwrap_or_default()
    }

    /// See [`Source::parameters`].
    pub fn parameters(&self) -> Vec<Parameter> {
        contain(|| Ok(self.source.parameters())).unwrap_or_default()
    }

    /// See [`Source::set`].
    pub fn set(&mut self, name: &str, value: &[f64]) -> Result<()> {
        self.obey(&Action::Set(name.to_owned(), value.to_vec()), Duration::ZERO, CommandHandle::default())
    }

    /// See [`Source::set_text`].
    pub fn set_text(&mut self, name: &str, text: &str) -> Result<()> {
        self.obey(&Action::SetText(name.to_owned(), text.to_owned()), Duration::ZERO, CommandHandle::default())
    }

    /// See [`Source::submit_cue`].
    pub fn submit_cue(&mut self, name: &str, time: Duration, handle: CommandHandle) -> Result<()> {
        self.obey(&Action::Cue(name.to_owned()), time, handle)
    }

    /// See [`Source::navigate`].
    pub fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) -> Result<()> {
        self.obey(&Action::Navigate(navigation.clone()), time, handle)
    }

    /// See [`Source::cancel_cues`].
    pub fn cancel_cues(&mut self) -> Result<()> {
        self.obey(&Action::Cancel, Duration::ZERO, CommandHandle::default())
    }

    /// See [`Source::timeline`].
    pub fn timeline(&self) -> Option<Timeline> {
        contain(|| Ok(self.source.timeline())).unwrap_or_default()
    }

    /// See [`Source::cue`].
    pub fn cue(&mut self, name: &str, time: Duration) -> Result<()> {
        self.obey(&Action::Cue(name.to_owned()), time, CommandHandle::default())
    }

    /// Sets a parameter or fires a cue at once, at the show's `time`. An unknown name or a bad value fails.
    pub fn send(&mut self, command: &Command, time: Duration) -> Result<()> {
        let (parameters, timeline) = (self.parameters(), self.timeline());
        let (action, remark) =
            command.resolve(Targets { parameters: &parameters, timeline: timeline.as_ref(), ..Targets::default() })?;
        remark.inspect(|remark| tracing::warn!("{command}: {remark}"));
        self.obey(&action, time, CommandHandle::default())
    }

    /// See [`Source::sounds`].
    pub fn sounds(&self) -> Vec<Sound> {
        contain(|| Ok(self.source.sounds())).unwrap_or_default()
    }

    /// See [`Source::health`].
    pub fn health(&self) -> Vec<HealthEntry> {
        contain(|| Ok(self.source.health())).unwrap_or_default()
    }

    pub(crate) fn obey(&mut self, action: &Action, time: Duration, handle: CommandHandle) -> Result<()> {
        self.glides.retain(|glide| action.parameter() != Some(&glide.name));
        if let &Action::Glide(ref name, ref to, span, easing) = action {
            let from = self.parameters().into_iter().find(|known| known.name == *name && known.value.len() == to.len());
            match from {
                Some(from) => {
                    self.glides.push(Glide::new(from, to.clone(), time, span, easing));
                    handle.report_applied();
                }
                None => handle.report_refused("the source no longer has it"),
            }
            return Ok(());
        }
        contain(|| self.source.obey(action, time, &handle))
            .inspect_err(|error| handle.report_refused(&error.to_string()))
    }
}

impl<S: Source> From<S> for AnySource {
    fn from(source: S) -> Self {
        Self {
            source: Box::new(Prepared { source, resources: PerDevice::default() }),
            info: SourceInfo::new((1, 1)).into(),
            info_failure: RefCell::default(),
            glides: Vec::new(),
        }
    }
}

impl fmt::Debug for AnySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnySource").field(&self.info()).finish()
    }
}

fn contain<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    Error::catch_panic(ErrorKind::Source, "the source panicked", call)?
}

trait Erased: Send {
    fn info(&self) -> SourceInfo;
    fn prepare(&mut self, gpu: &Gpu) -> Result<()>;
    fn advance(&mut self, step: &mut Step) -> Result<Picture>;
    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()>;
    fn candidate_key(&self) -> Option<u64>;
    fn parameters(&self) -> Vec<Parameter>;
    fn timeline(&self) -> Option<Timeline>;
    fn sounds(&self) -> Vec<Sound>;
    fn catch_up(&mut self, step: &mut Step) -> bool;
    fn save(&self) -> Option<Value>;
    fn restore(&mut self, saved: &Value);
    fn health(&self) -> Vec<HealthEntry>;
    fn obey(&mut self, action: &Action, time: Duration, handle: &CommandHandle) -> Result<()>;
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

    fn candidate_key(&self) -> Option<u64> {
        self.source.candidate_key()
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.source.parameters()
    }

    fn timeline(&self) -> Option<Timeline> {
        self.source.timeline()
    }

    fn sounds(&self) -> Vec<Sound> {
        self.source.sounds()
    }

    fn catch_up(&mut self, step: &mut Step) -> bool {
        self.source.catch_up(step)
    }

    fn save(&self) -> Option<Value> {
        self.source.save()
    }

    fn restore(&mut self, saved: &Value) {
        self.source.restore(saved);
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.source.health()
    }

    fn obey(&mut self, action: &Action, time: Duration, handle: &CommandHandle) -> Result<()> {
        match action {
            Action::Set(name, value) => self.source.set(name, value),
            Action::Cue(name) => {
                self.source.submit_cue(name, time, handle.clone());
                return Ok(());
            }
            Action::SetText(name, text) => self.source.set_text(name, text),
            Action::Navigate(navigation) => {
                self.source.navigate(navigation, time, handle.clone());
                return Ok(());
            }
            Action::Cancel => self.source.cancel_cues(),
            _ => {
                return Err(Error::invalid(
                    "only an engine pauses, changes its rate or volume, blacks out, freezes or reloads",
                ));
            }
        }
        handle.report_applied();
        Ok(())
    }
}
