//! Removing an output waits for the render thread, which the server's one thread must never do.

use framefan::{Engine, OutputId, Result};
use std::{
    sync::{
        Arc,
        mpsc::{Sender, channel},
    },
    thread::{self, JoinHandle},
};

#[derive(Clone)]
pub(super) struct OutputRemover(Sender<OutputId>);

/// Dropping it has the output removed.
pub(super) struct OutputGuard(OutputId, OutputRemover);

impl OutputRemover {
    /// The thread ends with the last remover and guard.
    pub(super) fn start(engine: Arc<Engine>) -> Result<(Self, JoinHandle<()>)> {
        let (sender, ended) = channel();
        let thread = crate::base::spawn("framefan-remover", move || {
            while let Ok(first) = ended.recv() {
                // Together, or a hundred pages would take a hundred frames to go.
                thread::scope(|scope| {
                    for id in [first].into_iter().chain(ended.try_iter()) {
                        let engine = &engine;
                        let remove = move || drop(engine.remove(id));
                        if thread::Builder::new().spawn_scoped(scope, remove).is_err() {
                            remove();
                        }
                    }
                });
            }
        })?;
        Ok((Self(sender), thread))
    }

    pub(super) fn guard(&self, id: OutputId) -> OutputGuard {
        OutputGuard(id, self.clone())
    }
}

impl Drop for OutputGuard {
    fn drop(&mut self) {
        self.1.0.send(self.0).ok();
    }
}
