use parking_lot::{Condvar, Mutex};
use serde::Serialize;
use std::{
    fmt,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

/// What has become of a command.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Counts an engine's commands from 1.
    pub id: u64,
    /// The command, in words.
    pub command: String,
    /// How far it has got.
    pub state: OutcomeState,
    /// What it waits for, why it was refused, or what is odd about one that was applied.
    pub reason: Option<String>,
}

/// How far a command has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum OutcomeState {
    /// With no reason, it waits only for the next frame.
    #[default]
    Waiting,
    /// It was carried out.
    Applied,
    /// It never will be.
    Refused,
}

/// Follows one command, from [`Engine::submit`](crate::Engine::submit) to the source that carries it
/// out. Once that is applied or refused, it changes no more. The default is one that nobody reads.
#[derive(Clone, Default)]
pub struct CommandHandle(Arc<Shared>);

type Listener = Box<dyn Fn(&Outcome) + Send + Sync>;

#[derive(Default)]
struct Shared {
    outcome: Mutex<Outcome>,
    changed: Condvar,
    /// The reason that it gets when it is applied.
    remark: Option<String>,
    listener: Option<Listener>,
    /// Set if it goes through a cluster's log: whether that has it.
    is_stored: OnceLock<AtomicBool>,
}

impl CommandHandle {
    pub(crate) fn new(
        id: u64,
        command: String,
        remark: Option<String>,
        listener: impl Fn(&Outcome) + Send + Sync + 'static,
    ) -> Self {
        let outcome = Mutex::new(Outcome { id, command, ..Outcome::default() });
        Self(Arc::new(Shared {
            outcome,
            changed: Condvar::new(),
            remark,
            listener: Some(Box::new(listener)),
            is_stored: OnceLock::new(),
        }))
    }

    /// As it stands now.
    pub fn outcome(&self) -> Outcome {
        self.0.outcome.lock().clone()
    }

    /// As soon as it is applied, is refused or has a reason to wait, and after `timeout` at the latest.
    pub fn wait(&self, timeout: Duration) -> Outcome {
        let mut outcome = self.0.outcome.lock();
        self.0.changed.wait_while_for(&mut outcome, |outcome| !outcome.is_known(), timeout);
        outcome.clone()
    }

    /// For a source: it has carried the command out.
    pub fn report_applied(&self) {
        self.report(OutcomeState::Applied, self.0.remark.as_deref());
    }

    /// For a source: it will not.
    pub fn report_refused(&self, reason: &str) {
        self.report(OutcomeState::Refused, Some(reason));
    }

    /// For a source: it cannot yet.
    pub fn report_waiting(&self, reason: &str) {
        self.report(OutcomeState::Waiting, Some(reason));
    }

    /// Says that it goes through a cluster's log, and whether that has it by now.
    #[doc(hidden)]
    pub fn report_relayed(&self, is_stored: bool) {
        self.0.is_stored.get_or_init(AtomicBool::default).fetch_or(is_stored, SeqCst);
    }

    /// Whether it goes through a cluster's log.
    #[doc(hidden)]
    pub fn is_relayed(&self) -> bool {
        self.0.is_stored.get().is_some()
    }

    /// Whether that log has it.
    #[doc(hidden)]
    pub fn is_stored(&self) -> bool {
        self.0.is_stored.get().is_some_and(|is_stored| is_stored.load(SeqCst))
    }

    fn report(&self, state: OutcomeState, reason: Option<&str>) {
        let mut outcome = self.0.outcome.lock();
        if outcome.state == OutcomeState::Waiting && (outcome.state, outcome.reason.as_deref()) != (state, reason) {
            outcome.state = state;
            outcome.reason = reason.map(str::to_owned);
            self.0.listener.iter().for_each(|listener| listener(&outcome));
            self.0.changed.notify_all();
        }
    }
}

impl Outcome {
    /// Whether the command has been looked at.
    pub fn is_known(&self) -> bool {
        self.state != OutcomeState::Waiting || self.reason.is_some()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.state {
            OutcomeState::Waiting => "waits",
            OutcomeState::Applied => "is applied",
            OutcomeState::Refused => "is refused",
        };
        write!(f, "{} {state}", self.command)?;
        self.reason.iter().try_for_each(|reason| write!(f, ": {reason}"))
    }
}

impl fmt::Debug for CommandHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CommandHandle").field(&self.outcome()).finish()
    }
}
