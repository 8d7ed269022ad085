//! `camera:` and `screen:`, as FFmpeg's devices on each system. They are kept up as streams are.

mod camera;
mod screen;
#[cfg(target_os = "linux")]
pub(crate) mod x11;

pub use camera::cameras;

use super::ffmpeg::Input;
use crate::base::after_scheme;
use framefan::{Rate, Size};

const FORMS: &str = "write it like ?size=1280x720&fps=30&format=mjpeg";

/// A camera or a part of the desktop, as it was asked for.
#[derive(Debug, PartialEq)]
pub(super) struct Device {
    is_camera: bool,
    name: String,
    size: Option<Size>,
    fps: Option<Rate>,
    /// A camera's pixel format or codec.
    format: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum System {
    Linux,
    Windows,
    MacOs,
}

impl System {
    const THIS: Self = match () {
        () if cfg!(windows) => Self::Windows,
        () if cfg!(target_os = "macos") => Self::MacOs,
        () => Self::Linux,
    };
}

/// What FFmpeg is told.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Found {
    pub options: Vec<String>,
    pub argument: String,
    /// With a comma after each.
    pub filters: String,
}

impl Device {
    /// `None` for another kind of source.
    pub(super) fn parse(source: &str) -> Option<Result<Self, String>> {
        let camera = after_scheme(source, "camera");
        let rest = camera.or(after_scheme(source, "screen"))?;
        // A window's title may have a question mark of its own.
        let (name, query) = rest.rsplit_once('?').filter(|(_, query)| query.contains('=')).unwrap_or((rest, ""));
        let device =
            Self { is_camera: camera.is_some(), name: name.trim().to_owned(), size: None, fps: None, format: None };
        Some(query.split('&').filter(|pair| !pair.is_empty()).try_fold(device, Self::with))
    }

    fn with(mut self, pair: &str) -> Result<Self, String> {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        match (key.trim().to_ascii_lowercase().as_str(), value.trim()) {
            ("size", value) => self.size = Some(value.parse().map_err(|cause| format!("{cause}"))?),
            ("fps" | "rate", value) => self.fps = Some(value.parse().map_err(|cause| format!("{cause}"))?),
            ("format", value) if self.is_camera => self.format = Some(value.to_ascii_lowercase()),
            _ => return Err(format!("'{key:.40}' is not one of its options; {FORMS}")),
        }
        Ok(self)
    }

    /// Looks for it as the machine is now. `source` is what messages call it.
    pub(super) fn find(&mut self, source: &str) -> Result<(Input, String), String> {
        let found = if self.is_camera { camera::find(self) } else { screen::find(self) }?;
        Ok((Input::Device { name: source.to_owned(), options: found.options, argument: found.argument }, found.filters))
    }
}

impl Found {
    fn new(device: &str, argument: impl Into<String>) -> Self {
        Self { argument: argument.into(), ..Self::default() }.with("-f", Some(device))
    }

    fn with(mut self, option: &str, value: Option<impl ToString>) -> Self {
        self.options.extend(value.into_iter().flat_map(|value| [option.to_owned(), value.to_string()]));
        self
    }

    #[cfg(test)]
    fn line(&self) -> String {
        format!("{} -i {} {}", self.options.join(" "), self.argument, self.filters).trim_end().to_owned()
    }
}
