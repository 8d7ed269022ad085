use crate::{runner::find_monitor, sources::check_closely, timeline::review::ReviewOptions};
use framefan::Result;
use std::path::Path;

/// [`check`](crate::check), with choices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Preflight(ReviewOptions);

impl Preflight {
    /// As [`check`](crate::check).
    pub fn new() -> Self {
        Self::default()
    }

    /// Also tries a show's streams, senders and monitors.
    pub fn live(self, live: bool) -> Self {
        Self(ReviewOptions { find_monitor: live.then_some(find_monitor), ..self.0 })
    }

    /// Fails on a warning too.
    pub fn strict(self, strict: bool) -> Self {
        Self(ReviewOptions { is_strict: strict, ..self.0 })
    }

    /// Says what the file has, with its warnings, or fails with its problems.
    pub fn check(self, path: impl AsRef<Path>) -> Result<String> {
        check_closely(path.as_ref(), ReviewOptions { opens_media: true, ..self.0 })
    }
}
