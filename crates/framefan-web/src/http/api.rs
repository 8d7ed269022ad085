//! Version 1 of the API, as `openapi.json` describes it.

use super::Site;
use crate::base::invalid;
use crate::refusal::Refusal;
use axum::{
    Json,
    body::Bytes,
    extract::{State, rejection::BytesRejection},
    http::StatusCode,
};
use framefan::{Command, CommandForm, Result, Stats};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

pub(super) const LARGEST_BODY: usize = 16 * 1024;

/// Unknown fields are refused, since a misspelt `at` would fire a cue at once.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommandRequest {
    command: String,
    name: Option<String>,
    value: Option<Value>,
    at: Option<f64>,
}

pub(super) async fn health(State(site): State<Arc<Site>>) -> (StatusCode, Json<Value>) {
    match site.failure() {
        None => (StatusCode::OK, Json(json!({ "status": "ok" }))),
        Some(error) => {
            (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "failing", "error": error.to_string() })))
        }
    }
}

pub(super) async fn state(State(site): State<Arc<Site>>) -> Json<Value> {
    let state = site.engine.state();
    let mut errors = site.traffic.osc_refusals.lock().clone();

    errors.extend(state.errors.iter().map(|error| (error.unix_time, error.message.clone())));
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut state = json!(state);
    state["errors"] = errors.into_iter().map(|(time, text)| json!({ "unix_time": time, "message": text })).collect();
    state["streams"] = json!(framefan_show::streams());
    state["source"] = json!(site.title);
    state["failure"] = json!(site.failure().map(|error| error.to_string()));
    Json(state)
}

pub(super) async fn stats(State(site): State<Arc<Site>>) -> Json<Stats> {
    Json(site.engine.stats())
}

pub(super) async fn command(
    State(site): State<Arc<Site>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<StatusCode, Refusal> {
    let unread = |cause: BytesRejection| {
        Refusal::new(cause.status(), format!("the body is broken off or past the limit of {LARGEST_BODY} bytes"))
    };
    site.engine.send(read(&body.map_err(unread)?)?)?;
    Ok(StatusCode::NO_CONTENT)
}

fn read(body: &[u8]) -> Result<Command> {
    let request: CommandRequest =
        serde_json::from_slice(body).map_err(|cause| invalid(format!("it is not a command: {cause}")))?;
    let wrong = |takes| Err(invalid(format!("{} takes {takes}", request.command)));
    let command = match (Command::form(&request.command)?, request.name, request.value) {
        (CommandForm::NameAndValue(make), Some(name), Some(value)) => make(&name, &text(value)),
        (CommandForm::NameAndValue(_), ..) => return wrong("a name and a value"),
        (CommandForm::Name(make), Some(name), None) => make(&name),
        (CommandForm::Name(_), ..) => return wrong("a name and no value"),
        (CommandForm::Switch(make), None, Some(Value::Bool(on))) => make(on),
        _ => return wrong("a value of true or false, and no name"),
    };
    let Some(seconds) = request.at else { return Ok(command) };
    let at = Duration::try_from_secs_f64(seconds).ok().and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
    Ok(command.at(at.ok_or_else(|| invalid("at must be seconds since 1970"))?))
}

/// The engine checks it against the parameter.
fn text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Array(parts) => parts.iter().map(Value::to_string).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bodies_become_commands_or_errors() {
        let later = SystemTime::UNIX_EPOCH + Duration::from_millis(2500);
        for (body, command) in [
            (r#"{"command":"set","name":"a","value":[1,0.5]}"#, Command::set("a", "1,0.5")),
            (r#"{"command":"set","name":"a","value":"Wide"}"#, Command::set("a", "Wide")),
            (r#"{"command":"cue","name":"go","at":2.5}"#, Command::cue("go").at(later)),
            (r#"{"command":"pause","value":false}"#, Command::pause(false)),
        ] {
            assert_eq!(read(body.as_bytes()), Ok(command));
        }
        let deep = format!(r#"{{"command":"set","name":"a","value":{}"#, "[".repeat(10_000));
        for body in [
            "",
            &deep,
            r#"{"command":"quit"}"#,
            r#"{"command":"blackout"}"#,
            r#"{"command":"cue","name":"go","when":1}"#,
            r#"{"command":"cue","name":"go","at":-1}"#,
            r#"{"command":"cue","name":"go","at":1e300}"#,
        ] {
            assert!(read(body.as_bytes()).is_err(), "{body:.60}");
        }
    }
}
