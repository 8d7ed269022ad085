use super::Route;
use crate::core::{Error, Rate, Size, clock::Clock};
use framefan_time::{Blanks, Meter, Vblank};
use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
    },
    time::Duration,
};

/// An older report says too little of where a monitor's blanks are now.
const VBLANK_LIFE: Duration = Duration::from_secs(3);
const VBLANK_NOISE: Duration = Duration::from_micros(500);

/// What the render thread, a display's threads and readers of statistics share about one output.
pub(crate) struct OutputTracker {
    /// The engine's.
    pub clock: Arc<dyn Clock>,
    pub meter: Mutex<Meter>,
    /// The latest two that its monitor reported, the latest first.
    vblanks: Mutex<[Option<Vblank>; 2]>,
    /// It sets the pace, so its presenter watches for flips.
    pub leads: AtomicBool,
    /// When its swapchain last got back an image that it was waiting for.
    pub flip: Mutex<Option<Duration>>,
    /// The latest size and route of an output that chooses its own.
    pub chosen: Mutex<Option<(Size, Route)>>,
    /// The display has confirmed a picture.
    pub measured: AtomicBool,
    /// The window has lost its content and needs all of it again.
    pub exposed: AtomicBool,
    /// The window was destroyed, or its display went away.
    pub gone: AtomicBool,
    /// It has had no room for a picture for seconds.
    pub stuck: AtomicBool,
    in_flight: AtomicU32,
    /// Why it gets no pictures.
    trouble: Mutex<Option<Error>>,
}

/// A picture on its way to a display. The output counts as busy with it until this is dropped.
pub(crate) struct InFlightFrame {
    tracker: Arc<OutputTracker>,
    /// The output's usual time between pictures, if this one is new rather than a repaint.
    new_picture: Option<Duration>,
}

/// A frame in flight that goes to whoever knows first what became of its picture.
#[derive(Clone)]
pub(crate) struct SharedInFlight(Arc<Mutex<Option<InFlightFrame>>>);

impl SharedInFlight {
    pub(crate) fn new(in_flight: InFlightFrame) -> Self {
        Self(Arc::new(Mutex::new(Some(in_flight))))
    }

    pub(crate) fn take(&self) -> Option<InFlightFrame> {
        self.0.lock().take()
    }
}

impl OutputTracker {
    pub(crate) fn new(clock: &Arc<dyn Clock>, refresh: Option<Rate>) -> Arc<Self> {
        Arc::new(Self {
            clock: clock.clone(),
            meter: Mutex::new(Meter::new(clock.now(), refresh)),
            vblanks: Mutex::default(),
            leads: false.into(),
            flip: Mutex::default(),
            chosen: Mutex::default(),
            measured: false.into(),
            exposed: true.into(),
            gone: false.into(),
            stuck: false.into(),
            in_flight: 0.into(),
            trouble: Mutex::default(),
        })
    }

    pub(crate) fn in_flight(&self) -> u32 {
        self.in_flight.load(SeqCst)
    }

    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "nothing reports them there"))]
    pub(crate) fn report_vblank(&self, at: Duration) {
        let mut vblanks = self.vblanks.lock();
        if vblanks[0].is_none_or(|last| last.at != at) {
            *vblanks = [Some(Vblank { at }), vblanks[0]];
        }
    }

    pub(crate) fn vblank(&self) -> Option<Vblank> {
        self.vblanks.lock()[0]
    }

    /// Its monitor's, if two reports agree on them.
    pub(crate) fn blanks(&self, now: Duration) -> Option<Blanks> {
        let [Some(latest), Some(before)] = *self.vblanks.lock() else { return None };
        let blanks = Blanks { at: latest.at, period: self.meter.lock().refresh()?.period() };
        (now < latest.at + VBLANK_LIFE && blanks.distance(before.at) < VBLANK_NOISE).then_some(blanks)
    }

    pub(crate) fn report(&self, error: Option<Error>) {
        *self.trouble.lock() = error;
    }

    /// Why it does not show what it should.
    pub(crate) fn failure(&self) -> Option<String> {
        let flagged = [(&self.gone, "its window is gone"), (&self.stuck, "its display takes no pictures")];
        let flagged = flagged.into_iter().find(|(flag, _)| flag.load(SeqCst)).map(|(_, cause)| cause.to_owned());
        self.trouble.lock().as_ref().map(Error::to_string).or(flagged)
    }

    pub(crate) fn begin(self: &Arc<Self>, new_picture: Option<Duration>) -> InFlightFrame {
        self.in_flight.fetch_add(1, SeqCst);
        InFlightFrame { tracker: self.clone(), new_picture }
    }
}

impl InFlightFrame {
    /// The engine's time.
    pub(crate) fn now(&self) -> Duration {
        self.tracker.clock.now()
    }

    /// The display says that it showed the picture at `at`.
    pub(crate) fn confirm(self, at: Duration) {
        self.tracker.measured.store(true, SeqCst);
        self.estimate(at);
    }

    /// The picture was handed over at `at`, and nothing will say when it appeared.
    pub(crate) fn estimate(mut self, at: Duration) {
        if let Some(turn) = self.new_picture.take().filter(|_| !self.tracker.gone.load(SeqCst)) {
            self.tracker.meter.lock().shown(at, turn);
        }
    }
}

impl Drop for InFlightFrame {
    fn drop(&mut self) {
        if self.new_picture.is_some() {
            self.tracker.meter.lock().skipped(1);
        }
        self.tracker.in_flight.fetch_sub(1, SeqCst);
    }
}
