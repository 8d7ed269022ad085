//! What keys, HTTP, OSC and the C ABI all send to an engine, and read from it.

mod command;
mod parameter;
mod state;

pub(crate) use command::Action;
pub use {
    command::{Command, CommandForm},
    parameter::{Parameter, ParameterKind},
    state::{Edge, Graph, Incident, State, Timeline},
};
