//! Waiting for the GPU, which only threads other than the render thread do.

use super::Gpu;
use crate::core::{Error, Result};
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

/// Work that takes longer counts as a hung GPU.
const WAIT_LIMIT: Duration = Duration::from_secs(60);
/// A wait inside wgpu holds a lock that destroying a texture needs, so it is cut into pieces.
const WAIT_PIECE: Duration = Duration::from_millis(4);
const POLL_INTERVAL: Duration = Duration::from_micros(200);

/// While one lives, waits on its device poll. A wait inside wgpu would stall every present of wgpu's.
pub(crate) struct Presenting(Arc<AtomicUsize>);

impl Drop for Presenting {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

impl Gpu {
    pub(crate) fn begin_presenting(&self) -> Presenting {
        self.presenting.fetch_add(1, SeqCst);
        Presenting(self.presenting.clone())
    }

    /// Blocks until all that has been submitted so far is done.
    pub(crate) fn wait(&self) -> Result<()> {
        self.queue.submit([]).map_or_else(|| Err(Error::gpu("the device is lost")), |last| self.wait_for(last))
    }

    /// Blocks until one submission is done.
    pub(crate) fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        let started = Instant::now();
        loop {
            // An application presents on its own device without telling us.
            let polls = self.is_adopted || self.presenting.load(SeqCst) > 0;
            let timeout = Some(if polls { Duration::ZERO } else { WAIT_PIECE });
            match self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout }) {
                Err(wgpu::PollError::Timeout) if started.elapsed() < WAIT_LIMIT => {}
                outcome => return outcome.map(drop).map_err(Error::gpu),
            }
            if polls {
                std::thread::sleep(POLL_INTERVAL);
            }
        }
    }
}
