//! The presenters' threads, as the render thread holds them.

use super::{
    Offer, Pace,
    backend::Backend,
    portable::Portable,
    thread::{self, Closed, Progress, Request, Turn},
};
use crate::{
    core::{Error, Result, Waker, spawn},
    gpu::Gpu,
};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    time::Duration,
};

/// Windows that block move on to the next presenter, and each has a device.
const MOST_PRESENTERS: usize = 4;
/// A round that takes this much longer than a few usual ones is blocked inside the driver.
const HELD_UP_AFTER: Duration = Duration::from_millis(250);
/// How long the end waits for presenters that are blocked.
const STOP_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Presenter {
    pub has_own_device: bool,
    /// How many presenters its windows have blocked before it.
    rank: usize,
    requests: Sender<Request>,
    progress: Arc<Mutex<Progress>>,
    /// Windows that it has yet to be told of.
    closed: Mutex<Vec<Closed>>,
}

/// The presenters of the device in use, each started when a window needs it. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Presenters(Arc<Mutex<Option<Pool>>>);

struct Pool {
    gpu: Gpu,
    all: Vec<Arc<Presenter>>,
    /// Found out when the first window comes.
    can_cross: Option<bool>,
    waker: Waker,
    /// Its clones are the rounds that are still to go onto the drawing device's queue.
    local_rounds: Arc<()>,
    /// Each thread holds a clone of the sender until it ends.
    ends: (Sender<()>, Receiver<()>),
    /// This tick's pictures, by presenter.
    round: Vec<(Arc<Presenter>, Vec<Offer>, Option<Turn>)>,
}

impl Presenter {
    pub(super) fn send(&self, request: Request) {
        self.requests.send(request).ok();
    }

    /// It hears of the window at the next [`Presenters::send_closed`].
    pub(super) fn add_closed(&self, window: Closed) {
        self.closed.lock().push(window);
    }

    pub(super) fn is_held_up(&self, now: Duration) -> bool {
        let Progress { presenting_since, usual_span, .. } = *self.progress.lock();
        self.has_own_device
            && presenting_since.is_some_and(|since| now > since + (4 * usual_span).min(HELD_UP_AFTER) + HELD_UP_AFTER)
    }
}

impl Presenters {
    /// `waker` is called when a round has left the drawing device's queue to the next frame.
    pub(crate) fn open(&self, gpu: &Gpu, waker: Waker) {
        *self.0.lock() = Some(Pool {
            gpu: gpu.clone(),
            all: Vec::new(),
            can_cross: None,
            waker,
            local_rounds: Arc::default(),
            ends: channel(),
            round: Vec::new(),
        });
    }

    /// Waits until they have let go of their windows and devices.
    pub(crate) fn close(&self) {
        let pool = self.0.lock().take();
        drop(pool);
    }

    /// The presenter for a window. `after` is the one that it has blocked.
    pub(super) fn find(&self, may_cross: bool, after: Option<&Presenter>) -> Result<Arc<Presenter>> {
        self.0.lock().as_mut().ok_or_else(|| Error::gpu("there is no device"))?.find(may_cross, after)
    }

    /// Adds a picture to this tick's round.
    pub(super) fn add(&self, presenter: &Arc<Presenter>, offer: Offer) {
        let Some(Pool { round, local_rounds, waker, .. }) = &mut *self.0.lock() else { return };
        match round.iter_mut().find(|(known, ..)| Arc::ptr_eq(known, presenter)) {
            Some((_, offers, _)) => offers.push(offer),
            None => {
                let turn = (!presenter.has_own_device).then(|| Turn(Some(local_rounds.clone()), waker.clone()));
                round.push((presenter.clone(), vec![offer], turn));
            }
        }
    }

    /// Hands the round to a presenter on the drawing device, whose queue keeps the order. Gives
    /// what hands it to the others, if there are any, to be called once the pictures are finished.
    pub(crate) fn send_round(&self, pace: Pace) -> Option<impl FnOnce() + Send + use<>> {
        let round = std::mem::take(&mut self.0.lock().as_mut()?.round);
        let send =
            move |(presenter, offers, turn): (Arc<Presenter>, _, _)| presenter.send(Request::Round(offers, pace, turn));
        let (crossing, local): (Vec<_>, _) = round.into_iter().partition(|(presenter, ..)| presenter.has_own_device);
        local.into_iter().for_each(send);
        (!crossing.is_empty()).then_some(move || crossing.into_iter().for_each(send))
    }

    /// Has each presenter let go of its closed windows, all at once.
    pub(crate) fn send_closed(&self) {
        for presenter in self.0.lock().iter().flat_map(|pool| &pool.all) {
            let closed = std::mem::take(&mut *presenter.closed.lock());
            if !closed.is_empty() {
                presenter.send(Request::Detach(closed));
            }
        }
    }

    /// Whether a frame that was submitted now would get in the way of the last one's presents.
    pub(crate) fn need_the_queue(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|pool| Arc::strong_count(&pool.local_rounds) > 1)
    }

    /// What the latest round took, once. Windows that block do not set the pace.
    pub(crate) fn take_cost(&self) -> Option<Duration> {
        let pool = self.0.lock();
        let first = pool.as_ref()?.all.iter().filter(|presenter| presenter.rank == 0);
        first.filter_map(|presenter| presenter.progress.lock().cost.take()).max()
    }
}

impl Pool {
    fn find(&mut self, may_cross: bool, after: Option<&Presenter>) -> Result<Arc<Presenter>> {
        let can_cross = || cfg!(target_os = "linux") && crate::gpu::external::identity(&self.gpu).is_ok();
        // The application's own device is no reason to open another.
        let has_own_device = may_cross && !self.gpu.is_adopted && *self.can_cross.get_or_insert_with(can_cross);
        let rank = after.filter(|_| has_own_device).map_or(0, |blocked| blocked.rank + 1);
        if let Some(known) = self.all.iter().find(|known| (known.has_own_device, known.rank) == (has_own_device, rank))
        {
            return Ok(known.clone());
        }
        let presenter = match has_own_device {
            #[cfg(target_os = "linux")]
            true => self.start::<super::vulkan::Batched>(rank)?,
            _ => self.start::<Portable>(rank)?,
        };
        Ok(self.all.push_mut(Arc::new(presenter)).clone())
    }

    fn start<B: Backend>(&self, rank: usize) -> Result<Presenter> {
        let has_own_device = B::HAS_OWN_DEVICE;
        let (requests, inbox) = channel();
        let progress = Arc::<Mutex<Progress>>::default();
        let gpu = self.gpu.clone();
        let shared = progress.clone();
        let alive = self.ends.0.clone();
        let passes_on = has_own_device && rank + 1 < MOST_PRESENTERS;
        spawn("framefan-present", move || {
            thread::run::<B>(gpu, &inbox, &shared, passes_on);
            drop((inbox, alive));
        })?;
        Ok(Presenter { has_own_device, rank, requests, progress, closed: Mutex::default() })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.all.drain(..).for_each(|presenter| presenter.send(Request::Stop));
        let ends = std::mem::replace(&mut self.ends, channel()).1;
        ends.recv_timeout(STOP_PATIENCE).ok();
    }
}
