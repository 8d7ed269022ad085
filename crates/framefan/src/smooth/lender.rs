//! A source takes one call at a time. Two threads share it by borrowing it whole, and commands wait
//! for whoever has it next, so that nobody has to wait to give one.

use crate::{AnySource, control::Action, lock};
use std::{
    ops::{Deref, DerefMut},
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

#[derive(Clone)]
pub(super) struct Lender(Arc<(Mutex<State>, Condvar)>);

struct State {
    source: Option<AnySource>,
    /// Each with its show time.
    commands: Vec<(Action, Duration)>,
    ever_sent: u64,
}

/// The source, which goes back when this is dropped.
pub(super) struct Loan {
    source: Option<AnySource>,
    lender: Lender,
    /// How many commands it has had.
    pub obeyed: u64,
}

impl Lender {
    pub(super) fn new(source: AnySource) -> Self {
        Self(Arc::new((Mutex::new(State { source: Some(source), commands: Vec::new(), ever_sent: 0 }), Condvar::new())))
    }

    /// Gives the command's number, from 1.
    pub(super) fn send(&self, action: Action, time: Duration) -> u64 {
        let mut state = lock(&self.0.0);
        // A source that hangs must not collect a slider's every step.
        if let Action::Set(name, _) = &action {
            let after_cues = state.commands.iter().rposition(|(known, _)| matches!(known, Action::Cue(_)));
            let is_replaced = |(known, _): &mut (Action, _)| matches!(known, Action::Set(known, _) if known == name);
            state.commands.extract_if(after_cues.unwrap_or(0).., is_replaced).count();
        }
        state.commands.push((action, time));
        state.ever_sent += 1;
        state.ever_sent
    }

    /// `None` if it is still away after `patience`.
    pub(super) fn try_borrow(&self, patience: Duration) -> Option<Loan> {
        let waited = self.0.1.wait_timeout_while(lock(&self.0.0), patience, |state| state.source.is_none());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let mut loan = Loan { source: Some(state.source.take()?), lender: self.clone(), obeyed: state.ever_sent };
        let commands = std::mem::take(&mut state.commands);
        drop(state);
        for (action, time) in commands {
            loan.obey(&action, time).unwrap_or_else(|error| tracing::error!("{error}"));
        }
        Some(loan)
    }

    pub(super) fn borrow(&self) -> Loan {
        loop {
            if let Some(loan) = self.try_borrow(Duration::from_secs(1)) {
                return loan;
            }
        }
    }
}

impl Deref for Loan {
    type Target = AnySource;

    fn deref(&self) -> &AnySource {
        self.source.as_ref().expect("it is there until the drop")
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut AnySource {
        self.source.as_mut().expect("it is there until the drop")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        lock(&self.lender.0.0).source = self.source.take();
        self.lender.0.1.notify_all();
    }
}
