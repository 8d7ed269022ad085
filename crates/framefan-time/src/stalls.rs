use std::time::Duration;

/// More than any driver needs for one window's present.
const PER_WINDOW: Duration = Duration::from_micros(250);
/// One present this long is enough to count as blocking.
const LONG: Duration = Duration::from_millis(100);
/// A shorter one has to come this many times in a row, since the thread may just have lost its core.
const STRIKES: u32 = 3;
/// A present that blocks takes at least this many times the quickest.
const STANDS_OUT: u32 = 8;
/// The rounds of presenting window by window after a short stall, and after a long one.
const SEARCH_ROUNDS: [u32; 2] = [2, 180];
/// A stall that no window was to blame for is put up with at twice its length, up to a limit, and that halves in time.
const MOST_TOLERATED: Duration = Duration::from_millis(250);
const HALF_LIFE: Duration = Duration::from_secs(120);

/// Finds the window whose present blocks inside the driver. One call for many windows does not tell
/// which it was, so after a stall they get a call each for a while.
#[derive(Clone, Debug, Default)]
pub struct StallSearch {
    rounds_left: u32,
    tolerated: Duration,
}

impl StallSearch {
    /// Whether each window gets a call of its own.
    pub fn is_on(&self) -> bool {
        self.rounds_left > 0
    }

    /// One call for `count` windows took `took`, on ticks of `period`.
    pub fn record_joint(&mut self, took: Duration, count: usize, period: Duration) {
        self.tolerated = self.tolerated.mul_f64(0.5f64.powf(took.max(period).div_duration_f64(HALF_LIFE)));
        if took > self.tolerated.max(period / 2 + PER_WINDOW * count as u32) {
            self.rounds_left = SEARCH_ROUNDS[usize::from(took >= LONG)];
            self.tolerated = (2 * took).min(MOST_TOLERATED);
        }
    }

    /// Takes each window's time and its count of strikes, which it keeps up. Returns those that block.
    ///
    /// The first call may wait for the GPU on behalf of all, so windows must take turns at being first.
    pub fn record_each(&mut self, windows: &mut [(Duration, &mut u32)], period: Duration) -> Vec<usize> {
        let quickest = windows.iter().map(|(took, _)| *took).min().unwrap_or_default();
        let mut blocking = Vec::new();
        self.rounds_left = self.rounds_left.saturating_sub(1);
        for (index, (took, strikes)) in windows.iter_mut().enumerate() {
            let stalled = *took > (period / 2).max(quickest * STANDS_OUT);
            **strikes = if stalled { **strikes + 1 } else { 0 };
            self.rounds_left = self.rounds_left.max((stalled && (index > 0 || **strikes > 1)).into());
            blocking.extend((stalled && ((*took >= LONG && index > 0) || **strikes >= STRIKES)).then_some(index));
        }
        if !blocking.is_empty() {
            *self = Self::default();
        }
        blocking
    }
}
