//! What every layer needs and no GPU has a part in: errors, sizes, commands, pixels, the clock and threads.

mod calibration;
pub(crate) mod clock;
mod control;
mod error;
mod geometry;
mod layout;
mod mapping;
mod pixels;
mod scale;
mod thread;

pub use {
    calibration::{Calibration, Lut, Mask, Mesh, Pattern},
    control::{
        Adjustment, ClusterState, Command, CommandForm, CommandHandle, CommandRequest, Easing, Edge, Graph, Health,
        HealthEntry, HealthState, Incident, ListedCue, Navigation, NodeState, OnAir, Outcome, OutcomeState, Parameter,
        ParameterKind, RecorderState, State, Subject, Timeline,
    },
    error::{Error, ErrorKind, Result},
    framefan_time::{Figures, ParseRateError, Playhead, Rate, Spread},
    geometry::Size,
    layout::Fit,
    mapping::Mapping,
    pixels::{Matrix, PixelFormat, PixelPool, Pixels, Primaries, Siting, Subsampling, Transfer, YuvFormat},
};
pub(crate) use {
    calibration::{MOST_POLYGON_POINTS, Stage, Table, Vertex},
    control::{Action, Adjustable, Alignment, Targets, unix_time},
    framefan_cpu::simd,
    geometry::Rect,
    layout::{Axis, Layout},
    pixels::{Bgra, Bitmap, BufferPool, Bytes, Light, Plane, RowScratch, Rows, WHITE_NITS, srgb},
    scale::Scaler,
    thread::{Waker, WorkerThread, spawn, yield_to_others},
};

#[cfg(target_os = "linux")]
pub(crate) use pixels::BitmapId;
