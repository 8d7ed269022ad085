//! From what a user types to a source.

pub(crate) mod confinement;
mod inputs;
mod multiviewer;
mod options;
mod pack;
mod published;
mod show;
pub(crate) mod table;

pub(crate) use options::check_closely;
pub use {
    confinement::Permission,
    multiviewer::Multiviewer,
    options::{Options, check, is_show, open, review},
    pack::{Packed, gather, pack},
    published::Published,
};
