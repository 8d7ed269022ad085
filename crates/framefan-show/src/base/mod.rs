//! What every kind of source needs: how it is opened, threads, files and text.

pub(crate) mod compiler;
mod error;
pub(crate) mod numbered;
mod opener;
mod password;
pub(crate) mod text;
mod thread;
pub(crate) mod watch;
mod whole_file;

pub use {error::panic_is_handled, whole_file::WholeFile};
pub(crate) use {
    error::{handle_panic, unplayable},
    opener::{Claim, Opener, Openers, Request, Waiting, check_file, has_extension, is_url},
    password::{scrub, without_secrets},
    thread::{Opening, is_cancelled, spawn},
};

/// Where `render`'s calendar starts, so that it is the same on every run.
pub(crate) const OFFLINE_DATE: jiff::civil::DateTime = jiff::civil::DateTime::constant(2000, 1, 1, 12, 0, 0, 0);
