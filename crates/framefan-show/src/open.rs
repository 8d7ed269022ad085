use crate::{
    scenes::{Clock, Nebula, Testcard},
    still::Still,
    unplayable,
    video::{Input, Video},
};
use framefan::{AnySource, Result};
use std::{ffi::OsStr, io::ErrorKind::NotFound, path::Path};

/// Opens `nebula`, `clock`, `testcard`, a stream URL, or the path of a video or an image.
///
/// It blocks until the first picture is at hand, so a source that cannot be played fails here.
pub fn open(source: impl AsRef<OsStr>) -> Result<AnySource> {
    let (path, text) = (Path::new(source.as_ref()), source.as_ref().to_string_lossy());
    match text.to_ascii_lowercase().as_str() {
        "nebula" => Ok(Nebula.into()),
        "clock" => Ok(Clock.into()),
        "testcard" => Ok(Testcard.into()),
        _ if is_url(&text) => Video::open(Input::Url(text.into_owned())).map(Into::into),
        _ => open_file(path),
    }
}

fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(char::is_alphanumeric))
}

fn open_file(path: &Path) -> Result<AnySource> {
    check_file(path)?;
    match Still::open(path)? {
        Some(still) => Ok(still.into()),
        None => Video::open(Input::File(path.to_owned())).map(Into::into),
    }
}

/// Reading a pipe or a device could block for ever, so only plain files pass.
fn check_file(path: &Path) -> Result<()> {
    let cause = match path.metadata() {
        Err(error) if error.kind() == NotFound => {
            "there is no such file. Check the path, or name a built-in scene: nebula, clock or testcard".to_owned()
        }
        Err(error) => error.to_string(),
        Ok(found) if found.is_dir() => "it is a folder. Name a file in it".to_owned(),
        Ok(found) if !found.is_file() => "it is not a plain file".to_owned(),
        Ok(found) if found.len() == 0 => "the file is empty. Copy or export it again".to_owned(),
        Ok(_) => return Ok(()),
    };
    Err(unplayable(path.display(), cause))
}
