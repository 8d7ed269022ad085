//! The source that plays a show.

mod crossing;
mod snapshots;
mod steering;

use super::{
    cache::{ClipCache, LoadKey},
    cue_list::CueList,
    mixer::Mixer,
    page_state::PageState,
    plan::{LinkPlan, Plan},
    playing::Playing,
    position::Position,
    show_file::{Edits, Reloader, ShowFile},
    transition::TransitionShader,
    view::View,
};
use crate::{
    base::{Chain, Openers, is_feed},
    media::web::has_pages,
};
use framefan::{
    CommandHandle, Frame, Gpu, HealthEntry, Navigation, NestedSource, Parameter, ParameterKind, Picture, Result, Sound,
    Source, SourceInfo, Step, Timeline,
};
use framefan_time::Visit;
use serde_json::Value;
use std::{collections::HashSet, path::Path, sync::Arc, time::Duration};

/// Of the links out of a clip, this many have what they need loaded ahead.
const MOST_AHEAD: usize = 16;

pub(crate) struct Player {
    position: Position,
    cache: ClipCache,
    current: Playing,
    /// It goes out, or stays until the current clip has a picture.
    previous: Option<Playing>,
    shader: TransitionShader,
    view: View,
    /// What goes out in place of `previous`, where a transition has taken over from another. With the show's time of that.
    snapshot: Option<(Arc<NestedSource>, u64)>,
    /// What was heard then.
    snapshot_sounds: Vec<Sound>,
    /// Whether it is part of another show, which cannot be asked for the sound of this one alone.
    is_inner: bool,
    cue_list: CueList,
    page_state: PageState,
    /// What the next step carries out.
    navigations: Vec<(Navigation, CommandHandle)>,
    /// The second of the calendar at which schedules were last looked at, and the clips that were due then.
    due: Option<(i64, Vec<String>)>,
    /// The playhead's, at the latest step.
    generation: Option<u64>,
    /// Until the first live step starts it watching.
    reloader: Option<Reloader>,
    edits: Option<Edits>,
    /// The snapshot that the next step goes back to, and its part for what the clip of this visit plays.
    saved: Option<Value>,
    saved_inner: Option<(Visit, Value)>,
    has_gone_back: bool,
    /// In a cluster, the show's time up to which schedules have been followed.
    scheduled_to: Duration,
    has_stepped: bool,
    time: Duration,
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
        let cache = ClipCache::new();
        cache.shared.share(position.plan.shared.clone());
        let current = Playing::new(position.clip().clone(), position.sequencer.current());

        let mut player = Self {
            position,
            cache,
            current,
            previous: None,
            shader: TransitionShader::default(),
            view: View::default(),
            snapshot: None,
            snapshot_sounds: Vec::new(),
            is_inner: Chain::here().0.len() > 1,
            cue_list: CueList::default(),
            page_state: PageState::default(),
            navigations: Vec::new(),
            due: None,
            generation: None,
            reloader,
            edits: None,
            saved: None,
            saved_inner: None,
            has_gone_back: false,
            scheduled_to: Duration::ZERO,
            has_stepped: false,
            time: Duration::ZERO,
        };
        player.open_first_clip();
        player
    }

    /// So that its parameters can be set before the first step.
    fn open_first_clip(&mut self) {
        // A stream must not hold up the windows.
        let is_stream = is_feed(&self.position.clip().recipe.source.to_string_lossy());
        if !is_stream && self.current.wants().next().is_some_and(|key| self.cache.load_now(&key)) {
            self.current.attach(
                &mut self.cache,
                &self.position.state,
                &mut Step::new(0, Duration::ZERO, Duration::ZERO),
            );
            self.read_state();
        }
    }

    fn follow_file(&mut self, step: &Step) -> Result<()> {
        if let Some(reloader) = self.reloader.take_if(|_| !step.is_offline()) {
            self.edits = Some(reloader.watch(self.cache.chain.clone(), step)?);
        }
        if let Some(plan) = self.edits.as_ref().and_then(|edits| edits.take(step)) {
            self.take_edit(plan, step);
        }
        Ok(())
    }

    fn take_edit(&mut self, plan: Arc<Plan>, step: &Step) {
        self.cache.shared.share(plan.shared.clone());
        self.cue_list.renumber(&self.position.plan, &plan);
        self.position.replan(plan, step);
        self.due.iter_mut().for_each(|(second, _)| *second = i64::MIN);
        let recipes: HashSet<_> = self.position.plan.clips.iter().map(|clip| &clip.recipe).collect();
        self.cache.lengths.retain(|recipe, _| recipes.contains(recipe));
        self.current.follow_edit(self.position.clip(), self.position.sequencer.current(), &self.position.state);
    }

    /// Makes the clips that play be those that the sequencer names. Returns false if that waits for a length.
    fn follow_links(&mut self, step: &mut Step) -> bool {
        if step.is_replay() {
            return self.position.advance(step, &self.cache.lengths);
        }
        // A node that joins in a later clip does not show the first one meanwhile.
        let was_seen = self.has_stepped || !step.is_in_cluster();
        let has_arrived = loop {
            let has_arrived = self.position.advance(step, &self.cache.lengths);
            let clip = self.position.clip();
            let visit = self.position.sequencer.current();
            if !self.current.is(clip, visit) {
                let left = std::mem::replace(&mut self.current, Playing::new(clip.clone(), visit));
                let unneeded =
                    if was_seen && left.picture().is_some() { self.previous.replace(left) } else { Some(left) };
                unneeded.into_iter().for_each(|playing| playing.retire(&mut self.cache));
            }
            self.current.attach(&mut self.cache, &self.position.state, step);
            if has_arrived || !step.is_offline() {
                break has_arrived;
            }
        };
        // A late starter can land in the middle of a transition.
        if let Some((_, clip, visit)) = self.position.transition() {
            self.previous
                .take_if(|known| !known.is(clip, visit))
                .into_iter()
                .for_each(|playing| playing.retire(&mut self.cache));
            let previous = self.previous.get_or_insert_with(|| Playing::new(clip.clone(), visit));
            previous.attach(&mut self.cache, &self.position.left_state, step);
        }
        has_arrived
    }

    /// Tells the sources that clips share of their times.
    fn carry_on(&self, step: &Step) {
        let [own, left] = &self.position.carried;
        let playing = || self.previous.iter().map(|previous| (previous, left)).chain([(&self.current, own)]);
        let times = playing().flat_map(|(playing, carried)| carried.times(playing.entered(), step.time())).collect();
        self.cache
            .shared
            .begin_step(step, times, |key| playing().any(|(playing, _)| playing.clip.shared.contains(&key)));
    }

    fn advance_clips(&mut self, step: &mut Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let waits_for_end = |link: &LinkPlan| link.condition.as_ref().is_some_and(|condition| condition.needs_length());
        let time = self.current.time(step.time());
        let length = self.current.source().and_then(|nested| nested.info().duration);
        let is_first_round = length.is_some_and(|length| time < length);
        let plays_once = is_first_round
            && self.current.clip.duration.is_none()
            && sequencer.exits().iter().any(|&link| waits_for_end(&plan.links[link]));
        self.current.advance(&mut self.cache, step, plays_once);

        let crossed = self.position.transition().map(|(link, ..)| link);
        let is_over = crossed.is_none() && self.current.picture().is_some();
        self.previous.take_if(|_| is_over).into_iter().for_each(|playing| playing.retire(&mut self.cache));
        if let Some(previous) = &mut self.previous {
            let plays_once = previous.clip.duration.is_none() && crossed.is_none_or(waits_for_end);
            previous.advance(&mut self.cache, step, plays_once);
        }
    }

    fn assign(&mut self, given: Parameter) {
        match self.position.set(&given.name, &given.value, given.text.as_deref()) {
            Some(parameter) => self.current.set(parameter),
            // The source may have it, once that is open.
            None if self.has_gone_back || self.current.source().is_none() => self.position.state.assign(&[given]),
            None => {}
        }
    }

    fn read_state(&mut self) {
        let parameters = self.current.source().map(|nested| nested.with(|source| source.parameters()));
        self.position.state.read(parameters.unwrap_or_default());
    }

    fn load_ahead(&mut self, step: &Step) {
        let Position { plan, sequencer, .. } = &self.position;
        let mut near: Vec<_> = self.current.wants().chain(self.previous.iter().flat_map(Playing::wants)).collect();
        near.extend(self.transition_key().filter(|_| !self.shader.is_running()));
        let around = [
            self.cue_list.waiting.as_ref().map(|(cue, ..)| *cue),
            Some(self.cue_list.standby),
            self.cue_list.current.and_then(|cue| cue.checked_sub(1)),
        ];
        let of_cues = around.into_iter().filter_map(|cue| plan.cues.get(cue?)?.link.as_ref());
        for link in of_cues.chain(sequencer.exits().iter().take(MOST_AHEAD).map(|&link| &plan.links[link])) {
            near.push(LoadKey::Clip(plan.clips[link.passage.to].recipe.clone(), link.passage.at));
            near.extend(link.transition.clone().map(LoadKey::Transition));
        }
        self.cache.keep_only(&near, step);
    }
}

impl Source for Player {
    type Resources = Option<Mixer>;

    fn info(&self) -> SourceInfo {
        let Plan { canvas, fps, deep_color, .. } = *self.position.plan;
        SourceInfo::new(canvas).rate(fps).fps(fps).keeps_state(true).draws_ahead(false).deep_color(deep_color)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<Option<Mixer>> {
        self.cache.add_gpu(gpu);
        self.view.prepare(gpu);
        // If it fails, it will again at the first draw, where the fallback takes over.
        self.current.source().map(|nested| nested.prepare(gpu));
        Ok(None)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        // Only a seek of a renderer, or of the clip that this show is, goes back.
        let generation = self.generation.replace(step.playhead().generation());
        if step.time() < self.time && (step.is_offline() || (generation != self.generation && step.epoch().is_none())) {
            self.position = Position::new(self.position.plan.clone());
            self.cue_list = CueList::default();
            self.due = None;
        }
        self.time = step.time();
        self.cache.receive(step);
        self.follow_file(step)?;
        self.act_on_fault(step);
        self.go_back(step);
        self.move_on(step);
        self.hand_down();
        self.has_stepped = true;
        self.carry_on(step);
        let for_pages =
            has_pages().then(|| self.page_state.of(&self.current.clip.name, &self.position.state.parameters));
        let outer = std::mem::replace(step.show_state(), for_pages);
        self.advance_clips(step);
        *step.show_state() = outer;
        self.read_state();
        let picture = self.compose(step);
        self.load_ahead(step);
        if self.current.picture().is_none() {
            step.report_pending();
        }
        Ok(picture)
    }

    fn draw(&self, mixer: &mut Option<Mixer>, frame: &mut Frame<'_>) -> Result<()> {
        self.view.draw(mixer, frame)
    }

    fn candidate_key(&self) -> Option<u64> {
        self.view.candidate_key()
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.position.state.parameters.clone()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.assign(Parameter::new(name, ParameterKind::Number, value));
    }

    fn set_text(&mut self, name: &str, text: &str) {
        self.assign(Parameter::of_text(name, text));
    }

    fn timeline(&self) -> Option<Timeline> {
        let mut timeline = Timeline::default();
        let holding = self.previous.as_ref().filter(|_| self.current.picture().is_none());
        let on_air = holding.unwrap_or(&self.current);
        timeline.clip = on_air.clip.name.clone();
        timeline.clip_time = on_air.time(self.time).as_secs_f64();
        let length = on_air.clip.duration.or_else(|| *self.cache.lengths.get(&on_air.clip.recipe)?);
        timeline.clip_length = length.map(|length| length as f64 / 1000.0);
        timeline.entered = on_air.entered().as_secs_f64();
        timeline.is_fallback = on_air.is_fallback();
        timeline.previous =
            self.position.transition().filter(|_| holding.is_none()).map(|(_, clip, _)| clip.name.clone());
        timeline.progress = self.progress().filter(|_| holding.is_none()).map_or(1.0, |(_, progress)| progress);
        timeline.waiting = self.position.waiting.iter().map(|(name, _)| name.clone()).collect();
        let name = |cue: usize| Some(self.position.plan.cues.get(cue)?.name.clone());
        timeline.waiting.extend(self.cue_list.waiting.as_ref().and_then(|(cue, ..)| name(*cue)));
        timeline.cue = self.cue_list.current.and_then(name);
        timeline.standby = name(self.cue_list.standby);
        timeline.graph = self.position.plan.graph.clone();
        Some(timeline)
    }

    fn submit_cue(&mut self, name: &str, time: Duration, handle: CommandHandle) {
        self.position.cue(name, time, handle);
    }

    fn navigate(&mut self, navigation: &Navigation, _time: Duration, handle: CommandHandle) {
        self.take_navigation(navigation, handle);
    }

    fn cancel_cues(&mut self) {
        self.cue_list.cancel();
        self.position.cancel_cues();
    }

    fn catch_up(&mut self, step: &mut Step) -> bool {
        self.generation.get_or_insert(step.playhead().generation());
        self.time = step.time();
        self.go_back(step);
        self.move_on(step)
    }

    fn save(&self) -> Option<Value> {
        self.snapshot()
    }

    fn restore(&mut self, saved: &Value) {
        self.saved = Some(saved.clone());
    }

    fn sounds(&self) -> Vec<Sound> {
        if self.is_inner && self.position.plan.sound.is_none() {
            return Vec::new();
        }
        self.sounds_on_air().into_iter().chain(self.cache.upcoming_sounds()).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        let removed = self
            .position
            .is_removed()
            .then(|| format!("clip '{}' is no longer in the file, and plays until it is left", self.current.clip.name));
        let edit = self.edits.iter().map(|edits| edits.health().warning(removed.as_ref()));
        let clips = self.previous.iter().chain([&self.current]).flat_map(Playing::health);
        clips.chain(self.shader.health()).chain(edit).collect()
    }
}

#[cfg(test)]
mod tests;
