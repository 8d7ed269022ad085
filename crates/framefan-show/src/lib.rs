//! What Framefan plays, and running it: built-in scenes, images, video, shaders and show files.
//!
//! [`open`] turns what a user types into a source for a [`framefan::Engine`] or a
//! [`framefan::Renderer`]. [`run`] also gives it its windows, monitors and senders. Video needs
//! `ffmpeg` and `ffprobe`, 5.1 or later, on the `PATH`.

mod base;
mod hud;
mod layers;
mod media;
#[doc(hidden)]
pub mod page;
mod preflight;
mod runner;
mod scenes;
mod shader;
mod sources;
#[doc(hidden)]
pub mod studio;
mod text;
pub mod timeline;

pub use {
    base::{WholeFile, panic_is_handled},
    hud::Hud,
    layers::Grid,
    media::{
        Codec, Recorder, Recording, RunningRecording, StreamState, StreamStatus, cameras, projector,
        stop_child_processes, streams,
    },
    preflight::Preflight,
    runner::{Controls, Monitor, PlayLog, Resume, Runner, RunningControls, RunningShow, midi_inputs, monitors, run},
    sources::{Multiviewer, Options, Permission, check, open, pack},
};

#[doc(hidden)]
pub use {
    media::web::is_page,
    sources::{Packed, Published, gather, is_show, review},
    timeline::outputs::check_node_name,
    timeline::review::Review,
};
