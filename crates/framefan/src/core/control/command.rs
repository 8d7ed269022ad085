use super::{Adjustable, Adjustment, Easing, Navigation, Parameter, ParameterKind, RecorderState, State, Timeline};
use crate::core::{Error, Result};
use std::{
    fmt,
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, SystemTime},
};

/// An error lists no more names than this.
const MOST_LISTED: usize = 40;
const RATES: RangeInclusive<f64> = 0.1..=4.0;
/// Of a seek, a fade or a glide: a year, in seconds.
const LONGEST: f64 = 31_536_000.0;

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
    Navigate(Navigation),
    /// In seconds, until it has been checked.
    Seek(f64),
    Rate(f64),
    Volume(f64),
    Cancel,
    Reload,
    Pause(bool),
    /// With the outputs' names, or none for all.
    Blackout(bool, Vec<String>),
    Freeze(bool, Vec<String>),
    /// A setting and its value, until they have been checked.
    Adjust(String, String),
    Adjusted(Vec<Adjustment>),
    /// With the recorders' names, once it has been checked.
    Record {
        is_stream: bool,
        is_on: bool,
        names: Vec<String>,
    },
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

    /// Checks it against what the source has, and the outputs' names. It may come with a remark.
    pub(crate) fn resolve(
        &self,
        parameters: &[Parameter],
        timeline: Option<&Timeline>,
        outputs: &[String],
    ) -> Result<(Action, Option<String>)> {
        let named = || self.output.as_deref().map_or(Ok(Vec::new()), |name| find_outputs(name, outputs));
        let fade = self.glide.map(|(span, _)| span);
        let takes_time = matches!(
            self.action,
            Action::Set(..) | Action::Navigate(Navigation::Go(..) | Navigation::Next(_) | Navigation::Previous(_))
        );
        if fade.is_some_and(|fade| !takes_time || fade.as_secs_f64() > LONGEST) {
            return Err(Error::invalid(
                "only set, go, next and previous take a time to glide or fade over, of a year at most",
            ));
        }
        let action = match &self.action {
            &Action::Blackout(black, _) => Action::Blackout(black, named()?),
            &Action::Freeze(frozen, _) => Action::Freeze(frozen, named()?),
            Action::Record { .. } => return Err(Error::invalid("only an engine records or streams")),
            Action::Adjust(..) | Action::Adjusted(_) => {
                return Err(Error::invalid("only an engine has outputs to adjust"));
            }
            _ if self.output.is_some() => {
                return Err(Error::invalid("only blackout, freeze, adjust, record and stream take an output"));
            }
            Action::Set(name, text) | Action::Glide(name, text, ..) | Action::SetText(name, text) => {
                return self.assign(find("parameter", name, parameters, |parameter| &parameter.name)?, text);
            }
            Action::Cue(name) => {
                let cues = timeline.map(|timeline| &timeline.graph.cues[..]).unwrap_or_default();
                Action::Cue(find("cue", name, cues, |cue| cue)?.clone())
            }
            &Action::Seek(seconds) if (0.0..=LONGEST).contains(&seconds) => {
                Action::Navigate(Navigation::Seek(Duration::from_secs_f64(seconds)))
            }
            Action::Seek(_) => return Err(Error::invalid("seek takes seconds, from 0 up to a year")),
            &Action::Rate(rate) if RATES.contains(&rate) => Action::Rate(rate),
            &Action::Volume(volume) if (0.0..=1.0).contains(&volume) => Action::Volume(volume),
            Action::Volume(_) => return Err(Error::invalid("the volume is from 0 to 1")),
            Action::Rate(_) => {
                return Err(Error::invalid(format!("the rate is from {} to {}", RATES.start(), RATES.end())));
            }
            Action::Navigate(navigation) => {
                Action::Navigate(match (navigation, timeline.map(|timeline| &timeline.graph.clips[..])) {
                    (Navigation::Go(name, _), Some(clips @ [_, ..])) => {
                        Navigation::Go(find("clip", name, clips, |clip| clip)?.clone(), fade)
                    }
                    (Navigation::Go(name, _), _) => Navigation::Go(name.clone(), fade),
                    (Navigation::Next(_), _) => Navigation::Next(fade),
                    (Navigation::Previous(_), _) => Navigation::Previous(fade),
                    (other, _) => other.clone(),
                })
            }
            &Action::Pause(paused) => Action::Pause(paused),
            Action::Cancel => Action::Cancel,
            Action::Reload => Action::Reload,
        };
        Ok((action, None))
    }

    /// Checks it against the outputs that there are, if it is for those that record or stream.
    pub(crate) fn resolve_recorders(&self, recorders: &[RecorderState]) -> Option<Result<Action>> {
        let Action::Record { is_stream, is_on, .. } = self.action else { return None };
        let own = recorders.iter().filter(|recorder| recorder.is_stream == is_stream);
        let known: Vec<_> = own.map(|recorder| recorder.name.clone()).collect();
        let verb = if is_stream { "stream" } else { "record" };
        let names = match &self.output {
            _ if self.glide.is_some() => Err(Error::invalid(format!("{verb} takes no time to fade over"))),
            _ if known.is_empty() => Err(Error::invalid(format!(
                "there is no place to {verb} to; name one with --{verb}, or with `{verb}` in the show file's outputs"
            ))),
            Some(name) => find_outputs(name, &known),
            None => Ok(known),
        };
        Some(names.map(|names| Action::Record { is_stream, is_on, names }))
    }

    pub(crate) fn adjusts(&self) -> bool {
        matches!(self.action, Action::Adjust(..))
    }

    /// Checks it against each output that it is for, if it adjusts them.
    pub(crate) fn resolve_adjustments(&self, outputs: &[Adjustable], known: &[Adjustment]) -> Option<Result<Action>> {
        let Action::Adjust(setting, value) = &self.action else { return None };
        let mut all: Vec<_> = outputs.iter().map(|output| output.name.clone()).collect();
        all.sort();
        let names = match &self.output {
            _ if self.glide.is_some() => Err(Error::invalid("adjust takes no time to glide over")),
            Some(name) => find_outputs(name, &all),
            None if all.is_empty() => Err(Error::invalid("there is no output to adjust")),
            None => Ok(all),
        };
        let adjust = |names: Vec<String>| {
            let named = outputs.iter().filter(|output| names.contains(&output.name));
            named.map(|output| Adjustment::new(output, known, setting, value)).collect::<Result<_>>()
        };
        Some(names.and_then(adjust).map(Action::Adjusted))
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
    /// Whether a fader may send it many times a second.
    pub(crate) fn is_continuous(&self) -> bool {
        self.parameter().is_some() || matches!(self, Self::Volume(_) | Self::Adjusted(_))
    }

    /// The parameter that it sets.
    pub(crate) fn parameter(&self) -> Option<&str> {
        match self {
            Self::Set(name, _) | Self::Glide(name, ..) | Self::SetText(name, _) => Some(name),
            _ => None,
        }
    }
}

impl State {
    /// Carries out an action that changes only this. Returns false if the source has a part in it.
    pub(crate) fn obey(&mut self, action: &Action) -> bool {
        match action {
            Action::Pause(paused) => self.paused = *paused,
            Action::Volume(volume) => self.volume = *volume,
            &Action::Rate(rate) => self.rate = (rate != 1.0).then_some(rate),
            Action::Navigate(Navigation::Step(_)) => {
                self.paused = true;
                return false;
            }
            Action::Blackout(black, names) => switch(&mut self.blackout, &mut self.blackout_outputs, *black, names),
            Action::Freeze(frozen, names) => switch(&mut self.frozen, &mut self.frozen_outputs, *frozen, names),
            Action::Adjusted(adjustments) => {
                adjustments.iter().for_each(|own| own.add_to(Arc::make_mut(&mut self.adjustments)))
            }
            Action::Record { is_on, names, .. } => {
                self.recorders.iter_mut().filter(|own| names.contains(&own.name)).for_each(|own| own.is_on = *is_on)
            }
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
