//! Loads what may play next, off the render thread, and lets go of the rest.

use super::{
    mixer::Relay,
    nesting::Chain,
    position::{Lengths, milliseconds},
    recipe::Recipe,
};
use crate::{compiler::on_compiler_thread, shader::Shader};
use framefan::{
    Error, ErrorKind, Gpu, Parameter, Rate, Result, Step,
    internal::{self, Feed, PerDevice},
};
use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{Receiver, TryRecvError, channel},
    },
    time::Duration,
};

/// More than this are loaded ahead one after the other.
const MOST_AT_ONCE: usize = 3;
/// How long a clip that cannot be opened lasts, so that a loop goes on without it.
const FAILED_LENGTH: u64 = 3000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Order {
    /// With the millisecond that it should stand ready at.
    Clip(Recipe, u64),
    Transition(Recipe),
}

pub(super) struct Loaded {
    pub order: Order,
    pub feed: Arc<Feed>,
    pub defaults: Vec<Parameter>,
    /// A transition's two inputs.
    pub ends: [Relay; 2],
    /// For a live source, the show's time of its first step. Its time runs on from there.
    pub live_since: Option<Duration>,
}

enum Shelf {
    Loading(Receiver<Result<Loaded>>),
    Done(Result<Loaded>),
}

pub(super) struct Store {
    shelves: HashMap<Order, Shelf>,
    pub lengths: Lengths,
    pub chain: Chain,
    gpus: Arc<PerDevice<()>>,
    /// What has been loaded ahead is not ready on the latest device.
    is_outdated: AtomicBool,
}

impl Store {
    pub(super) fn new() -> Self {
        let (shelves, gpus, is_outdated) = Default::default();
        Self { shelves, lengths: Lengths::new(), chain: Chain::here(), gpus, is_outdated }
    }

    /// Clips are made ready on `gpu` from now on.
    pub(super) fn add_gpu(&self, gpu: &Gpu) {
        self.gpus.insert(gpu, ());
        self.is_outdated.store(true, Relaxed);
    }

    /// Loads `order` on this thread, unless it is there, and returns whether that went well.
    pub(super) fn load_now(&mut self, order: &Order) -> bool {
        if !matches!(self.shelves.get(order), Some(Shelf::Done(_))) {
            let loaded = self.chain.around(|| load(order, &PerDevice::default()));
            self.shelve(order.clone(), loaded);
        }
        matches!(self.shelves.get(order), Some(Shelf::Done(Ok(_))))
    }

    /// `None` while it is being loaded, which an offline step waits for.
    pub(super) fn take(&mut self, order: &Order, step: &Step) -> Option<Result<Loaded>> {
        match self.shelves.get(order) {
            _ if step.is_offline() => drop(self.load_now(order)),
            Some(Shelf::Done(_)) => {}
            Some(Shelf::Loading(_)) => return None,
            None => return self.begin(order).err().map(Err),
        }
        let Some(Shelf::Done(loaded)) = self.shelves.remove(order) else { return None };
        Some(loaded)
    }

    /// Keeps an instance for another visit, if that could not tell it from a new one.
    pub(super) fn give_back(&mut self, loaded: Loaded) {
        let info = loaded.feed.info();
        let is_as_new =
            loaded.live_since.is_some() || (!info.keeps_state && info.rate.is_none() && info.duration.is_none());
        let is_wanted = !matches!(self.shelves.get(&loaded.order), Some(Shelf::Done(Ok(_))));
        if is_as_new && is_wanted {
            self.shelves.insert(loaded.order.clone(), Shelf::Done(Ok(loaded)));
        } else {
            discard(loaded);
        }
    }

    /// Takes in what has finished loading, and keeps live sources up to date.
    pub(super) fn receive(&mut self, step: &Step) {
        if std::mem::take(self.is_outdated.get_mut()) && !step.is_offline() {
            self.stock(&[], step);
        }
        let mut arrived = Vec::new();
        for (order, shelf) in &mut self.shelves {
            match shelf {
                Shelf::Loading(receiver) => match receiver.try_recv() {
                    Err(TryRecvError::Empty) => {}
                    result => arrived.extend(result.map(|loaded| (order.clone(), loaded))),
                },
                Shelf::Done(Ok(loaded)) if loaded.feed.is_live() && !step.is_offline() => {
                    let time = loaded.live_time(step);
                    loaded.feed.advance_to(time, &mut step.clone(), false).ok();
                }
                Shelf::Done(_) => {}
            }
        }
        arrived.into_iter().for_each(|(order, loaded)| self.shelve(order, loaded));
    }

    /// Holds `near` and nothing else. The first are loaded first.
    pub(super) fn stock(&mut self, near: &[Order], step: &Step) {
        for (_, shelf) in self.shelves.extract_if(|order, _| !near.contains(order)) {
            if let Shelf::Done(Ok(loaded)) = shelf {
                discard(loaded);
            }
        }
        let loading = self.shelves.values().filter(|shelf| matches!(shelf, Shelf::Loading(_))).count();
        let absent = near.iter().find(|order| !self.shelves.contains_key(order));
        if let Some(order) = absent.filter(|_| loading < MOST_AT_ONCE && !step.is_offline()) {
            self.begin(order).ok();
        }
    }

    fn begin(&mut self, order: &Order) -> Result<()> {
        let (sender, receiver) = channel();
        let (ordered, chain, gpus) = (order.clone(), self.chain.clone(), self.gpus.clone());
        crate::spawn("framefan-load", move || drop(sender.send(chain.around(|| load(&ordered, &gpus)))))?;
        self.shelves.insert(order.clone(), Shelf::Loading(receiver));
        Ok(())
    }

    fn shelve(&mut self, order: Order, loaded: Result<Loaded>) {
        if let Order::Clip(recipe, _) = &order {
            match &loaded {
                Ok(loaded) => drop(self.lengths.insert(recipe.clone(), loaded.feed.info().duration.map(milliseconds))),
                Err(_) => drop(self.lengths.entry(recipe.clone()).or_default().get_or_insert(FAILED_LENGTH)),
            }
        }
        self.shelves.insert(order, Shelf::Done(loaded));
    }
}

impl Loaded {
    pub(super) fn live_time(&mut self, step: &Step) -> Duration {
        step.time().saturating_sub(*self.live_since.get_or_insert(step.time()))
    }
}

/// Ending a decoder takes longer than a frame may.
pub(super) fn discard(loaded: Loaded) {
    crate::spawn("framefan-unload", move || {
        drop(loaded);
        release_free_memory();
    })
    .ok();
}

/// Each clip is loaded into another of glibc's arenas, and each would keep its peak for good.
#[cfg_attr(all(target_os = "linux", target_env = "gnu"), allow(unsafe_code, reason = "std has no such call"))]
fn release_free_memory() {
    // SAFETY: it has no precondition.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
}

fn load(order: &Order, gpus: &PerDevice<()>) -> Result<Loaded> {
    let ends = [Relay::default(), Relay::default()];
    let open = || match order {
        Order::Clip(recipe, _) => recipe.open(),
        Order::Transition(recipe) => {
            Shader::open_between(recipe.source.as_ref(), recipe.settings.clone(), &ends).map(Into::into)
        }
    };
    let source = catch_unwind(AssertUnwindSafe(open)).unwrap_or_else(|panic| {
        Err(Error::new(ErrorKind::Source, format!("opening it panicked: {}", internal::panic_text(&*panic))))
    })?;
    let (info, defaults, feed) = (source.info(), source.parameters(), Arc::new(Feed::new(source)));
    let at = Duration::from_millis(if let Order::Clip(_, at) = order { *at } else { 0 });
    let step = Step::new(0, at, info.rate.unwrap_or(Rate::DEFAULT).period()).offline();
    // A source with state would remember the rehearsal.
    let is_rehearsed = !info.keeps_state && !feed.is_live();
    if is_rehearsed {
        feed.advance(&mut step.clone())?;
    }
    for gpu in &gpus.devices() {
        on_compiler_thread(|| {
            feed.prepare(gpu)?;
            if is_rehearsed && feed.pixels().is_none() { feed.warm_up(gpu, &step) } else { Ok(()) }
        })??;
    }
    Ok(Loaded { order: order.clone(), feed, defaults, ends, live_since: None })
}
