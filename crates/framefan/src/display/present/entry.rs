//! One window, as its presenter keeps it.

use super::{
    Offer,
    backend::{Backend, Refusal, Status, Surface},
    window::{KEEPS_SURFACE, Move, SharedWindow},
};
use crate::{
    core::{Error, Size, clock},
    gpu::Gpu,
};
use framefan_time::{Backlog, Backoff};
use std::{
    sync::{Arc, atomic::Ordering::SeqCst, mpsc::Sender},
    time::Duration,
};

/// After a swapchain could not be made.
const RETRY: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(2));
/// A window that blocks beside others is left out for this many times as long.
const BENCH_FACTOR: u32 = 20;
const LONGEST_BENCH: Duration = Duration::from_secs(10);

pub(super) struct Entry<B: Backend> {
    pub chain: Option<B::Chain>,
    pub offer: Option<Offer>,
    /// The offer is left alone until then.
    pub not_before: Duration,
    /// Since when it has had an offer and no image.
    pub starved_since: Option<Duration>,
    /// Whether this offer, and the one before, waited for a vertical blank to pass.
    pub held: [bool; 2],
    pub backlog: Backlog,
    /// When to look whether its queue is full.
    pub probe_at: Option<Duration>,
    /// Its latest picture has been shown by then, so its flip is over and its queue empty.
    pub queued_until: Duration,
    pub strikes: u32,
    /// It is among the windows that are being configured together.
    pub is_listed: bool,
    pub leaves: Option<Leaving>,
    fitness: Fitness,
    /// The size that it was told when it was last configured, and the size that it got.
    sizes: (Size, Size),
    retry: Backoff,
    has_window: bool,
    surface: Option<Surface>,
    pub window: Arc<SharedWindow>,
}

pub(super) enum Leaving {
    /// With what tells that it is done.
    Closed(Option<Sender<()>>),
    Moves(Move),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fitness {
    Good,
    Suboptimal,
    /// It was configured because it was suboptimal. Some displays always are.
    Retried,
    Outdated,
    Lost,
}

impl<B: Backend> Entry<B> {
    pub(super) fn new(window: Arc<SharedWindow>) -> Self {
        Self {
            chain: None,
            offer: None,
            not_before: Duration::ZERO,
            starved_since: None,
            held: [false; 2],
            backlog: Backlog::default(),
            probe_at: None,
            queued_until: Duration::ZERO,
            strikes: 0,
            is_listed: false,
            leaves: None,
            fitness: Fitness::Outdated,
            sizes: Default::default(),
            retry: RETRY,
            has_window: false,
            surface: None,
            window,
        }
    }

    pub(super) fn size(&self) -> Size {
        self.sizes.1
    }

    /// A repaint that takes a new picture's place shows that picture.
    pub(super) fn take_offer(&mut self, mut offer: Offer) {
        if let Some(replaced) = self.offer.as_mut().filter(|_| offer.new_picture.is_none()) {
            offer.new_picture = replaced.new_picture.take();
        }
        self.offer = Some(offer);
    }

    pub(super) fn give_up_offer(&mut self) {
        self.offer.take().into_iter().for_each(Offer::give_up);
    }

    /// From when it wants a new swapchain, if it does.
    pub(super) fn configure_due(&self) -> Option<Duration> {
        let wanted = self.window.state.lock().wanted;
        let is_fit = matches!(self.fitness, Fitness::Good | Fitness::Retried) && wanted == self.sizes.0;
        let is_absent = wanted.is_empty() || self.leaves.is_some() || self.window.tracker.gone.load(SeqCst);
        (!is_fit && !is_absent).then(|| self.retry.due())
    }

    /// Returns false if it has to be tried again in a moment.
    pub(super) fn configure(&mut self, backend: &mut B, gpu: &Gpu, now: Duration) -> bool {
        let wanted = self.window.state.lock().wanted;
        // The driver may tell of a resize before the application does.
        if matches!(self.fitness, Fitness::Good | Fitness::Retried) && wanted == self.size() {
            (self.sizes.0, self.fitness) = (wanted, Fitness::Good);
            return true;
        }
        if !self.has_window {
            let Some(surface) = self.window.take(gpu) else { return false };
            self.surface = surface;
            self.has_window = true;
        }
        if self.fitness == Fitness::Lost {
            self.chain.take().into_iter().for_each(|chain| backend.retire(chain));
            backend.clean_up();
            self.surface.take_if(|_| !KEEPS_SURFACE);
        }
        if self.chain.as_mut().is_some_and(|chain| !backend.may_configure(chain)) {
            // An image that is held is let go by presenting it.
            self.window.tracker.exposed.fetch_or(self.offer.is_none(), SeqCst);
            return false;
        }
        let surface = self.surface.take().map_or_else(|| self.window.new_surface(gpu), Ok).map_err(Refusal::Failed);
        let made =
            surface.and_then(|surface| backend.configure(self.surface.insert(surface), wanted, self.chain.take()));
        let is_retry = self.fitness == Fitness::Suboptimal && wanted == self.sizes.0;
        self.sizes = (wanted, Size::default());
        self.probe_at = None;
        self.backlog = Backlog::default();
        match made {
            Ok((chain, size)) => {
                self.chain = Some(chain);
                self.sizes.1 = size;
                self.fitness = if is_retry { Fitness::Retried } else { Fitness::Good };
                self.retry.succeed();
                self.window.tracker.report(None);
            }
            Err(Refusal::Unsuited(error)) => self.fall_back(&error),
            Err(Refusal::Empty) => {
                self.fitness = Fitness::Outdated;
                self.retry.fail(now);
            }
            Err(Refusal::Failed(error)) => self.fail(&error, gpu, now),
        }
        self.window.state.lock().configured = self.size();
        self.window.tracker.exposed.store(true, SeqCst);
        true
    }

    fn fail(&mut self, error: &Error, gpu: &Gpu, now: Duration) {
        self.fitness = Fitness::Lost;
        // The first failure is often a window that has just closed, which we are about to hear.
        if !self.retry.fail(now) && !gpu.is_lost() {
            self.window
                .tracker
                .report(Some(Error::display(format!("it gets no swapchain, and is tried again: {error}"))));
        }
    }

    /// The picture could not be copied into its image.
    pub(super) fn fail_copy(&mut self, error: &Error, gpu: &Gpu) {
        if B::HAS_OWN_DEVICE && !gpu.is_lost() { self.fall_back(error) } else { self.fail(error, gpu, clock::now()) }
    }

    /// Its present blocked for `took`, and there is no other presenter for it. So it waits.
    pub(super) fn bench(&mut self, took: Duration) {
        self.not_before = clock::now() + (took * BENCH_FACTOR).min(LONGEST_BENCH);
    }

    pub(super) fn fall_back(&mut self, cause: &Error) {
        tracing::debug!("a window is presented from the device that draws: {cause}");
        self.leaves.get_or_insert(Leaving::Moves(Move::Unsuited));
    }

    pub(super) fn acquire(&mut self, backend: &mut B) -> Status {
        let is_usable = !matches!(self.fitness, Fitness::Outdated | Fitness::Lost) && self.leaves.is_none();
        let Some(chain) = self.chain.as_mut().filter(|_| is_usable) else { return Status::Outdated };
        let status = backend.acquire(chain);
        self.note(status);
        status
    }

    /// If it sets the pace, waits `patience` at most for its display to flip. Returns whether that is still to come.
    pub(super) fn watch_for_flip(&mut self, backend: &mut B, patience: Duration) -> bool {
        // A compositor's own reports are better.
        let is_wanted = self.window.feedback.is_none() && self.window.tracker.leads.load(SeqCst);
        let is_due = matches!(self.fitness, Fitness::Good | Fitness::Retried) && clock::now() < self.queued_until;
        let Some(chain) = self.chain.as_mut().filter(|_| is_wanted && is_due) else { return false };
        let (flip, goes_on) = backend.await_flip(chain, patience);
        if flip.is_some() {
            *self.window.tracker.flip.lock() = flip;
        }
        goes_on
    }

    pub(super) fn note(&mut self, status: Status) {
        self.fitness = match (status, self.fitness) {
            (Status::Suboptimal, Fitness::Good) => Fitness::Suboptimal,
            (Status::Outdated, _) => Fitness::Outdated,
            (Status::Lost, _) => Fitness::Lost,
            (_, same) => same,
        };
    }

    /// Its swapchain must have been destroyed.
    pub(super) fn leave(mut self, gpu: &Gpu) -> Option<Sender<()>> {
        self.give_up_offer();
        let mut state = self.window.state.lock();
        state.moves = if let Some(Leaving::Moves(reason)) = self.leaves { Some(reason) } else { None };
        if self.has_window {
            state.configured = Size::default();
            drop(state);
            self.window.give_back(gpu, self.surface.take());
        }
        if let Some(Leaving::Closed(done)) = self.leaves.take() { done } else { None }
    }
}
