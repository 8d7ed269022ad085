use std::{collections::VecDeque, time::Duration};

/// Making a frame and drawing it overlap, so together they may take this many ticks.
const OVERLAP: f64 = 1.5;

/// The frames that are submitted and not yet finished, each with a `T` of the caller's.
#[derive(Clone, Debug)]
pub struct Flights<T> {
    /// With when each was begun and submitted.
    frames: VecDeque<(Duration, Duration, T)>,
    last_finished: Duration,
}

/// What a finished frame cost. Its wait behind the frame before is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameCost {
    /// Making it and drawing it, one after the other.
    pub whole: Duration,
    /// The shortest tick that such frames can keep up with.
    pub tick: Duration,
}

impl<T> Default for Flights<T> {
    fn default() -> Self {
        Self { frames: VecDeque::new(), last_finished: Duration::ZERO }
    }
}

impl<T> Flights<T> {
    /// With two, the GPU has the next frame at hand. More would only add latency.
    const MOST: usize = 2;

    /// Whether another may be begun.
    pub fn has_room(&self) -> bool {
        self.frames.len() < Self::MOST
    }

    /// A frame that was begun at `begun` has been submitted at `now`.
    pub fn submit(&mut self, begun: Duration, now: Duration, frame: T) {
        self.frames.push_back((begun, now, frame));
    }

    /// The oldest was finished at `now`.
    pub fn finish(&mut self, now: Duration) -> Option<(FrameCost, T)> {
        let (begun, submitted, frame) = self.frames.pop_front()?;
        let making = submitted.saturating_sub(begun);
        let drawing = now.saturating_sub(submitted.max(std::mem::replace(&mut self.last_finished, now)));
        let whole = making + drawing;
        Some((FrameCost { whole, tick: making.max(drawing).max(whole.div_f64(OVERLAP)) }, frame))
    }
}
