//! The keys that a show file binds.

use super::{
    Placement, Show,
    problems::{At, Problems, unknown},
};
use framefan::Command;
use std::collections::HashMap;

const NAMED: [&str; 24] = [
    "space",
    "enter",
    "tab",
    "backspace",
    "left",
    "right",
    "up",
    "down",
    "pageup",
    "pagedown",
    "home",
    "end",
    "f1",
    "f2",
    "f3",
    "f4",
    "f5",
    "f6",
    "f7",
    "f8",
    "f9",
    "f10",
    "f11",
    "f12",
];

/// What a key does. Switches toggle, and may name an output.
#[derive(Clone)]
pub(crate) enum KeyAction {
    Cue(String),
    Send(Command),
    Pause,
    Cancel,
    Reload,
    Blackout(Option<String>),
    Freeze(Option<String>),
}

const COMMANDS: [&str; 8] = ["next", "previous", "go", "blackout", "freeze", "pause", "cancel", "reload"];

/// A cue of the same name comes first.
pub(super) fn action(text: &str, show: &Show, cues: &[String], outputs: &[Placement]) -> Result<KeyAction, String> {
    let (command, output) =
        text.split_once(' ').map_or((text, None), |(command, output)| (command, Some(output.trim())));
    let named = || match output.filter(|name| !outputs.iter().any(|output| covers(name, &output.name))) {
        Some(name) => Err(unknown("output", name, outputs.iter().map(|output| output.name.as_str()))),
        None => Ok(output.map(str::to_owned)),
    };
    Ok(match (command.to_lowercase().as_str(), output) {
        _ if cues.iter().any(|cue| cue == text) => KeyAction::Cue(text.to_owned()),
        ("blackout", _) => KeyAction::Blackout(named()?),
        ("freeze", _) => KeyAction::Freeze(named()?),
        ("next", None) => KeyAction::Send(Command::next()),
        ("previous", None) => KeyAction::Send(Command::previous()),
        ("go", Some(clip)) if show.clips.contains_key(clip) => KeyAction::Send(Command::go(clip)),
        ("go", Some(clip)) => return Err(unknown("clip", clip, show.clips.keys().map(String::as_str))),
        ("pause", None) => KeyAction::Pause,
        ("cancel", None) => KeyAction::Cancel,
        ("reload", None) => KeyAction::Reload,
        _ => return Err(unknown("link with the cue", text, cues.iter().map(String::as_str).chain(COMMANDS))),
    })
}

/// Whether `name` is the output's, or its grid's.
pub(crate) fn covers(name: &str, output: &str) -> bool {
    let grid = output.rsplit_once(' ').filter(|(_, cell)| cell.contains(',')).map(|(grid, _)| grid);
    [output].into_iter().chain(grid).any(|known| known.to_lowercase() == name.to_lowercase())
}

/// Each key's action, by the key's name in lower case.
pub(super) fn bind(
    show: &Show,
    cues: &[String],
    outputs: &[Placement],
    problems: &mut Problems,
) -> HashMap<String, KeyAction> {
    let mut bound = HashMap::new();
    for (key, text) in &show.keys {
        let at = At::of("keys").and(key);
        let name = if key == " " { "space".to_owned() } else { key.to_lowercase() };
        if key.chars().count() != 1 && !NAMED.contains(&name.as_str()) {
            problems.error(at, unknown("key", key, NAMED));
        } else if let Some(action) = problems.keep(at.clone(), action(text, show, cues, outputs))
            && bound.insert(name, action).is_some()
        {
            problems.error(at, format!("'{key}' is listed twice; letter case does not count in keys"));
        }
    }
    bound
}
