//! A show as one node of a cluster plays it.

use super::{
    confinement::{Confinement, Permission},
    options::Options,
};
use crate::timeline::{Destination, ShowFile};
use framefan::{AnySource, Error, ErrorKind, Result, replica::Outputs};
use std::path::Path;

/// A published show that is open.
pub struct Published {
    /// Its timeline.
    pub source: AnySource,
    /// With only this node's outputs.
    pub show_file: ShowFile,
    /// Those of all nodes.
    pub outputs: Outputs,
}

impl Published {
    /// Opens a show that lies at the top of a folder of its own. It fails if that reaches beyond the folder and
    /// beyond what is `allowed`. Whatever it records goes into `recordings`.
    pub fn open(path: &Path, node: &str, allowed: &[Permission], recordings: &Path) -> Result<Self> {
        let refuse = |cause: String| Error::new(ErrorKind::Source, cause);
        let mut confinement = Confinement::new(&path.with_file_name(""), allowed)?;
        confinement.file(path).map_err(refuse)?;
        let (source, whole) = Options::new().wait_for_streams(false).open_with_file(path)?;
        let whole = whole.ok_or_else(|| refuse(format!("{} is not a show file", path.display())))?;
        if whole.controls()[1].is_some() {
            return Err(refuse("a cluster has a clock of its own, so its show cannot have `timecode`".to_owned()));
        }
        let mut outputs = Outputs::default();
        for placement in whole.placements() {
            if let Destination::Recording(recording) = &placement.destination {
                outputs.add_recorder(&placement.name, recording.is_stream(), !recording.is_armed());
                if placement.is_on(node) {
                    confinement
                        .require(Permission::Recording, format!("output '{}'", placement.name))
                        .map_err(refuse)?;
                    std::fs::create_dir_all(recordings)
                        .map_err(|cause| refuse(format!("cannot create {}: {cause}", recordings.display())))?;
                }
            }
            outputs.add(&placement.name, whole.canvas(), placement.mapping, placement.calibration);
        }
        Ok(Self { source, show_file: whole.for_node(node, recordings, allowed.contains(&Permission::Midi)), outputs })
    }
}
