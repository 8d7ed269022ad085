//! From what a user types to a source.

mod options;
mod show;
mod table;

pub use options::{Options, check, is_show, open, review};
