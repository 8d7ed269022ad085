//! The show's state, as the API and the console give it.

use crate::traffic::Traffic;
use framefan::State;
use serde_json::{Value, json};

/// `title` is the source's name.
pub(crate) fn state(state: &State, traffic: &Traffic, title: &str) -> Value {
    let mut errors = traffic.recent_osc_refusals();
    errors.extend(state.errors.iter().map(|error| (error.unix_time, error.message.clone())));
    errors.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut told = json!(state);
    told["errors"] = errors.into_iter().map(|(time, text)| json!({ "unix_time": time, "message": text })).collect();
    told["streams"] = json!(framefan_show::streams());
    told["source"] = json!(title);
    told["failure"] = json!(state.health.failure().map(|entry| &entry.cause));
    told
}
