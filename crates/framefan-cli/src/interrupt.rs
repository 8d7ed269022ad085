//! Ctrl-C and termination requests.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

static REQUESTED: AtomicBool = AtomicBool::new(false);

pub(crate) fn install() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if REQUESTED.swap(true, SeqCst) {
            // Asked twice: something is stuck, and the user wants out.
            crate::console::leave(1);
        }
        framefan_bench::interrupt();
        framefan_show::stop_child_processes();
    })?)
}

pub(crate) fn requested() -> bool {
    REQUESTED.load(SeqCst)
}
