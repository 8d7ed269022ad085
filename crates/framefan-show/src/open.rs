use crate::{
    scenes::{Clock, Nebula, Testcard},
    shader::{self, Shader, is_shader},
    still::Still,
    timeline::{self, Installation, is_show},
    unplayable,
    video::{Input, Video},
};
use framefan::{
    AnySource, Error, ErrorKind, Result,
    share::{Receiver, Timing},
};
use std::{
    ffi::{OsStr, OsString},
    io::ErrorKind::NotFound,
    path::Path,
};

const SHARE: &str = "share:";

/// Opens a source with the default [`Options`].
pub fn open(source: impl AsRef<OsStr>) -> Result<AnySource> {
    Options::new().open(source)
}

/// Validates a shader or a show file with no GPU. It says what the file has, or fails with its problems.
pub fn check(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    check_file(path)?;
    if is_show(path) {
        return timeline::review(path).map(|review| review.report);
    }
    if !is_shader(path) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{} is not a shader or a show; those end in .wgsl, .glsl, .frag, .fs or .toml", path.display()),
        ));
    }
    shader::check(path)
}

/// How to open a source.
#[derive(Clone, Debug, Default)]
pub struct Options {
    timing: Timing,
    settings: Vec<(String, OsString)>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// When shared frames are shown.
    pub fn timing(mut self, timing: Timing) -> Self {
        self.timing = timing;
        self
    }

    /// Sets a shader's parameter or a show's state from text, or feeds a source into a shader's image.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Opens `nebula`, `clock`, `testcard`, `share:NAME`, a stream URL, or the path of a video,
    /// an image, a shader or a show file.
    ///
    /// It blocks until the first picture is at hand, so a source that cannot be played fails here.
    /// Only a sender may start later.
    pub fn open(&self, source: impl AsRef<OsStr>) -> Result<AnySource> {
        let (path, text) = (Path::new(source.as_ref()), source.as_ref().to_string_lossy());
        if is_shader(path) && is_file(source.as_ref()) {
            check_file(path)?;
            return Shader::open(path, self.settings.clone()).map(Into::into);
        }
        if is_show(path) {
            return self.open_show(path).map(|(source, _)| source);
        }
        if let Some((name, _)) = self.settings.first() {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("'{name}' cannot be set; only shaders and shows have parameters"),
            ));
        }
        match text.to_ascii_lowercase().as_str() {
            "nebula" => Ok(Nebula.into()),
            "clock" => Ok(Clock.into()),
            "testcard" => Ok(Testcard.into()),
            lower if lower.starts_with(SHARE) => Ok(Receiver::new(&text[SHARE.len()..])?.timing(self.timing).into()),
            _ if is_url(&text) => Video::open(Input::Url(text.into_owned())).map(Into::into),
            _ => open_file(path),
        }
    }

    /// Opens a show file, with a way to its outputs and keys.
    #[doc(hidden)]
    pub fn open_show(&self, path: &Path) -> Result<(AnySource, Installation)> {
        let (mut source, installation) = Installation::open(path)?;
        for (name, value) in &self.settings {
            framefan::internal::set_from_text(&mut source, name, &value.to_string_lossy())?;
        }
        Ok((source, installation))
    }
}

/// Whether a source names a file, and not a scene, a sender or a stream.
pub(crate) fn is_file(source: &OsStr) -> bool {
    let text = source.to_string_lossy().to_ascii_lowercase();
    !["nebula", "clock", "testcard"].contains(&text.as_str()) && !text.starts_with(SHARE) && !is_url(&text)
}

pub(crate) fn is_url(text: &str) -> bool {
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
pub(crate) fn check_file(path: &Path) -> Result<()> {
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
