use serde::Serialize;
use std::fmt;

/// How a live stream is doing. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StreamState {
    /// It has been opened, and its first picture is awaited.
    Connecting,
    /// Pictures are coming.
    Live,
    /// The connection stands, but pictures have stopped.
    Frozen,
    /// There is no connection. It is tried again by itself.
    Down,
}

/// One of the [`streams`](crate::streams).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StreamStatus {
    /// Its URL, with no user, password or query.
    pub name: String,
    /// How it is doing.
    pub state: StreamState,
    /// Since when, in seconds since 1970.
    pub since: f64,
    /// Why it is frozen or down.
    pub cause: Option<String>,
}

impl StreamState {
    /// Every state.
    pub const ALL: &[Self] = &[Self::Connecting, Self::Live, Self::Frozen, Self::Down];
}

impl fmt::Display for StreamState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Connecting => "connecting",
            Self::Live => "live",
            Self::Frozen => "frozen",
            Self::Down => "down",
        })
    }
}
