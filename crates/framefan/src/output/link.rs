use crate::{Rate, Route, Size, clock, lock};
use framefan_time::{Meter, Vblank};
use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
    },
    time::Duration,
};

/// What the render thread, a display's threads and readers of statistics share about one output.
pub(crate) struct Link {
    pub meter: Mutex<Meter>,
    pub vblank: Mutex<Option<Vblank>>,
    /// The latest size and route of an output that chooses its own.
    pub chosen: Mutex<Option<(Size, Route)>>,
    /// The display has confirmed a picture.
    pub measured: AtomicBool,
    /// The window has lost its content and needs all of it again.
    pub exposed: AtomicBool,
    /// The window was destroyed, or its display went away.
    pub gone: AtomicBool,
    in_flight: AtomicU32,
}

/// A picture on its way to a display. The output counts as busy with it until this is dropped.
pub(crate) struct Receipt {
    link: Arc<Link>,
    /// The output's usual time between pictures, if this one is new rather than a repaint.
    new_picture: Option<Duration>,
}

impl Link {
    pub(crate) fn new(refresh: Option<Rate>) -> Arc<Self> {
        Arc::new(Self {
            meter: Mutex::new(Meter::new(clock::now(), refresh)),
            vblank: Mutex::default(),
            chosen: Mutex::default(),
            measured: false.into(),
            exposed: true.into(),
            gone: false.into(),
            in_flight: 0.into(),
        })
    }

    pub(crate) fn in_flight(&self) -> u32 {
        self.in_flight.load(SeqCst)
    }

    pub(crate) fn receipt(self: &Arc<Self>, new_picture: Option<Duration>) -> Receipt {
        self.in_flight.fetch_add(1, SeqCst);
        Receipt { link: self.clone(), new_picture }
    }
}

impl Receipt {
    /// The display says that it showed the picture at `at`.
    pub(crate) fn confirm(self, at: Duration) {
        self.link.measured.store(true, SeqCst);
        self.estimate(at);
    }

    /// The picture was handed over at `at`, and nothing will say when it appeared.
    pub(crate) fn estimate(mut self, at: Duration) {
        if let Some(turn) = self.new_picture.take().filter(|_| !self.link.gone.load(SeqCst)) {
            lock(&self.link.meter).shown(at, turn);
        }
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if self.new_picture.is_some() {
            lock(&self.link.meter).skipped(1);
        }
        self.link.in_flight.fetch_sub(1, SeqCst);
    }
}
