//! The source that plays a stack of layers.

use super::{
    cover::Uncovered,
    grid::FOCUS,
    input::{Input, InputHandle},
    layer::{Moment, PlayingLayer},
    plan::{LayerPlan, StackPlan},
    shared::{OPENING_POLL, SharedInputs},
};
use crate::{
    base::{Chain, FAILED_LENGTH, calendar, is_cancelled},
    text::{Facts, Font, check_font},
};
use framefan::{
    CommandHandle, Compositor, Frame, Gpu, HealthEntry, Layer, Navigation, NestedSource, Parameter, PerDevice, Picture,
    Result, Sound, Source, SourceInfo, Step,
};
use parking_lot::Mutex;
use serde_json::Value;
use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

const MOST_OPENING: usize = 6;
/// A file that takes longer to open joins when it can.
const OPENING_PATIENCE: Duration = Duration::from_secs(8);
/// The first picture waits this long for layers that are not ready.
const START_PATIENCE: Duration = Duration::from_millis(500);
/// Seconds before a layer fades in or its page comes up, at which it starts to play. A stream waits for a key frame.
const LEAD: f64 = 1.0;
const STREAM_LEAD: f64 = 4.0;
const SOUND_LEAD: f64 = 0.7;

/// Clones share it, so that a timeline can hand it an edit.
#[derive(Clone)]
pub(crate) struct Stack(Arc<Mutex<State>>);

struct State {
    plan: Arc<StackPlan>,
    layers: Vec<PlayingLayer>,
    compositor: Compositor,
    shared: SharedInputs,
    chain: Chain,
    gpus: Arc<PerDevice<()>>,
    /// The values of the plan's.
    state: Vec<Parameter>,
    focus: Option<usize>,
    /// The pointer's count at the last step.
    presses: Option<u32>,
    /// Of its latest step, in seconds.
    time: Option<f64>,
    /// That exactly, or where it stands ready.
    exact_time: Duration,
    /// The time of its first step, until it has had a picture.
    waiting_since: Option<Duration>,
    has_picture: bool,
    holds_end: bool,
}

impl Stack {
    /// It blocks until the files that are seen at its time `at` stand ready. Those that fail are in its health.
    pub(crate) fn open(plan: &Arc<StackPlan>, shared: &SharedInputs, at: Duration) -> Self {
        let mut state = State {
            plan: plan.clone(),
            layers: Vec::new(),
            compositor: Compositor::new(plan.canvas),
            shared: shared.clone(),
            chain: Chain::here(),
            gpus: Arc::default(),
            state: Vec::new(),
            focus: None,
            presses: None,
            time: None,
            exact_time: at,
            waiting_since: None,
            has_picture: false,
            holds_end: false,
        };
        state.replan(plan);
        state.open_inputs(at);
        Self(Arc::new(Mutex::new(state)))
    }

    /// Takes an edit. Sources, texts and values that it has not changed go on.
    pub(crate) fn replan(&self, plan: &Arc<StackPlan>) {
        self.0.lock().replan(plan);
    }

    /// Has the video that gives it its length stop on its last picture.
    pub(crate) fn hold_end(&self, holds_end: bool) {
        self.0.lock().holds_end = holds_end;
    }
}

impl State {
    fn replan(&mut self, plan: &Arc<StackPlan>) {
        let old = std::mem::replace(&mut self.plan, plan.clone());
        let mut earlier: Vec<_> = std::mem::take(&mut self.layers).into_iter().map(Some).collect();
        let handles = earlier.iter().flatten().flat_map(PlayingLayer::inputs);
        let mut inputs: HashMap<_, _> = handles.map(|input| (input.lock().plan.key, input.clone())).collect();
        let mut take = |is_same: &dyn Fn(&LayerPlan) -> bool| {
            earlier.iter_mut().find(|known| known.as_ref().is_some_and(|known| is_same(&known.plan)))?.take()
        };
        let mut found: Vec<_> = plan
            .layers
            .iter()
            .map(|new| take(&|known| known == &**new || (new.name.is_some() && known.name == new.name)))
            .collect();
        // Of those that have changed and have no name, the first of each kind is the first that is left.
        for (new, found) in plan.layers.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = take(&|known| known.name.is_none() && known.text().is_some() == new.text().is_some());
        }
        for (layer, earlier) in plan.layers.iter().zip(found) {
            self.layers.push(PlayingLayer::new(layer, earlier, |plan, is_own| {
                let new = || Input::new(plan, &self.chain, &self.gpus);
                if is_own {
                    return new();
                }
                let input = self.shared.input(plan.key, || inputs.get(&plan.key).cloned().unwrap_or_else(new));
                inputs.insert(plan.key, input.clone());
                input
            }));
        }
        let kept = |new: &Parameter| {
            self.state.iter().find(|known| known.name == new.name && old.state.contains(new)).unwrap_or(new).clone()
        };
        self.state = plan.state.iter().map(kept).collect();
        self.focus = self
            .focus
            .filter(|_| old.tiling.as_ref().map(|old| &old.focus) == plan.tiling.as_ref().map(|new| &new.focus));
        self.compositor.resize(plan.canvas);
    }

    fn open_inputs(&self, at: Duration) {
        let time = at.as_secs_f64();
        let mut files = Vec::new();
        for layer in self.layers.iter().filter(|layer| self.is_on_page(layer, time)) {
            let settings = layer.values.settings(time);
            for input in layer.first_inputs() {
                let is_feed = input.lock().plan.is_feed();
                match is_feed {
                    false => files.push((input, settings.shown_size(self.plan.canvas, 1.0))),
                    true if settings.opacity > 0.0 || layer.plan.keeps_running => input.lock().open(at, None),
                    true => {}
                }
            }
        }
        let mut files = files.into_iter();
        let mut opening = Vec::<&InputHandle>::new();
        let started = Instant::now();
        while (files.len() > 0 || !opening.is_empty()) && started.elapsed() < OPENING_PATIENCE && !is_cancelled() {
            for (input, shown) in files.by_ref().take(MOST_OPENING - opening.len()) {
                opening.push_mut(input).lock().open(at, Some(shown));
            }
            std::thread::sleep(OPENING_POLL);
            opening.retain(|input| input.lock().is_opening(false));
        }
        // So that no step has to wait while the system's fonts are looked through.
        if self.layers.iter().any(|layer| layer.plan.text().is_some() || layer.plan.label.is_some()) {
            check_font(&Font::Default).ok();
        }
    }

    fn is_on_page(&self, layer: &PlayingLayer, time: f64) -> bool {
        match (layer.plan.tile.zip(self.plan.tiling.as_ref()), self.focus) {
            (Some((tile, _)), Some(focused)) => tile == focused,
            (Some((tile, tiling)), None) => tiling.shows(tile, time),
            (None, _) => true,
        }
    }

    /// Of tiles, only the one in focus is. What is merely covered is heard.
    fn is_audible(&self, layer: &PlayingLayer, time: f64) -> bool {
        let is_up = layer.values.opacity(time) > 0.0 || layer.plan.keeps_running;
        is_up && (layer.plan.tile.is_none() || layer.plan.tile == self.focus) && layer.values.gain(time) > 0.0
    }

    fn source_infos(&self) -> impl Iterator<Item = Option<SourceInfo>> {
        self.layers.iter().map(|layer| Some(layer.source.as_ref()?.lock().nested.clone()?.info()))
    }

    /// That of the lowest layer that has one. A file that fails counts as short, so that a loop goes on.
    fn length(&self) -> Option<Duration> {
        let sources = || self.layers.iter().filter_map(|layer| layer.source.as_ref()).map(|source| source.lock());
        let fails = || sources().any(|source| source.error().is_some() && source.nested.is_none());
        sources().find_map(|source| source.length).or_else(|| fails().then_some(FAILED_LENGTH))
    }

    fn parameters(&self) -> Vec<Parameter> {
        let focus = self.plan.tiling.iter().map(|tiling| {
            let mut focus = tiling.focus.clone();
            focus.value = vec![self.focus.map_or(0.0, |tile| tile as f64 + 1.0)];
            focus
        });
        self.state
            .iter()
            .cloned()
            .chain(focus)
            .chain(self.layers.iter().flat_map(|layer| layer.parameters(self.time)))
            .collect()
    }

    fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) {
        if let (Some(tiling), FOCUS, &[number]) = (&self.plan.tiling, name, value) {
            self.focus = (number as usize).checked_sub(1).filter(|tile| tile + 1 < tiling.focus.labels.len());
        }
        for known in self.state.iter_mut().filter(|known| known.name == name && known.value.len() == value.len()) {
            known.value = value.to_vec();
            known.text = text.map(str::to_owned);
        }
        self.layers.iter_mut().for_each(|layer| layer.set(name, value, text));
        self.compositor.make_stale();
    }

    /// A click enlarges a tile, or shows the grid again.
    fn follow_clicks(&mut self, step: &Step, time: f64) {
        let presses = step.pointer().map_or(0, |pointer| pointer.presses);
        let is_new = self.presses.replace(presses).is_some_and(|before| before != presses);
        let Some((pointer, tiling)) = step.pointer().filter(|_| is_new).zip(self.plan.tiling.as_ref()) else { return };
        let place = [(pointer.x, self.plan.canvas.width), (pointer.y, self.plan.canvas.height)];
        let place = place.map(|(share, side)| f64::from(share) * f64::from(side));
        let is_in = |rect: [f64; 4]| (0..2).all(|axis| (0.0..rect[axis + 2]).contains(&(place[axis] - rect[axis])));
        let is_hit = |layer: &&PlayingLayer| {
            layer.plan.tile.is_some() && self.is_on_page(layer, time) && is_in(layer.values.settings(time).rect)
        };
        self.focus = match self.focus {
            Some(focused) => (!is_in(tiling.area)).then_some(focused),
            None => self.layers.iter().rfind(is_hit).and_then(|layer| layer.plan.tile),
        };
    }

    /// Goes from the top down, so as to leave out what is covered. With whether a first picture is on its way.
    fn advance_layers(&mut self, moment: &Moment<'_>, step: &mut Step) -> (Vec<Layer>, bool) {
        let time = moment.facts.time;
        let mut uncovered = Uncovered::new([0.0, 0.0, moment.canvas.width.into(), moment.canvas.height.into()]);
        let mut drawn = Vec::new();
        let mut is_starting = false;
        for index in (0..self.layers.len()).rev() {
            let layer = &self.layers[index];
            let mut settings = layer.values.settings(time);
            let focused = self.plan.tiling.as_ref().filter(|_| self.focus.is_some() && self.focus == layer.plan.tile);
            settings.rect = focused.map_or(settings.rect, |tiling| tiling.area);
            let is_up = |time: f64| self.is_on_page(layer, time) && layer.values.opacity(time) > 0.0;
            let is_seen = is_up(time) && uncovered.shows(settings.rect, settings.rotate);
            let lead = if layer.plan.source().is_some_and(|source| source.is_feed()) { STREAM_LEAD } else { LEAD };
            let ahead = |lead: f64| (1..=4).map(move |part| time + lead * f64::from(part) / 4.0);
            let will_be_seen = |time| is_up(time) && uncovered.shows(layer.values.settings(time).rect, settings.rotate);
            let is_near = !is_seen && !step.is_offline() && ahead(lead).any(will_be_seen);
            // What lies below has to be ready by the time that its keyframes take it away.
            let stays = layer.plan.tracks.iter().all(|track| track.keys.is_empty())
                || ahead(STREAM_LEAD).all(|later| layer.values.settings(later) == layer.values.settings(time));

            let is_heard = !is_seen && step.has_sound() && self.is_audible(layer, time) && layer.sequence().is_some();

            let layer = &mut self.layers[index];
            if !is_seen && !is_near && !is_heard && !layer.plan.keeps_running {
                layer.rest(moment, step);
                continue;
            }
            let parts = layer.advance(settings, focused.is_some(), moment, step);
            layer.is_seen = is_seen;
            if is_seen {
                parts
                    .picture
                    .as_ref()
                    .filter(|_| stays)
                    .and_then(|picture| self.compositor.covered(picture))
                    .inspect(|&area| uncovered.cover(area));
                drawn.extend(parts.captions.into_iter().rev().flatten().chain(parts.picture));
                is_starting |= parts.is_starting;
            }
        }
        drawn.reverse();
        (drawn, is_starting)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let time = *self.time.insert(step.time().as_secs_f64());
        self.exact_time = step.time();
        for (nested, error) in self.compositor.take_faults() {
            self.layers.iter_mut().for_each(|layer| layer.blame(&nested, &error));
        }
        self.follow_clicks(step, time);
        let reads_state = self.layers.iter().any(|layer| layer.plan.state_names().next().is_some());
        let state = if reads_state { self.parameters() } else { Vec::new() };
        let (shared, outer) = (self.shared.clone(), step.clone());
        let calendar = || calendar(&outer, shared.show_time().unwrap_or(outer.time()), Duration::ZERO).datetime();
        let length = self.plan.duration.or(self.length().map(|length| length.as_secs_f64()));
        let moment = Moment {
            facts: Facts { time, length, calendar: &calendar, state: &state, file: "" },
            scale: self.compositor.scale(step),
            canvas: self.plan.canvas,
            shared: &shared,
            holds_end: self.holds_end,
        };
        let (layers, is_starting) = self.advance_layers(&moment, step);
        if self.length().is_some_and(|length| step.time() + step.period() / 2 >= length) {
            step.report_end();
        }

        let waited = self.waiting_since.get_or_insert(step.time()).abs_diff(step.time());
        let waits = !self.has_picture && !step.is_offline() && waited < START_PATIENCE;
        let picture = if waits && is_starting { None } else { self.compositor.compose(layers, step, waits)? };
        self.has_picture |= picture.is_some();
        if picture.is_none() {
            step.report_pending();
        }
        Ok(picture.unwrap_or(Picture::Unchanged))
    }
}

impl Source for Stack {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        let state = self.0.lock();
        // A wall of videos needs no more steps than they have frames.
        let rates: Option<Vec<_>> = state.source_infos().map(|info| info?.rate).collect();
        let rate = rates.and_then(|rates| rates.into_iter().max());
        SourceInfo::new(state.plan.canvas).rate(rate).duration(state.length()).keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<()> {
        let state = self.0.lock();
        state.gpus.insert(gpu, ());
        state.layers.iter().flat_map(PlayingLayer::inputs).for_each(|input| Input::prepare(input, gpu));
        state.compositor.prepare(gpu)
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.0.lock().advance(step)
    }

    fn draw(&self, (): &mut (), frame: &mut Frame<'_>) -> Result<()> {
        self.0.lock().compositor.draw(frame)
    }

    fn candidate_key(&self) -> Option<u64> {
        let state = self.0.lock();
        let parts: Vec<_> = state.layers.iter().flat_map(PlayingLayer::parts).collect();
        NestedSource::candidate_key_of(&parts).filter(|_| state.compositor.draws_candidates())
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.0.lock().parameters()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.0.lock().set(name, value, None);
    }

    fn set_text(&mut self, name: &str, text: &str) {
        self.0.lock().set(name, &[], Some(text));
    }

    /// The lowest layer that is a playlist or a show takes it.
    fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) {
        let state = self.0.lock();
        match state.layers.iter().find_map(PlayingLayer::sequence) {
            Some(nested) => _ = nested.with(|source| source.navigate(navigation, time, handle)),
            None => handle.report_refused("there is no cue list, and no layer is a playlist"),
        }
    }

    fn save(&self) -> Option<Value> {
        let saved = |layer: &PlayingLayer| layer.sequence()?.with(|source| source.save());
        let all: Vec<_> = self.0.lock().layers.iter().map(saved).collect();
        Some(if all.iter().any(Option::is_some) { all.into() } else { Value::Null })
    }

    fn restore(&mut self, saved: &Value) {
        for (layer, saved) in self.0.lock().layers.iter().zip(saved.as_array().into_iter().flatten()) {
            layer.sequence().filter(|_| !saved.is_null()).inspect(|nested| nested.with(|source| source.restore(saved)));
        }
    }

    fn sounds(&self) -> Vec<Sound> {
        let state = self.0.lock();
        let (time, holds_end) = (state.exact_time, state.length().filter(|_| state.holds_end));
        let of_layer = |layer: &PlayingLayer| {
            let sounds = || layer.sounds(time, &state.shared, holds_end).into_iter();
            match [0.0, SOUND_LEAD].map(|lead| state.is_audible(layer, time.as_secs_f64() + lead)) {
                [true, _] => sounds().map(|sound| sound.gain(layer.values.gain(time.as_secs_f64()))).collect(),
                [false, true] => sounds().map(|sound| sound.upcoming(time)).collect(),
                [false, false] => Vec::new(),
            }
        };
        state.layers.iter().flat_map(of_layer).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.0.lock().layers.iter().flat_map(PlayingLayer::health).collect()
    }
}
