//! What a folder or an `.m3u` file holds, in the order in which it plays.

use super::sound::AUDIO;
use crate::base::{Schedule, check_source, has_extension, is_url, unplayable, without_secrets};
use framefan::Result;
use std::{ffi::OsString, io::Read, path::Path, time::Duration};

const MOST_ITEMS: usize = 100_000;
const LARGEST_FILE: u64 = 32 << 20;
/// These are shown for a set time, even if they are animated.
pub(crate) const PICTURES: &[&str] = &[
    "apng", "avif", "bmp", "exr", "gif", "heic", "heif", "jfif", "jpeg", "jpg", "jxl", "png", "svg", "svgz", "tga",
    "tif", "tiff", "webp",
];
pub(crate) const OTHERS: &[&str] = &[
    "3gp", "avi", "flv", "frag", "fs", "glsl", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv",
    "ts", "webm", "wgsl", "wmv", "y4m",
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub source: OsString,
    /// With no secret in it.
    pub name: String,
    /// Items play in the order of these.
    pub place: String,
    /// Its own time on air, if it has no length.
    pub each: Option<Duration>,
    pub schedule: Option<std::result::Result<Schedule, String>>,
}

/// An `.m3u8` file is one unless it is HLS.
pub(crate) fn is_playlist(path: &Path) -> bool {
    let is_hls = || {
        let mut start = Vec::new();
        std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).ok();
        String::from_utf8_lossy(&start).contains("#EXT-X-")
    };
    path.is_dir() || has_extension(path, &["m3u"]) || (has_extension(path, &["m3u8"]) && path.is_file() && !is_hls())
}

pub(crate) fn items(path: &Path) -> Result<Vec<Item>> {
    check_source(path)?;
    let items = if path.is_dir() { of_folder(path) } else { of_file(path) };
    let limited = |items: Vec<_>| {
        if items.len() > MOST_ITEMS { Err(format!("it is past the limit of {MOST_ITEMS} items")) } else { Ok(items) }
    };
    items.and_then(limited).map_err(|cause| unplayable(path.display(), cause))
}

fn of_folder(folder: &Path) -> std::result::Result<Vec<Item>, String> {
    let item = |entry: std::fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_media =
            !name.starts_with(['.', '~']) && [PICTURES, OTHERS, AUDIO].iter().any(|known| has_extension(&path, known));
        (is_media && !entry.file_type().ok()?.is_dir()).then(|| Item::new(path.into(), natural_order(&name), name))
    };
    let mut items: Vec<_> =
        folder.read_dir().map_err(|cause| cause.to_string())?.flatten().filter_map(item).take(MOST_ITEMS + 1).collect();
    items.sort_by(|a, b| a.place.cmp(&b.place));
    Ok(items)
}

fn of_file(path: &Path) -> std::result::Result<Vec<Item>, String> {
    if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE) {
        return Err("a playlist may have 32 MiB at most".to_owned());
    }
    let text = std::fs::read_to_string(path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::InvalidData => "it is not UTF-8 text. Save it as UTF-8".to_owned(),
        _ => cause.to_string(),
    })?;
    let mut items = Vec::new();
    let (mut each, mut schedule) = (None, None);
    for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()) {
        let directive = |name: &str| {
            line.split_once(':').filter(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, rest)| rest.trim())
        };
        if let Some(rest) = directive("#EXTINF") {
            let seconds = rest
                .split([',', ' '])
                .next()
                .and_then(|seconds| seconds.parse().ok())
                .filter(|seconds| (0.1..1e9).contains(seconds));
            each = seconds.map(Duration::from_secs_f64);
        } else if let Some(rest) = directive("#WHEN") {
            schedule = Some(rest.parse());
        } else if !line.starts_with('#') && items.len() <= MOST_ITEMS {
            let source = locate(path, line);
            let safe = without_secrets(line);
            let name = Path::new(&source).file_name().filter(|_| safe == line && !is_url(&source.to_string_lossy()));
            let item = Item::new(
                source.clone(),
                format!("{:06}", items.len()),
                name.map_or(safe, |name| name.display().to_string()),
            );
            items.push(Item { each: each.take(), schedule: schedule.take().or(item.schedule.clone()), ..item });
        }
    }
    Ok(items)
}

/// Players write `file:` URLs, and on Windows backslashes.
pub(crate) fn locate(playlist: &Path, line: &str) -> OsString {
    let line = match line.strip_prefix("file://") {
        Some(path) => {
            let path = if cfg!(windows) { path.trim_start_matches('/') } else { path };
            percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
        }
        None if is_url(line) => return line.into(),
        None => line.replace('\\', "/"),
    };
    let path = playlist.with_file_name("").join(&line);
    // A scene, a colour or a sender has no extension.
    if Path::new(&line).extension().is_none() && !path.exists() { line.into() } else { path.into() }
}

/// Orders numbers by their value, and letters in any case alike.
pub(crate) fn natural_order(name: &str) -> String {
    let letters: Vec<_> = name.to_lowercase().chars().collect();
    let run = |run: &[char]| {
        let text = String::from_iter(run);
        if run[0].is_ascii_digit() { format!("{:0>20}", text.trim_start_matches('0')) } else { text }
    };
    letters
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(run)
        .chain(["\0".to_owned(), name.to_owned()])
        .collect()
}

impl Item {
    /// A name such as `sale [when sat-sun].png` has its schedule.
    fn new(source: OsString, place: String, name: String) -> Self {
        let schedule =
            name.to_lowercase().split_once("[when ").and_then(|(_, rest)| Some(rest.split_once(']')?.0.parse()));
        Self { source, name, place, each: None, schedule }
    }

    pub(crate) fn is_picture(&self) -> bool {
        has_extension(self.source.as_ref(), PICTURES)
    }
}
