use framefan::{Error, ErrorKind};
use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    fmt::Display,
};

/// How a call ended. The numbers never change.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It worked.
    Ok = 0,
    /// An argument is null, malformed, unknown or past a limit.
    InvalidArgument = 1,
    /// The handle was closed, is of another kind, or never was one.
    InvalidHandle = 2,
    /// No adapter fits, or the GPU failed.
    Gpu = 3,
    /// The window or its display cannot be used, or is gone.
    Display = 4,
    /// The source cannot be opened or drawn.
    Source = 5,
    /// The operating system refused memory, a thread or a file.
    System = 6,
    /// A sender's name is in use, or the other process cannot be understood.
    Sharing = 7,
    /// A live source is sending nothing. Its pictures return by themselves when it does.
    NoSignal = 8,
    /// What was waited for did not come in time.
    Timeout = 9,
    /// A fault in Framefan.
    Internal = 10,
}

pub(crate) struct Failure(Status, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

impl Failure {
    pub(crate) fn new(status: Status, text: impl Display) -> Self {
        Self(status, text.to_string())
    }

    pub(crate) fn invalid(text: impl Display) -> Self {
        Self::new(Status::InvalidArgument, text)
    }
}

impl From<framefan::Error> for Failure {
    fn from(error: framefan::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => Status::InvalidArgument,
            ErrorKind::UnknownOutput => Status::InvalidHandle,
            ErrorKind::Gpu => Status::Gpu,
            ErrorKind::Display => Status::Display,
            ErrorKind::Source => Status::Source,
            ErrorKind::System => Status::System,
            ErrorKind::Sharing => Status::Sharing,
            ErrorKind::NoSignal => Status::NoSignal,
            _ => Status::Internal,
        };
        Self::new(status, error)
    }
}

/// The body of every call that can fail. It turns errors and panics into a status and a text.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> Status {
    let outcome = Error::catch_panic(ErrorKind::System, "Framefan panicked", call)
        .unwrap_or_else(|error| Err(Failure::new(Status::Internal, error)));
    let Err(Failure(status, text)) = outcome else { return Status::Ok };
    // It is gone if the thread is ending.
    LAST_ERROR.try_with(|last| last.replace(CString::new(text.replace('\0', " ")).unwrap_or_default())).ok();
    status
}

/// The text of the calling thread's latest failure, or "". It is valid until that thread's next one.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// A status's lasting name, such as "invalid_handle", or "unknown". It is valid for ever.
///
/// Threads: never waits.
#[unsafe(no_mangle)]
pub extern "C" fn framefan_status_name(status: i32) -> *const c_char {
    let names = [
        (Status::Ok, c"ok"),
        (Status::InvalidArgument, c"invalid_argument"),
        (Status::InvalidHandle, c"invalid_handle"),
        (Status::Gpu, c"gpu"),
        (Status::Display, c"display"),
        (Status::Source, c"source"),
        (Status::System, c"system"),
        (Status::Sharing, c"sharing"),
        (Status::NoSignal, c"no_signal"),
        (Status::Timeout, c"timeout"),
        (Status::Internal, c"internal"),
    ];
    names.into_iter().find(|&(known, _)| known as i32 == status).map_or(c"unknown", |(_, name)| name).as_ptr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_text_for_its_thread_only() {
        assert_eq!(guard(|| panic!("out\0of luck")), Status::Internal);
        assert_eq!(LAST_ERROR.take().to_str(), Ok("Framefan panicked: out of luck"));
        std::thread::spawn(|| guard(|| Err(Failure::invalid("elsewhere")))).join().unwrap();
        assert!(LAST_ERROR.take().is_empty());
    }
}
