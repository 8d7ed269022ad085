//! Checks a command against what it is for.

use super::{Action, Adjustable, Adjustment, Command, Navigation, Parameter, ParameterKind, RecorderState, Timeline};
use crate::core::{Error, Result};
use std::{ops::RangeInclusive, time::Duration};

/// An error lists no more names than this.
const MOST_LISTED: usize = 40;
const RATES: RangeInclusive<f64> = 0.1..=4.0;
/// Of a seek, a fade or a glide: a year, in seconds.
const LONGEST: f64 = 31_536_000.0;

/// All that a command can name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Targets<'a> {
    pub parameters: &'a [Parameter],
    pub timeline: Option<&'a Timeline>,
    pub outputs: &'a [String],
    pub recorders: &'a [RecorderState],
    pub adjustable: &'a [Adjustable],
    /// Those that have been made so far.
    pub adjustments: &'a [Adjustment],
}

impl Command {
    /// It may come with a remark.
    pub(crate) fn resolve(&self, targets: Targets<'_>) -> Result<(Action, Option<String>)> {
        let Targets { parameters, timeline, outputs, recorders, adjustable, adjustments } = targets;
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
            &Action::Record { is_stream, is_on, .. } => {
                let verb = if is_stream { "stream" } else { "record" };
                let lack = format!(
                    "there is no place to {verb} to; name one with --{verb}, or with `{verb}` in the show file's outputs"
                );
                let own = recorders.iter().filter(|recorder| recorder.is_stream == is_stream);
                Action::Record {
                    is_stream,
                    is_on,
                    names: self.choose(own.map(|own| own.name.clone()).collect(), &lack)?,
                }
            }
            Action::Adjust(setting, value) => {
                let all = adjustable.iter().map(|output| output.name.clone()).collect();
                let names = self.choose(all, "there is no output to adjust")?;
                let named = adjustable.iter().filter(|output| names.contains(&output.name));
                Action::Adjusted(
                    named.map(|output| Adjustment::new(output, adjustments, setting, value)).collect::<Result<_>>()?,
                )
            }
            Action::Adjusted(made) => Action::Adjusted(made.clone()),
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

    /// The output that it names, or else all that are `known`. `lack` says that there is none.
    fn choose(&self, mut known: Vec<String>, lack: &str) -> Result<Vec<String>> {
        known.sort();
        match &self.output {
            _ if known.is_empty() => Err(Error::invalid(lack)),
            Some(name) => find_outputs(name, &known),
            None => Ok(known),
        }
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
