//! What keys, HTTP, OSC and the C ABI all send to an engine, and read from it.

mod adjustment;
mod command;
mod easing;
mod health;
mod navigation;
mod outcome;
mod parameter;
mod state;

pub use {
    adjustment::Adjustment,
    command::{Command, CommandForm},
    easing::Easing,
    health::{Health, HealthEntry, HealthState, Subject},
    navigation::Navigation,
    outcome::{CommandHandle, Outcome, OutcomeState},
    parameter::{Parameter, ParameterKind},
    state::{Edge, Graph, Incident, OnAir, RecorderState, State, Timeline},
};
pub(crate) use {
    adjustment::{Adjustable, Alignment},
    command::Action,
    state::unix_time,
};
