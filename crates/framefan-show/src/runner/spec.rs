//! What is wanted of a show's outputs.

use crate::base::Look;
use framefan::{CanvasId, Engine, Route, Size, child::Parent};
use std::sync::Arc;

/// What the program asks for, beside a show file's own outputs.
#[derive(Clone, Debug, Default)]
pub(super) struct Wanted {
    pub windows: Option<usize>,
    pub fullscreen: Vec<String>,
    pub parent: Option<Parent>,
    pub size: Option<Size>,
    pub look: Look,
    pub route: Option<Route>,
}

/// An output that needs a window.
#[derive(Clone)]
pub(super) struct WindowSpec {
    pub name: String,
    /// Absent for the main one.
    pub canvas: Option<Arc<OwnCanvas>>,
    pub place: Place,
    pub look: Look,
    /// A show file's outputs wait for their monitors, and come back if they are destroyed.
    pub is_from_file: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Place {
    Monitor(String),
    Window(Tile),
}

/// A window, as one cell of a grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tile {
    pub size: Option<Size>,
    pub position: Option<[i32; 2]>,
    pub cell: [u32; 2],
    pub grid: Size,
    pub gap: [f64; 2],
}

/// The canvas of an output's own source. It is removed with the last output that holds it.
pub(super) struct OwnCanvas {
    pub engine: Arc<Engine>,
    pub id: CanvasId,
}

impl WindowSpec {
    /// Whether one window can serve both.
    pub(super) fn is_same_window(&self, other: &Self) -> bool {
        self.name == other.name && self.place == other.place
    }
}

pub(super) fn canvas_id(canvas: &Option<Arc<OwnCanvas>>) -> CanvasId {
    canvas.as_ref().map_or(CanvasId::MAIN, |own| own.id)
}

impl Drop for OwnCanvas {
    fn drop(&mut self) {
        self.engine.remove_canvas(self.id).unwrap_or_else(|error| tracing::warn!("{error}"));
    }
}
