use super::{Parameter, State, Timeline};
use crate::core::{Error, Result};
use std::{fmt, time::SystemTime};

/// An error lists no more names than this.
const MOST_LISTED: usize = 40;

/// Something for a running show to do, given to [`Engine::send`](crate::Engine::send).
///
/// Names match exactly, or else in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    action: Action<String>,
    pub(crate) output: Option<String>,
    pub(crate) at: Option<SystemTime>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action<Value = Vec<f64>> {
    Set(String, Value),
    Cue(String),
    Cancel,
    Reload,
    Pause(bool),
    /// With the outputs' names, or none for all.
    Blackout(bool, Vec<String>),
    Freeze(bool, Vec<String>),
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
    /// Nothing.
    Plain(fn() -> Command),
}

/// Every command, by the name that HTTP, OSC and the C ABI know it by.
const COMMANDS: &[(&str, CommandForm)] = &[
    ("set", CommandForm::NameAndValue(|name, value| Command::set(name, value))),
    ("cue", CommandForm::Name(|name| Command::cue(name))),
    ("pause", CommandForm::Switch(Command::pause)),
    ("blackout", CommandForm::Switch(Command::blackout)),
    ("freeze", CommandForm::Switch(Command::freeze)),
    ("cancel", CommandForm::Plain(Command::cancel)),
    ("reload", CommandForm::Plain(Command::reload)),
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
        Self::of(Action::Set(name.into(), value.to_string()))
    }

    /// Fires a timeline's cue.
    pub fn cue(name: impl Into<String>) -> Self {
        Self::of(Action::Cue(name.into()))
    }

    /// Stops or resumes the show's time. Outputs keep their picture.
    pub fn pause(paused: bool) -> Self {
        Self::of(Action::Pause(paused))
    }

    /// Turns every output black, or back on. The show runs on meanwhile.
    pub fn blackout(black: bool) -> Self {
        Self::of(Action::Blackout(black, Vec::new()))
    }

    /// Has every output hold its picture while the show runs on, or follow it again.
    pub fn freeze(frozen: bool) -> Self {
        Self::of(Action::Freeze(frozen, Vec::new()))
    }

    /// Drops the cues that wait, timed ones included.
    pub fn cancel() -> Self {
        Self::of(Action::Cancel)
    }

    /// Takes the edits that [have been kept back](crate::Settings::manual_reload).
    pub fn reload() -> Self {
        Self::of(Action::Reload)
    }

    fn of(action: Action<String>) -> Self {
        Self { action, output: None, at: None }
    }

    /// Limits a blackout or a freeze to the output of this name, or to the cells of a grid.
    pub fn output(self, name: impl Into<String>) -> Self {
        Self { output: Some(name.into()), ..self }
    }

    /// Holds it back until the first frame that is displayed at or after `time`.
    pub fn at(self, time: SystemTime) -> Self {
        Self { at: Some(time), ..self }
    }

    /// Checks it against what the source has, and the outputs' names. It may come with a remark.
    pub(crate) fn resolve(
        &self,
        parameters: &[Parameter],
        timeline: Option<&Timeline>,
        outputs: &[String],
    ) -> Result<(Action, Option<String>)> {
        let named = || self.output.as_deref().map_or(Ok(Vec::new()), |name| find_outputs(name, outputs));
        let action = match &self.action {
            &Action::Blackout(black, _) => Action::Blackout(black, named()?),
            &Action::Freeze(frozen, _) => Action::Freeze(frozen, named()?),
            _ if self.output.is_some() => return Err(Error::invalid("only blackout and freeze take an output")),
            Action::Set(name, text) => {
                let parameter = find("parameter", name, parameters, |parameter| &parameter.name)?;
                let value = parameter.parse(text)?;
                let remark = parameter.judge(&value)?;
                return Ok((Action::Set(parameter.name.clone(), value), remark));
            }
            Action::Cue(name) => {
                let cues = timeline.map(|timeline| &timeline.graph.cues[..]).unwrap_or_default();
                Action::Cue(find("cue", name, cues, |cue| cue)?.clone())
            }
            &Action::Pause(paused) => Action::Pause(paused),
            Action::Cancel => Action::Cancel,
            Action::Reload => Action::Reload,
        };
        Ok((action, None))
    }
}

impl State {
    /// Carries out an action that changes only this. Returns false for any other.
    pub(crate) fn obey(&mut self, action: &Action) -> bool {
        match action {
            Action::Pause(paused) => self.paused = *paused,
            Action::Blackout(black, names) => switch(&mut self.blackout, &mut self.blackout_outputs, *black, names),
            Action::Freeze(frozen, names) => switch(&mut self.frozen, &mut self.frozen_outputs, *frozen, names),
            _ => return false,
        }
        true
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let switch = |on| if on { "on" } else { "off" };
        match &self.action {
            Action::Set(name, value) => write!(f, "set '{name:.80}' to '{value:.80}'"),
            Action::Cue(name) => write!(f, "cue '{name:.200}'"),
            Action::Cancel => f.write_str("cancel"),
            Action::Reload => f.write_str("reload"),
            Action::Pause(on) => write!(f, "pause {}", switch(*on)),
            Action::Blackout(on, _) => write!(f, "blackout {}", switch(*on)),
            Action::Freeze(on, _) => write!(f, "freeze {}", switch(*on)),
        }?;
        self.output.iter().try_for_each(|name| write!(f, " for '{name:.200}'"))
    }
}

/// Off for all is off for each too.
fn switch(all: &mut bool, each: &mut Vec<String>, on: bool, names: &[String]) {
    if names.is_empty() {
        *all = on;
        each.retain(|_| on);
    } else {
        each.retain(|known| !names.contains(known));
        each.extend(names.iter().filter(|_| on).cloned());
    }
}

/// A grid's cells are called `NAME COLUMN,ROW`.
fn find_outputs(name: &str, outputs: &[String]) -> Result<Vec<String>> {
    let is_cell = |output: &&String| {
        output
            .rsplit_once(' ')
            .is_some_and(|(grid, cell)| grid.to_lowercase() == name.to_lowercase() && cell.contains(','))
    };
    let cells: Vec<_> = outputs.iter().filter(is_cell).cloned().collect();
    match find("output", name, outputs, |output| output) {
        Ok(output) => Ok(vec![output.clone()]),
        Err(error) if cells.is_empty() => Err(error),
        Err(_) => Ok(cells),
    }
}

fn find<'a, T>(what: &str, name: &str, known: &'a [T], name_of: impl Fn(&T) -> &String) -> Result<&'a T> {
    let exact = known.iter().find(|item| name_of(item) == name);
    let lower = name.to_lowercase();
    exact.or_else(|| known.iter().find(|item| name_of(item).to_lowercase() == lower)).ok_or_else(|| {
        let names: Vec<_> = known.iter().take(MOST_LISTED).map(|item| name_of(item).as_str()).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let owner = if what == "output" { "show" } else { "source" };
        Error::invalid(format!("there is no {what} '{name:.80}'; the {owner} has {names}"))
    })
}
