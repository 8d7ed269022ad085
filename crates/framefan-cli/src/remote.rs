//! `--web` and `--osc`.

use crate::args::SourceArgs;
use framefan::Engine;
use std::sync::Arc;

#[derive(clap::Args)]
pub(crate) struct RemoteArgs {}

impl RemoteArgs {
    /// Whether it is a reason to run with no window.
    pub(crate) fn is_wanted(&self) -> bool {
        false
    }

    /// It serves until the result is dropped.
    pub(crate) fn start(&self, _engine: &Arc<Engine>, _source: &SourceArgs) -> anyhow::Result<impl Sized + use<>> {
        Ok([(); 0])
    }
}
