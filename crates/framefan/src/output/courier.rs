use crate::Result;
use std::sync::mpsc::{Sender, channel};

/// A thread for one output's calls that may block, so that the render thread never makes them.
///
/// Dropping it does not wait: the thread ends once its last call returns.
pub(crate) struct Courier<Job>(Sender<Job>);

impl<Job: Send + 'static> Courier<Job> {
    pub(crate) fn new(name: &str, work: impl FnMut(Job) + Send + 'static) -> Result<Self> {
        let (jobs, inbox) = channel();
        crate::spawn(name, move || inbox.into_iter().for_each(work))?;
        Ok(Self(jobs))
    }

    /// If the thread has panicked, the job is dropped.
    pub(crate) fn send(&self, job: Job) {
        self.0.send(job).ok();
    }
}
