//! Puts a running [`framefan::Engine`] on the network: browser viewers, an operator console, an
//! HTTP API and OSC control.
//!
//! ```no_run
//! # use framefan::{Engine, Gpu, Settings};
//! # use std::sync::Arc;
//! let engine = Arc::new(Engine::start(&Gpu::open()?, framefan_show::open("nebula")?, Settings::new())?);
//! let remote = framefan_web::Remote::new().web(framefan_web::parse_address("8080")?).source("nebula");
//! let server = remote.start(&engine)?; // Serves until it is dropped.
//! # Ok::<(), framefan::Error>(())
//! ```

mod access;
mod address;
mod allowance;
mod base;
mod connection;
mod http;
mod osc;
mod pages;
mod refusal;
mod remote;
mod report;
mod server;
mod traffic;

pub use {address::parse_address, remote::Remote, server::Server};
