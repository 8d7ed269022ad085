//! Errors, threads and runtimes.

use framefan::{Error, ErrorKind, Result};
use std::{fmt::Display, thread::JoinHandle};

pub(crate) fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// One that may pass.
pub(crate) fn failure(message: impl Display) -> Error {
    Error::new(ErrorKind::System, message)
}

/// One that trying again does not mend.
pub(crate) fn refusal(message: impl Display) -> Error {
    Error::new(ErrorKind::Source, message)
}

pub(crate) trait Cannot<T> {
    /// Words an error as "cannot WHAT: CAUSE".
    fn cannot(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Cannot<T> for std::result::Result<T, E> {
    fn cannot(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| failure(format!("cannot {what}: {cause}")))
    }
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).cannot("start a thread")
}

/// On a thread of its own, since the caller's may belong to another runtime.
pub(crate) fn block_on<T: Send>(work: impl Future<Output = Result<T>> + Send) -> Result<T> {
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build().cannot("start")?.block_on(work);
    std::thread::scope(|scope| scope.spawn(run).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
