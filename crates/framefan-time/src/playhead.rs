use std::time::Duration;

/// Where a show stands, and how it moves on: its position at an anchor on some clock, its rate, and
/// a generation that each seek bumps. Whatever plays reads the same one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    anchor: Duration,
    position: Duration,
    rate: f64,
    generation: u64,
}

impl Playhead {
    /// The fastest that it runs.
    pub const MAX_RATE: f64 = 1000.0;

    /// One that is at `position` when the clock reads `anchor`, and runs with the clock.
    pub fn new(anchor: Duration, position: Duration) -> Self {
        Self { anchor, position, rate: 1.0, generation: 0 }
    }

    /// The show's time at the anchor.
    pub fn position(&self) -> Duration {
        self.position
    }

    /// The show's time when the clock reads `time`, which may be before the anchor.
    pub fn position_at(&self, time: Duration) -> Duration {
        // At the usual rate, whole nanoseconds stay exact.
        let scaled = |span: Duration| match self.rate {
            1.0 => span,
            rate => Duration::try_from_secs_f64(span.as_secs_f64() * rate).unwrap_or(Duration::MAX),
        };
        match time.checked_sub(self.anchor) {
            Some(after) => self.position.saturating_add(scaled(after)),
            None => self.position.saturating_sub(scaled(self.anchor - time)),
        }
    }

    /// Seconds of the show to a second of the clock: 0 while it is paused.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// It differs after a seek, when whatever was decoded or drawn ahead is of no more use.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Moves the anchor on to `time`. It never moves back.
    pub fn advance(&mut self, time: Duration) {
        let time = time.max(self.anchor);
        self.position = self.position_at(time);
        self.anchor = time;
    }

    /// Changes the rate from the anchor on. It is held to 0 to [`MAX_RATE`](Self::MAX_RATE).
    pub fn set_rate(&mut self, rate: f64) {
        self.rate = if rate.is_nan() { 0.0 } else { rate.clamp(0.0, Self::MAX_RATE) };
    }

    /// Jumps to `position`, in a new generation.
    pub fn seek(&mut self, position: Duration) {
        self.position = position;
        self.generation = self.generation.wrapping_add(1);
    }

    /// Counts `seeks` more, for something inside the show that has jumped by itself.
    #[doc(hidden)]
    pub fn add_generations(&mut self, seeks: u64) {
        self.generation = self.generation.wrapping_add(seeks);
    }

    /// Moves to `position` in the same generation, as when it follows another clock.
    pub fn correct(&mut self, position: Duration) {
        self.position = position;
    }
}
