//! The shader of the transition that is running.

use super::cache::{ClipCache, LoadKey, Loaded};
use crate::base::discard;
use framefan::{Error, HealthEntry, NestedSource, Step, Subject};
use std::{sync::Arc, time::Duration};

/// A failure is listed for this long after its transition, which may be too short to be seen.
const LISTED_FOR: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct TransitionShader {
    /// With `None` inside if it has failed.
    running: Option<(LoadKey, Option<Loaded>)>,
    /// With the show's time of the latest step that it spoiled.
    failure: Option<(Error, Duration)>,
}

impl TransitionShader {
    pub(super) fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Lets go of any other than `wanted`.
    pub(super) fn keep_only(&mut self, wanted: Option<&LoadKey>, cache: &mut ClipCache, step: &Step) {
        let over = self.running.take_if(|(key, _)| Some(&*key) != wanted);
        over.and_then(|(_, loaded)| loaded).into_iter().for_each(|loaded| cache.give_back(loaded));
        match (&self.running, &mut self.failure) {
            (Some((_, None)), Some((_, at))) => *at = step.time(),
            _ => drop(self.failure.take_if(|(_, at)| step.time().abs_diff(*at) > LISTED_FOR)),
        }
    }

    /// The shader with this step's picture, at `time` into the transition. Without one, the clips are mixed.
    pub(super) fn advance(
        &mut self,
        key: LoadKey,
        clips: &[Arc<NestedSource>; 2],
        (time, progress): (Duration, f64),
        cache: &mut ClipCache,
        step: &mut Step,
    ) -> Option<Arc<NestedSource>> {
        if self.running.is_none() {
            let loaded = cache.take(&key, step)?.map_err(|error| self.failure = Some((error, step.time()))).ok();
            self.running = Some((key, loaded));
        }
        let Loaded { nested, ends, .. } = self.running.as_ref()?.1.as_ref()?;
        ends.iter().zip(clips).for_each(|(end, clip)| end.point_at(clip));
        let nested = nested.clone();
        let advanced = nested
            .with(|source| source.set("progress", &[progress]))
            .and_then(|()| nested.advance_to(time, step, false));
        advanced.map_err(|error| self.blame(&nested, &error, step)).ok().map(|()| nested)
    }

    /// Tells that `nested` has failed.
    pub(super) fn blame(&mut self, nested: &Arc<NestedSource>, error: &Error, step: &Step) {
        if let Some(loaded) =
            self.running.as_mut().and_then(|(_, loaded)| loaded.take_if(|loaded| Arc::ptr_eq(&loaded.nested, nested)))
        {
            self.failure = Some((error.clone(), step.time()));
            discard(loaded);
        }
    }

    pub(super) fn health(&self) -> Option<HealthEntry> {
        let (error, _) = self.failure.as_ref()?;
        Some(
            HealthEntry::new(Subject::Source, "transition")
                .failing(Some(format!("a transition is replaced by a mix: {error}"))),
        )
    }
}
