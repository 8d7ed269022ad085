use framefan::{Error, ErrorKind, Result};
use std::{
    fmt::Display,
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};
use tempfile::TempPath;

const DRAFT_PREFIX: &str = ".framefan-";
const RANDOM_LETTERS: usize = 6;

/// A file that is written under another name and takes its place only when complete, so that a
/// failure leaves what was there. Dropping it unfinished removes the draft.
#[derive(Debug)]
pub struct WholeFile {
    /// Open for as long as the draft is in use, which tells it from one that a killed run has left.
    claim: File,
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
        clear_drafts(folder);
        let suffix = format!(".{}", named.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase());
        let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).rand_bytes(RANDOM_LETTERS).suffix(&suffix).make_in(
            folder,
            |draft| {
                let file = claim(draft, true)?;
                existing.iter().try_for_each(|found| file.set_permissions(found.permissions())).map(|()| file)
            },
        );
        let (claim, draft) = draft.map_err(|cause| unwritable(named, cause.kind()))?.into_parts();
        Ok(Self { claim, draft, path })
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
        // A network disk may tell only now that it is full.
        self.claim.sync_all().map_err(|cause| self.error(cause))?;
        let _claim = for_moving(self.claim);
        self.draft.persist(&self.path).map_err(|cause| unwritable(&self.path, cause.error))
    }

    /// As [`finish`](Self::finish), under the first of `names` that no file has.
    pub(crate) fn finish_as_new(self, names: impl Iterator<Item = PathBuf>) -> Result<PathBuf> {
        self.claim.sync_all().map_err(|cause| self.error(cause))?;
        let _claim = for_moving(self.claim);
        let mut draft = self.draft;
        for name in names {
            match draft.persist_noclobber(&name) {
                Ok(()) => return Ok(name),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.path,
                Err(cause) => return Err(unwritable(&name, cause.error)),
            }
        }
        Err(unwritable(&self.path, "too many files have that name"))
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result<()> {
        io::Write::write_all(&mut self.claim, bytes).map_err(|cause| self.error(cause))
    }

    pub(crate) fn error(&self, cause: impl Display) -> Error {
        let draft = self.draft.display().to_string();
        let path = self.path.display().to_string();
        unwritable(&self.path, cause.to_string().replace(&draft, &path))
    }
}

/// Fails if another process has it. Windows's locks would keep FFmpeg out too, so there an open file only cannot be deleted.
fn claim(draft: &Path, is_new: bool) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 3 /* FILE_SHARE_READ | FILE_SHARE_WRITE */);
    let file = options.write(true).create_new(is_new).open(draft)?;
    match if cfg!(unix) { file.try_lock() } else { Ok(()) } {
        Err(cause) if !is_new => Err(cause.into()),
        // Another writer has cleared it before it was locked. This error makes tempfile try the next name.
        locked if matches!(locked, Err(TryLockError::WouldBlock)) || !draft.exists() => {
            Err(io::ErrorKind::AlreadyExists.into())
        }
        _ => Ok(file),
    }
}

/// The claim lasts until the draft is renamed or removed, except on Windows, where it would prevent that.
fn for_moving(claim: File) -> Option<File> {
    cfg!(unix).then_some(claim)
}

fn clear_drafts(folder: &Path) {
    let is_draft = |name: &str| {
        let random = name.strip_prefix(DRAFT_PREFIX).and_then(|rest| rest.split_once('.'));
        random.is_some_and(|(random, _)| {
            random.len() == RANDOM_LETTERS && random.chars().all(|letter| letter.is_ascii_alphanumeric())
        })
    };
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_plain = || entry.file_type().is_ok_and(|kind| kind.is_file());
        if entry.file_name().to_str().is_some_and(is_draft)
            && is_plain()
            && let Ok(_claim) = claim(&entry.path(), false).map(for_moving)
        {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::new(ErrorKind::System, format!("cannot write {}: {cause}", path.display()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn writers_in_one_folder_do_not_clear_each_others_drafts() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("stats.json");
        std::thread::scope(|scope| {
            let writer =
                scope.spawn(|| (0..200).try_for_each(|round| WholeFile::create(&path)?.write(round.to_string())));
            while !writer.is_finished() {
                clear_drafts(folder.path());
            }
            writer.join().unwrap().unwrap();
        });
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "199");
    }
}
