use super::{Easing, Parameter, ParameterKind, State, Timeline};
use crate::core::{Error, Result};
use std::{
    fmt,
    time::{Duration, SystemTime},
};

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
    glide: Option<(Duration, Easing)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action<Value = Vec<f64>> {
    Set(String, Value),
    Glide(String, Value, Duration, Easing),
    SetText(String, String),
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
    /// A name, or none.
    OptionalName(fn(Option<&str>) -> Command),
    /// On or off.
    Switch(fn(bool) -> Command),
    /// Nothing.
    Plain(fn() -> Command),
}

/// Every command, by the name that HTTP, OSC and the C ABI know it by.
const COMMANDS: &[(&str, CommandForm)] = &[
    ("set", CommandForm::NameAndValue(|name, value| Command::set(name, value))),
    ("cue", CommandForm::Name(|name| Command::cue(name))),
    ("focus", CommandForm::OptionalName(Command::focus)),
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

    /// Enlarges a grid's tile, by its name or its number from 1, or shows the grid again. It sets the state `focus`.
    pub fn focus(tile: Option<&str>) -> Self {
        Self::set("focus", tile.filter(|tile| !tile.is_empty()).unwrap_or("0"))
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
        Self { action, output: None, at: None, glide: None }
    }

    /// Limits a blackout or a freeze to the output of this name, or to the cells of a grid.
    pub fn output(self, name: impl Into<String>) -> Self {
        Self { output: Some(name.into()), ..self }
    }

    /// Makes a [`set`](Self::set) glide to its value in so much of the show's time.
    pub fn over(self, span: Duration, easing: Easing) -> Self {
        Self { glide: Some((span, easing)), ..self }
    }

    /// As [`over`](Self::over), for a program that takes seconds as a number, and perhaps an easing's name.
    pub fn over_seconds(self, seconds: f64, easing: Option<&str>) -> Result<Self> {
        let span = Duration::try_from_secs_f64(seconds).map_err(|_| Error::invalid("over takes seconds, 0 or more"))?;
        Ok(self.over(span, easing.map(str::parse).transpose()?.unwrap_or_default()))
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
        if self.glide.is_some() && !matches!(self.action, Action::Set(..)) {
            return Err(Error::invalid("only set takes a time to glide over"));
        }
        let action = match &self.action {
            &Action::Blackout(black, _) => Action::Blackout(black, named()?),
            &Action::Freeze(frozen, _) => Action::Freeze(frozen, named()?),
            _ if self.output.is_some() => return Err(Error::invalid("only blackout and freeze take an output")),
            Action::Set(name, text) | Action::Glide(name, text, ..) | Action::SetText(name, text) => {
                return self.assign(find("parameter", name, parameters, |parameter| &parameter.name)?, text);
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

    fn assign(&self, parameter: &Parameter, text: &str) -> Result<(Action, Option<String>)> {
        let name = parameter.name.clone();
        let glide = self.glide.filter(|(span, _)| !span.is_zero());
        let jumps =
            matches!(parameter.kind, ParameterKind::Text | ParameterKind::Toggle) || !parameter.labels.is_empty();
        if glide.is_some() && jumps {
            return Err(Error::invalid(format!("{name} cannot glide; only numbers and colours can")));
        }
        if parameter.kind == ParameterKind::Text {
            return Parameter::check_text(text).map(|()| (Action::SetText(name, text.to_owned()), None));
        }
        let value = parameter.parse(text)?;
        let remark = parameter.judge(&value)?;
        Ok(match glide {
            Some((span, easing)) => (Action::Glide(name, value, span, easing), remark),
            None => (Action::Set(name, value), remark),
        })
    }
}

impl Action {
    /// The parameter that it sets.
    pub(crate) fn parameter(&self) -> Option<&str> {
        match self {
            Self::Set(name, _) | Self::Glide(name, ..) | Self::SetText(name, _) => Some(name),
            _ => None,
        }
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
            Action::Set(name, value) | Action::Glide(name, value, ..) | Action::SetText(name, value) => {
                write!(f, "set '{name:.80}' to '{value:.80}'")
            }
            Action::Cue(name) => write!(f, "cue '{name:.200}'"),
            Action::Cancel => f.write_str("cancel"),
            Action::Reload => f.write_str("reload"),
            Action::Pause(on) => write!(f, "pause {}", switch(*on)),
            Action::Blackout(on, _) => write!(f, "blackout {}", switch(*on)),
            Action::Freeze(on, _) => write!(f, "freeze {}", switch(*on)),
        }?;
        self.glide.iter().try_for_each(|(span, _)| write!(f, " over {} s", span.as_secs_f64()))?;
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
