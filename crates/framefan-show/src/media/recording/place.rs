//! Where a recording goes, and how FFmpeg is told of that.

use crate::{
    base::{has_extension, is_url, scrub, without_key},
    media::ffmpeg::Input,
};
use std::{
    collections::BTreeMap,
    ffi::OsString,
    fmt,
    fs::{File, TryLockError},
    io::ErrorKind::AlreadyExists,
    path::{Path, PathBuf},
    time::Duration,
};

/// An extension, its format, and the options with which it is playable wherever it breaks off.
type Container = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const CONTAINERS: [Container; 4] = [
    ("mkv", "matroska", &[("cluster_time_limit", "500")]),
    ("mp4", "mp4", FRAGMENTED),
    ("mov", "mov", FRAGMENTED),
    ("ts", "mpegts", &[]),
];
const FRAGMENTED: &[(&str, &str)] =
    &[("movflags", "+empty_moov+delay_moov+default_base_moof"), ("frag_duration", "500000")];
const PROTOCOLS: [(&str, &str); 7] = [
    ("rtsp", "rtsp"),
    ("rtsps", "rtsp"),
    ("rtmp", "flv"),
    ("rtmps", "flv"),
    ("srt", "mpegts"),
    ("udp", "mpegts"),
    ("tcp", "mpegts"),
];
const HLS: &str = "-hls_time 2 -hls_list_size 6 -hls_start_number_source epoch -hls_flags delete_segments+append_list+omit_endlist+independent_segments";

/// It displays with no secret in it.
#[derive(Clone, PartialEq)]
pub(super) enum Place {
    File(PathBuf),
    /// A URL, or the path of an HLS playlist.
    Stream(OsString),
}

/// One start's share of a place.
pub(super) struct Claim {
    pub arguments: Vec<OsString>,
    /// The first or only one.
    pub file: Option<PathBuf>,
    /// On the first segment, which tells another recording that the numbers after it are taken.
    pub _lock: Option<File>,
}

impl Place {
    pub(super) fn url(&self) -> Option<String> {
        let Self::Stream(text) = self else { return None };
        Some(text.to_string_lossy().into_owned()).filter(|text| is_url(text))
    }

    /// FFmpeg's name for its format.
    pub(super) fn format(&self) -> Result<&'static str, String> {
        match (self, self.url()) {
            (Self::File(path), _) if is_url(&path.to_string_lossy()) => {
                Err("a recording goes to a file; stream to a URL".to_owned())
            }
            (Self::File(path), _) => container(path)
                .map(|(_, format, _)| format)
                .ok_or("a recording's name ends in .mkv, .mp4, .mov or .ts".to_owned()),
            (Self::Stream(path), None) if has_extension(path.as_ref(), &["m3u8"]) => Ok("hls"),
            (_, url) => {
                let (scheme, url) = (Input::Url(url.clone().unwrap_or_default()).scheme(), url.unwrap_or_default());
                let is_playlist = scheme.starts_with("http")
                    && url.split('?').next().is_some_and(|path| has_extension(path.as_ref(), &["m3u8"]));
                let known = PROTOCOLS.into_iter().find(|(own, _)| *own == scheme).map(|(_, format)| format);
                known.or(is_playlist.then_some("hls")).ok_or(
                    "a stream goes to rtsp://, rtmp://, srt://, udp:// or an HLS playlist that ends in .m3u8"
                        .to_owned(),
                )
            }
        }
    }

    /// Fails if it is on this machine, in a folder that is not there.
    pub(super) fn check_folder(&self) -> Result<(), String> {
        let path = match self {
            Self::File(path) => path,
            Self::Stream(path) if self.url().is_none() => Path::new(path),
            Self::Stream(_) => return Ok(()),
        };
        Some(()).filter(|()| folder_of(path).is_dir()).ok_or("its folder does not exist. Create that first".to_owned())
    }

    /// Takes a name that no file has.
    pub(super) fn claim(&self, segment: Option<Duration>) -> Result<Claim, String> {
        self.check_folder()?;
        let format = self.format()?;
        let words = |text: &str| Vec::from_iter(text.split_whitespace().map(OsString::from));
        let file = |path: PathBuf| Input::File(path).argument();
        let mut lock = None;
        let (options, target, claimed) = match (self, self.url(), segment) {
            (Self::File(path), _, Some(length)) => {
                let numbered = numbered_files(path).map_err(|cause| cause.to_string())?;
                let is_locked = |file: &PathBuf| {
                    File::open(file).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
                };
                if numbered.values().any(is_locked) {
                    return Err("another recording is writing segments of that name".to_owned());
                }
                let first = numbered.keys().last().unwrap_or(&0) + 1;
                let first_path = with_suffix(path, &format!("{first:03}"));
                let created = File::create_new(&first_path).map_err(|cause| cause.to_string())?;
                // Windows's locks would keep FFmpeg out too.
                lock = Some(created).filter(|file| cfg!(unix) && file.try_lock().is_ok());
                let inner = container(path)
                    .into_iter()
                    .flat_map(|(.., options)| options)
                    .map(|(key, value)| format!(":{key}={value}"));
                let options = format!(
                    "-f segment -segment_format {format} -segment_time {} -segment_time_delta 0.002 -reset_timestamps 1 \
                     -segment_start_number {first} -segment_format_options flush_packets=1{}",
                    length.as_secs_f64(),
                    String::from_iter(inner)
                );
                let escaped = PathBuf::from(path.to_string_lossy().replace('%', "%%"));
                (options, file(with_suffix(&escaped, "%03d")), Some(first_path))
            }
            (Self::File(path), _, None) => {
                let inner = container(path)
                    .into_iter()
                    .flat_map(|(.., options)| options)
                    .map(|(key, value)| format!(" -{key} {value}"));
                let claimed = create_new(path).map_err(|cause| cause.to_string())?;
                (format!("-f {format}{}", String::from_iter(inner)), file(claimed.clone()), Some(claimed))
            }
            (_, Some(url), _) => {
                let own = match format {
                    "rtsp" => "-rtsp_transport tcp",
                    "flv" => "-flvflags no_duration_filesize",
                    "hls" => &format!("{HLS} -method PUT"),
                    _ if url.to_lowercase().starts_with("udp") => "-pkt_size 1316",
                    _ => "",
                };
                (format!("-f {format} {own}"), Input::Url(url).argument(), None)
            }
            (Self::Stream(path), None, _) => {
                check_own_playlist(path.as_ref())?;
                (
                    format!("-f hls {HLS}+temp_file"),
                    std::path::absolute(path).map_err(|cause| cause.to_string())?.into(),
                    None,
                )
            }
        };
        Ok(Claim { arguments: [words(&options), vec![target]].concat(), file: claimed, _lock: lock })
    }

    /// FFmpeg's words without the secrets of its address.
    pub(super) fn scrub(&self, said: &str) -> String {
        let Some(url) = self.url() else { return said.to_owned() };
        let shown = without_key(&url);
        let hidden = url.split(['/', ' ', '?']).skip(3).filter(|part| part.len() > 3 && !shown.contains(part));
        hidden.fold(scrub(said, &url), |said, secret| said.replace(secret, "…"))
    }
}

fn container(path: &Path) -> Option<Container> {
    CONTAINERS.into_iter().find(|(extension, ..)| has_extension(path, &[extension]))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// `show.mkv` becomes `show-SUFFIX.mkv`.
fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let parts = [path.file_stem(), Some(format!("-{suffix}.").as_ref()), path.extension()]
        .map(|part| part.unwrap_or_default().to_owned());
    path.with_file_name(OsString::from_iter(parts))
}

/// The files beside it that have its name with a number, in any letter case.
fn numbered_files(path: &Path) -> std::io::Result<BTreeMap<u64, PathBuf>> {
    let [before, after] =
        [path.file_stem(), path.extension()].map(|part| part.unwrap_or_default().to_string_lossy().to_lowercase());
    let number = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let number = name.strip_prefix(&before)?.strip_prefix('-')?.strip_suffix(&after)?.strip_suffix('.')?;
        Some((number.parse::<u32>().ok()?.into(), entry.path()))
    };
    Ok(folder_of(path).read_dir()?.flatten().filter_map(number).collect())
}

/// The path itself if that is free, and else with the next number.
fn create_new(path: &Path) -> std::io::Result<PathBuf> {
    let last = numbered_files(path).unwrap_or_default().into_keys().last().unwrap_or(1);
    let numbered = (last.max(1) + 1..).map(|number| with_suffix(path, &number.to_string()));
    for candidate in [path.to_owned()].into_iter().chain(numbered.take(100)) {
        match File::create_new(&candidate) {
            Err(cause) if cause.kind() == AlreadyExists => {}
            created => return created.map(|_| candidate),
        }
    }
    Err(AlreadyExists.into())
}

/// FFmpeg replaces a playlist, and deletes the segments that it lists. So it has to be an earlier run's.
fn check_own_playlist(path: &Path) -> Result<(), String> {
    let Ok(text) = std::fs::read_to_string(path) else {
        return if path.exists() { Err("another file has that name. Choose another".to_owned()) } else { Ok(()) };
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_own = |line: &str| {
        let number = line.strip_prefix(&*stem).and_then(|rest| rest.strip_suffix(".ts")?.parse::<u64>().ok());
        line.starts_with('#') || number.is_some_and(|seconds| seconds > 1_000_000_000)
    };
    text.lines().all(is_own).then_some(()).ok_or("another playlist has that name. Choose another".to_owned())
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => without_key(&path.to_string_lossy()).fmt(f),
            // Nothing tells which part of it is a key.
            Self::Stream(_) if self.format().is_err() && self.url().is_none() => f.write_str("that address"),
            Self::Stream(text) => without_key(&text.to_string_lossy()).fmt(f),
        }
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_or_password_is_told() {
        for (url, shown) in [
            ("rtmp://me:secret@host/live/KEY123", "rtmp://host/live/…"),
            ("rtmp://host/live/KEY123/ live=1", "rtmp://host/live/…"),
            ("RTMPS://host/live", "RTMPS://host/live"),
            ("srt://host:9?passphrase=KEY123", "srt://host:9?…"),
        ] {
            let place = Place::Stream(url.into());
            assert_eq!(place.to_string(), shown);
            assert!(!url.contains("KEY123") || !place.scrub("stream KEY123 is refused").contains("KEY123"));
        }
    }
}
