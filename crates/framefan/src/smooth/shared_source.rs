//! A source takes one call at a time. Two threads share it by borrowing it whole, and commands wait
//! for whoever has it next, so that nobody has to wait to give one.

use crate::{
    core::{Action, CommandHandle},
    source::AnySource,
};
use parking_lot::{Condvar, Mutex};
use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
    time::Duration,
};

#[derive(Clone)]
pub(super) struct SharedSource(Arc<(Mutex<State>, Condvar)>);

struct State {
    source: Option<AnySource>,
    /// Each with its show time.
    commands: Vec<(Action, Duration, CommandHandle)>,
    ever_sent: u64,
}

/// The source, which goes back when this is dropped.
pub(super) struct SourceGuard {
    source: Option<AnySource>,
    shared_source: SharedSource,
    /// How many commands it has had.
    pub obeyed: u64,
}

impl SharedSource {
    pub(super) fn new(source: AnySource) -> Self {
        Self(Arc::new((Mutex::new(State { source: Some(source), commands: Vec::new(), ever_sent: 0 }), Condvar::new())))
    }

    /// Gives the command's number, from 1.
    pub(super) fn send(&self, action: Action, time: Duration, handle: CommandHandle) -> u64 {
        let mut state = self.0.0.lock();
        // A source that hangs must not collect a slider's every step.
        if let Some(name) = action.parameter() {
            let after_cues =
                state.commands.iter().rposition(|(known, ..)| matches!(known, Action::Cue(_) | Action::Navigate(_)));
            let is_replaced = |(known, ..): &mut (Action, _, _)| known.parameter() == Some(name);
            state.commands.extract_if(after_cues.unwrap_or(0).., is_replaced).count();
        }
        state.commands.push((action, time, handle));
        state.ever_sent += 1;
        state.ever_sent
    }

    /// `None` if it is still away after `patience`.
    pub(super) fn try_borrow(&self, patience: Duration) -> Option<SourceGuard> {
        let mut state = self.0.0.lock();
        self.0.1.wait_while_for(&mut state, |state| state.source.is_none(), patience);
        let mut borrowed =
            SourceGuard { source: Some(state.source.take()?), shared_source: self.clone(), obeyed: state.ever_sent };
        let commands = std::mem::take(&mut state.commands);
        drop(state);
        for (action, time, handle) in commands {
            borrowed.obey(&action, time, handle).unwrap_or_else(|error| tracing::error!("{error}"));
        }
        Some(borrowed)
    }

    pub(super) fn borrow(&self) -> SourceGuard {
        loop {
            if let Some(borrowed) = self.try_borrow(Duration::from_secs(1)) {
                return borrowed;
            }
        }
    }
}

impl Deref for SourceGuard {
    type Target = AnySource;

    fn deref(&self) -> &AnySource {
        self.source.as_ref().expect("it is there until the drop")
    }
}

impl DerefMut for SourceGuard {
    fn deref_mut(&mut self) -> &mut AnySource {
        self.source.as_mut().expect("it is there until the drop")
    }
}

impl Drop for SourceGuard {
    fn drop(&mut self) {
        self.shared_source.0.0.lock().source = self.source.take();
        self.shared_source.0.1.notify_all();
    }
}
