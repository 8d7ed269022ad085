//! Joins sources to sinks: on the engine's own thread, in an application's loop, or offline.

mod distributor;
mod fanout;
mod handle;
mod health_tracker;
mod ids;
mod message;
mod monitor;
mod output;
mod player;
mod profile;
mod recorder;
mod render_loop;
mod renderer;
pub mod replica;
mod replica_handle;
mod settings;
mod show_time;
mod stats;
mod status;
#[cfg(test)]
mod tests;
mod view;
mod viewer;

pub use {
    fanout::Fanout,
    handle::{CanvasHandle, Engine},
    ids::{CanvasId, OutputId},
    monitor::Reporter,
    output::Output,
    profile::{RungCost, Sample, profile, profile_smoothing},
    recorder::RecorderHandle,
    renderer::Renderer,
    replica_handle::Replica,
    settings::Settings,
    stats::{OutputStats, Stats},
    view::View,
    viewer::Viewer,
};
