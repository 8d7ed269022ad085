//! The source that plays a show.

use super::{
    cache::{ClipCache, LoadKey, Loaded, discard},
    mixer::{Fault, Mixer},
    nesting::Chain,
    plan::Plan,
    playing::Playing,
    position::Position,
    show_file::{Reloader, ShowFile},
};
use crate::base::{Openers, is_url, watch::Watch};
use framefan::{
    Dissolve, Error, Frame, Gpu, NestedSource, Parameter, Picture, Result, Source, SourceInfo, Step, Timeline,
};
use parking_lot::Mutex;
use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// Of the links out of a clip, this many have what they need loaded ahead.
const MOST_AHEAD: usize = 16;

pub(crate) struct Player {
    position: Position,
    cache: ClipCache,
    current: Playing,
    /// It goes out, or stays until the current clip has a picture.
    previous: Option<Playing>,
    /// The shader for the link that is being crossed, or `None` inside if it has failed.
    effect: Option<(LoadKey, Option<Loaded>)>,
    view: View,
    dissolve: Dissolve,
    mixes_on_cpu: AtomicBool,
    /// Left by `draw` for the next step to act on.
    fault: Mutex<Option<Fault>>,
    /// Until the first live step starts it watching.
    reloader: Option<Reloader>,
    watch: Option<Watch<Arc<Plan>>>,
    time: Duration,
}

/// What the latest picture is made of.
enum View {
    Nothing,
    /// With the serial of its picture.
    One(Arc<NestedSource>, Option<u64>),
    Mixed([Arc<NestedSource>; 2], f32),
}

impl Player {
    /// Opens a show file and its first clip.
    pub(crate) fn open(path: &Path, openers: Openers) -> Result<(Self, ShowFile)> {
        Chain::here().enter(path)?.around(|| {
            let (show_file, plan, reloader) = ShowFile::open(path, openers)?;
            Ok((Self::new(plan, Some(reloader)), show_file))
        })
    }

    pub(crate) fn new(plan: Arc<Plan>, reloader: Option<Reloader>) -> Self {
        let position = Position::new(plan);
        let mut cache = ClipCache::new();
        let current = Playing::new(position.clip().clone(), position.sequencer.current());
        // A stream must not hold up the windows.
        let is_stream = is_url(&position.clip().recipe.source.to_string_lossy());
        let is_open = !is_stream && current.wants().next().is_some_and(|key| cache.load_now(&key));
        let mut player = Self {
            position,
            cache,
            current,
            previous: None,
            effect: None,
            view: View::Nothing,
            dissolve: Dissolve::default(),
            mixes_on_cpu: false.into(),
            fault: Mutex::default(),
            reloader,
            watch: None,
            time: Duration::ZERO,
        };
        // So that the first clip's parameters can be set before the first step.
        if is_open {
            player.current.attach(
                &mut player.cache,
                &player.position.state,
                &mut Step::new(0, Duration::ZERO, Duration::ZERO),
            );
            player.read_state();
        }
        player
    }

    fn follow_file(&mut self, step: &mut Step) -> Result<()> {
        if let Some(reloader) = self.reloader.take_if(|_| !step.is_offline()) {
            self.watch = Some(reloader.watch(self.cache.chain.clone())?);
        }
        match self.watch.as_ref().and_then(Watch::next) {
            Some(Ok(plan)) => {
                self.position.replan(plan, step);
                self.cache
                    .lengths
                    .retain(|recipe, _| self.position.plan.clips.iter().any(|clip| clip.recipe == *recipe));
                self.position.advance(step, &self.cache.lengths);
                if self.current.is(self.position.clip(), self.position.sequencer.current()) {
                    self.current.clip = self.position.clip().clone();
                    self.current.apply(&self.position.state);
                }
            }
            Some(Err(error)) => step.report_error(Error::new(error.kind(), format!("the edit is not taken: {error}"))),
            None => {}
        }
        Ok(())
    }

    /// Makes the clips that play be those that the sequencer names.
    fn follow_links(&mut self, step: &mut Step) {
        loop {
            let has_arrived = self.position.advance(step, &self.cache.lengths);
            let clip = self.position.clip();
            let visit = self.position.sequencer.current();
            if !self.current.is(clip, visit) {
                let left = std::mem::replace(&mut self.current, Playing::new(clip.clone(), visit));
                let unneeded = if left.picture().is_some() { self.previous.replace(left) } else { Some(left) };
                unneeded.into_iter().for_each(|playing| playing.retire(&mut self.cache));
            }
            self.current.attach(&mut self.cache, &self.position.state, step);
            if has_arrived || !step.is_offline() {
                break;
            }
        }
        // A late starter can land in the middle of a transition.
        if let Some((_, visit)) = self.position.sequencer.transition() {
            let clip = &self.position.plan.clips[visit.clip];
            self.previous
                .take_if(|known| !known.is(clip, visit))
                .into_iter()
                .for_each(|playing| playing.retire(&mut self.cache));
            let previous = self.previous.get_or_insert_with(|| Playing::new(clip.clone(), visit));
            previous.attach(&mut self.cache, &self.position.left_state, step);
        }
    }

    fn advance_clips(&mut self, step: &mut Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let waits_for_end =
            |link: usize| plan.links[link].condition.as_ref().is_some_and(|condition| condition.needs_length());
        let time = self.current.time(step.time());
        let length = self.current.source().and_then(|nested| nested.info().duration);
        let is_first_round = length.is_some_and(|length| time < length);
        let plays_once = is_first_round
            && self.current.clip.duration.is_none()
            && sequencer.exits().iter().any(|&link| waits_for_end(link));
        self.current.advance(&mut self.cache, step, plays_once);

        let crossed = sequencer.transition().map(|(link, _)| link);
        let is_over = crossed.is_none() && self.current.picture().is_some();
        self.previous.take_if(|_| is_over).into_iter().for_each(|playing| playing.retire(&mut self.cache));
        if let Some(previous) = &mut self.previous {
            let plays_once = previous.clip.duration.is_none() && crossed.is_none_or(waits_for_end);
            previous.advance(&mut self.cache, step, plays_once);
        }
    }

    fn read_state(&mut self) {
        let parameters = self.current.source().map(|nested| nested.with(|source| source.parameters()));
        self.position.state.read(parameters.unwrap_or_default());
    }

    /// From 0 to 1, while a link is being crossed.
    fn progress(&self) -> Option<f64> {
        let (link, _) = self.position.sequencer.transition()?;
        let since = self.time.saturating_sub(Duration::from_millis(self.position.sequencer.current().entered));
        Some(since.div_duration_f64(Duration::from_millis(self.position.plan.links[link].passage.fade)))
    }

    /// The link's transition shader with this step's picture. Without one, the clips are mixed.
    fn advance_effect(
        &mut self,
        clips: &[Arc<NestedSource>; 2],
        progress: f64,
        step: &mut Step,
    ) -> Option<Arc<NestedSource>> {
        let key = self.effect_key()?;
        let fail = |error: Error, step: &mut Step| {
            step.report_error(Error::new(error.kind(), format!("a transition is replaced by a mix: {error}")))
        };
        if self.effect.is_none() {
            let loaded = self.cache.take(&key, step)?.map_err(|error| fail(error, step)).ok();
            self.effect = Some((key, loaded));
        }
        let (_, slot) = self.effect.as_mut()?;
        let Loaded { nested, ends, .. } = slot.as_ref()?;
        ends.iter().zip(clips).for_each(|(end, clip)| end.point_at(clip));
        let time = step.time().saturating_sub(Duration::from_millis(self.position.sequencer.current().entered));
        let advanced = nested
            .with(|source| source.set("progress", &[progress]))
            .and_then(|()| nested.advance_to(time, step, false));
        let nested = advanced.map(|()| nested.clone()).map_err(|error| fail(error, step)).ok();
        slot.take_if(|_| nested.is_none()).into_iter().for_each(discard);
        nested
    }

    fn effect_key(&self) -> Option<LoadKey> {
        let (link, _) = self.position.sequencer.transition()?;
        self.position.plan.links[link].transition.clone().map(LoadKey::Transition)
    }

    fn compose(&mut self, step: &mut Step) -> Picture {
        let wanted = self.effect_key();
        let over = self.effect.take_if(|(key, _)| Some(&*key) != wanted.as_ref());
        over.and_then(|(_, loaded)| loaded).into_iter().for_each(|loaded| self.cache.give_back(loaded));

        let pictures = (self.previous.as_ref().and_then(Playing::picture).cloned(), self.current.picture().cloned());
        let nested = match (pictures, self.progress()) {
            ((Some(from), Some(to)), Some(progress)) => {
                let clips = [from, to];
                match self.advance_effect(&clips, progress, step) {
                    Some(effect) => effect,
                    None => return self.mix(clips, progress as f32),
                }
            }
            ((_, Some(only)) | (Some(only), None), _) => only,
            ((None, None), _) => return Picture::Unchanged,
        };
        let is_known = matches!(&self.view, View::One(_, serial) if *serial == nested.serial());
        let picture =
            if is_known { Picture::Unchanged } else { nested.pixels().map_or(Picture::Draw, Picture::Pixels) };
        self.view = View::One(nested.clone(), nested.serial());
        picture
    }

    fn mix(&mut self, clips: [Arc<NestedSource>; 2], progress: f32) -> Picture {
        let picture = match clips[0].pixels().zip(clips[1].pixels()).filter(|_| self.mixes_on_cpu.load(Relaxed)) {
            Some(pixels) => Picture::Pixels(self.dissolve.mix(pixels.into(), progress, self.position.plan.canvas)),
            None => Picture::Draw,
        };
        self.view = View::Mixed(clips, progress);
        picture
    }

    fn act_on_fault(&mut self, step: &mut Step) {
        let Some((nested, error)) = self.fault.lock().take() else { return };
        self.view = View::Nothing;
        self.previous.iter_mut().chain([&mut self.current]).for_each(|playing| playing.blame(&nested, &error, step));
        let effect =
            self.effect.as_mut().and_then(|(_, loaded)| loaded.take_if(|loaded| Arc::ptr_eq(&loaded.nested, &nested)));
        effect.into_iter().for_each(discard);
    }

    fn load_ahead(&mut self, step: &Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let mut near: Vec<_> = self.current.wants().chain(self.previous.iter().flat_map(Playing::wants)).collect();
        near.extend(self.effect_key().filter(|_| self.effect.is_none()));
        for link in sequencer.exits().iter().take(MOST_AHEAD).map(|&link| &plan.links[link]) {
            near.push(LoadKey::Clip(plan.clips[link.passage.to].recipe.clone(), link.passage.at));
            near.extend(link.transition.clone().map(LoadKey::Transition));
        }
        self.cache.keep_only(&near, step);
    }
}

impl Source for Player {
    type Resources = Mixer;

    fn info(&self) -> SourceInfo {
        let Plan { canvas, fps, deep_color, .. } = *self.position.plan;
        SourceInfo::new(canvas).rate(fps).keeps_state(true).draws_ahead(false).deep_color(deep_color)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Mixer> {
        self.cache.add_gpu(gpu);
        self.mixes_on_cpu.store(gpu.adapter().software && gpu.canvas_format().has_srgb_suffix(), Relaxed);
        // If it fails, it will again at the first draw, where the fallback takes over.
        self.current.source().map(|nested| nested.prepare(gpu));
        Ok(Mixer::new(gpu))
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        // Only a renderer's seek goes back.
        if step.time() < self.time && step.is_offline() {
            self.position = Position::new(self.position.plan.clone());
        }
        self.time = step.time();
        self.cache.receive(step);
        self.follow_file(step)?;
        self.act_on_fault(step);
        self.follow_links(step);
        self.advance_clips(step);
        self.read_state();
        let picture = self.compose(step);
        self.load_ahead(step);
        Ok(picture)
    }

    fn draw(&self, mixer: &mut Mixer, frame: &mut Frame<'_>) -> Result<()> {
        let drawn = match &self.view {
            View::Nothing => Ok(()),
            View::One(nested, _) => nested.draw(frame).map_err(|error| (nested.clone(), error)),
            View::Mixed(clips, progress) => mixer.draw(frame, clips, *progress),
        };
        drawn.map_err(|fault| self.fault.lock().insert(fault).1.clone())
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.position.state.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.position.set(name, value);
        let own = self.current.source();
        own.map(|nested| {
            nested.with(|source| {
                source.parameters().iter().any(|known| known.name == name).then(|| source.set(name, value))
            })
        });
    }

    fn timeline(&self) -> Option<Timeline> {
        let mut timeline = Timeline::default();
        let Position { plan, sequencer, .. } = &self.position;
        timeline.clip = self.current.clip.name.clone();
        timeline.clip_time = self.current.time(self.time).as_secs_f64();
        timeline.previous = sequencer.transition().map(|(_, visit)| plan.clips[visit.clip].name.clone());
        timeline.progress = self.progress().unwrap_or(1.0);
        timeline.graph = plan.graph.clone();
        Some(timeline)
    }

    fn cue(&mut self, name: &str, time: Duration) {
        if !self.position.cue(name, time) {
            tracing::warn!("the cue '{name}' is dropped, because too many wait for a transition to end");
        }
    }
}
