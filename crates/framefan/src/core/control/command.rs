use super::{Parameter, State, Timeline};
use crate::core::{Error, Result};
use std::time::SystemTime;

/// An error lists no more names than this.
const MOST_LISTED: usize = 40;

/// Something for a running show to do, given to [`Engine::send`](crate::Engine::send).
///
/// Names match exactly, or else in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    action: Action<String>,
    pub(crate) at: Option<SystemTime>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action<Value = Vec<f64>> {
    Set(String, Value),
    Cue(String),
    Pause(bool),
    Blackout(bool),
}

/// What a command takes, with the function that makes it from that. From [`Command::form`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum CommandForm {
    /// A name.
    Name(fn(&str) -> Command),
    /// A name, and a value as text.
    NameAndValue(fn(&str, &str) -> Command),
    /// On or off.
    Switch(fn(bool) -> Command),
}

/// Every command, by the name that HTTP, OSC and the C ABI know it by.
const COMMANDS: &[(&str, CommandForm)] = &[
    ("set", CommandForm::NameAndValue(|name, value| Command::set(name, value))),
    ("cue", CommandForm::Name(|name| Command::cue(name))),
    ("pause", CommandForm::Switch(Command::pause)),
    ("blackout", CommandForm::Switch(Command::blackout)),
];

impl Command {
    /// Looks a command up by its name, such as `cue`, for a program that takes commands as text.
    pub fn form(command: &str) -> Result<CommandForm> {
        COMMANDS.iter().find(|(name, _)| *name == command).map(|&(_, form)| form).ok_or_else(|| {
            let names: Vec<_> = COMMANDS.iter().map(|(name, _)| *name).collect();
            Error::invalid(format!("'{command:.80}' is not a command; the commands are {}", names.join(", ")))
        })
    }

    /// Sets a parameter from text that [`Parameter::parse`](crate::Parameter::parse) reads.
    pub fn set(name: impl Into<String>, value: impl ToString) -> Self {
        Self { action: Action::Set(name.into(), value.to_string()), at: None }
    }

    /// Fires a timeline's cue.
    pub fn cue(name: impl Into<String>) -> Self {
        Self { action: Action::Cue(name.into()), at: None }
    }

    /// Stops or resumes the show's time. Outputs keep their picture.
    pub fn pause(paused: bool) -> Self {
        Self { action: Action::Pause(paused), at: None }
    }

    /// Turns every output black, or back on. The show runs on meanwhile.
    pub fn blackout(black: bool) -> Self {
        Self { action: Action::Blackout(black), at: None }
    }

    /// Holds it back until the first frame that is displayed at or after `time`.
    pub fn at(self, time: SystemTime) -> Self {
        Self { at: Some(time), ..self }
    }

    /// Checks it against what the source has.
    pub(crate) fn resolve(&self, parameters: &[Parameter], timeline: Option<&Timeline>) -> Result<Action> {
        Ok(match &self.action {
            Action::Set(name, text) => {
                let parameter = find("parameter", name, parameters, |parameter| &parameter.name)?;
                Action::Set(parameter.name.clone(), parameter.parse(text)?)
            }
            Action::Cue(name) => {
                let cues = timeline.map(|timeline| &timeline.graph.cues[..]).unwrap_or_default();
                Action::Cue(find("cue", name, cues, |cue| cue)?.clone())
            }
            &Action::Pause(paused) => Action::Pause(paused),
            &Action::Blackout(black) => Action::Blackout(black),
        })
    }
}

impl State {
    /// Carries out an action that concerns the whole show. Returns false for one that is a source's.
    pub(crate) fn obey(&mut self, action: &Action) -> bool {
        match *action {
            Action::Pause(paused) => self.paused = paused,
            Action::Blackout(black) => self.blackout = black,
            Action::Set(..) | Action::Cue(_) => return false,
        }
        true
    }
}

fn find<'a, T>(what: &str, name: &str, known: &'a [T], name_of: impl Fn(&T) -> &String) -> Result<&'a T> {
    let exact = known.iter().find(|item| name_of(item) == name);
    let lower = name.to_lowercase();
    exact.or_else(|| known.iter().find(|item| name_of(item).to_lowercase() == lower)).ok_or_else(|| {
        let names: Vec<_> = known.iter().take(MOST_LISTED).map(|item| name_of(item).as_str()).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Error::invalid(format!("there is no {what} '{name:.80}'; the source has {names}"))
    })
}
