//! Loads what may play next, off the render thread, and lets go of the rest.

use super::{
    position::{Lengths, milliseconds},
    recipe::Recipe,
};
use crate::{
    base::{Chain, FAILED_LENGTH, Opening, assign, discard, make_ready, watch::wait_until_whole},
    layers::{SharedInputs, Stack},
    shader::{Relay, Shader},
};
use framefan::{Error, ErrorKind, Gpu, NestedSource, Parameter, PerDevice, Result, Sound, Step};
use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

/// More than this are loaded ahead one after the other.
const MOST_AT_ONCE: usize = 3;

/// What failed to load ahead longer ago than this gets another try at its cut.
const FAILURE_LIFE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum LoadKey {
    /// With the millisecond that it should stand ready at.
    Clip(Recipe, u64),
    Transition(Recipe),
}

pub(super) struct Loaded {
    pub key: LoadKey,
    pub nested: Arc<NestedSource>,
    /// What the parameters that the show has set were before that.
    defaults: Vec<Parameter>,
    /// If it is a clip of layers.
    pub stack: Option<Stack>,
    /// A transition's two inputs.
    pub ends: [Relay; 2],
    /// For a live source, the show's time of its first step. Its time runs on from there.
    pub live_since: Option<Duration>,
}

enum CacheEntry {
    Loading(Opening<Loaded>),
    Done(Loaded),
    /// With the show's time at which that was first seen.
    Failed(Error, Option<Duration>),
}

pub(super) struct ClipCache {
    entries: HashMap<LoadKey, CacheEntry>,
    pub lengths: Lengths,
    pub chain: Chain,
    pub shared: SharedInputs,
    /// Their files may be on their way.
    pub failed: HashSet<Recipe>,
    gpus: Arc<PerDevice<()>>,
    /// What has been loaded ahead is not ready on the latest device.
    is_outdated: AtomicBool,
}

impl ClipCache {
    pub(super) fn new() -> Self {
        Self {
            entries: Default::default(),
            lengths: Lengths::new(),
            chain: Chain::here(),
            shared: SharedInputs::default(),
            failed: HashSet::new(),
            gpus: Default::default(),
            is_outdated: Default::default(),
        }
    }

    /// Clips are made ready on `gpu` from now on.
    pub(super) fn add_gpu(&self, gpu: &Gpu) {
        self.gpus.insert(gpu, ());
        self.is_outdated.store(true, Relaxed);
    }

    /// Loads `key` on this thread, unless it is there, and returns whether that went well.
    pub(super) fn load_now(&mut self, key: &LoadKey) -> bool {
        if !matches!(self.entries.get(key), Some(CacheEntry::Done(_) | CacheEntry::Failed(..))) {
            let loaded = self.chain.around(|| load(key, &self.shared, &self.gpus));
            self.insert(key.clone(), loaded);
        }
        matches!(self.entries.get(key), Some(CacheEntry::Done(_)))
    }

    /// `None` while it is being loaded, which an offline step waits for.
    pub(super) fn take(&mut self, key: &LoadKey, step: &Step) -> Option<Result<Loaded>> {
        match self.entries.get(key) {
            _ if step.is_offline() => drop(self.load_now(key)),
            Some(CacheEntry::Done(_)) => {}
            Some(CacheEntry::Failed(_, at)) if at.is_none_or(|at| step.time() < at + FAILURE_LIFE) => {}
            Some(CacheEntry::Loading(_)) => return None,
            Some(CacheEntry::Failed(..)) | None => {
                self.begin(key);
                return None;
            }
        }
        match self.entries.remove(key)? {
            CacheEntry::Done(loaded) => Some(Ok(loaded)),
            CacheEntry::Failed(error, _) => Some(Err(error)),
            CacheEntry::Loading(_) => None,
        }
    }

    /// Keeps an instance for another visit, if that could not tell it from a new one.
    pub(super) fn give_back(&mut self, loaded: Loaded) {
        let info = loaded.nested.info();
        let is_as_new =
            loaded.live_since.is_some() || (!info.keeps_state && info.rate.is_none() && info.duration.is_none());
        let is_wanted = !matches!(self.entries.get(&loaded.key), Some(CacheEntry::Done(_)));
        if is_as_new && is_wanted {
            self.entries.insert(loaded.key.clone(), CacheEntry::Done(loaded));
        } else {
            discard(loaded);
        }
    }

    /// Takes in what has finished loading, and keeps live sources up to date.
    pub(super) fn receive(&mut self, step: &Step) {
        if std::mem::take(self.is_outdated.get_mut()) && !step.is_offline() {
            self.keep_only(&[], step);
        }
        let mut arrived = Vec::new();
        for (key, entry) in &mut self.entries {
            match entry {
                CacheEntry::Loading(opening) => arrived.extend(opening.poll().map(|loaded| (key.clone(), loaded))),
                CacheEntry::Done(loaded) if loaded.nested.is_live() && !step.is_offline() => {
                    let time = loaded.live_time(step);
                    loaded.nested.advance_to(time, &mut step.clone(), false).ok();
                }
                CacheEntry::Failed(_, at) => _ = at.get_or_insert(step.time()),
                CacheEntry::Done(_) => {}
            }
        }
        arrived.into_iter().for_each(|(key, loaded)| self.insert(key, loaded));
    }

    /// Those of the clips that stand ready.
    pub(super) fn upcoming_sounds(&self) -> impl Iterator<Item = Sound> {
        let ready = self.entries.iter().filter_map(|pair| match pair {
            (&LoadKey::Clip(_, at), CacheEntry::Done(loaded)) => {
                Some((Duration::from_millis(at), loaded.nested.sounds()))
            }
            _ => None,
        });
        ready.flat_map(|(at, sounds)| sounds.into_iter().map(move |sound| sound.upcoming(at)))
    }

    /// Holds `near` and nothing else. The first are loaded first.
    pub(super) fn keep_only(&mut self, near: &[LoadKey], step: &Step) {
        for (_, entry) in self.entries.extract_if(|key, _| !near.contains(key)) {
            if let CacheEntry::Done(loaded) = entry {
                discard(loaded);
            }
        }
        let loading = self.entries.values().filter(|entry| matches!(entry, CacheEntry::Loading(_))).count();
        let absent = near.iter().find(|key| !self.entries.contains_key(key));
        if let Some(key) = absent.filter(|_| loading < MOST_AT_ONCE && !step.is_offline()) {
            self.begin(key);
        }
    }

    fn begin(&mut self, key: &LoadKey) {
        let own_key = key.clone();
        let chain = self.chain.clone();
        let gpus = self.gpus.clone();
        let shared = self.shared.clone();
        let (LoadKey::Clip(recipe, _) | LoadKey::Transition(recipe)) = key;
        let arriving = self.failed.contains(recipe).then(|| recipe.source.clone());
        let open = move || {
            arriving.inspect(|file| wait_until_whole(file.as_ref()));
            chain.around(|| load(&own_key, &shared, &gpus))
        };
        self.entries.insert(key.clone(), CacheEntry::Loading(Opening::start(open)));
    }

    fn insert(&mut self, key: LoadKey, loaded: Result<Loaded>) {
        if let LoadKey::Clip(recipe, _) = &key {
            match &loaded {
                Ok(loaded) => {
                    self.failed.remove(recipe);
                    self.lengths.insert(recipe.clone(), loaded.nested.info().duration.map(milliseconds));
                }
                Err(_) => {
                    self.failed.insert(recipe.clone());
                    self.lengths.entry(recipe.clone()).or_default().get_or_insert(milliseconds(FAILED_LENGTH));
                }
            }
        }
        self.entries.insert(key, loaded.map_or_else(|error| CacheEntry::Failed(error, None), CacheEntry::Done));
    }
}

impl Loaded {
    /// Its parameters, as if the show had set none. Those that it has not set follow a shader's edits.
    pub(super) fn defaults(&self) -> Vec<Parameter> {
        let now = self.nested.with(|source| source.parameters()).into_iter();
        now.map(|parameter| {
            self.defaults.iter().find(|known| known.name == parameter.name).cloned().unwrap_or(parameter)
        })
        .collect()
    }

    /// Sets those of `values` that it has. One that it has already is left alone, unless a command has given it.
    pub(super) fn set<'a>(&mut self, values: impl IntoIterator<Item = &'a Parameter>) {
        let now = self.nested.with(|source| source.parameters());
        for Parameter { name, value, text, is_set, .. } in values {
            let differs = |known: &Parameter| (&known.value, &known.text) != (value, text) || known.is_event || *is_set;
            let Some(parameter) = now.iter().find(|known| known.name == *name && differs(known)) else { continue };
            self.defaults.extend(self.defaults.iter().all(|known| known.name != *name).then(|| parameter.clone()));
            assign(&self.nested, name, value, text.as_deref());
        }
    }

    pub(super) fn live_time(&mut self, step: &Step) -> Duration {
        step.time().saturating_sub(*self.live_since.get_or_insert(step.time()))
    }
}

fn load(key: &LoadKey, shared: &SharedInputs, gpus: &PerDevice<()>) -> Result<Loaded> {
    let ends = [Relay::default(), Relay::default()];
    let at = Duration::from_millis(if let LoadKey::Clip(_, at) = key { *at } else { 0 });
    let mut stack = None;
    // A clip that is entered at a time of its own plays beside the one that it follows.
    let shared = &if at.is_zero() { shared.clone() } else { shared.apart() };
    let open = || match key {
        LoadKey::Clip(recipe, _) => match (&recipe.layers, recipe.shareable().filter(|input| shared.has(input.key))) {
            (Some(layers), _) => Ok(stack.insert(Stack::open(layers, shared, at)).clone().into()),
            (None, Some(input)) => shared.open(&input, at),
            (None, None) => recipe.open(),
        },
        LoadKey::Transition(recipe) => {
            Shader::open_between(recipe.source.as_ref(), recipe.settings.clone(), recipe.openers, &ends).map(Into::into)
        }
    };
    let nested = make_ready(Error::catch_panic(ErrorKind::Source, "opening it panicked", open)??, at, None, gpus)?;
    Ok(Loaded { key: key.clone(), nested, defaults: Vec::new(), stack, ends, live_since: None })
}
