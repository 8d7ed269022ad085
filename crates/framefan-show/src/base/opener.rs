//! The shape of the table that leads from a source's name to the code that opens it.

use super::{error::unplayable, numbered, password::without_secrets};
use framefan::{AnySource, Error, ErrorKind, Result, share::Timing};
use std::{
    ffi::{OsStr, OsString},
    fmt,
    hash::{Hash, Hasher},
    io::ErrorKind::NotFound,
    path::Path,
};

/// One kind of source.
pub(crate) struct Opener {
    pub claim: Claim,
    pub takes_settings: bool,
    /// It may block.
    pub open: fn(&Request<'_>) -> Result<AnySource>,
}

/// How a kind of source is told. Letter case never counts.
pub(crate) enum Claim {
    Name(&'static str),
    /// A prefix, with its colon.
    Scheme(&'static str),
    Url,
    /// A [pattern](numbered) that some files match.
    Numbered,
    Extension(&'static [&'static str]),
    Folder,
    /// It is asked about plain files only.
    Content(fn(&Path) -> bool),
}

pub(crate) struct Request<'a> {
    /// Without the scheme, if one has claimed it.
    pub name: &'a OsStr,
    pub settings: &'a [(String, OsString)],
    pub timing: Timing,
    pub waiting: Waiting,
    /// For the sources that this one is made of.
    pub openers: Openers,
}

/// What opening does about a stream that has sent no picture yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// It waits for one, and fails if none comes.
    #[default]
    ForPicture,
    /// It waits a moment, so as to know the size. After that, being down is a state of the source.
    Briefly,
}

/// The table. The first that claims a source opens it. Sources that hold others are handed it, so
/// that they need not know the kinds.
#[derive(Clone, Copy)]
pub(crate) struct Openers(pub &'static [Opener]);

impl Claim {
    fn is_for_files(&self) -> bool {
        matches!(self, Self::Folder | Self::Numbered | Self::Extension(_) | Self::Content(_))
    }

    fn covers(&self, source: &OsStr) -> bool {
        let text = source.to_string_lossy();
        match *self {
            Self::Name(name) => text.eq_ignore_ascii_case(name),
            Self::Scheme(scheme) => text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme)),
            Self::Url => is_url(&text),
            Self::Folder => Path::new(source).is_dir(),
            Self::Numbered => !numbered::files(source.as_ref()).is_empty(),
            Self::Extension(known) => has_extension(source.as_ref(), known),
            Self::Content(is_known) => check_file(source.as_ref()).is_ok() && is_known(source.as_ref()),
        }
    }
}

impl Openers {
    /// Whether a source names a file, and not a scene, a sender or a stream.
    pub(crate) fn is_file(self, source: &OsStr) -> bool {
        !self.0.iter().any(|opener| !opener.claim.is_for_files() && opener.claim.covers(source))
    }

    /// It blocks until the source's first picture is at hand.
    pub(crate) fn open(
        self,
        source: &OsStr,
        settings: &[(String, OsString)],
        timing: Timing,
        waiting: Waiting,
    ) -> Result<AnySource> {
        let is_file = self.is_file(source);
        let opener = self.0.iter().find(|opener| opener.claim.is_for_files() == is_file && opener.claim.covers(source));
        if let Some((name, _)) = settings.first().filter(|_| opener.is_none_or(|opener| !opener.takes_settings)) {
            let message = format!("'{name}' cannot be set; this kind of source has no parameters");
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        if is_file {
            check_source(source.as_ref())?;
        }
        let opener = opener.ok_or_else(|| unplayable(source.display(), "it is no kind of source that is known"))?;
        let text = source.to_string_lossy();
        let name = if let Claim::Scheme(scheme) = opener.claim { text[scheme.len()..].as_ref() } else { source };
        (opener.open)(&Request { name, settings, timing, waiting, openers: self })
    }
}

/// There is one table, so it makes no difference between the values that carry it.
impl PartialEq for Openers {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Openers {}

impl Hash for Openers {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Openers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Openers")
    }
}

pub(crate) fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(crate) fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(char::is_alphanumeric))
}

/// What follows `scheme` and its colon, in any letter case.
pub(crate) fn after_scheme<'a>(text: &'a str, scheme: &str) -> Option<&'a str> {
    text.split_once(':').filter(|(own, _)| own.eq_ignore_ascii_case(scheme)).map(|(_, rest)| rest)
}

/// Whether a source is one that may be down for a while, and comes back by itself.
pub(crate) fn is_feed(text: &str) -> bool {
    is_url(text) || ["camera", "screen", "web"].iter().any(|scheme| after_scheme(text, scheme).is_some())
}

fn has_backslash(path: &Path) -> bool {
    path.to_string_lossy().contains(|letter: char| letter.is_control() || (letter == '\\' && !cfg!(windows)))
}

/// As [`check_file`], but a folder and an empty playlist pass too.
pub(crate) fn check_source(path: &Path) -> Result<()> {
    if path.is_dir() || (path.is_file() && has_extension(path, &["m3u"])) { Ok(()) } else { check_file(path) }
}

/// Reading a pipe or a device could block for ever, so only plain files pass.
pub(crate) fn check_file(path: &Path) -> Result<()> {
    let cause = match path.metadata() {
        Err(_) if !numbered::files(path).is_empty() => return Ok(()),
        Err(_) if has_backslash(path) => { "there is no such file. The path has a backslash, or an escape such as \\n that one began; write / between folders".to_owned() }
Err(error) if error.kind() == NotFound => {
            "there is no such file. Check the path, or name a built-in scene: nebula, clock or testcard".to_owned()
        }
        Err(error) => error.to_string(),
        Ok(found) if found.is_dir() => "it is a folder. Name a file in it".to_owned(),
        Ok(found) if !found.is_file() => "it is not a plain file".to_owned(),
        Ok(found) if found.len() == 0 => "the file is empty. Copy or export it again".to_owned(),
        Ok(_) => return Ok(()),
    };
    Err(unplayable(without_secrets(&path.to_string_lossy()).replace(char::is_control, "\\"), cause))
}
