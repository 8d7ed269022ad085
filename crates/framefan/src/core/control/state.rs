use super::Parameter;
use crate::core::Error;
use serde::Serialize;
use std::{sync::Arc, time::SystemTime};

const KEPT_ERRORS: usize = 20;

/// A show as it stands. Times are in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    /// The show's time.
    pub time: f64,
    /// Whether that stands still.
    pub paused: bool,
    /// Whether the outputs are black.
    pub blackout: bool,
    /// The source's parameters, or a timeline's current clip's.
    pub parameters: Vec<Parameter>,
    /// Present if the source is a timeline.
    pub timeline: Option<Timeline>,
    /// The latest twenty, oldest first.
    pub errors: Vec<Incident>,
}

/// Where a timeline stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The current clip. In a transition, it is the incoming one.
    pub clip: String,
    /// That clip's own time, in seconds.
    pub clip_time: f64,
    /// The outgoing clip, during a transition.
    pub previous: Option<String>,
    /// How far the transition has come, from 0 to 1. It is 1 outside one.
    pub progress: f64,
    /// All clips, links and cues.
    pub graph: Arc<Graph>,
}

/// A timeline's clips, links and cues.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Graph {
    /// The clips' names.
    pub clips: Vec<String>,
    /// In order of precedence.
    pub links: Vec<Edge>,
    /// The cues' names.
    pub cues: Vec<String>,
}

/// A link in a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// A clip's name, or `*` for every clip.
    pub from: String,
    /// A clip's name.
    pub to: String,
    /// What makes it fire, in words.
    pub label: String,
}

/// Something that went wrong in a running show.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// Seconds since 1970.
    pub unix_time: f64,
    /// The error's text.
    pub message: String,
}

impl State {
    pub(crate) fn record(&mut self, error: &Error) {
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        self.errors.drain(..self.errors.len().saturating_sub(KEPT_ERRORS - 1));
        self.errors.push(Incident { unix_time, message: error.to_string() });
    }
}
