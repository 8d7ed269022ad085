//! Renders a GPU picture once and shows it evenly in any number of windows.
//!
//! - Implement [`Source`], or push frames into a [`LiveInput`], and start an [`Engine`], which draws
//!   on a thread of its own. Add and remove [`Output`]s and canvases while it runs, and read its [`Stats`].
//! - An application that owns its device and loop hands textures to a [`Fanout`] instead.
//! - [`share`] passes frames to other processes.
//! - A [`Renderer`] draws the same frames into memory, with no display and no clock.
//!
//! Sizes are physical pixels. Pictures are in linear light with premultiplied alpha.

mod compose;
mod core;
mod display;
mod engine;
mod gpu;
pub mod share;
mod sink;
mod smooth;
mod sound;
mod source;

/// The picture inside a window that belongs to another toolkit or process.
///
/// A [`View`](child::View) is a child window of the engine's own in such a [`Parent`](child::Parent). The host's UI
/// thread has no part in showing it, and mouse and keyboard go to the host as if it were not there.
pub mod child {
    pub use crate::{display::child::Parent, engine::View};
}

#[cfg(windows)]
pub use display::monitor_refresh;
#[doc(hidden)]
pub use {
    self::core::CommandRequest,
    engine::{RecorderHandle, Replica, RungCost, profile_smoothing, replica},
    smooth::Interpolator,
    sound::SoundTap,
};
pub use {
    self::core::{
        Adjustment, Calibration, ClusterState, Command, CommandForm, CommandHandle, Easing, Edge, Error, ErrorKind,
        Figures, Fit, Graph, Health, HealthEntry, HealthState, Incident, ListedCue, Lut, Mapping, Mask, Matrix, Mesh,
        Navigation, NodeState, OnAir, Outcome, OutcomeState, Parameter, ParameterKind, ParseRateError, Pattern,
        PixelFormat, PixelPool, Pixels, Playhead, Primaries, Rate, RecorderState, Result, Siting, Size, Spread, State,
        Subject, Subsampling, Timeline, Transfer, YuvFormat,
    },
    compose::{BlendMode, Compositor, Dissolve, Layer, LayerSettings},
    engine::{
        CanvasHandle, CanvasId, Engine, Fanout, Output, OutputId, OutputStats, Renderer, Reporter, Sample, Settings,
        Stats, Viewer, profile,
    },
    gpu::{Adapter, Gpu, PerDevice, render},
    sink::Route,
    smooth::{Smoothing, SmoothingStats},
    sound::{SoundDevice, SoundSettings, sound_devices},
    source::{
        AnySource, Frame, LiveInput, NestedSource, NestedTexture, Picture, Pointer, Sound, SoundSample, SoundTrack,
        Source, SourceInfo, Step, VideoFrame,
    },
};
pub use {raw_window_handle, wgpu};
