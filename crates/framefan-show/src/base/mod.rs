//! What every kind of source needs: how it is opened, threads, files and text.

mod calendar;
mod chain;
pub(crate) mod compiler;
pub(crate) mod confined;
mod error;
mod loading;
mod look;
pub(crate) mod numbered;
mod opener;
mod password;
mod schedule;
pub(crate) mod text;
mod thread;
pub(crate) mod timecode;
pub(crate) mod watch;
mod whole_file;

pub(crate) use {
    calendar::{OFFLINE_DATE, WEEKDAYS, calendar},
    chain::Chain,
    error::{handle_panic, unplayable},
    loading::{FAILED_LENGTH, assign, discard, expect_size, expected_size, make_ready},
    look::Look,
    opener::{
        Claim, Opener, Openers, Request, Waiting, after_scheme, check_file, check_source, has_extension, is_feed,
        is_url,
    },
    password::{scrub, without_key, without_secrets},
    schedule::Schedule,
    thread::{Opening, is_cancelled, spawn},
};
pub use {error::panic_is_handled, whole_file::WholeFile};
