//! One visit to a clip: its source, or what stands in while that fails.

use super::{
    cache::{ClipCache, LoadKey, Loaded, discard},
    plan::ClipPlan,
    recipe::Recipe,
    state::State,
};
use framefan::{Error, ErrorKind, NestedSource, Step};
use framefan_time::Visit;
use std::{sync::Arc, time::Duration};

const REOPEN_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Playing {
    pub clip: Arc<ClipPlan>,
    visit: Visit,
    source: Option<Loaded>,
    stand_in: Option<Loaded>,
    trouble: Option<Trouble>,
    /// The fallback has failed too, so the test card stands in.
    is_fallback_broken: bool,
    /// The time that its source was last given.
    shown: Duration,
}

struct Trouble {
    /// The show's time at which a source that is not open is tried again.
    reopen_at: Duration,
    /// The trouble is over once the source has a picture other than this.
    last_picture: Option<u64>,
}

impl Playing {
    pub(super) fn new(clip: Arc<ClipPlan>, visit: Visit) -> Self {
        Self {
            clip,
            visit,
            source: None,
            stand_in: None,
            trouble: None,
            is_fallback_broken: false,
            shown: Duration::ZERO,
        }
    }

    pub(super) fn is(&self, clip: &ClipPlan, visit: Visit) -> bool {
        (&self.clip.name, &self.clip.recipe, self.visit.entered, self.visit.at)
            == (&clip.name, &clip.recipe, visit.entered, visit.at)
    }

    /// The clip's own time at the show's.
    pub(super) fn time(&self, show: Duration) -> Duration {
        show.saturating_sub(Duration::from_millis(self.visit.entered)) + Duration::from_millis(self.visit.at)
    }

    pub(super) fn source(&self) -> Option<&Arc<NestedSource>> {
        self.source.as_ref().map(|loaded| &loaded.nested)
    }

    /// What has its picture, once anything has.
    pub(super) fn picture(&self) -> Option<&Arc<NestedSource>> {
        let stand_in = self.stand_in.as_ref().filter(|_| self.trouble.is_some());
        stand_in.into_iter().chain(&self.source).map(|loaded| &loaded.nested).find(|nested| nested.serial().is_some())
    }

    fn key(&self) -> LoadKey {
        LoadKey::Clip(self.clip.recipe.clone(), self.visit.at)
    }

    fn fallback(&self) -> LoadKey {
        let own = self.clip.fallback.clone().filter(|_| !self.is_fallback_broken);
        LoadKey::Clip(own.unwrap_or_else(|| Recipe::of("testcard", self.clip.recipe.openers)), 0)
    }

    /// What it waits for, or may soon need.
    pub(super) fn wants(&self) -> impl Iterator<Item = LoadKey> {
        let may_stand_in = self.stand_in.is_none() && (self.trouble.is_some() || self.clip.fallback.is_some());
        let may_open = self.source.is_none() && self.trouble.as_ref().is_none_or(|trouble| trouble.reopen_at.is_zero());
        may_open.then(|| self.key()).into_iter().chain(may_stand_in.then(|| self.fallback()))
    }

    /// Takes its source from the cache once that is there.
    pub(super) fn attach(&mut self, cache: &mut ClipCache, state: &State, step: &mut Step) {
        if let Some(trouble) =
            self.trouble.as_mut().filter(|trouble| step.time() >= trouble.reopen_at && !step.is_offline())
        {
            trouble.reopen_at = Duration::ZERO;
        }
        if self.source.is_some() || self.trouble.as_ref().is_some_and(|trouble| !trouble.reopen_at.is_zero()) {
            return;
        }
        match cache.take(&self.key(), step) {
            Some(Ok(loaded)) => {
                self.source = Some(loaded);
                self.apply(state);
            }
            Some(Err(error)) => self.fail(&error, step),
            None => {}
        }
    }

    /// Gives the source the clip's state.
    pub(super) fn apply(&self, state: &State) {
        let Some(Loaded { nested, defaults, .. }) = &self.source else { return };
        for parameter in state.starting_values(defaults) {
            nested.with(|source| source.set(&parameter.name, &parameter.value)).ok();
        }
    }

    /// With `plays_once` it does not start over at its end.
    pub(super) fn advance(&mut self, cache: &mut ClipCache, step: &mut Step, plays_once: bool) {
        let time = self.time(step.time());
        if let Some(loaded) = &mut self.source {
            let info = loaded.nested.info();
            let last = info
                .duration
                .filter(|_| plays_once)
                .map(|end| end.saturating_sub(info.rate.map_or(step.period(), |rate| rate.period()) / 2));
            self.shown = match last {
                _ if loaded.nested.is_live() => loaded.live_time(step),
                Some(last) if self.shown <= last => time.min(last).max(Duration::from_millis(self.visit.at)),
                _ => time,
            };
            match loaded.nested.advance_to(self.shown, step, last.is_some_and(|last| self.shown <= last)) {
                Ok(()) => drop(self.trouble.take_if(|trouble| trouble.last_picture != loaded.nested.serial())),
                Err(error) => self.fail(&error, step),
            }
        }
        if self.trouble.is_none() {
            self.stand_in.take().into_iter().for_each(|loaded| cache.give_back(loaded));
            return;
        }
        if let Err(error) = self.advance_stand_in(cache, time, step)
            && !std::mem::replace(&mut self.is_fallback_broken, true)
        {
            step.report_error(Error::new(error.kind(), format!("the fallback of clip '{}': {error}", self.clip.name)));
            self.stand_in.take().into_iter().for_each(discard);
            self.advance_stand_in(cache, time, step).ok();
        }
    }

    fn advance_stand_in(&mut self, cache: &mut ClipCache, time: Duration, step: &mut Step) -> framefan::Result<()> {
        if self.stand_in.is_none() {
            self.stand_in = cache.take(&self.fallback(), step).transpose()?;
        }
        let Some(loaded) = &mut self.stand_in else { return Ok(()) };
        let time = if loaded.nested.is_live() { loaded.live_time(step) } else { time };
        loaded.nested.advance_to(time, step, false)
    }

    /// A live source comes back by itself. Any other is opened anew.
    pub(super) fn fail(&mut self, error: &Error, step: &mut Step) {
        if self.trouble.is_none() {
            let kind = if error.kind() == ErrorKind::NoSignal { error.kind() } else { ErrorKind::Source };
            step.report_error(Error::new(
                kind,
                format!("clip '{}' is replaced by its fallback: {error}", self.clip.name),
            ));
        }
        self.source.take_if(|loaded| !loaded.nested.is_live()).into_iter().for_each(discard);
        let last_picture = self.source.as_ref().and_then(|loaded| loaded.nested.serial());
        self.trouble = Some(Trouble { reopen_at: step.time() + REOPEN_AFTER, last_picture });
    }

    /// Tells that `nested` could not be drawn.
    pub(super) fn blame(&mut self, nested: &Arc<NestedSource>, error: &Error, step: &mut Step) {
        if self.source().is_some_and(|own| Arc::ptr_eq(own, nested)) {
            self.fail(error, step);
        } else if let Some(loaded) = self.stand_in.take_if(|own| Arc::ptr_eq(&own.nested, nested)) {
            self.is_fallback_broken = true;
            discard(loaded);
        }
    }

    pub(super) fn retire(self, cache: &mut ClipCache) {
        self.source.into_iter().chain(self.stand_in).for_each(|loaded| cache.give_back(loaded));
    }
}
