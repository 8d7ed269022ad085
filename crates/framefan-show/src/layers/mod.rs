//! Many sources on one canvas: stacks of layers, and grids of tiles.

mod captions;
mod cover;
mod grid;
mod input;
mod layer;
mod plan;
mod shared;
mod stack;
pub(crate) mod values;

pub use grid::Grid;
pub(crate) use {
    grid::{FOCUS, Tiling},
    input::InputPlan,
    plan::{Content, LayerPlan, StackPlan, TextPlan, title_of},
    shared::SharedInputs,
    stack::Stack,
};
