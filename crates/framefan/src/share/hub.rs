//! What a sender and its receivers' sessions share. Its lock is never held across I/O.

use super::{
    Transport,
    os::Handle,
    pool::Pool,
    protocol::{self, FrameNote, HEARTBEAT},
    slots::{Ring, Sequence},
};
use crate::{
    Rate, Size, clock,
    external::{self, Textures},
    gpu::PerDevice,
    lock,
    output::Link,
};
use std::{
    collections::HashMap,
    sync::{Arc, Condvar, Mutex, PoisonError, atomic::Ordering::SeqCst},
    time::Duration,
};

/// Where pixels go. A sender feeds each lane only while somebody listens on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    Memory,
    Textures,
}

/// Three slots of one size.
pub(super) struct Store {
    /// The device that writes it.
    pub device: u64,
    pub pool: Pool,
    pub textures: Option<PerDevice<Textures>>,
    pub handles: Vec<Handle>,
}

/// Which picture a frame is, and when it is meant to be displayed.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub number: u64,
    pub display_at: Duration,
}

pub(super) struct Publication {
    pub store: Arc<Store>,
    pub note: FrameNote,
    pub fence: Option<Handle>,
}

pub(super) struct Hub {
    pub name: String,
    pub transport: Transport,
    pub software: bool,
    pub state: Mutex<State>,
    published: Condvar,
    link: Arc<Link>,
}

pub(super) struct State {
    pub closed: bool,
    pub canvas: Size,
    pub rate: Rate,
    /// What a receiver's GPU must be, or why textures cannot be shared.
    pub gpu: Result<String, String>,
    /// Each receiver's lane, and the size that it displays.
    pub listeners: HashMap<u64, (Lane, Option<Size>)>,
    feeds: HashMap<Lane, Feed>,
}

struct Feed {
    store: Arc<Store>,
    ring: Ring,
    latest: Option<Arc<Publication>>,
}

impl Hub {
    pub(super) fn new(name: String, transport: Transport, gpu: &crate::Gpu, canvas: Size, link: Arc<Link>) -> Self {
        let (listeners, feeds) = Default::default();
        let state =
            State { closed: false, canvas, rate: Rate::DEFAULT, gpu: external::identity(gpu), listeners, feeds };
        Self {
            name,
            transport,
            software: gpu.adapter().software,
            state: Mutex::new(state),
            published: Condvar::new(),
            link,
        }
    }

    pub(super) fn close(&self) {
        let mut state = lock(&self.state);
        state.closed = true;
        state.feeds.clear();
        self.published.notify_all();
    }

    /// The lane's store if it has the right size, and the number of the picture last put there.
    pub(super) fn store(&self, lane: Lane, size: Size) -> Option<(Arc<Store>, Option<u64>)> {
        let state = lock(&self.state);
        let feed = state.feeds.get(&lane).filter(|feed| feed.store.pool.size() == size)?;
        Some((feed.store.clone(), feed.latest.as_ref().map(|latest| latest.note.number)))
    }

    pub(super) fn replace_store(&self, lane: Lane, store: &Arc<Store>) {
        let mut state = lock(&self.state);
        if state.has_listeners(lane) {
            state.feeds.insert(lane, Feed { store: store.clone(), ring: Ring::default(), latest: None });
        }
    }

    /// A slot to write, marked as such.
    pub(super) fn claim(&self, store: &Arc<Store>) -> Option<usize> {
        let slot = lock(&self.state).feed_of(store)?.ring.claim(clock::now())?;
        store.pool.sequence(slot).begin_write();
        Some(slot)
    }

    pub(super) fn publish(&self, store: Arc<Store>, slot: usize, stamp: Stamp, fence: Option<Handle>) {
        let note = FrameNote {
            number: stamp.number,
            slot,
            sequence: store.pool.sequence(slot).end_write(),
            display_at: stamp.display_at.as_nanos() as u64,
            written_at: clock::now().as_nanos() as u64,
            size: store.pool.size(),
            colour: protocol::COLOUR.to_owned(),
            alpha: protocol::ALPHA.to_owned(),
        };
        if let Some(feed) = lock(&self.state).feed_of(&store) {
            feed.ring.publish(slot);
            feed.latest = Some(Arc::new(Publication { store, note, fence }));
        }
        self.published.notify_all();
    }

    /// Waits a heartbeat at most for a frame other than `last`, and holds its slot for `reader`.
    /// The outer `None` ends the session.
    pub(super) fn next(
        &self,
        reader: u64,
        lane: Lane,
        view: Option<Size>,
        last: Option<&Arc<Publication>>,
    ) -> Option<Option<Arc<Publication>>> {
        let mut state = lock(&self.state);
        state.listeners.insert(reader, (lane, view));
        match state.feeds.get_mut(&lane) {
            Some(feed) => feed.ring.release(reader),
            // A still picture would not be offered again by itself.
            None => self.link.exposed.store(true, SeqCst),
        }
        let is_over = |state: &State| state.closed || (lane == Lane::Textures && state.gpu.is_err());
        let fresh = |state: &State| {
            state.feeds.get(&lane)?.latest.clone().filter(|latest| last.is_none_or(|last| !Arc::ptr_eq(last, latest)))
        };
        let waited =
            self.published.wait_timeout_while(state, HEARTBEAT, |state| !is_over(state) && fresh(state).is_none());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let frame = fresh(&state);
        if let Some(feed) = state.feeds.get_mut(&lane).filter(|_| frame.is_some()) {
            feed.ring.hold(reader, clock::now());
        }
        (!is_over(&state)).then_some(frame)
    }

    pub(super) fn leave(&self, reader: u64) {
        let mut state = lock(&self.state);
        let Some((lane, _)) = state.listeners.remove(&reader) else { return };
        state.feeds.values_mut().for_each(|feed| feed.ring.release(reader));
        if !state.has_listeners(lane) {
            state.feeds.remove(&lane);
        }
    }
}

impl State {
    pub(super) fn has_listeners(&self, lane: Lane) -> bool {
        self.listeners.values().any(|&(theirs, _)| theirs == lane)
    }

    fn feed_of(&mut self, store: &Arc<Store>) -> Option<&mut Feed> {
        self.feeds.values_mut().find(|feed| Arc::ptr_eq(&feed.store, store))
    }
}
