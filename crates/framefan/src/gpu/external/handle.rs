//! What the system knows a shared object by.

#[cfg(unix)]
pub(crate) type Handle = std::os::fd::OwnedFd;

/// A named object. The name works for as long as somebody keeps the object open.
#[cfg(windows)]
pub(crate) struct Handle {
    pub name: String,
    _keeper: Option<std::os::windows::io::OwnedHandle>,
}

#[cfg(windows)]
impl Handle {
    pub(crate) fn new(name: String, keeper: impl Into<Option<std::os::windows::io::OwnedHandle>>) -> Self {
        Self { name, _keeper: keeper.into() }
    }

    pub(crate) fn try_clone(&self) -> std::io::Result<Self> {
        Ok(Self::new(self.name.clone(), None))
    }
}

/// A name for a system object that no other has and that nobody can guess.
#[cfg(not(target_os = "linux"))]
pub(crate) fn fresh_name() -> String {
    use std::hash::{BuildHasher, RandomState};
    format!("framefan-{:016x}", RandomState::new().hash_one(std::process::id()))
}
