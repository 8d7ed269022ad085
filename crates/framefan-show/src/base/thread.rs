use framefan::{Error, ErrorKind, Result};
use std::{
    sync::mpsc::{Receiver, TryRecvError, channel},
    thread::JoinHandle,
};

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}

/// Something that is being opened on a thread of its own. If this is dropped first, that thread drops it.
pub(crate) struct Opening<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Opening<T> {
    pub(crate) fn start(open: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, outcome) = channel();
        let if_no_thread = sender.clone();
        if let Err(error) = spawn("framefan-open", move || drop(sender.send(open()))) {
            if_no_thread.send(Err(error)).ok();
        }
        Self(outcome)
    }

    /// The outcome, once. It does not wait.
    pub(crate) fn poll(&self) -> Option<Result<T>> {
        match self.0.try_recv() {
            Ok(outcome) => Some(outcome),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err(Error::new(ErrorKind::Source, "opening it panicked"))),
        }
    }
}
