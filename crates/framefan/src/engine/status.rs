use super::CanvasId;
use crate::core::{Action, Command, Error, ErrorKind, Parameter, Playhead, Result, State, Timeline};
use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

const MOST_WAITING: usize = 4096;
/// A command for later than this comes from a wrong clock, and would only fill the queue.
const FURTHEST_AHEAD: Duration = Duration::from_secs(24 * 3600);

/// What callers and the render thread share: commands one way, and the state the other.
#[derive(Default)]
pub(super) struct Status {
    /// The part that all canvases have in common.
    pub show: State,
    /// Anchored at the latest tick's display time. Absent until the show's time has started.
    pub playhead: Option<Playhead>,
    pub canvases: BTreeMap<CanvasId, CanvasStatus>,
    /// By their times, those with none first.
    waiting: Vec<Waiting>,
}

#[derive(Default)]
pub(super) struct CanvasStatus {
    pub parameters: Vec<Parameter>,
    pub timeline: Option<Timeline>,
    pub error: Option<Error>,
}

/// A command that was accepted.
pub(super) struct Waiting {
    pub at: Option<SystemTime>,
    pub canvas: CanvasId,
    pub action: Action,
}

impl Status {
    pub(super) fn accept(&mut self, canvas: CanvasId, command: &Command, wall: SystemTime) -> Result<()> {
        let own = self.canvases.get(&canvas);
        let action =
            command.resolve(own.map_or(&[], |own| &own.parameters), own.and_then(|own| own.timeline.as_ref()))?;
        let at = command.at;
        if at.is_some_and(|at| at > wall + FURTHEST_AHEAD) {
            return Err(Error::invalid("a command can be timed 24 hours ahead at most"));
        }
        if at.is_none() && self.show.obey(&action) {
            return Ok(());
        }
        // Timed commands may fill half, so that they cannot lock the operator out.
        if self.waiting.len() >= if at.is_some() { MOST_WAITING / 2 } else { MOST_WAITING } {
            return Err(Error::new(ErrorKind::System, format!("{} commands are waiting already", self.waiting.len())));
        }
        self.waiting.insert(self.waiting.partition_point(|other| other.at <= at), Waiting { at, canvas, action });
        Ok(())
    }

    /// Takes what is due for a frame displayed at `wall`, and gives the sources' part of it.
    pub(super) fn take_due(&mut self, wall: SystemTime) -> Vec<Waiting> {
        let count = self.waiting.partition_point(|waiting| waiting.at <= Some(wall));
        let mut due: Vec<_> = self.waiting.drain(..count).collect();
        due.retain(|waiting| !self.show.obey(&waiting.action));
        for Waiting { canvas, action, .. } in &due {
            self.canvases.get_mut(canvas).into_iter().for_each(|own| anticipate(&mut own.parameters, action));
        }
        due
    }

    /// With the time as of `now`, and values that are set but not yet drawn.
    pub(super) fn snapshot(&self, canvas: CanvasId, now: Duration) -> State {
        let mut state = self.show.clone();
        let time =
            self.playhead.map(|playhead| if state.paused { playhead.position() } else { playhead.position_at(now) });
        state.time = time.unwrap_or_default().as_secs_f64();
        if let Some(own) = self.canvases.get(&canvas) {
            state.parameters.clone_from(&own.parameters);
            state.timeline.clone_from(&own.timeline);
        }
        let at_once = self.waiting.iter().take_while(|waiting| waiting.at.is_none());
        at_once
            .filter(|waiting| waiting.canvas == canvas)
            .for_each(|waiting| anticipate(&mut state.parameters, &waiting.action));
        state
    }
}

/// Shows a value as set before its source has told of it.
fn anticipate(parameters: &mut [Parameter], action: &Action) {
    if let Action::Set(name, value) = action {
        let named = parameters.iter_mut().filter(|parameter| parameter.name == *name);
        named.for_each(|parameter| parameter.value.clone_from(value));
    }
}
