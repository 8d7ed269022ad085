use super::{
    Multiviewer, inputs,
    table::{OPENERS, assigned, is_misnamed, open_show},
};
use crate::{
    base::{Request, Waiting, check_file},
    media::listing::is_playlist,
    shader::{self, Filter, is_shader},
    timeline::{
        self, ShowFile,
        playlist::FALLBACK,
        review::{Review, ReviewOptions},
    },
};
use framefan::{AnySource, Error, ErrorKind, Result, share::Timing};
use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

/// Opens a source with the default [`Options`].
pub fn open(source: impl AsRef<OsStr>) -> Result<AnySource> {
    Options::new().open(source)
}

/// Validates a shader or a show file with no GPU, and opens a show's media. It says what the file has, or fails with its problems.
pub fn check(path: impl AsRef<Path>) -> Result<String> {
    check_closely(path.as_ref(), ReviewOptions { opens_media: true, ..ReviewOptions::default() })
}

pub(crate) fn check_closely(path: &Path, options: ReviewOptions) -> Result<String> {
    check_file(path)?;
    if is_show(path) {
        return timeline::review::review(path, OPENERS, options).map(|review| review.report);
    }
    if is_misnamed(path) {
        open(path)?;
    }
    if !is_shader(path) {
        return Err(Error::new(
            ErrorKind::Invalid,
            format!("{} is not a shader or a show; those end in .wgsl, .glsl, .frag, .fs or .toml", path.display()),
        ));
    }
    shader::check(path, OPENERS)
}

/// Fails with every problem of a show file and of those that it includes, a line each.
pub fn review(path: &Path) -> Result<Review> {
    timeline::review::review(path, OPENERS, ReviewOptions::default())
}

/// Whether a source is a show file, by its name.
pub fn is_show(source: impl AsRef<OsStr>) -> bool {
    timeline::is_show(source.as_ref(), OPENERS)
}

/// A name and a value.
type Setting = (String, OsString);

/// How to open a source.
#[derive(Clone, Debug, Default)]
pub struct Options {
    timing: Timing,
    waiting: Waiting,
    settings: Vec<Setting>,
    effects: Vec<PathBuf>,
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

    /// With `false`, a stream that is down opens all the same, and its pictures come when it does.
    /// Streams inside a show always open so.
    pub fn wait_for_streams(mut self, wait: bool) -> Self {
        self.waiting = if wait { Waiting::ForPicture } else { Waiting::Briefly };
        self
    }

    /// Sets a shader's parameter or a show's state from text, or feeds a source into a shader's image.
    /// A video has `play.in`, `play.out` and `play.end`, and a playlist `each`, `fade`, `shuffle`, `transition`, `canvas` and `fallback`.
    pub fn set(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Filters the picture with an ISF or Shadertoy shader, after those given before. The parameters of
    /// `grade.fs` are called `grade.NAME`.
    pub fn effect(mut self, path: impl Into<PathBuf>) -> Self {
        self.effects.push(path.into());
        self
    }

    /// Opens several sources as tiles. A file that is not there fails here, and any other trouble is told on its tile.
    pub fn open_tiles(&self, tiles: &Multiviewer) -> Result<AnySource> {
        let (settings, filters) = self.split()?;
        shader::filtered(assigned(tiles.open(self.timing)?, &settings)?, &filters)
    }

    /// The source's own settings, and the effects with theirs.
    fn split(&self) -> Result<(Vec<Setting>, Vec<Filter>)> {
        if self.effects.len() > Filter::MOST {
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("{} effects are past the limit of {}", self.effects.len(), Filter::MOST),
            ));
        }
        let mut own = self.settings.clone();
        let filter = |path: &PathBuf| {
            let mut filter = Filter { path: path.clone(), settings: Vec::new(), openers: OPENERS };
            let prefix = filter.prefix();
            let theirs = own.extract_if(.., |(name, _)| {
                name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(&prefix))
            });
            filter.settings = theirs.map(|(name, value)| (name[prefix.len()..].to_owned(), value)).collect();
            filter
        };
        let filters = self.effects.iter().map(filter).collect();
        Ok((own, filters))
    }

    /// Opens `nebula`, `clock`, `testcard`, `color:#RRGGBB`, `share:NAME`, a stream URL, or the path of a video,
    /// an image, a shader, a folder, a playlist or a show file.
    ///
    /// It blocks until the first picture is at hand, so a source that cannot be played fails here.
    /// Only a sender may start later, and a stream that is [not waited for](Self::wait_for_streams).
    pub fn open(&self, source: impl AsRef<OsStr>) -> Result<AnySource> {
        let (mut settings, filters) = self.split()?;
        // In a show, the clip's or the layer's own stands in.
        if OPENERS.is_file(source.as_ref()) && is_playlist(source.as_ref().as_ref()) {
            settings.insert(0, (FALLBACK.to_owned(), "testcard".into()));
        }
        shader::filtered(OPENERS.open(source.as_ref(), &settings, self.timing, self.waiting)?, &filters)
    }

    /// Refuses to write `file` if `source` is made from it, under whatever name.
    pub fn check_not_an_input(&self, source: impl AsRef<OsStr>, file: impl AsRef<Path>) -> Result<()> {
        let file = file.as_ref();
        if !file.is_file() {
            return Ok(());
        }
        let sources = [source.as_ref()].into_iter().chain(self.settings.iter().map(|(_, value)| value.as_os_str()));
        match inputs::all_files(sources.chain(self.effects.iter().map(|path| path.as_os_str())))
            .into_iter()
            .find(|input| input.is_file() && same_file::is_same_file(input, file).unwrap_or(false))
        {
            Some(input) => Err(Error::new(
                ErrorKind::Invalid,
                format!(
                    "cannot write {}: it is the input {}, which would be lost. Choose another name",
                    file.display(),
                    input.display()
                ),
            )),
            None => Ok(()),
        }
    }

    /// Opens a source as [`open`](Self::open) does. If it is a show file, that comes too, for a [`Runner`](crate::Runner).
    pub fn open_with_file(&self, source: impl AsRef<OsStr>) -> Result<(AnySource, Option<ShowFile>)> {
        let name = source.as_ref();
        if !is_show(name) {
            return Ok((self.open(name)?, None));
        }
        let (settings, filters) = self.split()?;
        let (source, show_file) = open_show(&Request {
            name,
            settings: &settings,
            timing: self.timing,
            waiting: self.waiting,
            openers: OPENERS,
        })?;
        Ok((shader::filtered(source, &filters)?, Some(show_file)))
    }
}
