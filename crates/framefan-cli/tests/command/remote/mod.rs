//! The HTTP API, the pages' sockets and OSC, over real sockets on loopback. The pages themselves
//! are tested in a browser by `scripts/test-web`.

mod api;
mod client;
mod flags;
mod guards;
mod osc;
mod pages;
mod switcher;

use super::*;
use client::{Client, Page};
use serde_json::{Value, json};
use switcher::{AWKWARD, Served};
