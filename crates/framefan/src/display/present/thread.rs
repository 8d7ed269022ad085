//! A presenter's loop. It alone calls the driver for its windows.

use super::{
    Offer, Pace,
    backend::Backend,
    chooser::{Asker, Chooser, probe},
    entry::{Entry, Leaving},
    window::{Move, SharedWindow},
};
use crate::{
    core::{Rate, Waker, clock},
    gpu::Gpu,
    sink::{OutputTracker, SharedInFlight},
};
use framefan_time::StallSearch;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

/// Windows are configured together, and this rarely, since that idles the device.
const CONFIGURE_INTERVAL: Duration = Duration::from_millis(100);
/// A window that cannot be configured at this moment is tried again after this.
const CONFIGURE_RETRY: Duration = Duration::from_millis(2);
/// While it waits inside the driver, for copies or a flip, requests are read this often.
const DRIVER_WAIT: Duration = Duration::from_millis(1);
/// The rounds whose median is what presenting usually takes.
const SPANS: usize = 5;

pub(super) enum Request {
    Attach(Arc<SharedWindow>),
    /// Windows go together, since that idles the device.
    Detach(Vec<Closed>),
    Round(Vec<Offer>, Pace, Option<Turn>),
    /// A window has a new size.
    Look,
    Stop,
}

/// A window to let go of. The sender is dropped once that is done.
pub(super) struct Closed(pub Arc<OutputTracker>, pub Option<Sender<()>>);

/// A round's claim on the drawing device's queue. Dropping it tells the render thread to go on.
pub(super) struct Turn(pub Option<Arc<()>>, pub Waker);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0 = None;
        self.1.wake();
    }
}

/// What the render thread reads of a presenter.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// While it is inside the driver's present.
    pub presenting_since: Option<Duration>,
    pub usual_span: Duration,
    /// From the start of the latest round until its presents and its copies were both done.
    pub cost: Option<Duration>,
}

struct Loop<'a, B: Backend> {
    entries: Vec<Entry<B>>,
    backend: B,
    gpu: Gpu,
    progress: &'a Mutex<Progress>,
    /// Whether a window that blocks can go to another presenter.
    passes_on: bool,
    pace: Pace,
    spans: VecDeque<Duration>,
    chooser: Chooser,
    search: StallSearch,
    configure_from: Duration,
    /// Swapchains were made or destroyed while copies were under way, so their time was read late.
    was_busy: bool,
    turns: Vec<Turn>,
}

pub(super) fn run<B: Backend>(gpu: Gpu, requests: &Receiver<Request>, progress: &Mutex<Progress>, passes_on: bool) {
    let backend = match B::open(&gpu) {
        Ok(backend) => backend,
        Err(error) => {
            for request in requests.iter().take_while(|request| !matches!(request, Request::Stop)) {
                let Request::Attach(window) = request else { continue };
                let mut entry = Entry::<B>::new(window);
                entry.fall_back(&error);
                entry.leave(&gpu);
            }
            return;
        }
    };
    let pace = Pace { period: Rate::DEFAULT.period(), lead: None };
    let mut presenter = Loop {
        entries: Default::default(),
        backend,
        gpu,
        progress,
        passes_on,
        pace,
        spans: Default::default(),
        chooser: Default::default(),
        search: Default::default(),
        configure_from: Default::default(),
        was_busy: Default::default(),
        turns: Default::default(),
    };
    while presenter.wait(requests) {
        // wgpu panics on some uses of a lost device.
        if catch_unwind(AssertUnwindSafe(|| presenter.turn())).is_err() {
            presenter.gpu.loss.report();
        }
        presenter.turns.clear();
    }
    presenter.entries.iter_mut().for_each(|entry| _ = entry.leaves.get_or_insert(Leaving::Closed(None)));
    presenter.see_off();
}

impl<B: Backend> Loop<'_, B> {
    /// Takes requests until there is something to do. Returns false at the end.
    fn wait(&mut self, requests: &Receiver<Request>) -> bool {
        let mut patience = self.next_due().map_or(Duration::MAX, |due| due.saturating_sub(clock::now()));
        if self.backend.is_copying() {
            if let Some(took) = self.backend.finish_copies(patience.min(DRIVER_WAIT))
                && !std::mem::take(&mut self.was_busy)
            {
                self.progress.lock().cost = Some(took.max(self.spans.front().copied().unwrap_or_default()));
            }
            patience = Duration::ZERO;
        }
        let watches = |entry: &mut Entry<B>| entry.watch_for_flip(&mut self.backend, patience.min(DRIVER_WAIT));
        if self.entries.iter_mut().any(watches) {
            patience = Duration::ZERO;
        }
        loop {
            match requests.recv_timeout(std::mem::take(&mut patience)) {
                Ok(Request::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
                Err(RecvTimeoutError::Timeout) => return true,
                Ok(request) => self.obey(request),
            }
        }
    }

    fn next_due(&self) -> Option<Duration> {
        let due = |entry: &Entry<B>| {
            let configure = match entry.is_listed {
                true => Some(clock::now() + CONFIGURE_RETRY),
                false => entry.configure_due().map(|due| due.max(self.configure_from)),
            };
            [configure, entry.probe_at, entry.offer.as_ref().map(|_| entry.not_before)].into_iter().flatten().min()
        };
        self.entries.iter().filter(|_| !self.gpu.is_lost()).filter_map(due).min()
    }

    fn obey(&mut self, request: Request) {
        match request {
            Request::Attach(window) => self.entries.push(Entry::new(window)),
            Request::Detach(windows) => {
                for Closed(tracker, done) in windows {
                    if let Some(entry) = self.entry(&tracker) {
                        entry.leaves = Some(Leaving::Closed(done));
                    }
                }
            }
            Request::Round(offers, pace, turn) => {
                self.pace = pace;
                self.turns.extend(turn);
                for offer in offers {
                    match self.entry(&offer.tracker) {
                        Some(entry) => entry.take_offer(offer),
                        None => offer.give_up(),
                    }
                }
            }
            Request::Look | Request::Stop => {}
        }
    }

    fn entry(&mut self, tracker: &Arc<OutputTracker>) -> Option<&mut Entry<B>> {
        self.entries.iter_mut().find(|entry| Arc::ptr_eq(&entry.window.tracker, tracker))
    }

    fn turn(&mut self) {
        if !self.gpu.is_lost() {
            probe(&mut self.entries, &mut self.backend);
            self.present();
            self.configure();
        }
        self.see_off();
    }

    fn present(&mut self) {
        let span = self.progress.lock().usual_span;
        let chosen = self.chooser.choose(&mut self.entries, &mut self.backend, self.pace, span);
        let mut batch = Vec::new();
        let mut offers = Vec::new();
        for (_, entry) in self.entries.iter_mut().enumerate().filter(|(index, _)| chosen.binary_search(index).is_ok()) {
            let Some((chain, offer)) = entry.chain.as_mut().zip(entry.offer.take()) else { return };
            batch.push((chain, offer.picture.clone()));
            offers.push((offer, entry.window.clone()));
        }
        if batch.is_empty() {
            return;
        }
        let started = clock::now();
        if let Err(error) = self.backend.copy(&mut batch) {
            offers.into_iter().for_each(|(offer, _)| offer.give_up());
            return chosen.iter().for_each(|&index| self.entries[index].fail_copy(&error, &self.gpu));
        }
        // A compositor's report is asked for before the present, and the count is made after it.
        let follow = |(offer, window): &mut (Offer, Arc<SharedWindow>)| {
            let feedback = window.feedback.as_ref()?;
            let pending = SharedInFlight::new(offer.tracker.begin(offer.new_picture.take()));
            feedback.follow(pending.clone());
            Some(pending)
        };
        let followed: Vec<_> = offers.iter_mut().map(follow).collect();

        self.progress.lock().presenting_since = Some(clock::now());
        let mut outcomes = Vec::new();
        let mut times = Vec::new();
        let at_once = if self.search.is_on() { 1 } else { batch.len() };
        for part in batch.chunks_mut(at_once) {
            let before = clock::now();
            outcomes.extend(self.backend.present(part));
            times.push(clock::now() - before);
        }
        let now = clock::now();
        let mut asker = Asker::default();
        for (((&index, outcome), (mut offer, _)), pending) in chosen.iter().zip(outcomes).zip(offers).zip(followed) {
            let entry = &mut self.entries[index];
            entry.note(outcome);
            if !outcome.is_ok() {
                drop(pending.and_then(|pending| pending.take()));
                offer.give_up();
                continue;
            }
            offer.tracker.begin(offer.new_picture.take()).estimate(now);
            // The next image has the rest of the tick to come free. A window that waits for a new swapchain takes none.
            if !entry.is_listed {
                asker.ask(entry, &mut self.backend);
                entry.queued_until = now + 2 * self.pace.period;
                entry.probe_at = Some(now + self.pace.period.min(Rate::DEFAULT.period()) / 8);
            }
        }
        self.record(&chosen, &times, now - started);
    }

    /// `times` has what each call took.
    fn record(&mut self, chosen: &[usize], times: &[Duration], span: Duration) {
        self.spans.truncate(SPANS - 1);
        self.spans.push_front(span);
        let mut sorted = Vec::from(self.spans.clone());
        sorted.sort();
        let cost = (!self.backend.is_copying()).then_some(span);
        let mut progress = self.progress.lock();
        *progress = Progress {
            presenting_since: None,
            usual_span: sorted[(sorted.len() - 1) / 2],
            cost: cost.or(progress.cost),
        };
        drop(progress);

        if !self.search.is_on() {
            return self.search.record_joint(times.iter().sum(), chosen.len(), self.pace.period);
        }
        let entries = self.entries.iter_mut().enumerate().filter(|(index, _)| chosen.binary_search(index).is_ok());
        let mut windows: Vec<_> =
            times.iter().zip(entries).map(|(&took, (_, entry))| (took, &mut entry.strikes)).collect();
        for place in self.search.record_each(&mut windows, self.pace.period) {
            let entry = &mut self.entries[chosen[place]];
            if self.passes_on {
                tracing::warn!("a window's present blocks inside the driver, so it is presented apart from the others");
                entry.leaves.get_or_insert(Leaving::Moves(Move::Blocks));
            } else {
                entry.bench(times[place]);
            }
        }
        self.entries.rotate_left(chosen[0] + 1);
    }

    /// Gives new swapchains to all windows that want one. Between two it lets a round through.
    fn configure(&mut self) {
        let started = clock::now();
        if started >= self.configure_from {
            for entry in self.entries.iter_mut().filter(|entry| entry.configure_due().is_some_and(|due| due <= started))
            {
                entry.is_listed = true;
                self.configure_from = started + CONFIGURE_INTERVAL;
            }
        }
        let mut has_configured = false;
        for entry in self.entries.iter_mut().filter(|entry| entry.is_listed) {
            if clock::now() > started + self.pace.period / 2 && has_configured {
                return;
            }
            has_configured = true;
            self.was_busy = self.backend.is_copying();
            entry.is_listed =
                entry.configure_due().is_some() && !entry.configure(&mut self.backend, &self.gpu, started);
        }
        if has_configured {
            self.backend.clean_up();
        }
    }

    /// Lets go of all windows that are closed or move on.
    fn see_off(&mut self) {
        let mut leaving: Vec<_> = self.entries.extract_if(.., |entry| entry.leaves.is_some()).collect();
        if !leaving.is_empty() {
            self.was_busy = self.backend.is_copying();
            leaving.iter_mut().filter_map(|entry| entry.chain.take()).for_each(|chain| self.backend.retire(chain));
            self.backend.clean_up();
            leaving.into_iter().for_each(|entry| drop(entry.leave(&self.gpu)));
        }
    }
}
