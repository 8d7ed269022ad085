//! Several pictures made into one.

mod compositor;
mod dissolve;
mod geometry;
mod history;
mod layer;
mod on_cpu;
mod on_gpu;
mod paint;
mod readbacks;
mod tile;

pub use {
    compositor::Compositor,
    dissolve::Dissolve,
    layer::{BlendMode, Layer, LayerSettings},
};
