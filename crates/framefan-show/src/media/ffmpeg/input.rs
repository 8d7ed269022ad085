use crate::base::{confined::is_confined, scrub, unplayable, without_secrets};
use std::{ffi::OsString, fmt, path::PathBuf};

/// A file, a URL or a device, as FFmpeg is told of it. It displays with no secret in it.
#[derive(Clone)]
pub(crate) enum Input {
    File(PathBuf),
    Url(String),
    /// A camera or a screen, with what its user calls it.
    Device {
        name: String,
        options: Vec<String>,
        argument: String,
    },
}

impl Input {
    /// The prefix keeps a file's name from being read as an option or a protocol.
    pub(crate) fn argument(&self) -> OsString {
        match self {
            Self::File(path) => ["file:".as_ref(), path.as_os_str()].into_iter().collect(),
            Self::Url(url) => {
                url.split_once("://").map_or(url.clone(), |(_, rest)| format!("{}://{rest}", self.scheme())).into()
            }
            Self::Device { argument, .. } => argument.into(),
        }
    }

    /// In lower case, and empty for a file.
    pub(crate) fn scheme(&self) -> String {
        let Self::Url(url) = self else { return String::new() };
        url.split("://").next().unwrap_or_default().to_ascii_lowercase()
    }

    /// FFmpeg's options for reading it, which end with its name.
    pub(crate) fn arguments(&self) -> Vec<OsString> {
        let options: &[&str] = match self {
            // Its content does not tell, and FFmpeg takes the first picture for all there is.
            Self::File(path) if crate::base::has_extension(path, &["mjpeg", "mjpg"]) && starts_as_jpeg(path) => {
                &["-f", "mjpeg"]
            }
            // FFmpeg would read the name as a pattern.
            Self::File(path) if path.to_string_lossy().contains('%') && crate::base::has_extension(path, PICTURES) => {
                &["-f", "image2", "-pattern_type", "none"]
            }
            Self::File(_) => &[],
            Self::Device { options, .. } => &Vec::from_iter(options.iter().map(String::as_str)),
            // With no packet in this time, it goes from UDP to TCP.
            Self::Url(_) if self.scheme().starts_with("rtsp") => &["-timeout", "3M"],
            // These have no list of their own, so a playlist that came over them could name local files.
            Self::Url(_) if ["tcp", "udp", "srt", "rtp", "rtmp", "rtmps"].contains(&&*self.scheme()) => &[
                "-rw_timeout",
                "60M",
                "-protocol_whitelist",
                "crypto,http,httpproxy,https,rtmp,rtmps,rtp,srt,tcp,tls,udp",
            ],
            // This ends it where it can outlive us.
            Self::Url(_) => &["-rw_timeout", "60M"],
        };
        let is_confined = matches!(self, Self::File(path) if is_confined(path));
        let limit = ["-format_whitelist", SELF_CONTAINED].iter().filter(|_| is_confined);
        limit.chain(options).chain(&["-i"]).map(Into::into).chain([self.argument()]).collect()
    }

    /// FFmpeg's words without its repetition of the name, and without any secret in that.
    pub(crate) fn scrub(&self, said: &str) -> String {
        let name = self.argument().to_string_lossy().into_owned();
        scrub(said, &name)
    }

    pub(crate) fn unplayable(&self, cause: impl fmt::Display) -> framefan::Error {
        unplayable(self, cause)
    }
}

/// The formats that name no other files, as playlists and manifests do under any extension.
const SELF_CONTAINED: &str = "aac,ac3,aiff,apng,asf,avi,caf,dv,eac3,flac,flv,gif,h264,hevc,image2,ivf,matroska,mjpeg,mov,mp3,mpeg,\
    mpegts,mpegvideo,mxf,nut,ogg,w64,wav,yuv4mpegpipe,dds_pipe,dpx_pipe,j2k_pipe,jpegxl_pipe,psd_pipe,qoi_pipe";

/// The kinds of single picture that are left to FFmpeg.
const PICTURES: &[&str] =
    &["dds", "dpx", "j2k", "jp2", "jxl", "pam", "pbm", "pcx", "pgm", "ppm", "psd", "qoi", "sgi", "tga"];

fn starts_as_jpeg(path: &std::path::Path) -> bool {
    let mut start = [0; 2];
    std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == [0xff, 0xd8]
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Url(url) => without_secrets(url).fmt(f),
            Self::Device { name, .. } => name.fmt(f),
        }
    }
}
