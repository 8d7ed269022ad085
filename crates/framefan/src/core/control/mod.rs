//! What keys, HTTP, OSC and the C ABI all send to an engine, and read from it.

mod action;
mod adjustment;
mod cluster;
mod command;
mod easing;
mod health;
mod navigation;
mod outcome;
mod parameter;
mod request;
mod resolve;
mod state;

pub(crate) use {
    action::Action,
    adjustment::{Adjustable, Alignment},
    resolve::Targets,
    state::unix_time,
};
pub use {
    adjustment::Adjustment,
    cluster::{ClusterState, NodeState},
    command::{Command, CommandForm},
    easing::Easing,
    health::{Health, HealthEntry, HealthState, Subject},
    navigation::Navigation,
    outcome::{CommandHandle, Outcome, OutcomeState},
    parameter::{Parameter, ParameterKind},
    request::CommandRequest,
    state::{Edge, Graph, Incident, ListedCue, OnAir, RecorderState, State, Timeline},
};
