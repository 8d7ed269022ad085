use std::time::Duration;

/// Spaces out the tries of something that fails, each twice as far from the last.
#[derive(Clone, Debug)]
pub struct Backoff {
    shortest: Duration,
    longest: Duration,
    /// The latest wait and its end, while it is failing.
    wait: Option<(Duration, Duration)>,
}

impl Backoff {
    /// It waits `shortest` at first, and `longest` at most.
    pub const fn new(shortest: Duration, longest: Duration) -> Self {
        Self { shortest, longest, wait: None }
    }

    /// When the next try may be made.
    pub fn due(&self) -> Duration {
        self.wait.map_or(Duration::ZERO, |(_, until)| until)
    }

    /// A try failed at `now`. Returns whether it is the first in a row, which is the one to report.
    pub fn fail(&mut self, now: Duration) -> bool {
        let wait = self.wait.map_or(self.shortest, |(last, _)| (last * 2).min(self.longest));
        self.wait.replace((wait, now + wait)).is_none()
    }

    /// A try worked. Returns whether the one before had failed.
    pub fn succeed(&mut self) -> bool {
        self.wait.take().is_some()
    }
}
