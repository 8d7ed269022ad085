//! The sources that several of a show's clips have. Each is open once, and plays on across a cut.

use super::input::{Input, InputHandle, InputPlan};
use crate::base::{Chain, is_cancelled, unplayable};
use framefan::{
    AnySource, CommandHandle, Frame, Gpu, HealthEntry, Navigation, NestedSource, Parameter, PerDevice, Picture, Result,
    Sound, Source, SourceInfo, Step,
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Weak},
    time::Duration,
};

pub(super) const OPENING_POLL: Duration = Duration::from_millis(2);

/// Clones share it. Inputs go by their keys.
#[derive(Clone, Default)]
pub(crate) struct SharedInputs {
    state: Arc<Mutex<State>>,
    /// Through this clone nothing is shared, and only the show's time is read.
    is_apart: bool,
}

#[derive(Default)]
struct State {
    keys: Arc<HashSet<u64>>,
    inputs: HashMap<u64, Weak<Mutex<Input>>>,
    show_time: Option<Duration>,
    /// The own times of those that have come across a cut.
    carried: HashMap<u64, Duration>,
}

/// One of them, as a clip that has no layers.
struct WholeInput {
    input: InputHandle,
    shared: SharedInputs,
    /// The latest that it has had open.
    nested: Arc<NestedSource>,
    passed_on: Option<u64>,
    /// Its own time and its clip's, at the latest step.
    times: [Duration; 2],
}

impl SharedInputs {
    pub(crate) fn apart(&self) -> Self {
        Self { is_apart: true, ..self.clone() }
    }

    /// Says which sources are shared.
    pub(crate) fn share(&self, keys: Arc<HashSet<u64>>) {
        self.state.lock().keys = keys;
    }

    pub(crate) fn has(&self, key: u64) -> bool {
        !self.is_apart && self.state.lock().keys.contains(&key)
    }

    /// Begins a step. What has played and is not `on_air` is made ready to start again.
    pub(crate) fn begin_step(&self, step: &Step, carried: HashMap<u64, Duration>, on_air: impl Fn(u64) -> bool) {
        let mut state = self.state.lock();
        state.show_time = Some(step.time());
        state.carried = carried;
        state.inputs.retain(|_, input| input.strong_count() > 0);
        let resting: Vec<_> =
            state.inputs.iter().filter(|(key, _)| !on_air(**key)).filter_map(|(_, input)| input.upgrade()).collect();
        drop(state);
        for input in resting {
            let mut input = input.lock();
            if input.is_left(step) && !step.is_offline() && !input.is_live() {
                input.reset();
                input.open(Duration::ZERO, None);
            }
        }
    }

    pub(super) fn show_time(&self) -> Option<Duration> {
        self.state.lock().show_time
    }

    /// An input's own time, where it has not started with its clip.
    pub(super) fn carried_time(&self, key: u64) -> Option<Duration> {
        self.state.lock().carried.get(&key).copied().filter(|_| !self.is_apart)
    }

    /// The one that other clips have, if it is shared, and else the one that `make` gives.
    pub(super) fn input(&self, key: u64, make: impl FnOnce() -> InputHandle) -> InputHandle {
        let mut state = self.state.lock();
        if self.is_apart || !state.keys.contains(&key) {
            return make();
        }
        let input = state.inputs.get(&key).and_then(Weak::upgrade).unwrap_or_else(make);
        state.inputs.insert(key, Arc::downgrade(&input));
        input
    }

    /// Opens one by itself. It blocks until that is done.
    pub(crate) fn open(&self, plan: &InputPlan, at: Duration) -> Result<AnySource> {
        let input = self.input(plan.key, || Input::new(plan, &Chain::here(), &Arc::new(PerDevice::default())));
        input.lock().open(at, None);
        while input.lock().is_opening(false) && !is_cancelled() {
            std::thread::sleep(OPENING_POLL);
        }
        let nested = opened(&input.lock())?;
        Ok(WholeInput { input, shared: self.clone(), nested, passed_on: None, times: [at; 2] }.into())
    }
}

fn opened(input: &Input) -> Result<Arc<NestedSource>> {
    let cause = || input.error().cloned().unwrap_or_else(|| unplayable(input.plan.source.display(), "it was closed"));
    input.nested.clone().ok_or_else(cause)
}

impl Source for WholeInput {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        self.nested.info().keeps_state(true).draws_ahead(false)
    }

    fn prepare(&self, gpu: &Gpu) -> Result<()> {
        Input::prepare(&self.input, gpu);
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let mut input = self.input.lock();
        let time = self.shared.carried_time(input.plan.key).unwrap_or(step.time());
        self.times = [time, step.time()];
        input.advance(time, step.shown_size().unwrap_or(self.nested.info().size), step);
        input.error().cloned().map_or(Ok(()), Err)?;
        let Some(nested) = input.picture() else { return Ok(Picture::Unchanged) };
        self.nested = nested;
        let is_known = std::mem::replace(&mut self.passed_on, self.nested.serial()) == self.passed_on;
        Ok(if is_known { Picture::Unchanged } else { self.nested.pixels().map_or(Picture::Draw, Picture::Pixels) })
    }

    fn draw(&self, (): &mut (), frame: &mut Frame<'_>) -> Result<()> {
        self.nested.draw(frame)
    }

    fn candidate_key(&self) -> Option<u64> {
        NestedSource::candidate_key_of([&self.nested])
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.input.lock().parameters()
    }

    fn set(&mut self, name: &str, value: &[f64]) {
        self.input.lock().set(name, value, None);
    }

    fn set_text(&mut self, name: &str, text: &str) {
        self.input.lock().set(name, &[], Some(text));
    }

    fn navigate(&mut self, navigation: &Navigation, time: Duration, handle: CommandHandle) {
        let time = (time + self.times[0]).saturating_sub(self.times[1]);
        self.nested.with(|source| source.navigate(navigation, time, handle)).ok();
    }

    fn save(&self) -> Option<serde_json::Value> {
        self.nested.with(|source| source.save())
    }

    fn restore(&mut self, saved: &serde_json::Value) {
        self.nested.with(|source| source.restore(saved));
    }

    fn sounds(&self) -> Vec<Sound> {
        self.nested.sounds().into_iter().map(|sound| sound.shifted(self.times[0], self.times[1])).collect()
    }

    fn health(&self) -> Vec<HealthEntry> {
        self.nested.with(|source| source.health())
    }
}
