//! Flow on the CPU: one search for each pair of pictures, and then a warp for each phase between them.

mod field;
mod flow;
mod guess;
mod interpolator;
mod pair;
mod patch;
mod plane;
mod pyramid;
mod search;
mod still;
mod warp;

pub use interpolator::Interpolator;
