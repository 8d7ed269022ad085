use crate::{Command, Error, ErrorKind, Result, State, clock, control::Action};
use std::time::{Duration, SystemTime};

const MOST_WAITING: usize = 4096;
/// A command for later than this comes from a wrong clock, and would only fill the queue.
const FURTHEST_AHEAD: Duration = Duration::from_secs(24 * 3600);

/// What callers and the render thread share: commands one way, and the state the other.
#[derive(Default)]
pub(super) struct Status {
    pub state: State,
    pub error: Option<Error>,
    /// When the frame of `state.time` is displayed, on the engine's clock.
    pub shown_at: Option<Duration>,
    /// By their times, those with none first.
    waiting: Vec<(Option<SystemTime>, Action)>,
}

impl Status {
    pub(super) fn accept(&mut self, command: &Command) -> Result<()> {
        let (action, at) = (command.resolve(&self.state)?, command.at);
        if at.is_some_and(|at| at > SystemTime::now() + FURTHEST_AHEAD) {
            return Err(Error::invalid("a command can be timed 24 hours ahead at most"));
        }
        if at.is_none() && self.obey(&action) {
            return Ok(());
        }
        // Timed commands may fill half, so that they cannot lock the operator out.
        if self.waiting.len() >= if at.is_some() { MOST_WAITING / 2 } else { MOST_WAITING } {
            return Err(Error::new(ErrorKind::System, format!("{} commands are waiting already", self.waiting.len())));
        }
        self.waiting.insert(self.waiting.partition_point(|(other, _)| *other <= at), (at, action));
        Ok(())
    }

    /// Takes what is due for a frame displayed at `wall`, and gives the source's part of it.
    pub(super) fn take_due(&mut self, wall: SystemTime) -> Vec<(Option<SystemTime>, Action)> {
        let count = self.waiting.partition_point(|(at, _)| *at <= Some(wall));
        let mut due: Vec<_> = self.waiting.drain(..count).collect();
        due.retain(|(_, action)| !self.obey(action));
        due
    }

    /// Returns whether that is all there is to do.
    fn obey(&mut self, action: &Action) -> bool {
        match action {
            Action::Pause(paused) => self.state.paused = *paused,
            Action::Blackout(black) => self.state.blackout = *black,
            Action::Set(name, value) => self.state.set(name, value),
            Action::Cue(_) => {}
        }
        matches!(action, Action::Pause(_) | Action::Blackout(_))
    }

    /// With the time as of now, and values that are set but not yet drawn.
    pub(super) fn snapshot(&self) -> State {
        let mut state = self.state.clone();
        if let Some(shown_at) = self.shown_at.filter(|_| !state.paused) {
            state.time = (state.time + clock::now().as_secs_f64() - shown_at.as_secs_f64()).max(0.0);
        }
        for (_, action) in self.waiting.iter().take_while(|(at, _)| at.is_none()) {
            if let Action::Set(name, value) = action {
                state.set(name, value);
            }
        }
        state
    }
}
