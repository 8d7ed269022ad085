//! Ctrl-C and termination requests.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

/// `timeout` signals the process and then its group, which is one request.
const SAME_REQUEST: Duration = Duration::from_millis(500);

static REQUESTED_AT: OnceLock<Instant> = OnceLock::new();

pub(crate) fn install() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if REQUESTED_AT.get_or_init(Instant::now).elapsed() > SAME_REQUEST {
            // Asked twice: something is stuck, and the user wants out.
            crate::console::leave(1);
        }
        framefan_bench::interrupt();
        framefan_show::stop_child_processes();
    })?)
}

pub(crate) fn requested() -> bool {
    REQUESTED_AT.get().is_some()
}
