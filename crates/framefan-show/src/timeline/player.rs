//! The source that plays a show.

use super::{
    installation::Reloader,
    mixer::{Fault, Mixer},
    plan::Plan,
    playing::Playing,
    position::Position,
    store::{Loaded, Order, Store, discard},
};
use crate::{lock, watch::Watch};
use framefan::{
    Error, Frame, Gpu, Parameter, Picture, Result, Source, SourceInfo, Step, Timeline,
    internal::{Dissolve, Feed},
};
use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// Of the links out of a clip, this many have what they need loaded ahead.
const MOST_AHEAD: usize = 16;

pub(super) struct Player {
    position: Position,
    store: Store,
    current: Playing,
    /// It goes out, or stays until the current clip has a picture.
    previous: Option<Playing>,
    /// The shader for the link that is being crossed, or `None` inside if it has failed.
    effect: Option<(Order, Option<Loaded>)>,
    view: View,
    dissolve: Dissolve,
    is_software: AtomicBool,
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
    One(Arc<Feed>, Option<u64>),
    Mixed([Arc<Feed>; 2], f32),
}

impl Player {
    pub(super) fn new(plan: Arc<Plan>, reloader: Option<Reloader>) -> Self {
        let (position, mut store) = (Position::new(plan), Store::new());
        let current = Playing::new(position.clip().clone(), position.sequencer.current());
        let is_open = current.wants().next().is_some_and(|order| store.load_now(&order));
        let mut player = Self {
            position,
            store,
            current,
            previous: None,
            effect: None,
            view: View::Nothing,
            dissolve: Dissolve::default(),
            is_software: false.into(),
            fault: Mutex::default(),
            reloader,
            watch: None,
            time: Duration::ZERO,
        };
        // So that the first clip's parameters can be set before the first step.
        if is_open {
            player.current.attach(
                &mut player.store,
                &player.position.state,
                &mut Step::new(0, Duration::ZERO, Duration::ZERO),
            );
            player.read_state();
        }
        player
    }

    fn follow_file(&mut self, step: &mut Step) -> Result<()> {
        if let Some(reloader) = self.reloader.take_if(|_| !step.is_offline()) {
            self.watch = Some(reloader.watch(self.store.chain.clone())?);
        }
        match self.watch.as_ref().and_then(Watch::next) {
            Some(Ok(plan)) => {
                self.position.replan(plan, step);
                self.store
                    .lengths
                    .retain(|recipe, _| self.position.plan.clips.iter().any(|clip| clip.recipe == *recipe));
                self.position.advance(step, &self.store.lengths);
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
            let has_arrived = self.position.advance(step, &self.store.lengths);
            let (clip, visit) = (self.position.clip(), self.position.sequencer.current());
            if !self.current.is(clip, visit) {
                let left = std::mem::replace(&mut self.current, Playing::new(clip.clone(), visit));
                let unneeded = if left.picture().is_some() { self.previous.replace(left) } else { Some(left) };
                unneeded.into_iter().for_each(|playing| playing.retire(&mut self.store));
            }
            self.current.attach(&mut self.store, &self.position.state, step);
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
                .for_each(|playing| playing.retire(&mut self.store));
            let previous = self.previous.get_or_insert_with(|| Playing::new(clip.clone(), visit));
            previous.attach(&mut self.store, &self.position.left_state, step);
        }
    }

    fn advance_clips(&mut self, step: &mut Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let waits_for_end =
            |link: usize| plan.links[link].condition.as_ref().is_some_and(|condition| condition.needs_length());
        let (time, length) =
            (self.current.time(step.time()), self.current.source().and_then(|feed| feed.info().duration));
        let is_first_round = length.is_some_and(|length| time < length);
        let plays_once = is_first_round
            && self.current.clip.duration.is_none()
            && sequencer.exits().iter().any(|&link| waits_for_end(link));
        self.current.advance(&mut self.store, step, plays_once);

        let crossed = sequencer.transition().map(|(link, _)| link);
        let is_over = crossed.is_none() && self.current.picture().is_some();
        self.previous.take_if(|_| is_over).into_iter().for_each(|playing| playing.retire(&mut self.store));
        if let Some(previous) = &mut self.previous {
            let plays_once = previous.clip.duration.is_none() && crossed.is_none_or(waits_for_end);
            previous.advance(&mut self.store, step, plays_once);
        }
    }

    fn read_state(&mut self) {
        let parameters = self.current.source().map(|feed| feed.with(|source| source.parameters()));
        self.position.state.read(parameters.unwrap_or_default());
    }

    /// From 0 to 1, while a link is being crossed.
    fn progress(&self) -> Option<f64> {
        let (link, _) = self.position.sequencer.transition()?;
        let since = self.time.saturating_sub(Duration::from_millis(self.position.sequencer.current().entered));
        Some(since.div_duration_f64(Duration::from_millis(self.position.plan.links[link].passage.fade)))
    }

    /// The link's transition shader with this step's picture. Without one, the clips are mixed.
    fn advance_effect(&mut self, clips: &[Arc<Feed>; 2], progress: f64, step: &mut Step) -> Option<Arc<Feed>> {
        let order = self.effect_order()?;
        let fail = |error: Error, step: &mut Step| {
            step.report_error(Error::new(error.kind(), format!("a transition is replaced by a mix: {error}")))
        };
        if self.effect.is_none() {
            let loaded = self.store.take(&order, step)?.map_err(|error| fail(error, step)).ok();
            self.effect = Some((order, loaded));
        }
        let (_, slot) = self.effect.as_mut()?;
        let Loaded { feed, ends, .. } = slot.as_ref()?;
        ends.iter().zip(clips).for_each(|(end, clip)| end.point_at(clip));
        let time = step.time().saturating_sub(Duration::from_millis(self.position.sequencer.current().entered));
        let advanced =
            feed.with(|source| source.set("progress", &[progress])).and_then(|()| feed.advance_to(time, step, false));
        let feed = advanced.map(|()| feed.clone()).map_err(|error| fail(error, step)).ok();
        slot.take_if(|_| feed.is_none()).into_iter().for_each(discard);
        feed
    }

    fn effect_order(&self) -> Option<Order> {
        let (link, _) = self.position.sequencer.transition()?;
        self.position.plan.links[link].transition.clone().map(Order::Transition)
    }

    fn compose(&mut self, step: &mut Step) -> Picture {
        let wanted = self.effect_order();
        let over = self.effect.take_if(|(order, _)| Some(&*order) != wanted.as_ref());
        over.and_then(|(_, loaded)| loaded).into_iter().for_each(|loaded| self.store.give_back(loaded));

        let pictures = (self.previous.as_ref().and_then(Playing::picture).cloned(), self.current.picture().cloned());
        let feed = match (pictures, self.progress()) {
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
        let is_known = matches!(&self.view, View::One(_, serial) if *serial == feed.serial());
        let picture = if is_known { Picture::Unchanged } else { feed.pixels().map_or(Picture::Draw, Picture::Pixels) };
        self.view = View::One(feed.clone(), feed.serial());
        picture
    }

    fn mix(&mut self, clips: [Arc<Feed>; 2], progress: f32) -> Picture {
        let picture = match clips[0].pixels().zip(clips[1].pixels()).filter(|_| self.is_software.load(Relaxed)) {
            Some(pixels) => Picture::Pixels(self.dissolve.mix(pixels.into(), progress, self.position.plan.canvas)),
            None => Picture::Draw,
        };
        self.view = View::Mixed(clips, progress);
        picture
    }

    fn act_on_fault(&mut self, step: &mut Step) {
        let Some((feed, error)) = lock(&self.fault).take() else { return };
        self.view = View::Nothing;
        self.previous.iter_mut().chain([&mut self.current]).for_each(|playing| playing.blame(&feed, &error, step));
        let effect =
            self.effect.as_mut().and_then(|(_, loaded)| loaded.take_if(|loaded| Arc::ptr_eq(&loaded.feed, &feed)));
        effect.into_iter().for_each(discard);
    }

    fn load_ahead(&mut self, step: &Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let mut near: Vec<_> = self.current.wants().chain(self.previous.iter().flat_map(Playing::wants)).collect();
        near.extend(self.effect_order().filter(|_| self.effect.is_none()));
        for link in sequencer.exits().iter().take(MOST_AHEAD).map(|&link| &plan.links[link]) {
            near.push(Order::Clip(plan.clips[link.passage.to].recipe.clone(), link.passage.at));
            near.extend(link.transition.clone().map(Order::Transition));
        }
        self.store.stock(&near, step);
    }
}

impl Source for Player {
    type Resources = Mixer;

    fn info(&self) -> SourceInfo {
        let Plan { canvas, fps, .. } = *self.position.plan;
        SourceInfo::new(canvas).rate(fps).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Mixer> {
        self.store.add_gpu(gpu);
        self.is_software.store(gpu.adapter().software, Relaxed);
        // If it fails, it will again at the first draw, where the fallback takes over.
        self.current.source().map(|feed| feed.prepare(gpu));
        Ok(Mixer::new(gpu))
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        // Only a renderer's seek goes back.
        if step.time() < self.time && step.is_offline() {
            self.position = Position::new(self.position.plan.clone());
        }
        self.time = step.time();
        self.store.receive(step);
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
            View::One(feed, _) => feed.draw(frame).map_err(|error| (feed.clone(), error)),
            View::Mixed(clips, progress) => mixer.draw(frame, clips, *progress),
        };
        drawn.map_err(|fault| lock(&self.fault).insert(fault).1.clone())
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.position.state.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.position.set(name, value);
        let own = self.current.source();
        own.map(|feed| {
            feed.with(|source| {
                source.parameters().iter().any(|known| known.name == name).then(|| source.set(name, value))
            })
        });
    }

    fn timeline(&self) -> Option<Timeline> {
        let (mut timeline, Position { plan, sequencer, .. }) = (Timeline::default(), &self.position);
        (timeline.clip, timeline.clip_time) =
            (self.current.clip.name.clone(), self.current.time(self.time).as_secs_f64());
        timeline.previous = sequencer.transition().map(|(_, visit)| plan.clips[visit.clip].name.clone());
        (timeline.progress, timeline.graph) = (self.progress().unwrap_or(1.0), plan.graph.clone());
        Some(timeline)
    }

    fn cue(&mut self, name: &str, time: Duration) {
        if !self.position.cue(name, time) {
            tracing::warn!("the cue '{name}' is dropped, because too many wait for a transition to end");
        }
    }
}
