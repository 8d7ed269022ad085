//! What a show from someone else may reach: files in one folder, streams, and what it is allowed beside those.

use super::table::OPENERS;
use crate::{
    base::{after_scheme, confined, has_extension, is_url, without_secrets},
    media::{listing, svg_links, web},
    shader,
    timeline::{Show, file, is_show, problems::At, references},
};
use framefan::{Error, ErrorKind, Result};
use std::{
    collections::HashSet,
    ffi::OsStr,
    fmt,
    path::{Component, Path, PathBuf},
    str::FromStr,
};

const DEEPEST: usize = 32;
const STREAMS: &[&str] = &["http", "https", "rtmp", "rtmps", "rtp", "rtsp", "rtsps", "srt", "tcp", "udp"];

/// Something of a machine's own that a published show may use only if the machine allows it. It parses from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// `camera:` sources.
    Cameras,
    /// `screen:` sources, and `share:` sources, which are other programs' pictures.
    Screens,
    /// Sound inputs.
    Microphones,
    /// `web:` sources.
    Pages,
    /// Outputs that record or stream.
    Recording,
    /// The OSC messages of cues.
    Osc,
    /// The show's MIDI mappings.
    Midi,
}

const NAMES: [(&str, Permission); 7] = [
    ("cameras", Permission::Cameras),
    ("screens", Permission::Screens),
    ("microphones", Permission::Microphones),
    ("pages", Permission::Pages),
    ("recording", Permission::Recording),
    ("osc", Permission::Osc),
    ("midi", Permission::Midi),
];

pub(crate) struct Confinement {
    /// With its links resolved.
    folder: PathBuf,
    allowed: Vec<Permission>,
    seen: HashSet<PathBuf>,
    depth: usize,
}

impl Confinement {
    /// From now on, FFmpeg too follows nothing out of `folder`.
    pub(crate) fn new(folder: &Path, allowed: &[Permission]) -> Result<Self> {
        let fail = |cause| Error::new(ErrorKind::System, format!("cannot use {}: {cause}", folder.display()));
        let folder = folder.canonicalize().map_err(fail)?;
        confined::confine(&folder);
        Ok(Self { folder, allowed: allowed.to_vec(), seen: HashSet::new(), depth: 0 })
    }

    /// Each place in a show that leads to what it may not reach, with why.
    pub(crate) fn breaches(&mut self, show: &Show) -> Vec<(At, String)> {
        let mut found = Vec::new();
        let mut note = |at, outcome: Result<(), String>| found.extend(outcome.err().map(|cause| (at, cause)));
        for (at, name) in references::of(show, OPENERS) {
            note(at, self.file(&show.folder.join(name)));
        }
        for (at, name) in references::sources(show).into_iter().filter(|(_, name)| !OPENERS.is_file(name.as_ref())) {
            note(at, self.source(name.as_ref()));
        }
        for (at, text) in references::settings_of(show) {
            // A page's profile lies beside the show, and a shader looks for what has no extension in the working folder.
            let is_opened = !OPENERS.is_file(text.as_ref()) || (!references::is_path(text) && Path::new(text).exists());
            note(
                at,
                self.check_place(&show.folder.join(text))
                    .and_then(|()| if is_opened { self.source(text.as_ref()) } else { Ok(()) }),
            );
        }
        found
    }

    pub(crate) fn require(&self, permission: Permission, what: impl fmt::Display) -> Result<(), String> {
        let refusal = || format!("{what} needs this machine's consent, by --allow {permission}");
        self.allowed.contains(&permission).then_some(()).ok_or_else(refusal)
    }

    /// Whether a path, which need not exist, stays inside the folder.
    pub(crate) fn check_place(&self, path: &Path) -> Result<(), String> {
        let whole = std::path::absolute(path).unwrap_or_default();
        let is_plain = |rest: &Path| rest.components().all(|part| matches!(part, Component::Normal(_)));
        let is_inside = whole.ancestors().find(|own| own.symlink_metadata().is_ok()).is_some_and(|existing| {
            whole.strip_prefix(existing).is_ok_and(is_plain)
                && existing.canonicalize().is_ok_and(|real| real.starts_with(&self.folder))
        });
        is_inside.then_some(()).ok_or_else(|| format!("{} lies outside the show's folder", self.name_of(path)))
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).display().to_string()
    }

    /// A file or a folder, with all that it names.
    pub(crate) fn file(&mut self, path: &Path) -> Result<(), String> {
        self.check_place(path)?;
        self.depth += 1;
        let outcome = if self.depth > DEEPEST {
            Err(format!("files name each other more than {DEEPEST} deep"))
        } else {
            self.look_into(path)
        };
        self.depth -= 1;
        outcome
    }

    fn look_into(&mut self, path: &Path) -> Result<(), String> {
        let name = self.name_of(path);
        if web::is_page(path.as_os_str()) {
            return Err(format!(
                "{name} is a page, which could show any file of this machine. Serve it, and name it as web:URL"
            ));
        }
        // What a file names is found from the folder that it is reached by, even if it is a link.
        let home = path.parent().and_then(|folder| folder.canonicalize().ok());
        if !home.zip(path.file_name()).is_none_or(|(home, file)| self.seen.insert(home.join(file))) {
            return Ok(());
        }
        let beside = |names: Vec<PathBuf>| names.into_iter().map(|name| path.with_file_name("").join(name));
        let parts: Vec<_> = match path {
            _ if listing::is_playlist(path) => {
                return listing::items(path).unwrap_or_default().iter().try_for_each(|item| self.source(&item.source));
            }
            _ if !path.is_file() => crate::base::numbered::files(path),
            _ if is_show(path.as_os_str(), OPENERS) => {
                let breach = file::read(path).ok().and_then(|reading| self.breaches(&reading.show).into_iter().next());
                return breach.map_or(Ok(()), |(_, cause)| Err(cause));
            }
            _ if has_extension(path, &["svg", "svgz"]) => beside(svg_links(path)).collect(),
            _ if shader::is_shader(path) => {
                let (own, inputs) = shader::references(path);
                inputs
                    .iter()
                    .filter(|name| !OPENERS.is_file(name.as_os_str()))
                    .try_for_each(|name| self.source(name.as_os_str()))?;
                own.into_iter().chain(beside(inputs)).collect()
            }
            _ => Vec::new(),
        };
        parts.iter().try_for_each(|part| self.file(part))
    }

    /// As it is opened.
    pub(crate) fn source(&mut self, source: &OsStr) -> Result<(), String> {
        if OPENERS.is_file(source) {
            return self.file(source.as_ref());
        }
        let text = source.to_string_lossy();
        let name = without_secrets(&text);
        let has_scheme =
            |text: &str, schemes: &[&str]| schemes.iter().any(|scheme| after_scheme(text, scheme).is_some());
        match after_scheme(&text, "web") {
            Some(address) if has_scheme(address, &["http", "https"]) => self.require(Permission::Pages, name),
            Some(_) => Err(format!("{name} is no page on a server; write it as web:https://HOST/")),
            None if has_scheme(&text, &["camera"]) => self.require(Permission::Cameras, name),
            None if has_scheme(&text, &["screen", "share"]) => self.require(Permission::Screens, name),
            None if after_scheme(&text, "sound").is_some_and(|input| !input.is_empty()) => {
                self.require(Permission::Microphones, name)
            }
            None if is_url(&text) && !has_scheme(&text, STREAMS) => Err(format!("{name} is no stream on a network")),
            None => Ok(()),
        }
    }
}

impl Permission {
    pub(crate) fn all() -> [Self; 7] {
        NAMES.map(|(_, permission)| permission)
    }
}

impl FromStr for Permission {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = NAMES.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        let names = NAMES.map(|(name, _)| name).join(", ");
        known
            .map(|(_, permission)| permission)
            .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("choose among {names}")))
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES.iter().filter(|(_, own)| own == self).try_for_each(|(name, _)| f.write_str(name))
    }
}
