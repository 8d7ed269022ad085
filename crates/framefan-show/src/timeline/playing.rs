//! One visit to a clip: its source, or what stands in while that fails.

use super::{
    cache::{ClipCache, LoadKey, Loaded},
    plan::ClipPlan,
    position::milliseconds,
    recipe::Recipe,
    state::State,
};
use crate::base::discard;
use framefan::{
    CommandHandle, Error, HealthEntry, HealthState, Navigation, NestedSource, Parameter, Sound, Step, Subject,
};
use framefan_time::Visit;
use std::{sync::Arc, time::Duration};

const REOPEN_AFTER: Duration = Duration::from_secs(1);
const LATE_AFTER: Duration = Duration::from_secs(2);

pub(super) struct Playing {
    pub clip: Arc<ClipPlan>,
    visit: Visit,
    source: Option<Loaded>,
    stand_in: Option<Loaded>,
    /// A live fallback that is down too, and stands in again when it is back.
    backup: Option<Loaded>,
    trouble: Option<Trouble>,
    /// The fallback has failed too, so the test card stands in.
    is_fallback_broken: bool,
    /// The time that its source was last given.
    shown: Duration,
    /// Whether its source stops at its end.
    stops: bool,
    /// Whether its layers have been told to hold at their end.
    holds_end: bool,
    /// The show's times of its first step and of its latest.
    waited: Option<[Duration; 2]>,
}

struct Trouble {
    error: Error,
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
            backup: None,
            trouble: None,
            is_fallback_broken: false,
            shown: Duration::ZERO,
            stops: false,
            holds_end: false,
            waited: None,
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
                self.apply(state, |_| true);
            }
            Some(Err(error)) => self.fail(&error, step),
            None => {}
        }
    }

    /// Gives the source some of the clip's state, by name.
    pub(super) fn apply(&mut self, state: &State, is_wanted: impl Fn(&str) -> bool) {
        let Some(loaded) = &mut self.source else { return };
        let values = state.starting_values(&loaded.defaults());
        loaded.set(values.iter().filter(|parameter| is_wanted(&parameter.name)));
    }

    /// Its source's parameters, as if the show had set none.
    pub(super) fn defaults(&self) -> Vec<Parameter> {
        self.source.as_ref().map(Loaded::defaults).unwrap_or_default()
    }

    pub(super) fn set(&mut self, parameter: &Parameter) {
        self.source.iter_mut().for_each(|loaded| loaded.set([parameter]));
    }

    /// Takes what an edit has made of its clip, if that is the same visit, and still the same source or still layers.
    pub(super) fn follow_edit(&mut self, clip: &Arc<ClipPlan>, visit: Visit, state: &State) {
        let stack = self.source.as_ref().and_then(|loaded| loaded.stack.as_ref()).zip(clip.recipe.layers.as_ref());
        if (self.visit.entered, self.visit.at) == (visit.entered, visit.at)
            && (self.clip.recipe == clip.recipe || stack.is_some())
        {
            stack.inspect(|(stack, layers)| stack.replan(layers));
            if self.clip.fallback != clip.fallback {
                self.is_fallback_broken = false;
                self.stand_in.take().into_iter().chain(self.backup.take()).for_each(discard);
            }
            self.clip = clip.clone();
            self.apply(state, |name| !clip.owns(name));
        }
    }

    /// Goes on as another visit to the same clip.
    pub(super) fn seek(&mut self, visit: Visit) {
        self.visit = visit;
        self.source().inspect(|nested| nested.mark_seek());
    }

    /// Its playlist, or the show that it is, or else the lowest of those among its layers, takes it.
    pub(super) fn navigate(&self, navigation: &Navigation, show_time: Duration, handle: CommandHandle) {
        match self.source() {
            Some(nested) => _ = nested.with(|source| source.navigate(navigation, self.time(show_time), handle)),
            None => handle.report_refused("the clip is not open"),
        }
    }

    pub(super) fn entered(&self) -> Duration {
        Duration::from_millis(self.visit.entered)
    }

    /// Also where the clip is a show, and a clip of that one fails.
    pub(super) fn is_fallback(&self) -> bool {
        let fails = |entry: HealthEntry| (entry.subject, entry.state) == (Subject::Source, HealthState::Failing);
        self.trouble.is_some() || self.source().is_some_and(|nested| nested.health("").into_iter().any(fails))
    }

    /// Along the show's time.
    pub(super) fn sounds(&self) -> impl Iterator<Item = Sound> {
        let on_air = self
            .stand_in
            .iter()
            .chain(&self.source)
            .find(|loaded| self.picture().is_some_and(|own| Arc::ptr_eq(own, &loaded.nested)));
        let (at, entered) = match on_air.and_then(|loaded| loaded.live_since) {
            Some(since) => (Duration::ZERO, since),
            None => (Duration::from_millis(self.visit.at), self.entered()),
        };
        let (own, gain) = (self.stops && self.trouble.is_none(), self.clip.gain);
        let sounds = self.picture().into_iter().flat_map(|nested| nested.sounds());
        sounds.map(move |sound| sound.once(own).shifted(at, entered).gain(gain))
    }

    /// The clip's, and that of what it plays.
    pub(super) fn health(&self) -> Vec<HealthEntry> {
        let name = &self.clip.name;
        let replaced = self
            .trouble
            .as_ref()
            .map(|trouble| format!("clip '{name}' is replaced by its fallback: {}", trouble.error));
        let is_late = self.picture().is_none() && self.waited.is_some_and(|[since, now]| now > since + LATE_AFTER);
        let late = is_late.then(|| format!("clip '{name}' is due, and has no picture yet"));
        let own = HealthEntry::new(Subject::Source, name).failing(replaced.or(late));
        [own].into_iter().chain(self.source().into_iter().flat_map(|nested| nested.health(name))).collect()
    }

    /// With `plays_once` it does not start over at its end.
    pub(super) fn advance(&mut self, cache: &mut ClipCache, step: &mut Step, plays_once: bool) {
        self.waited = Some([self.waited.map_or(step.time(), |[since, _]| since), step.time()]);
        let time = self.time(step.time());
        if let Some(loaded) = &mut self.source {
            let info = loaded.nested.info();
            // Its file may have been replaced, or its layers edited.
            let length = info.duration.map(milliseconds);
            if cache.lengths.get(&self.clip.recipe) != Some(&length) {
                cache.lengths.insert(self.clip.recipe.clone(), length);
            }
            // The other layers go on moving.
            self.holds_end = plays_once && (self.holds_end || info.duration.is_some_and(|end| time < end));
            loaded.stack.iter().for_each(|stack| stack.hold_end(self.holds_end));
            let last = info
                .duration
                .filter(|_| plays_once && loaded.stack.is_none())
                .map(|end| end.saturating_sub(info.rate.map_or(step.period(), |rate| rate.period()) / 2));
            self.shown = match last {
                _ if loaded.nested.is_live() => loaded.live_time(step),
                Some(last) if self.shown <= last => time.min(last).max(Duration::from_millis(self.visit.at)),
                _ => time,
            };
            self.stops = last.is_some_and(|last| self.shown <= last);
            match step.with_smoothing(self.clip.smooths, |step| loaded.nested.advance_to(self.shown, step, self.stops))
            {
                Ok(()) => drop(self.trouble.take_if(|trouble| trouble.last_picture != loaded.nested.serial())),
                Err(error) => {
                    cache.failed.insert(self.clip.recipe.clone());
                    self.fail(&error, step);
                }
            }
        }
        if self.trouble.is_none() {
            self.is_fallback_broken = false;
            self.stand_in.take().into_iter().chain(self.backup.take()).for_each(|loaded| cache.give_back(loaded));
            return;
        }
        let is_back = |backup: &mut Loaded| {
            let before = backup.nested.serial();
            let time = backup.live_time(step);
            backup.nested.advance_to(time, step, false).is_ok() && backup.nested.serial() != before
        };
        if let Some(backup) = self.backup.take_if(is_back) {
            self.is_fallback_broken = false;
            self.stand_in.replace(backup).into_iter().for_each(|loaded| cache.give_back(loaded));
        }
        if let Err(error) = self.advance_stand_in(cache, time, step)
            && !std::mem::replace(&mut self.is_fallback_broken, true)
        {
            step.report_error(Error::new(error.kind(), format!("the fallback of clip '{}': {error}", self.clip.name)));
            self.backup = self.stand_in.take_if(|loaded| loaded.nested.is_live());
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
    pub(super) fn fail(&mut self, error: &Error, step: &Step) {
        self.source.take_if(|loaded| !loaded.nested.is_live()).into_iter().for_each(discard);
        let last_picture = self.source.as_ref().and_then(|loaded| loaded.nested.serial());
        self.trouble = Some(Trouble { error: error.clone(), reopen_at: step.time() + REOPEN_AFTER, last_picture });
    }

    /// Tells that `nested` could not be drawn.
    pub(super) fn blame(&mut self, nested: &Arc<NestedSource>, error: &Error, step: &Step) {
        if self.source().is_some_and(|own| Arc::ptr_eq(own, nested)) {
            self.fail(error, step);
        } else if let Some(loaded) = self.stand_in.take_if(|own| Arc::ptr_eq(&own.nested, nested)) {
            self.is_fallback_broken = true;
            discard(loaded);
        }
    }

    pub(super) fn retire(self, cache: &mut ClipCache) {
        self.source.into_iter().chain(self.stand_in).chain(self.backup).for_each(|loaded| cache.give_back(loaded));
    }
}
