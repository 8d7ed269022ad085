//! Version 1 of the API, as `openapi.json` describes it.

use super::Site;
use crate::base::invalid;
use crate::refusal::Refusal;
use axum::{
    Json,
    body::Bytes,
    extract::{Path, State, rejection::BytesRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use framefan::{Command, CommandForm, Outcome, Result, Stats};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

pub(super) const LARGEST_BODY: usize = 128 * 1024;
const OUTCOME_PATIENCE: Duration = Duration::from_secs(2);
const OUTCOME_LOOKS: u32 = 400;

/// Unknown fields are refused, since a misspelt `at` would fire a cue at once.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommandRequest {
    command: String,
    #[serde(alias = "clip")]
    name: Option<String>,
    value: Option<Value>,
    output: Option<String>,
    at: Option<f64>,
    #[serde(alias = "fade")]
    over: Option<f64>,
    ease: Option<String>,
    #[serde(default)]
    wait: bool,
}

pub(super) async fn health(State(site): State<Arc<Site>>) -> (StatusCode, Json<Value>) {
    let health = site.engine.health();
    let problems: Vec<_> = health.problems().collect();
    match health.failure() {
        None => (StatusCode::OK, Json(json!({ "status": "ok", "problems": problems }))),
        Some(entry) => (
            StatusCode::SERVICE_UNAVAILABLE,
            Json(json!({ "status": "failing", "error": entry.cause, "problems": problems })),
        ),
    }
}

pub(super) async fn state(State(site): State<Arc<Site>>) -> Json<Value> {
    let state = site.engine.state();
    let mut errors = site.traffic.recent_osc_refusals();

    errors.extend(state.errors.iter().map(|error| (error.unix_time, error.message.clone())));
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));

    let failure = state.health.failure().map(|entry| entry.cause.clone());
    let mut state = json!(state);
    state["errors"] = errors.into_iter().map(|(time, text)| json!({ "unix_time": time, "message": text })).collect();
    state["streams"] = json!(framefan_show::streams());
    state["source"] = json!(site.title);
    state["failure"] = json!(failure);
    Json(state)
}

pub(super) async fn stats(State(site): State<Arc<Site>>) -> Json<Stats> {
    Json(site.engine.stats())
}

pub(super) async fn command(
    State(site): State<Arc<Site>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    let unread = |cause: BytesRejection| {
        Refusal::new(cause.status(), format!("the body is broken off or past the limit of {LARGEST_BODY} bytes"))
    };
    let (command, waits) = read(&body.map_err(unread)?)?;
    let handle = site.engine.submit(command)?;
    let location = [(header::LOCATION, format!("/api/v1/commands/{}", handle.outcome().id))];
    if !waits {
        return Ok((StatusCode::NO_CONTENT, location).into_response());
    }
    for _ in (0..OUTCOME_LOOKS).take_while(|_| !handle.outcome().is_known()) {
        tokio::time::sleep(OUTCOME_PATIENCE / OUTCOME_LOOKS).await;
    }
    Ok((location, Json(handle.outcome())).into_response())
}

pub(super) async fn outcome(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Result<Json<Outcome>, Refusal> {
    let handle = id.parse().ok().and_then(|id| site.engine.submitted(id));
    handle
        .map(|handle| Json(handle.outcome()))
        .ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such command among the latest 4096"))
}

/// With whether the caller waits for its outcome.
fn read(body: &[u8]) -> Result<(Command, bool)> {
    let request: CommandRequest =
        serde_json::from_slice(body).map_err(|cause| invalid(format!("it is not a command: {cause}")))?;
    let wrong = |takes| Err(invalid(format!("{} takes {takes}", request.command)));
    let command = match (Command::form(&request.command)?, request.name, request.value) {
        (CommandForm::NameAndValue(make), Some(name), value) => make(&name, &value.map(text).unwrap_or_default()),
        (CommandForm::NameAndValue(_), ..) => return wrong("a name and a value"),
        (CommandForm::Name(make), Some(name), None) => make(&name),
        (CommandForm::Name(_), ..) => return wrong("a name and no value"),
        (CommandForm::OptionalName(make), name, None) => make(name.as_deref()),
        (CommandForm::OptionalName(_), ..) => return wrong("a name or none, and no value"),
        (CommandForm::Number(make), None, Some(Value::Number(number))) => make(number.as_f64().unwrap_or(f64::NAN)),
        (CommandForm::Number(_), ..) => return wrong("a number as its value, and no name"),
        (CommandForm::Plain(make), None, None) => make(),
        (CommandForm::Plain(_), ..) => return wrong("no name and no value"),
        (CommandForm::Switch(make), None, Some(Value::Bool(on))) => make(on),
        _ => return wrong("a value of true or false, and no name"),
    };
    let command = request.output.into_iter().fold(command, Command::output);
    let command = match (request.over, request.ease) {
        (Some(seconds), ease) => command.over_seconds(seconds, ease.as_deref())?,
        (None, Some(_)) => return Err(invalid("ease needs over, with the seconds to glide")),
        (None, None) => command,
    };
    let Some(seconds) = request.at else { return Ok((command, request.wait)) };
    let at = Duration::try_from_secs_f64(seconds).ok().and_then(|since| SystemTime::UNIX_EPOCH.checked_add(since));
    Ok((command.at(at.ok_or_else(|| invalid("at must be seconds since 1970"))?), request.wait))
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
            (r#"{"command":"freeze","value":true,"output":"a"}"#, Command::freeze(true).output("a")),
            (r#"{"command":"cancel"}"#, Command::cancel()),
            (r#"{"command":"focus","name":"gate"}"#, Command::focus(Some("gate"))),
            (r#"{"command":"focus"}"#, Command::focus(None)),
            (r#"{"command":"seek","value":1.5}"#, Command::seek(Duration::from_millis(1500))),
            (
                r#"{"command":"go","clip":"b","fade":2}"#,
                Command::go("b").over(Duration::from_secs(2), framefan::Easing::InOut),
            ),
            (
                r#"{"command":"set","name":"a","value":1,"over":2,"ease":"In"}"#,
                Command::set("a", 1).over(Duration::from_secs(2), framefan::Easing::In),
            ),
        ] {
            assert_eq!(read(body.as_bytes()), Ok((command, false)));
        }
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
            assert!(read(body.as_bytes()).is_err(), "{body:.60}");
        }
    }
}
