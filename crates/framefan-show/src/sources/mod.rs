//! From what a user types to a source.

mod inputs;
mod multiviewer;
mod options;
mod pack;
mod show;
mod table;

pub(crate) use options::check_closely;
pub use {
    multiviewer::Multiviewer,
    options::{Options, check, is_show, open, review},
    pack::pack,
};
