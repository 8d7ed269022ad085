use super::error::unplayable;
use framefan::Result;
use std::{
    cell::RefCell,
    path::{Path, PathBuf},
};

const DEEPEST: usize = 8;

/// The show files that are open around a source, outermost first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chain(pub Vec<PathBuf>);

thread_local! {
    /// A show can also come back through a shader's input, which knows nothing of shows.
    static AROUND: RefCell<Chain> = RefCell::default();
}

impl Chain {
    /// The shows around whatever this thread is opening.
    pub(crate) fn here() -> Self {
        AROUND.with_borrow(Clone::clone)
    }

    pub(crate) fn around<T>(&self, open: impl FnOnce() -> T) -> T {
        let outer = AROUND.replace(self.clone());
        let opened = open();
        AROUND.set(outer);
        opened
    }

    pub(crate) fn enter(&self, path: &Path) -> Result<Self> {
        self.with(path).map_err(|cause| unplayable(path.display(), cause))
    }

    pub(crate) fn with(&self, path: &Path) -> Result<Self, String> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let chain = Self([&self.0[..], std::slice::from_ref(&path)].concat());
        let names = chain.0.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let names = names.collect::<Vec<_>>().join(" > ");
        match self.0.len() {
            _ if self.0.contains(&path) => Err(format!("the show includes itself: {names}")),
            DEEPEST.. => Err(format!("shows are nested past the limit of {DEEPEST}: {names}")),
            _ => Ok(chain),
        }
    }
}
