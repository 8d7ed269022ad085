use std::{
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// The result of anything in Framefan that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is malformed or past a limit.
    Invalid,
    /// No adapter fits, or the GPU failed.
    Gpu,
    /// A window or its display cannot be used.
    Display,
    /// A source cannot be opened, advanced or drawn.
    Source,
    /// The output was removed, or belongs to another engine.
    UnknownOutput,
    /// The operating system refused memory, a thread or a file.
    System,
    /// A name is in use, or the other process cannot be understood.
    Sharing,
    /// A live source is sending nothing. Its pictures return by themselves when it does.
    NoSignal,
}

impl Error {
    /// An error of `kind` that displays as `message`.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// What failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Runs `work`. If that panics, it fails with an error of `kind` that reads `what: the panic's message`.
    pub fn catch_panic<T>(kind: ErrorKind, what: &str, work: impl FnOnce() -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
            Self::new(kind, format!("{what}: {}", text.unwrap_or("no message")))
        })
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn gpu(cause: impl Display) -> Self {
        Self::new(ErrorKind::Gpu, format!("the GPU failed: {cause}"))
    }

    pub(crate) fn display(cause: impl Display) -> Self {
        Self::new(ErrorKind::Display, format!("cannot show in the window: {cause}"))
    }
}
