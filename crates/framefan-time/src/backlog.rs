/// A queue that is full after this many presents in a row will stay so.
const PATIENCE: u32 = 4;
/// Some drivers always look full. Each skip that does not help makes the next this much rarer.
const CAUTION: u32 = 8;
const MOST_PATIENCE: u32 = 1 << 14;

/// Drains a FIFO swapchain. After one late frame its queue stays a picture longer for good, which
/// is a refresh of latency, unless a picture is left out. The display shows no gap for that.
#[derive(Clone, Debug)]
pub struct Backlog {
    full_for: u32,
    patience: u32,
}

impl Default for Backlog {
    fn default() -> Self {
        Self { full_for: 0, patience: PATIENCE }
    }
}

impl Backlog {
    /// Whether the swapchain had no image to give, soon after a present.
    pub fn observe(&mut self, is_full: bool) {
        *self = if is_full { Self { full_for: self.full_for + 1, ..*self } } else { Self::default() };
    }

    /// Whether the picture at hand is to be left out.
    pub fn skips(&mut self) -> bool {
        let skips = self.full_for >= self.patience;
        if skips {
            *self = Self { full_for: 0, patience: (self.patience * CAUTION).min(MOST_PATIENCE) };
        }
        skips
    }
}
