use framefan::{Error, ErrorKind, Result};
use std::{
    fmt::Display,
    path::{Path, PathBuf},
};
use tempfile::TempPath;

/// A file that is written under another name and takes its place only when complete, so that a
/// failure leaves what was there. Dropping it unfinished removes the draft.
#[derive(Debug)]
pub struct WholeFile {
    draft: TempPath,
    path: PathBuf,
}

impl WholeFile {
    /// Starts the draft, which shows at once whether `path` can be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let named = path.as_ref();
        // Through a link, it is the linked file that gets replaced.
        let path =
            named.canonicalize().or_else(|_| std::path::absolute(named)).map_err(|cause| unwritable(named, cause))?;
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return Err(unwritable(named, "it is a folder or a device. Name a plain file"));
        }
        let folder = path.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| unwritable(named, "its folder does not exist. Create that first"))?;
        let suffix = format!(".{}", named.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase());
        let draft = tempfile::Builder::new().prefix(".framefan-").suffix(&suffix).make_in(folder, |draft| {
            let file = std::fs::File::create_new(draft)?;
            existing.iter().try_for_each(|found| file.set_permissions(found.permissions()))
        });
        Ok(Self { draft: draft.map_err(|cause| unwritable(named, cause.kind()))?.into_temp_path(), path })
    }

    /// Writes `bytes` as the whole content, and puts the file in place.
    pub fn write(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        std::fs::write(&self.draft, bytes).map_err(|cause| self.error(cause))?;
        self.finish()
    }

    /// Where to write. It has the final name's extension.
    pub(crate) fn draft(&self) -> &Path {
        &self.draft
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.draft.persist(&self.path).map_err(|cause| unwritable(&self.path, cause.error))
    }

    pub(crate) fn error(&self, cause: impl Display) -> Error {
        let draft = self.draft.display().to_string();
        let path = self.path.display().to_string();
        unwritable(&self.path, cause.to_string().replace(&draft, &path))
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::new(ErrorKind::System, format!("cannot write {}: {cause}", path.display()))
}
