//! Text with `{names}` in it. What a name stands for is never looked into again.

use crate::base::OFFLINE_DATE;
use framefan::{Parameter, ParameterKind};
use jiff::{civil::DateTime, fmt::strtime};

/// Each name, and the format that it has unless one is given.
const CALENDAR: [(&str, &str); 5] =
    [("clock", "%H:%M:%S"), ("date", "%Y-%m-%d"), ("weekday", "%A"), ("hour", "%H"), ("minute", "%M")];
const MOST_DECIMALS: usize = 9;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Template(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    /// With its format.
    Calendar(String),
    Time,
    Remaining,
    File,
    /// With its decimals.
    State(String, Option<usize>),
}

/// What a template reads. Times are the clip's, in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a> {
    pub time: f64,
    pub length: Option<f64>,
    pub calendar: &'a dyn Fn() -> DateTime,
    pub state: &'a [Parameter],
    pub file: &'a str,
}

impl Template {
    pub(crate) const BUILT_IN: [&str; 7] = ["clock", "date", "weekday", "hour", "minute", "time", "remaining"];

    pub(crate) fn literal(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// `{file}` is a name of its own if it `has_file`.
    pub(crate) fn parse(text: &str, has_file: bool) -> Result<Self, String> {
        Parameter::check_text(text).map_err(|error| error.to_string())?;
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            parts.push(Part::Text(rest[..at].to_owned()));
            rest = match (after.strip_prefix(brace), after.split_once('}').filter(|_| brace == "{")) {
                (Some(after), _) => {
                    parts.push(Part::Text(brace.to_owned()));
                    after
                }
                (None, Some((inner, after))) => {
                    parts.push(Part::named(inner, has_file)?);
                    after
                }
                (None, None) => {
                    return Err(format!("a {brace} has no partner; write {brace}{brace} for the sign itself"));
                }
            };
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self(parts))
    }

    pub(crate) fn state_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| if let Part::State(name, _) = part { Some(&**name) } else { None })
    }

    /// It is cut off at the limit of a text.
    pub(crate) fn fill(&self, facts: Facts<'_>) -> String {
        let mut text = String::new();
        for part in &self.0 {
            text += &match part {
                Part::Text(text) => text.clone(),
                Part::Calendar(format) => strtime::format(format, (facts.calendar)()).unwrap_or_default(),
                Part::Time => minutes(facts.time.floor()),
                Part::Remaining => facts.length.map(|length| minutes((length - facts.time).ceil())).unwrap_or_default(),
                Part::File => facts.file.to_owned(),
                Part::State(name, decimals) => facts
                    .state
                    .iter()
                    .find(|known| known.name == *name)
                    .map(|known| shown(known, *decimals))
                    .unwrap_or_default(),
            };
            if text.len() > 4 * Parameter::LONGEST_TEXT {
                break;
            }
        }
        text.chars().take(Parameter::LONGEST_TEXT).collect()
    }
}

impl Part {
    fn named(inner: &str, has_file: bool) -> Result<Self, String> {
        let (name, format) = inner.split_once(':').map_or((inner, None), |(name, format)| (name, Some(format)));
        let name = name.trim();
        if let Some((_, usual)) = CALENDAR.iter().find(|(known, _)| *known == name) {
            let format = format.unwrap_or(usual);
            let wrong = |_| format!("'{format:.80}' is no format for the calendar; write it like {{clock:%H:%M}}");
            return strtime::format(format, OFFLINE_DATE).map(|_| Self::Calendar(format.to_owned())).map_err(wrong);
        }
        let decimals = format.map(|format| {
            let decimals =
                format.strip_prefix('.').and_then(|digits| digits.parse().ok()).filter(|&count| count <= MOST_DECIMALS);
            decimals.ok_or_else(|| format!("'{format:.80}' is no format for a number; write it like {{{name:.80}:.1}}"))
        });
        Ok(match (name, decimals.transpose()?) {
            ("time" | "remaining", Some(_)) => return Err(format!("{{{name}}} takes no format")),
            ("time", _) => Self::Time,
            ("remaining", _) => Self::Remaining,
            ("file", _) if has_file => Self::File,
            (_, decimals) => Self::State(name.to_owned(), decimals),
        })
    }
}

/// Such as `4:05` and `1:04:05`.
pub(crate) fn minutes(seconds: f64) -> String {
    let seconds = seconds as u64;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

fn shown(parameter: &Parameter, decimals: Option<usize>) -> String {
    let part = |&value: &f64| match (parameter.labels.iter().find(|(_, own)| *own == value), decimals) {
        (_, Some(decimals)) => format!("{value:.decimals$}"),
        (Some((label, _)), None) => label.clone(),
        _ if parameter.kind == ParameterKind::Toggle => if value == 0.0 { "off" } else { "on" }.to_owned(),
        _ => ((value * 100.0).round() / 100.0 + 0.0).to_string(),
    };
    parameter.text.clone().unwrap_or_else(|| parameter.value.iter().map(part).collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    fn filled(template: &str, headline: &str) -> Result<String, String> {
        let state =
            [Parameter::of_text("headline", headline), Parameter::new("level", ParameterKind::Number, [2.0 / 3.0])];
        let facts =
            Facts { time: 65.5, length: Some(3700.0), calendar: &|| OFFLINE_DATE, state: &state, file: "{date}" };
        Template::parse(template, true).map(|template| template.fill(facts))
    }

    #[test]
    fn names_are_filled_in() {
        let all = "{clock} {date:%e %B} {weekday} {time} {remaining} {level} {level:.3} {{{ headline }}} {file}";
        assert_eq!(filled(all, "新闻").unwrap(), "12:00:00  1 January Saturday 1:05 1:00:35 0.67 0.667 {新闻} {date}");
        for (wrong, words) in
            [("a {b", "write {{"), ("}", "write }}"), ("{clock:%!}", "calendar"), ("{level:2}", "{level:.1}")]
        {
            assert!(filled(wrong, "").unwrap_err().contains(words), "{wrong}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_value_stays_text_and_no_template_panics(text in "(\\{|\\}|:|%|\\.|clock|level|幕| ){0,12}") {
            prop_assert_eq!(filled("{headline}", &text), Ok(text.clone()));
            prop_assert_eq!(filled(&text.replace('{', "{{").replace('}', "}}"), ""), Ok(text.clone()));
            filled(&text, "").ok();
        }
    }
}
