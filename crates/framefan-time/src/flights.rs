use std::{collections::VecDeque, time::Duration};

/// Making a frame and drawing it overlap, so together they may take this many ticks.
const OVERLAP: f64 = 1.5;

/// The frames that are submitted and not yet finished, each with a `T` of the caller's.
#[derive(Clone, Debug)]
pub struct Flights<T> {
    /// With when each was begun and submitted.
    frames: VecDeque<(Delays, Duration, Duration, T)>,
    most: usize,
    last_finished: Duration,
}

/// How long a frame was put off for the presenting of the one before.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delays {
    /// For presents on its own queue, which keep the CPU busy.
    pub presents: Duration,
    /// For copies on another device, which keep the GPU busy.
    pub copies: Duration,
}

/// What a finished frame cost. Its wait behind the frame before is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameCost {
    /// Making it and drawing it, one after the other.
    pub whole: Duration,
    /// The shortest tick that such frames can keep up with, their delays included.
    pub tick: Duration,
}

impl<T> Flights<T> {
    /// With two in flight the GPU has the next frame at hand, and more would only add latency. A
    /// software adapter gets one, since a second would take the first one's cores.
    pub fn new(is_software: bool) -> Self {
        Self { frames: VecDeque::new(), most: if is_software { 1 } else { 2 }, last_finished: Duration::ZERO }
    }

    /// Whether another may be begun.
    pub fn has_room(&self) -> bool {
        self.frames.len() < self.most
    }

    /// A frame that was begun at `begun` has been submitted at `now`.
    pub fn submit(&mut self, delays: Delays, begun: Duration, now: Duration, frame: T) {
        self.frames.push_back((delays, begun, now, frame));
    }

    /// The oldest was finished at `now`.
    pub fn finish(&mut self, now: Duration) -> Option<(FrameCost, T)> {
        let (delays, begun, submitted, frame) = self.frames.pop_front()?;
        let making = submitted.saturating_sub(begun);
        let drawing = now.saturating_sub(submitted.max(std::mem::replace(&mut self.last_finished, now)));
        let cpu = delays.presents + making;
        let gpu = delays.copies + drawing;
        let tick = if self.most > 1 { cpu.max(gpu).max((cpu + gpu).div_f64(OVERLAP)) } else { cpu + gpu };
        Some((FrameCost { whole: making + drawing, tick }, frame))
    }
}
