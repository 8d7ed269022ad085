//! Several pictures made into one.

mod dissolve;

pub use dissolve::Dissolve;
