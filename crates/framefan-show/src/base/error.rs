use framefan::{Error, ErrorKind, Result};
use std::{cell::Cell, fmt::Display};

thread_local! {
    static IS_HANDLED: Cell<bool> = const { Cell::new(false) };
}

/// For a panic hook: whether a panic on this thread is expected, as a shader compiler's is, and
/// comes back as an error. It then needs no report of its own.
pub fn panic_is_handled() -> bool {
    IS_HANDLED.get()
}

/// As [`Error::catch_panic`], for a library whose panics are its way of failing.
pub(crate) fn handle_panic<T>(kind: ErrorKind, what: &str, work: impl FnOnce() -> T) -> Result<T> {
    let outer = IS_HANDLED.replace(true);
    let outcome = Error::catch_panic(kind, what, work);
    IS_HANDLED.set(outer);
    outcome
}

/// The source that the user calls `name` cannot be played.
pub(crate) fn unplayable(name: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Source, format!("cannot play {name}: {cause}"))
}
