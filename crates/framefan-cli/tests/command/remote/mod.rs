//! The HTTP API, the pages' sockets and OSC, over real sockets on loopback. The pages themselves
//! are tested in a browser by `scripts/test-web`.

mod api;
pub(crate) mod client;
mod flags;
mod guards;
mod osc;
mod pages;
mod switcher;

use super::*;
use client::{Client, Page};
use serde_json::{Value, json};
use switcher::{AWKWARD, Served};

/// The address that the log gives after `scheme`.
pub(crate) fn announced(show: &Running, scheme: &str) -> std::net::SocketAddr {
    let read = || show.printed().split_once(scheme)?.1.split_once(['/', '\n'])?.0.parse().ok();
    eventually(|| read().is_some());
    read().unwrap()
}
