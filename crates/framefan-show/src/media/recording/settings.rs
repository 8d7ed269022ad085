use super::place::Place;
use framefan::{Error, ErrorKind, Rate, Result, Size};
use std::{
    ffi::OsString,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

/// In kbit/s.
const BITRATES: RangeInclusive<u32> = 16..=800_000;
const SEGMENTS: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(7 * 86_400);
const RATES: RangeInclusive<f64> = 1.0..=240.0;
pub(super) const SIDES: RangeInclusive<u32> = 16..=8192;

/// How a [`Recording`] is compressed. It parses from its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Codec {
    /// Plays everywhere.
    #[default]
    H264,
    /// Smaller, and several times the work without a hardware encoder.
    Hevc,
    /// Every pixel and sample as it was, in a `.mkv`.
    Lossless,
}

/// A file to record a running show to, or a server to stream it to.
///
/// ```no_run
/// # let show = framefan_show::run("clock")?;
/// let recording = framefan_show::Recording::file("tonight.mkv").start(show.engine())?;
/// # Ok::<(), framefan::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub(super) place: Place,
    pub(super) name: String,
    pub(super) codec: Codec,
    pub(super) size: Option<Size>,
    pub(super) fps: Option<Rate>,
    pub(super) bitrate: Option<u32>,
    pub(super) segment: Option<Duration>,
    pub(super) is_armed: bool,
}

impl Recording {
    /// To a `.mkv`, `.mp4`, `.mov` or `.ts`. If the name is taken, it gets the next free number.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Place::File(path.into()), "recording")
    }

    /// To an RTSP, RTMP, SRT or UDP address, or to an HLS playlist in a folder or on a server. It reconnects by itself.
    pub fn stream(url: impl Into<OsString>) -> Self {
        Self::new(Place::Stream(url.into()), "stream")
    }

    fn new(place: Place, name: &str) -> Self {
        let name = name.to_owned();
        Self { place, name, codec: Codec::H264, size: None, fps: None, bitrate: None, segment: None, is_armed: false }
    }

    /// What commands, statistics and the health call it. The default is `recording` or `stream`.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The default is H.264.
    pub fn codec(self, codec: Codec) -> Self {
        Self { codec, ..self }
    }

    /// The default is the canvas's. An odd side loses a pixel, unless it is lossless.
    pub fn size(self, size: impl Into<Option<Size>>) -> Self {
        Self { size: size.into(), ..self }
    }

    /// The default is 30.
    pub fn fps(self, fps: impl Into<Option<Rate>>) -> Self {
        Self { fps: fps.into(), ..self }
    }

    /// The picture's, in kbit/s. By default a file has a constant quality, and a stream a tenth of a bit for each pixel.
    pub fn bitrate(self, kilobits: impl Into<Option<u32>>) -> Self {
        Self { bitrate: kilobits.into(), ..self }
    }

    /// Cuts a file into numbered parts of this length, with no frame lost between them.
    pub fn segment(self, length: impl Into<Option<Duration>>) -> Self {
        Self { segment: length.into(), ..self }
    }

    /// Has it wait for [`Command::record`](framefan::Command::record) or [`Command::stream`](framefan::Command::stream).
    pub fn armed(self, is_armed: bool) -> Self {
        Self { is_armed, ..self }
    }

    pub(crate) fn is_armed(&self) -> bool {
        self.is_armed
    }

    /// Its file or its HLS playlist, if that is on this machine.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            Place::Stream(path) => Some(Path::new(path)).filter(|_| self.place.url().is_none()),
        }
    }

    /// With that in another folder.
    pub(crate) fn moved_to(mut self, folder: &Path) -> Self {
        if let Some(path) = self.path().and_then(Path::file_name).map(|name| folder.join(name)) {
            self.place = if self.is_stream() { Place::Stream(path.into()) } else { Place::File(path) };
        }
        self
    }

    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.place, Place::Stream(_))
    }

    pub(crate) fn has_same_place(&self, other: &Self) -> bool {
        self.place == other.place
    }

    /// Fails with the show file's key that is at fault.
    pub(crate) fn check(&self) -> Result<(), (&'static str, String)> {
        let format =
            self.place.format().map_err(|cause| (if self.is_stream() { "stream" } else { "record" }, cause))?;
        let is_lossless = self.codec == Codec::Lossless;
        let rules = [
            ("codec", is_lossless && format != "matroska", "lossless video goes into a .mkv"),
            ("codec", self.codec == Codec::Hevc && format == "flv", "RTMP takes H.264"),
            ("bitrate", self.bitrate.is_some() && is_lossless, "lossless video has no bitrate"),
            (
                "bitrate",
                self.bitrate.is_some_and(|own| !BITRATES.contains(&own)),
                "the bitrate is in kbit/s, from 16 to 800000",
            ),
            ("segment", self.segment.is_some() && self.is_stream(), "only a file is cut into segments"),
            (
                "segment",
                self.segment.is_some_and(|own| !SEGMENTS.contains(&own)),
                "a segment is in seconds, from 1 up to a week",
            ),
            ("fps", self.fps.is_some_and(|own| !RATES.contains(&own.hz())), "it is encoded at 1 to 240 fps"),
            (
                "size",
                self.size.is_some_and(|own| !SIDES.contains(&own.width) || !SIDES.contains(&own.height)),
                "it is encoded at 16 to 8192 pixels a side",
            ),
        ];
        rules
            .into_iter()
            .find(|(_, is_broken, _)| *is_broken)
            .map_or(Ok(()), |(key, _, rule)| Err((key, rule.to_owned())))
    }

    pub(super) fn error(&self, kind: ErrorKind, cause: &str) -> Error {
        Error::new(
            kind,
            format!("cannot {} to {}: {cause}", if self.is_stream() { "stream" } else { "record" }, self.place),
        )
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace('.', "").as_str() {
            "h264" => Ok(Self::H264),
            "hevc" | "h265" => Ok(Self::Hevc),
            "lossless" => Ok(Self::Lossless),
            _ => Err(Error::new(
                ErrorKind::Invalid,
                format!("'{text:.80}' is not a codec; choose h264, hevc or lossless"),
            )),
        }
    }
}
