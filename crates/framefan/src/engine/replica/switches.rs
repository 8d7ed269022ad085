//! The part of a cluster's state that is the engine's own, and not the source's.

use super::data::Outputs;
use crate::core::{Action, Command, CommandRequest, Parameter, ParameterKind, Result, State, Targets, Timeline};
use serde_json::Value;
use std::sync::Arc;

/// It covers the outputs of all machines.
pub(super) struct Switches {
    pub outputs: Arc<Outputs>,
    pub state: State,
    /// Until a command sets it, each machine has its own.
    volume: Option<f64>,
}

impl Switches {
    /// As `saved` says.
    pub(super) fn new(outputs: Arc<Outputs>, saved: &[CommandRequest]) -> Self {
        let state = State { recorders: outputs.recorders.clone(), ..State::default() };
        let mut switches = Self { outputs, state, volume: None };
        for request in saved {
            switches.resolve(request, None).map(|action| switches.obey(&action)).ok();
        }
        switches
    }

    /// The same on every machine, whatever that has loaded.
    pub(super) fn resolve(&self, request: &CommandRequest, timeline: Option<&Timeline>) -> Result<Action> {
        let name = request.name.clone().unwrap_or_default();
        let parameters = &[match &request.value {
            Some(Value::Array(parts)) => Parameter::new(name, ParameterKind::Number, vec![0.0; parts.len()]),
            _ => Parameter::of_text(name, ""),
        }];
        let targets = Targets { parameters, timeline, ..self.outputs.targets(&self.state.adjustments) };
        request.to_command()?.resolve(targets).map(|(action, _)| action)
    }

    /// Returns false if the source has a part in it.
    pub(super) fn obey(&mut self, action: &Action) -> bool {
        if let &Action::Volume(volume) = action {
            self.volume = Some(volume);
        }
        self.state.obey(action)
    }

    pub(super) fn rate(&self) -> f64 {
        if self.state.paused { 0.0 } else { self.state.rate.unwrap_or(1.0) }
    }

    pub(super) fn save(&self) -> Vec<CommandRequest> {
        let state = &self.state;
        let all = [
            state.paused.then(|| Command::pause(true)),
            state.rate.map(Command::rate),
            self.volume.map(Command::volume),
            state.blackout.then(|| Command::blackout(true)),
            state.frozen.then(|| Command::freeze(true)),
        ];
        let black = state.blackout_outputs.iter().map(|name| Command::blackout(true).output(name));
        let frozen = state.frozen_outputs.iter().map(|name| Command::freeze(true).output(name));
        let adjusted = state.adjustments.iter().map(|own| Command::adjust(&own.name, &own.value).output(&own.output));
        let recording = state.recorders.iter().map(|own| {
            if own.is_stream { Command::stream(own.is_on) } else { Command::record(own.is_on) }.output(&own.name)
        });
        let commands = all.into_iter().flatten().chain(black).chain(frozen).chain(adjusted).chain(recording);
        commands.map(|command| CommandRequest::new(&command, None)).collect()
    }

    /// Gives them to this machine's outputs.
    pub(super) fn show_in(&self, shown: &mut State) {
        let own = &self.state;
        (shown.paused, shown.rate, shown.blackout, shown.frozen) = (own.paused, own.rate, own.blackout, own.frozen);
        shown.volume = self.volume.unwrap_or(shown.volume);
        shown.blackout_outputs.clone_from(&own.blackout_outputs);
        shown.frozen_outputs.clone_from(&own.frozen_outputs);
        // Outputs rebuild their passes for another list.
        if !Arc::ptr_eq(&shown.adjustments, &own.adjustments) && shown.adjustments != own.adjustments {
            shown.adjustments = own.adjustments.clone();
        }
        for recorder in &mut shown.recorders {
            own.recorders
                .iter()
                .find(|known| known.name == recorder.name)
                .inspect(|known| recorder.is_on = known.is_on);
        }
    }
}
