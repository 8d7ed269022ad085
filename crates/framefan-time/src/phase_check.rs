use crate::Backoff;
use std::time::Duration;

/// Flips that were under way during a move, and those that then give the error.
const SETTLING: usize = 2;
const MEASURED: usize = 8;
/// Smaller errors, in refreshes, are left alone.
const TOLERANCE: f64 = 0.04;
/// An error that a move has changed by less than this share of it has moved along.
const UNMOVED: f64 = 0.3;
const RETRY: Backoff = Backoff::new(Duration::from_secs(10), Duration::from_secs(3600));

/// Checks the deadlines against the moments at which a swapchain gets its images back. Those are
/// the display's real flips, while a window system's clock may be a timer or another monitor's.
///
/// Some displays give an image back when the next one comes, whenever that is. So each move is an
/// experiment, and one that the flips follow is taken back.
#[derive(Clone, Debug)]
pub(crate) struct PhaseCheck {
    errors: Vec<f64>,
    /// The move that is being tried.
    tried: Option<f64>,
    retry: Backoff,
}

impl Default for PhaseCheck {
    fn default() -> Self {
        Self { errors: Vec::new(), tried: None, retry: RETRY }
    }
}

/// To within half a refresh of zero.
pub(crate) fn wrap(refreshes: f64) -> f64 {
    refreshes - refreshes.round()
}

impl PhaseCheck {
    /// A flip at `now` wanted the deadline later by `error` refreshes. Gives the move to make.
    pub(crate) fn observe(&mut self, error: f64, now: Duration) -> Option<f64> {
        (now >= self.retry.due()).then_some(())?;
        self.errors.push(error);
        let measured = self.errors.get_mut(SETTLING..).filter(|measured| measured.len() == MEASURED)?;
        measured.iter_mut().for_each(|other| *other = error + wrap(*other - error));
        measured.sort_by(f64::total_cmp);
        // A flip is seen late or on time, never early.
        let error = wrap(measured[MEASURED / 4]);
        let spread = measured[MEASURED / 2] - measured[1];
        self.errors.clear();
        if let Some(tried) = self.tried.take().filter(|tried| wrap(error - tried).abs() < UNMOVED * tried.abs()) {
            self.retry.fail(now);
            return Some(-tried);
        }
        self.tried = (error.abs() > TOLERANCE.max(spread)).then_some(error);
        self.tried
    }
}
