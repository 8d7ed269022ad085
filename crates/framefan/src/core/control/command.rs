use super::{Action, Easing, Navigation};
use crate::core::{Error, Result};
use std::{
    fmt,
    time::{Duration, SystemTime},
};

/// Something for a running show to do, given to [`Engine::send`](crate::Engine::send).
///
/// Names match exactly, or else in any letter case.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub(super) action: Action<String>,
    pub(crate) output: Option<String>,
    pub(crate) at: Option<SystemTime>,
    pub(super) glide: Option<(Duration, Easing)>,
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
    /// A number.
    Number(fn(f64) -> Command),
    /// On or off.
    Switch(fn(bool) -> Command),
    /// Nothing.
    Plain(fn() -> Command),
}

/// Every command, by the name that HTTP, OSC and the C ABI know it by.
const COMMANDS: &[(&str, CommandForm)] = &[
    ("set", CommandForm::NameAndValue(|name, value| Command::set(name, value))),
    ("cue", CommandForm::Name(|name| Command::cue(name))),
    ("go", CommandForm::Name(|clip| Command::go(clip))),
    ("next", CommandForm::Plain(Command::next)),
    ("previous", CommandForm::Plain(Command::previous)),
    ("standby", CommandForm::Name(|cue| Command::standby(cue))),
    ("seek", CommandForm::Number(|seconds| Command::of(Action::Seek(seconds)))),
    ("rate", CommandForm::Number(Command::rate)),
    ("volume", CommandForm::Number(Command::volume)),
    ("step", CommandForm::Number(|frames| Command::step(frames as i32))),
    ("focus", CommandForm::OptionalName(Command::focus)),
    ("pause", CommandForm::Switch(Command::pause)),
    ("blackout", CommandForm::Switch(Command::blackout)),
    ("freeze", CommandForm::Switch(Command::freeze)),
    ("adjust", CommandForm::NameAndValue(|setting, value| Command::adjust(setting, value))),
    ("record", CommandForm::Switch(Command::record)),
    ("stream", CommandForm::Switch(Command::stream)),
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

    /// Goes to any of a timeline's clips, or to a playlist's item, even during a transition.
    pub fn go(clip: impl Into<String>) -> Self {
        Self::of(Action::Navigate(Navigation::Go(clip.into(), None)))
    }

    /// Fires the cue that stands by, or goes to a playlist's next item.
    pub fn next() -> Self {
        Self::of(Action::Navigate(Navigation::Next(None)))
    }

    /// Goes back by a cue or an item.
    pub fn previous() -> Self {
        Self::of(Action::Navigate(Navigation::Previous(None)))
    }

    /// Makes a cue of the cue list the one that [`next`](Self::next) fires.
    pub fn standby(cue: impl Into<String>) -> Self {
        Self::of(Action::Navigate(Navigation::Standby(cue.into())))
    }

    /// Goes to a time of the source, or of the clip on air.
    pub fn seek(time: Duration) -> Self {
        Self::of(Action::Seek(time.as_secs_f64()))
    }

    /// Has the show's time run at 0.1 to 4 times the clock's pace.
    pub fn rate(rate: f64) -> Self {
        Self::of(Action::Rate(rate))
    }

    /// Sets the sound's amplitude, from 0 to 1. An engine that was muted begins to sound.
    pub fn volume(volume: f64) -> Self {
        Self::of(Action::Volume(volume))
    }

    /// Pauses, and moves on or back by so many frames.
    pub fn step(frames: i32) -> Self {
        Self::of(Action::Navigate(Navigation::Step(frames)))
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

    /// Changes how outputs are lined up, as in `Command::adjust("left.brightness", 0.8)`. Without an output's
    /// name before the setting, it is for all. The manual's page on projectors lists the settings.
    pub fn adjust(setting: &str, value: impl ToString) -> Self {
        let (output, setting) = setting.rsplit_once('.').map_or((None, setting), |(output, rest)| (Some(output), rest));
        Self { output: output.map(str::to_owned), ..Self::of(Action::Adjust(setting.to_owned(), value.to_string())) }
    }

    /// Starts or stops the outputs that record. Each start begins a new file.
    pub fn record(is_on: bool) -> Self {
        Self::of(Action::Record { is_stream: false, is_on, names: Vec::new() })
    }

    /// Starts or stops the outputs that stream.
    pub fn stream(is_on: bool) -> Self {
        Self::of(Action::Record { is_stream: true, is_on, names: Vec::new() })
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

    /// Limits a blackout, a freeze, `adjust`, `record` or `stream` to the output of this name, or to the cells of a grid.
    pub fn output(self, name: impl Into<String>) -> Self {
        Self { output: Some(name.into()), ..self }
    }

    /// Makes a [`set`](Self::set) glide to its value in so much of the show's time. For [`go`](Self::go),
    /// [`next`](Self::next) and [`previous`](Self::previous) it is the fade.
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

    pub(crate) fn is_cue(&self) -> bool {
        self.action.is_cue()
    }

    pub(crate) fn adjusts(&self) -> bool {
        matches!(self.action, Action::Adjust(..))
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
            Action::Navigate(Navigation::Go(clip, _)) => write!(f, "go to '{clip:.200}'"),
            Action::Navigate(Navigation::Next(_)) => f.write_str("next"),
            Action::Navigate(Navigation::Previous(_)) => f.write_str("previous"),
            Action::Navigate(Navigation::Standby(cue)) => write!(f, "standby '{cue:.200}'"),
            Action::Navigate(Navigation::After(cue)) => write!(f, "after '{cue:.200}'"),
            Action::Navigate(Navigation::Step(frames)) => write!(f, "step {frames}"),
            Action::Navigate(Navigation::Seek(time)) => write!(f, "seek {}", time.as_secs_f64()),
            Action::Seek(seconds) => write!(f, "seek {seconds}"),
            Action::Volume(volume) => write!(f, "volume {volume}"),
            Action::Rate(rate) => write!(f, "rate {rate}"),
            Action::Adjust(setting, value) => write!(f, "adjust '{setting:.80}' to '{value:.80}'"),
            Action::Adjusted(_) => f.write_str("adjust"),
            Action::Cancel => f.write_str("cancel"),
            Action::Reload => f.write_str("reload"),
            Action::Pause(on) => write!(f, "pause {}", switch(*on)),
            Action::Blackout(on, _) => write!(f, "blackout {}", switch(*on)),
            Action::Freeze(on, _) => write!(f, "freeze {}", switch(*on)),
            &Action::Record { is_stream, is_on, .. } => {
                write!(f, "{} {}", if is_stream { "stream" } else { "record" }, switch(is_on))
            }
        }?;
        self.glide.iter().try_for_each(|(span, _)| write!(f, " over {} s", span.as_secs_f64()))?;
        self.output.iter().try_for_each(|name| write!(f, " for '{name:.200}'"))
    }
}
