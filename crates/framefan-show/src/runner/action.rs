//! Carries out what a key or a MIDI note is bound to.

use crate::timeline::keys::{KeyAction, covers};
use framefan::{Command, Engine};

pub(super) fn act(engine: &Engine, action: KeyAction) {
    let state = engine.state();
    let toggle = |make: fn(bool) -> Command, all: bool, each: &[String], output: Option<String>| match output {
        Some(name) => make(!each.iter().any(|known| covers(&name, known))).output(name),
        None => make(!all),
    };
    let command = match action {
        KeyAction::Cue(name) => Command::cue(name),
        KeyAction::Send(command) => command,
        KeyAction::Pause => Command::pause(!state.paused),
        KeyAction::Cancel => Command::cancel(),
        KeyAction::Reload => Command::reload(),
        KeyAction::Blackout(output) => toggle(Command::blackout, state.blackout, &state.blackout_outputs, output),
        KeyAction::Freeze(output) => toggle(Command::freeze, state.frozen, &state.frozen_outputs, output),
    };
    engine.send(command).unwrap_or_else(|error| tracing::warn!("{error}"));
}
