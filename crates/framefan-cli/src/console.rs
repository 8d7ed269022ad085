//! Printing, and the end of the process.

use std::io::Write;

/// Unlike `println!`, it does not panic when the reader has gone, as after `| head`.
pub(crate) fn print(text: &str) {
    writeln!(std::io::stdout(), "{}", text.trim_end()).ok();
}

/// Skips the driver's exit handlers, which crash a thread that is still compiling or copying in it.
#[cfg_attr(unix, allow(unsafe_code, reason = "std has no exit without handlers"))]
pub(crate) fn leave(status: i32) -> ! {
    // SAFETY: it has no precondition.
    #[cfg(unix)]
    unsafe {
        libc::_exit(status)
    }
    // Windows ends the other threads first.
    #[cfg(not(unix))]
    std::process::exit(status)
}

/// Has `last_words` called if a library ends the process.
#[cfg_attr(unix, allow(unsafe_code, reason = "std has no such call"))]
#[cfg_attr(not(unix), allow(unused_variables, reason = "only Xlib does that"))]
pub(crate) fn at_exit(last_words: extern "C" fn()) {
    // SAFETY: it has no precondition.
    #[cfg(unix)]
    unsafe {
        libc::atexit(last_words)
    };
}
