use super::{Adjustment, ClusterState, Health, Parameter};
use serde::Serialize;
use std::{sync::Arc, time::SystemTime};

const KEPT_ERRORS: usize = 20;

/// A show as it stands. Times are in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    /// The show's time.
    pub time: f64,
    /// That of a source that has one and is no timeline. It may loop.
    pub length: Option<f64>,
    /// Whether the time stands still.
    pub paused: bool,
    /// How fast it runs, once a command has changed that from 1.
    pub rate: Option<f64>,
    /// Of the sound, from 0 to 1.
    pub volume: f64,
    /// The peaks of the sound on the left and on the right, after the volume. They fall by 20 dB a second.
    pub levels: [f64; 2],
    /// Whether all outputs are black.
    pub blackout: bool,
    /// The outputs that are black by themselves.
    pub blackout_outputs: Vec<String>,
    /// Whether all outputs hold their picture while the show goes on.
    pub frozen: bool,
    /// The outputs that do so by themselves.
    pub frozen_outputs: Vec<String>,
    /// What commands have changed about how outputs are lined up, the oldest first.
    pub adjustments: Arc<Vec<Adjustment>>,
    /// The outputs that record or stream.
    pub recorders: Vec<RecorderState>,
    /// The source's parameters, or a timeline's current clip's.
    pub parameters: Vec<Parameter>,
    /// Present if the source is a timeline.
    pub timeline: Option<Timeline>,
    /// Present if the engine is a node of a cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<Arc<ClusterState>>,
    /// How each source, output and edit is doing.
    pub health: Health,
    /// The latest twenty, oldest first. An engine lists the problems that are open, and what has
    /// happened once within the last minute.
    pub errors: Vec<Incident>,
}

/// An output that records or streams. What is wrong with it is in the [`Health`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RecorderState {
    /// Its name, as commands give it.
    pub name: String,
    /// Whether `stream` starts and stops it, and not `record`.
    pub is_stream: bool,
    /// Whether it is meant to be running.
    pub is_on: bool,
    /// The name of the file that it writes, or wrote last.
    pub file: Option<String>,
}

/// Where a timeline stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The clip on air. In a transition, it is the incoming one.
    pub clip: String,
    /// That clip's own time, in seconds.
    pub clip_time: f64,
    /// The time at which it counts as ended, if it has one.
    pub clip_length: Option<f64>,
    /// The outgoing clip, during a transition.
    pub previous: Option<String>,
    /// How far the transition has come, from 0 to 1. It is 1 outside one.
    pub progress: f64,
    /// The show's time at which this visit to the clip began.
    pub entered: f64,
    /// Whether a fallback stands in for the clip.
    pub is_fallback: bool,
    /// The cues that wait, in their order.
    pub waiting: Vec<String>,
    /// The latest cue of its cue list that has fired.
    pub cue: Option<String>,
    /// The one that `next` fires.
    pub standby: Option<String>,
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
    /// The names of the links' cues.
    pub cues: Vec<String>,
    /// What `next` goes through.
    pub cue_list: Vec<ListedCue>,
}

/// A cue of a [`Graph`]'s cue list.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ListedCue {
    /// What `standby` calls it.
    pub name: String,
    /// The clip that it goes to, unless it only sets state.
    pub clip: Option<String>,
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
    /// The cue that it needs, if any.
    pub cue: Option<String>,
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

/// What the main canvas has shown since some time, from [`Engine::on_air`](crate::Engine::on_air).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OnAir {
    /// When it began.
    pub since: SystemTime,
    /// A timeline's clip.
    pub clip: Option<String>,
    /// Whether a fallback stands in, or the source fails.
    pub is_failing: bool,
    /// Whether all outputs are black.
    pub is_black: bool,
    /// Whether the show is paused, or all outputs are frozen.
    pub is_held: bool,
}

pub(crate) fn unix_time(time: SystemTime) -> f64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

impl State {
    pub(crate) fn record(&mut self, message: impl ToString, unix_time: f64) {
        self.errors.drain(..self.errors.len().saturating_sub(KEPT_ERRORS - 1));
        self.errors.push(Incident { unix_time, message: message.to_string() });
    }
}
