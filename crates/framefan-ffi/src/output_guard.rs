use crate::{engine::Engine, engine::running, status::Outcome};
use framefan::{Output, OutputId};
use std::sync::Arc;

/// An output that is removed from its engine when this is dropped.
pub(crate) struct OutputGuard(Arc<framefan::Engine>, OutputId);

impl OutputGuard {
    pub(crate) fn new(engine: Engine, output: Output) -> Outcome<Self> {
        let engine = running(engine)?;
        let id = engine.add(output)?;
        Ok(Self(engine, id))
    }
}

impl Drop for OutputGuard {
    fn drop(&mut self) {
        self.0.remove(self.1).ok();
    }
}
