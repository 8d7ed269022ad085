use framefan::{Error, ErrorKind, Result};
use std::{
    cell::RefCell,
    sync::{
        Arc, Weak,
        mpsc::{Receiver, TryRecvError, channel},
    },
    thread::JoinHandle,
};

thread_local! {
/// Alive while somebody wants what this thread is opening.
static WANTED: RefCell<Option<Weak<()>>> = const { RefCell::new(None) };
}

/// Whether this thread is an [`Opening`]'s that has been dropped, so that it should stop waiting.
pub(crate) fn is_cancelled() -> bool {
    WANTED.with_borrow(|wanted| wanted.as_ref().is_some_and(|wanted| wanted.strong_count() == 0))
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}

/// Something that is being opened on a thread of its own. Dropping this cancels it.
pub(crate) struct Opening<T> {
    outcome: Receiver<Result<T>>,
    _wanted: Arc<()>,
}

impl<T: Send + 'static> Opening<T> {
    pub(crate) fn start(open: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, outcome) = channel();
        let if_no_thread = sender.clone();
        let wanted = Arc::new(());
        let watched = Arc::downgrade(&wanted);
        let work = move || {
            WANTED.set(Some(watched));
            sender.send(open()).ok();
        };
        if let Err(error) = spawn("framefan-open", work) {
            if_no_thread.send(Err(error)).ok();
        }
        Self { outcome, _wanted: wanted }
    }

    /// The outcome, once. It waits for that only if `waits`.
    pub(crate) fn take(&self, waits: bool) -> Option<Result<T>> {
        waits.then(|| self.outcome.recv().ok()).flatten().or_else(|| self.poll())
    }

    /// The outcome, once. It does not wait.
    pub(crate) fn poll(&self) -> Option<Result<T>> {
        match self.outcome.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::new(ErrorKind::Source, "opening it panicked"))),
        }
    }
}
