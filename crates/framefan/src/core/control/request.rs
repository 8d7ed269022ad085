//! A command as JSON, which is how HTTP and a cluster's log carry it.

use super::{Action, Command, CommandForm, Navigation, unix_time};
use crate::core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::time::{Duration, SystemTime};

/// A command that has yet to be checked. Unknown fields are refused, since a misspelt `at` would fire a cue at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandRequest {
    command: String,
    #[serde(alias = "clip", skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<f64>,
    #[serde(alias = "fade", skip_serializing_if = "Option::is_none")]
    over: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ease: Option<String>,
    /// Whether an HTTP client waits for the outcome.
    #[serde(default, skip_serializing)]
    pub wait: bool,
    /// In seconds since 1970, when an HTTP client has given up on it.
    #[serde(default, skip_serializing)]
    pub expires: Option<f64>,
}

impl CommandRequest {
    /// It fails if the fields do not suit the command.
    pub fn to_command(&self) -> Result<Command> {
        let wrong = |takes| Err(Error::invalid(format!("{} takes {takes}", self.command)));
        let command = match (Command::form(&self.command)?, self.name.as_deref(), &self.value) {
            (CommandForm::NameAndValue(make), Some(name), value) => {
                make(name, &value.as_ref().map(text).unwrap_or_default())
            }
            (CommandForm::NameAndValue(_), ..) => return wrong("a name and a value"),
            (CommandForm::Name(make), Some(name), None) => make(name),
            (CommandForm::Name(_), ..) => return wrong("a name and no value"),
            (CommandForm::OptionalName(make), name, None) => make(name),
            (CommandForm::OptionalName(_), ..) => return wrong("a name or none, and no value"),
            (CommandForm::Number(make), None, Some(Value::Number(number))) => make(number.as_f64().unwrap_or(f64::NAN)),
            (CommandForm::Number(_), ..) => return wrong("a number as its value, and no name"),
            (CommandForm::Plain(make), None, None) => make(),
            (CommandForm::Plain(_), ..) => return wrong("no name and no value"),
            (CommandForm::Switch(make), None, &Some(Value::Bool(on))) => make(on),
            (CommandForm::Switch(_), ..) => return wrong("a value of true or false, and no name"),
        };
        let command = self.output.iter().fold(command, Command::output);
        let command = match (self.over, self.ease.as_deref()) {
            (Some(seconds), ease) => command.over_seconds(seconds, ease)?,
            (None, Some(_)) => return Err(Error::invalid("ease needs over, with the seconds to glide")),
            (None, None) => command,
        };
        let Some(seconds) = self.at else { return Ok(command) };
        let at = Duration::try_from_secs_f64(seconds).ok().and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
        Ok(command.at(at.ok_or_else(|| Error::invalid("at must be seconds since 1970"))?))
    }

    /// A `set` gets the value that `checked` has, so that it can be carried out before its clip has loaded.
    pub(crate) fn new(command: &Command, checked: Option<&Action>) -> Self {
        let named = |command, name: &String, value: Option<Value>| (command, Some(name.clone()), value);
        let with = |command, value: Value| (command, None, Some(value));
        let (word, name, value) = match (&command.action, checked) {
            (_, Some(Action::Set(name, value) | Action::Glide(name, value, ..))) => {
                named("set", name, Some(value.clone().into()))
            }
            (_, Some(Action::SetText(name, text)))
            | (Action::Set(name, text) | Action::Glide(name, text, ..) | Action::SetText(name, text), _) => {
                named("set", name, Some(text.clone().into()))
            }
            (Action::Cue(name), _) => named("cue", name, None),
            (Action::Navigate(Navigation::Go(clip, _)), _) => named("go", clip, None),
            (Action::Navigate(Navigation::Standby(cue) | Navigation::After(cue)), _) => named("standby", cue, None),
            (Action::Navigate(Navigation::Next(_)), _) => ("next", None, None),
            (Action::Navigate(Navigation::Previous(_)), _) => ("previous", None, None),
            (&Action::Navigate(Navigation::Step(frames)), _) => with("step", frames.into()),
            (Action::Navigate(Navigation::Seek(time)), _) => with("seek", time.as_secs_f64().into()),
            (&Action::Seek(seconds), _) => with("seek", seconds.into()),
            (&Action::Rate(rate), _) => with("rate", rate.into()),
            (&Action::Volume(volume), _) => with("volume", volume.into()),
            (Action::Cancel, _) => ("cancel", None, None),
            (Action::Reload, _) => ("reload", None, None),
            (&Action::Pause(on), _) => with("pause", on.into()),
            (&Action::Blackout(on, _), _) => with("blackout", on.into()),
            (&Action::Freeze(on, _), _) => with("freeze", on.into()),
            (Action::Adjust(setting, value), _) => named("adjust", setting, Some(value.clone().into())),
            (Action::Adjusted(_), _) => ("adjust", None, None),
            (&Action::Record { is_stream, is_on, .. }, _) => {
                with(if is_stream { "stream" } else { "record" }, is_on.into())
            }
        };
        Self {
            command: word.to_owned(),
            name,
            value,
            output: command.output.clone(),
            at: command.at.map(unix_time),
            over: command.glide.map(|(span, _)| span.as_secs_f64()),
            ease: command.glide.map(|(_, easing)| easing.name().to_owned()),
            wait: false,
            expires: None,
        }
    }
}

/// The engine checks it against the parameter.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(Value::to_string).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::Easing;

    fn read(body: &str) -> Option<Command> {
        serde_json::from_str::<CommandRequest>(body).ok()?.to_command().ok()
    }

    #[test]
    fn json_becomes_a_command_and_comes_back() {
        let later = SystemTime::UNIX_EPOCH + Duration::from_millis(2500);
        let two = Duration::from_secs(2);
        for (body, command) in [
            (r#"{"command":"set","name":"a","value":[1,0.5]}"#, Command::set("a", "1,0.5")),
            (r#"{"command":"set","name":"a","value":"Wide"}"#, Command::set("a", "Wide")),
            (r#"{"command":"cue","name":"go","at":2.5}"#, Command::cue("go").at(later)),
            (r#"{"command":"pause","value":false}"#, Command::pause(false)),
            (r#"{"command":"freeze","value":true,"output":"a"}"#, Command::freeze(true).output("a")),
            (r#"{"command":"cancel"}"#, Command::cancel()),
            (r#"{"command":"focus","name":"gate"}"#, Command::focus(Some("gate"))),
            (r#"{"command":"focus"}"#, Command::focus(None)),
            (r#"{"command":"seek","value":1.5}"#, Command::seek(Duration::from_millis(1500))),
            (r#"{"command":"step","value":-2}"#, Command::step(-2)),
            (r#"{"command":"stream","value":true}"#, Command::stream(true)),
            (r#"{"command":"adjust","name":"a.brightness","value":0.5}"#, Command::adjust("a.brightness", 0.5)),
            (r#"{"command":"go","clip":"b","fade":2}"#, Command::go("b").over(two, Easing::InOut)),
            (
                r#"{"command":"set","name":"a","value":1,"over":2,"ease":"In"}"#,
                Command::set("a", 1).over(two, Easing::In),
            ),
        ] {
            assert_eq!(read(body).as_ref(), Some(&command));
            assert_eq!(read(&serde_json::to_string(&CommandRequest::new(&command, None)).unwrap()), Some(command));
        }
    }

    #[test]
    fn what_is_no_command_is_refused() {
        let deep = format!(r#"{{"command":"set","name":"a","value":{}"#, "[".repeat(10_000));
        for body in [
            "",
            &deep,
            r#"{"command":"quit"}"#,
            r#"{"command":"blackout"}"#,
            r#"{"command":"set","name":"a","value":1,"over":-1}"#,
            r#"{"command":"set","name":"a","value":1,"ease":"in"}"#,
            r#"{"command":"cue","name":"go","when":1}"#,
            r#"{"command":"cue","name":"go","at":-1}"#,
            r#"{"command":"cue","name":"go","at":1e300}"#,
        ] {
            assert_eq!(read(body), None, "{body:.60}");
        }
    }
}
