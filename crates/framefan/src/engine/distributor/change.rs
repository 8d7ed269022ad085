use super::output_state::{OutputChange, OutputState};
use crate::{
    core::Pixels,
    engine::{CanvasId, OutputId},
    source::Canvas,
};
use std::{collections::BTreeSet, sync::mpsc::Sender};

/// A request that the registry has checked, on its way to the distributor.
pub(crate) enum Change {
    AddCanvas(CanvasId, Box<Canvas>),
    RemoveCanvas(CanvasId),
    Add(OutputId, Box<OutputState>),
    /// The sender is dropped once all threads have let go of the windows.
    Remove(BTreeSet<OutputId>, Sender<()>),
    Adjust(OutputId, OutputChange),
    Overlay(CanvasId, Option<Pixels>),
    Pointer(OutputId, [f64; 2], bool),
}
