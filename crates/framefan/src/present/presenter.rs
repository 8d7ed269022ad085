//! The presenters' threads, as the render thread holds them.

use super::{
    Offer, Pace,
    backend::Backend,
    portable::Portable,
    thread::{self, Order, Progress, Turn},
};
use crate::{Gpu, Result, lock, source::Wake};
use std::{
    sync::{
        Arc, Mutex,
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
    orders: Sender<Order>,
    progress: Arc<Mutex<Progress>>,
}

/// One device's presenters, each started when a window needs it.
pub(crate) struct Presenters {
    gpu: Gpu,
    all: Vec<Arc<Presenter>>,
    /// Found out when the first window comes.
    can_cross: Option<bool>,
    wake: Wake,
    /// Its clones are the rounds that are still to go onto the drawing device's queue.
    local_rounds: Arc<()>,
    /// Each thread holds a clone of the sender until it ends.
    ends: (Sender<()>, Receiver<()>),
}

/// One tick's pictures, by presenter.
pub(crate) struct Round {
    pace: Pace,
    local: Arc<()>,
    wake: Wake,
    parts: Vec<(Arc<Presenter>, Vec<Offer>, Option<Turn>)>,
}

impl Presenter {
    pub(super) fn send(&self, order: Order) {
        self.orders.send(order).ok();
    }

    pub(super) fn is_held_up(&self, now: Duration) -> bool {
        let Progress { presenting_since, usual_span, .. } = *lock(&self.progress);
        self.has_own_device
            && presenting_since.is_some_and(|since| now > since + (4 * usual_span).min(HELD_UP_AFTER) + HELD_UP_AFTER)
    }
}

impl Presenters {
    /// `wake` is called when a round has left the drawing device's queue to the next frame.
    pub(crate) fn new(gpu: &Gpu, wake: Wake) -> Self {
        Self { gpu: gpu.clone(), all: Vec::new(), can_cross: None, wake, local_rounds: Arc::default(), ends: channel() }
    }

    /// The presenter for a window. `after` is the one that it has blocked.
    pub(super) fn find(&mut self, may_cross: bool, after: Option<&Presenter>) -> Result<Arc<Presenter>> {
        let can_cross = || cfg!(target_os = "linux") && crate::external::identity(&self.gpu).is_ok();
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
        let ((orders, inbox), progress) = (channel(), Arc::<Mutex<Progress>>::default());
        let (gpu, shared, alive) = (self.gpu.clone(), progress.clone(), self.ends.0.clone());
        let passes_on = has_own_device && rank + 1 < MOST_PRESENTERS;
        crate::spawn("framefan-present", move || {
            thread::run::<B>(gpu, &inbox, &shared, passes_on);
            drop((inbox, alive));
        })?;
        Ok(Presenter { has_own_device, rank, orders, progress })
    }

    /// An empty round.
    pub(crate) fn round(&self, pace: Pace) -> Round {
        Round { pace, local: self.local_rounds.clone(), wake: self.wake.clone(), parts: Vec::new() }
    }

    /// Whether a frame that was submitted now would get in the way of the last one's presents.
    pub(crate) fn need_the_queue(&self) -> bool {
        Arc::strong_count(&self.local_rounds) > 1
    }

    /// What the latest round took, once. Windows that block do not set the pace.
    pub(crate) fn take_cost(&self) -> Option<Duration> {
        let first = self.all.iter().filter(|presenter| presenter.rank == 0);
        first.filter_map(|presenter| lock(&presenter.progress).cost.take()).max()
    }
}

impl Drop for Presenters {
    /// Waits until they have let go of their windows and devices.
    fn drop(&mut self) {
        self.all.drain(..).for_each(|presenter| presenter.send(Order::Stop));
        let ends = std::mem::replace(&mut self.ends, channel()).1;
        ends.recv_timeout(STOP_PATIENCE).ok();
    }
}

impl Round {
    pub(super) fn add(&mut self, presenter: &Arc<Presenter>, offer: Offer) {
        match self.parts.iter_mut().find(|(known, ..)| Arc::ptr_eq(known, presenter)) {
            Some((_, offers, _)) => offers.push(offer),
            None => {
                let turn = (!presenter.has_own_device).then(|| Turn(Some(self.local.clone()), self.wake.clone()));
                self.parts.push((presenter.clone(), vec![offer], turn));
            }
        }
    }

    /// Hands the pictures to a presenter on the drawing device, whose queue keeps the order. Gives
    /// what hands them to the others, if there are any, to be called once they are finished.
    pub(crate) fn send(self) -> Option<impl FnOnce() + Send> {
        let Self { pace, parts, .. } = self;
        let send =
            move |(presenter, offers, turn): (Arc<Presenter>, _, _)| presenter.send(Order::Round(offers, pace, turn));
        let (crossing, local): (Vec<_>, _) = parts.into_iter().partition(|(presenter, ..)| presenter.has_own_device);
        local.into_iter().for_each(send);
        (!crossing.is_empty()).then_some(move || crossing.into_iter().for_each(send))
    }
}
