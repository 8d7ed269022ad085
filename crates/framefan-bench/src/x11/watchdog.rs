//! Ends the wait for an X server that has stopped answering, since its requests have no timeout.

use super::Plan;
use anyhow::{Result, ensure};
use rustix::net::{Shutdown, shutdown};
use std::{
    os::fd::AsFd,
    sync::mpsc::{RecvTimeoutError, Sender, channel},
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(200);

pub(super) struct Watchdog {
    /// Dropping it ends the thread.
    _leash: Sender<()>,
    due: Instant,
}

impl Watchdog {
    /// Cuts the connection once the benchmark is over, or the run has lasted longer than it can.
    pub(super) fn start(plan: &Plan<'_>, connection: impl AsFd) -> Result<Self> {
        let socket = connection.as_fd().try_clone_to_owned()?;
        let end = plan.end;
        let due = Instant::now() + plan.args.patience + plan.warmup + plan.sample + plan.args.patience;
        let (leash, released) = channel();
        std::thread::Builder::new().name("watchdog".into()).spawn(move || {
            while released.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if end.has_come() || Instant::now() >= due {
                    shutdown(&socket, Shutdown::Both).ok();
                }
            }
        })?;
        Ok(Self { _leash: leash, due })
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(Instant::now() < self.due, "the X server stopped answering");
        Ok(())
    }
}
