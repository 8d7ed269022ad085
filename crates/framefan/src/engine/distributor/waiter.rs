use crate::{
    core::{Result, WorkerThread},
    gpu::{CommandBatch, Gpu},
};
use std::{
    sync::{Arc, mpsc::channel},
    time::Duration,
};

/// How long the end of a device waits for a GPU that hangs.
const END_PATIENCE: Duration = Duration::from_secs(2);

type Job = Box<dyn FnOnce() + Send>;

/// The threads that wait for the GPU in the render thread's place, and do what comes after.
pub(super) struct GpuWaiter {
    /// Its jobs are in the order of the GPU's work.
    main: WorkerThread<Job>,
    /// For readers that the windows must not wait for. It is started by the first.
    aside: Option<WorkerThread<Job>>,
    /// Its clones are the main jobs that are not done.
    jobs: Arc<()>,
    /// The batch's submissions that a job has covered.
    covered: u64,
}

impl GpuWaiter {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { main: start("framefan-finish")?, aside: None, jobs: Arc::default(), covered: 0 })
    }

    /// Calls `then` once all that was submitted, and the main jobs before it, are done. That may be at once.
    pub(super) fn after(&mut self, batch: &mut CommandBatch, then: impl FnOnce(Result<()>) + Send + 'static) {
        let submission = batch.submit();
        let is_new = std::mem::replace(&mut self.covered, batch.submissions()) != batch.submissions();
        if !is_new && Arc::strong_count(&self.jobs) == 1 {
            return then(Ok(()));
        }
        let gpu = batch.gpu.clone();
        let job = self.jobs.clone();
        self.main.send(Box::new(move || {
            then(contained(&gpu, || submission.map_or(Ok(()), |submission| gpu.wait_for(submission))));
            drop(job);
        }));
    }

    /// Runs a job that waits for a readback. `is_urgent` makes it a part of the frame.
    pub(super) fn read(&mut self, is_urgent: bool, job: impl FnOnce() + Send + 'static) -> Result<()> {
        if is_urgent {
            let counted = self.jobs.clone();
            self.main.send(Box::new(move || drop((job(), counted))));
        } else {
            let aside = self.aside.take().map_or_else(|| start("framefan-read"), Ok)?;
            self.aside.insert(aside).send(Box::new(job));
        }
        Ok(())
    }

    /// Blocks until all jobs so far are done, for `patience` at most.
    pub(super) fn drain(&self, patience: Duration) {
        let (alive, ended) = channel::<()>();
        for (worker, alive) in self.aside.iter().chain([&self.main]).zip(std::iter::repeat(alive)) {
            worker.send(Box::new(move || drop(alive)));
        }
        ended.recv_timeout(patience).ok();
    }

    /// Waits for the jobs that hold the device. The next batch counts its submissions anew.
    pub(super) fn leave_device(&mut self) {
        self.drain(END_PATIENCE);
        self.covered = 0;
    }
}

impl Drop for GpuWaiter {
    /// A driver that is still drawing when the process exits may crash it.
    fn drop(&mut self) {
        self.drain(END_PATIENCE);
    }
}

fn start(name: &str) -> Result<WorkerThread<Job>> {
    WorkerThread::new(name, |job: Job| job())
}

/// Errors of the device, and wgpu's panics on a lost one, come back as values.
pub(super) fn contained<T>(gpu: &Gpu, work: impl FnOnce() -> Result<T>) -> Result<T> {
    crate::gpu::contain(|| gpu.checked(work))
}
