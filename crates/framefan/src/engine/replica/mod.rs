//! An engine as one of several that play the same show.
//!
//! What it shows follows from a [`Snapshot`], the [`Entry`]s after that, and the cluster's time. It carries each
//! entry out as of the entry's own time, and goes back to the snapshot when one comes late. Times are the
//! cluster's, since 1970. How entries and snapshots travel is up to the caller.

mod data;
mod follower;
mod run;
mod switches;

pub use data::{Entry, Outputs, Report, Snapshot, Start};
pub(super) use follower::{Follower, Instruction};
pub use run::{Progress, Run};

use crate::core::{
    Action, Adjustment, Command, CommandHandle, CommandRequest, Error, Navigation, Parameter, Result, Targets, Timeline,
};
use std::sync::Arc;

/// Every snapshot has them all.
const MOST_TIMED: usize = 1024;

type Listener = Arc<dyn Fn(Report) + Send + Sync>;

/// Sends a replica's commands to the log, in place of carrying them out.
pub(super) struct Relay {
    pub outputs: Arc<Outputs>,
    pub listener: Listener,
    /// The entries whose time has not come.
    pub waiting: usize,
}

impl Relay {
    pub(super) fn check(
        &self,
        command: &Command,
        (parameters, timeline): (&[Parameter], Option<&Timeline>),
        adjustments: &[Adjustment],
    ) -> Result<(Action, Option<String>)> {
        if command.at.is_some() && self.waiting >= MOST_TIMED {
            return Err(Error::invalid(format!("{MOST_TIMED} timed commands are waiting already")));
        }
        match command.resolve(Targets { parameters, timeline, ..self.outputs.targets(adjustments) })? {
            (Action::Reload | Action::Navigate(Navigation::After(_)), _) => {
                Err(Error::invalid("a cluster's show is changed by publishing it"))
            }
            checked => Ok(checked),
        }
    }

    pub(super) fn send(&self, command: &Command, checked: &Action, handle: &CommandHandle) {
        handle.report_relayed(false);
        (self.listener)(Report::Command(CommandRequest::new(command, Some(checked)), handle.clone()));
    }
}
