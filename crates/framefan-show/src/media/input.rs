//! A file or a stream, as FFmpeg is told of it.

use std::{ffi::OsString, fmt, path::PathBuf};

#[derive(Clone, Debug)]
pub(crate) enum Input {
    File(PathBuf),
    Url(String),
}

impl Input {
    /// The prefix keeps a file's name from being read as an option or a protocol.
    pub(crate) fn argument(&self) -> OsString {
        match self {
            Self::File(path) => ["file:".as_ref(), path.as_os_str()].into_iter().collect(),
            Self::Url(url) => url.into(),
        }
    }

    /// FFmpeg's options for reading it.
    pub(super) fn arguments(&self) -> Vec<OsString> {
        let options: &[&str] = match self {
            Self::File(_) => &[],
            // The time-outs end FFmpeg even if we are killed before we can.
            Self::Url(url) if url.to_ascii_lowercase().starts_with("rtsp") => {
                &["-analyzeduration", "1M", "-timeout", "20M"]
            }
            Self::Url(_) => &["-analyzeduration", "1M", "-rw_timeout", "20M"],
        };
        options.iter().chain(&["-i"]).map(Into::into).chain([self.argument()]).collect()
    }

    /// An error, without FFmpeg's own repetition of the name, which may hold a password.
    pub(super) fn unplayable(&self, cause: impl fmt::Display) -> framefan::Error {
        let name = self.argument().to_string_lossy().into_owned();
        crate::base::unplayable(self, cause.to_string().replace(&format!("{name}: "), "").replace(&name, "it"))
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => match url.split_once("://").zip(url.rsplit_once('@')) {
                Some(((scheme, _), (_, after_password))) => write!(f, "{scheme}://{after_password}"),
                None => url.fmt(f),
            },
        }
    }
}
