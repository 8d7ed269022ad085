//! What a sender and its receivers' sessions share. Its lock is never held across I/O.

use super::{
    Transport,
    os::Handle,
    pool::Pool,
    protocol::{self, FrameNote, HEARTBEAT},
    slots::{Ring, Sequence},
};
use crate::{
    core::{Rate, Size, clock},
    gpu::{
        Gpu, PerDevice,
        external::{self, Textures},
    },
    sink::OutputTracker,
};
use parking_lot::{Condvar, Mutex};
use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// Where pixels go. A sender fills each medium only while somebody listens on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Medium {
    Memory,
    Textures,
}

/// Three slots of one size.
pub(super) struct SlotSet {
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
    pub slot_set: Arc<SlotSet>,
    pub note: FrameNote,
    pub fence: Option<Handle>,
}

pub(super) struct Hub {
    pub name: String,
    pub transport: Transport,
    pub software: bool,
    pub state: Mutex<State>,
    published: Condvar,
    tracker: Arc<OutputTracker>,
}

pub(super) struct State {
    pub closed: bool,
    pub canvas: Size,
    pub rate: Rate,
    /// What a receiver's GPU must be, or why textures cannot be shared.
    pub gpu: Result<String, String>,
    /// Each receiver's medium, and the size that it displays.
    pub listeners: HashMap<u64, (Medium, Option<Size>)>,
    channels: HashMap<Medium, Channel>,
}

struct Channel {
    slot_set: Arc<SlotSet>,
    ring: Ring,
    latest: Option<Arc<Publication>>,
}

impl Hub {
    pub(super) fn new(
        name: String,
        transport: Transport,
        gpu: &Gpu,
        canvas: Size,
        tracker: Arc<OutputTracker>,
    ) -> Self {
        let state = State {
            closed: false,
            canvas,
            rate: Rate::DEFAULT,
            gpu: external::identity(gpu),
            listeners: Default::default(),
            channels: Default::default(),
        };
        Self {
            name,
            transport,
            software: gpu.adapter().software,
            state: Mutex::new(state),
            published: Condvar::new(),
            tracker,
        }
    }

    pub(super) fn close(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        state.channels.clear();
        self.published.notify_all();
    }

    /// The medium's slot set if it has the right size, and the number of the picture last put there.
    pub(super) fn slot_set(&self, medium: Medium, size: Size) -> Option<(Arc<SlotSet>, Option<u64>)> {
        let state = self.state.lock();
        let channel = state.channels.get(&medium).filter(|channel| channel.slot_set.pool.size() == size)?;
        Some((channel.slot_set.clone(), channel.latest.as_ref().map(|latest| latest.note.number)))
    }

    pub(super) fn replace_slot_set(&self, medium: Medium, slot_set: &Arc<SlotSet>) {
        let mut state = self.state.lock();
        if state.has_listeners(medium) {
            state.channels.insert(medium, Channel { slot_set: slot_set.clone(), ring: Ring::default(), latest: None });
        }
    }

    /// A slot to write, marked as such.
    pub(super) fn claim(&self, slot_set: &Arc<SlotSet>) -> Option<usize> {
        let slot = self.state.lock().channel_of(slot_set)?.ring.claim(clock::now())?;
        slot_set.pool.sequence(slot).begin_write();
        Some(slot)
    }

    pub(super) fn publish(&self, slot_set: Arc<SlotSet>, slot: usize, stamp: Stamp, fence: Option<Handle>) {
        let note = FrameNote {
            number: stamp.number,
            slot,
            sequence: slot_set.pool.sequence(slot).end_write(),
            display_at: stamp.display_at.as_nanos() as u64,
            written_at: clock::now().as_nanos() as u64,
            size: slot_set.pool.size(),
            colour: protocol::COLOUR.to_owned(),
            alpha: protocol::ALPHA.to_owned(),
        };
        if let Some(channel) = self.state.lock().channel_of(&slot_set) {
            channel.ring.publish(slot);
            channel.latest = Some(Arc::new(Publication { slot_set, note, fence }));
        }
        self.published.notify_all();
    }

    /// Waits a heartbeat at most for a frame other than `last`, and holds its slot for `reader`.
    /// The outer `None` ends the session.
    pub(super) fn next(
        &self,
        reader: u64,
        medium: Medium,
        view: Option<Size>,
        last: Option<&Arc<Publication>>,
    ) -> Option<Option<Arc<Publication>>> {
        let mut state = self.state.lock();
        state.listeners.insert(reader, (medium, view));
        match state.channels.get_mut(&medium) {
            Some(channel) => channel.ring.release(reader),
            // A still picture would not be offered again by itself.
            None => self.tracker.exposed.store(true, SeqCst),
        }
        let is_over = |state: &State| state.closed || (medium == Medium::Textures && state.gpu.is_err());
        let fresh = |state: &State| {
            state
                .channels
                .get(&medium)?
                .latest
                .clone()
                .filter(|latest| last.is_none_or(|last| !Arc::ptr_eq(last, latest)))
        };
        self.published.wait_while_for(&mut state, |state| !is_over(state) && fresh(state).is_none(), HEARTBEAT);
        let frame = fresh(&state);
        if let Some(channel) = state.channels.get_mut(&medium).filter(|_| frame.is_some()) {
            channel.ring.hold(reader, clock::now());
        }
        (!is_over(&state)).then_some(frame)
    }

    pub(super) fn leave(&self, reader: u64) {
        let mut state = self.state.lock();
        let Some((medium, _)) = state.listeners.remove(&reader) else { return };
        state.channels.values_mut().for_each(|channel| channel.ring.release(reader));
        if !state.has_listeners(medium) {
            state.channels.remove(&medium);
        }
    }
}

impl State {
    pub(super) fn has_listeners(&self, medium: Medium) -> bool {
        self.listeners.values().any(|&(theirs, _)| theirs == medium)
    }

    fn channel_of(&mut self, slot_set: &Arc<SlotSet>) -> Option<&mut Channel> {
        self.channels.values_mut().find(|channel| Arc::ptr_eq(&channel.slot_set, slot_set))
    }
}
