//! One search for each pair of pictures, and then a warp for each phase between them.

mod field;
mod guess;
mod motion;
mod pair;
mod patch;
mod picture;
mod plane;
mod pyramid;
mod search;
mod still;
mod warp;

pub use {
    motion::Finder,
    pair::{Between, Motion},
    picture::{Picture, join_channels},
};
