//! The HTTP API, the pages' sockets and OSC, over real sockets on loopback. The pages themselves
//! are tested in a browser by `scripts/test-web`.

mod api;
pub(crate) mod client;
mod editing;
mod flags;
mod guards;
mod osc;
mod pages;
mod snapshots;
mod switcher;

use super::{xvfb::Xvfb, *};
use client::{Client, Page};
use serde_json::{Value, json};
use switcher::{AWKWARD, Served};

/// The address that the log gives after `scheme`.
pub(crate) fn announced(show: &Running, scheme: &str) -> std::net::SocketAddr {
    let read = || show.printed().split_once(scheme)?.1.split_once(['/', '\n'])?.0.parse().ok();
    eventually(|| read().is_some());
    read().unwrap()
}

/// Starts `show` with its API.
pub(crate) fn show(x: &Xvfb, arguments: &str) -> (Running, Client) {
    let show = x.framefan(&format!("show {arguments} --web 127.0.0.1:0"));
    let client = Client(announced(&show, "http://"));
    (show, client)
}

/// Starts `command`, with its API.
pub(crate) fn served(command: &mut std::process::Command) -> (Running, Client) {
    let show = Running::start(command.args(["--web", "127.0.0.1:0"]));
    let client = Client(announced(&show, "http://"));
    (show, client)
}

/// Waits until a show that has its API is healthy, and ends it.
#[track_caller]
pub(crate) fn ends_well(show: Running) -> String {
    let client = Client(announced(&show, "http://"));
    eventually(|| client.get("/health").status == 200);
    show.interrupt()
}
