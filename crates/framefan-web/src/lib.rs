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

mod address;
mod allowance;
mod http;
mod osc;
mod pages;
mod remote;
mod server;
mod traffic;

pub use {address::parse_address, remote::Remote, server::Server};

use framefan::{Error, ErrorKind, Result};

/// No lock here guards a half-made change, so a panic elsewhere need not spread.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<std::thread::JoinHandle<()>> {
    let thread = std::thread::Builder::new().name(name.to_owned()).spawn(work);
    thread.map_err(|cause| Error::new(ErrorKind::System, format!("cannot start a thread: {cause}")))
}

/// Property tests give the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
