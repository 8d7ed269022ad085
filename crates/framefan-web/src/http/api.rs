//! Version 1 of the API, as `openapi.json` describes it.

use super::Site;
use crate::{
    access::Role,
    base::{invalid, unix_time},
    refusal::Refusal,
    report,
};
use axum::{
    Extension, Json,
    body::Bytes,
    extract::{Path, State, rejection::BytesRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use framefan::{CommandRequest, Outcome, OutcomeState, Result, Stats};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};

pub(super) const LARGEST_BODY: usize = 128 * 1024;
const OUTCOME_PATIENCE: Duration = Duration::from_secs(2);
const OUTCOME_LOOKS: u32 = 400;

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
    Json(report::state(&site.engine.state(), &site.traffic, &site.audience.title))
}

pub(super) async fn stats(State(site): State<Arc<Site>>) -> Json<Stats> {
    Json(site.engine.stats())
}

pub(super) async fn command(
    State(site): State<Arc<Site>>,
    Extension(role): Extension<Role>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    role.require(Role::Operate)?;
    let unread = |cause: BytesRejection| {
        Refusal::new(cause.status(), format!("the body is broken off or past the limit of {LARGEST_BODY} bytes"))
    };
    let request: CommandRequest = serde_json::from_slice(&body.map_err(unread)?)
        .map_err(|cause| invalid(format!("it is not a command: {cause}")))?;
    if request.expires.is_some_and(|expires| unix_time() > expires) {
        return Err(Refusal::new(StatusCode::GONE, "it has expired on its way"));
    }
    let handle = site.engine.submit(request.to_command()?)?;
    let location = [(header::LOCATION, format!("/api/v1/commands/{}", handle.outcome().id))];
    // In a cluster, a command counts once the servers have stored it.
    if !request.wait && !handle.is_relayed() {
        return Ok((StatusCode::NO_CONTENT, location).into_response());
    }
    let is_answered = || handle.outcome().is_known() || (!request.wait && handle.is_stored());
    for _ in (0..OUTCOME_LOOKS).take_while(|_| !is_answered()) {
        tokio::time::sleep(OUTCOME_PATIENCE / OUTCOME_LOOKS).await;
    }
    let outcome = handle.outcome();
    match outcome.state {
        _ if request.wait => Ok((location, Json(outcome)).into_response()),
        _ if handle.is_stored() => Ok((StatusCode::NO_CONTENT, location).into_response()),
        OutcomeState::Refused => Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, outcome)),
        _ => Ok((StatusCode::ACCEPTED, location).into_response()),
    }
}

pub(super) async fn outcome(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Result<Json<Outcome>, Refusal> {
    let handle = id.parse().ok().and_then(|id| site.engine.submitted(id));
    handle
        .map(|handle| Json(handle.outcome()))
        .ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is no such command among the latest 4096"))
}
