use super::{Error, ErrorKind, Result};
use std::{
    fmt,
    sync::{
        Arc,
        mpsc::{Sender, channel},
    },
    thread::JoinHandle,
};

/// A thread for calls that may block, so that the render thread never makes them.
///
/// Dropping it does not wait: the thread ends once its last call returns.
pub(crate) struct WorkerThread<Job>(Sender<Job>);

impl<Job: Send + 'static> WorkerThread<Job> {
    pub(crate) fn new(name: &str, work: impl FnMut(Job) + Send + 'static) -> Result<Self> {
        let (jobs, inbox) = channel();
        spawn(name, move || inbox.into_iter().for_each(work))?;
        Ok(Self(jobs))
    }

    /// If the thread has panicked, the job is dropped.
    pub(crate) fn send(&self, job: Job) {
        self.0.send(job).ok();
    }
}

/// Tells the render thread that there is something for it.
#[derive(Clone)]
pub(crate) struct Waker(pub Arc<dyn Fn() + Send + Sync>);

impl Waker {
    pub(crate) fn wake(&self) {
        self.0();
    }
}

impl fmt::Debug for Waker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Waker")
    }
}

pub(crate) fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}

/// Lowers the calling thread's priority, where the system has one for each thread.
pub(crate) fn yield_to_others() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(5).ok();
}
