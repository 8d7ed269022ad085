//! The benchmark's dealings with its user.

use framefan::{Error, ErrorKind};
use std::{
    io::Write,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes the benchmark end soon, and report what it has.
pub fn interrupt() {
    IS_INTERRUPTED.store(true, SeqCst);
}

pub(crate) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(SeqCst)
}

/// Unlike `println!`, it does not panic when the reader has gone.
pub(crate) fn print(line: &str) {
    writeln!(std::io::stdout(), "{}", line.trim_end()).ok();
}

/// The arguments do not go together.
pub(crate) fn wrong_call(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
