//! HEIC and AVIF photos. FFmpeg decodes their parts, which are put together here.

use super::{decode, icc::Profile, still::Still};
use crate::media::ffmpeg::{Input, Job, Run, ffprobe};
use framefan::{AnySource, Pixels, Result};
use image::{RgbaImage, imageops};
use serde_json::Value;
use std::{fs::File, io::Read, path::Path};

/// The properties lie within this much of the start.
const HEAD: u64 = 1 << 20;

/// A picture in the file, whole or in tiles.
struct Part {
    /// The filters that give it.
    graph: String,
    size: (u64, u64),
    is_grey: bool,
    is_default: bool,
}

/// Those with several frames have other brands, and are video.
pub(crate) fn is_heif(path: &Path) -> bool {
    let mut start = [0; 12];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && [b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypavif"].iter().any(|brand| start.ends_with(*brand))
}

pub(crate) fn open_heif(path: &Path) -> Result<AnySource> {
    let input = Input::File(path.to_owned());
    let mut head = Vec::new();
    File::open(path)
        .and_then(|file| file.take(HEAD).read_to_end(&mut head))
        .map_err(|cause| input.unplayable(cause))?;
    let head = &head[..find(&head, b"mdat").filter(|&data| find(&head, b"meta") < Some(data)).unwrap_or(head.len())];
    let has_alpha = [&b"auxiliary:alpha"[..], b"hevc:2015:auxid:1"].iter().any(|kind| find(head, kind).is_some());

    let (report, outcome) = ffprobe(&input, &["-show_streams", "-show_stream_groups"])?;
    if outcome.errors.iter().any(|said| said.contains("show_stream_groups")) {
        // Before 7, FFmpeg reads only an AVIF in one piece, and leaves out its alpha.
        let is_plain = find(head, b"av01").is_some() && find(head, b"grid").is_none() && !has_alpha;
        if !is_plain {
            return Err(input.unplayable("this FFmpeg cannot read HEIC, or AVIF with tiles or alpha. Install FFmpeg 7.1 or later, or export it as JPEG or PNG"));
        }
    }
    let parts = parts(&report);
    let colour = parts.iter().find(|part| part.is_default).or(parts.first());
    let alpha = colour.filter(|_| has_alpha).and_then(|colour| {
        parts.iter().find(|part| part.is_grey && part.size == colour.size && !std::ptr::eq(*part, colour))
    });
    let decode = |part: Option<&Part>| {
        let mut job = Job { options: vec!["-noautorotate".to_owned()], ..Job::new(input.clone()) };
        job.picture = part.map_or(job.picture, |part| part.graph.clone());
        job.to_bgra = part.filter(|part| part.is_grey).map(|_| "flags=accurate_rnd".to_owned());
        Run::one_picture(&job).map(|pixels| rgba(&pixels))
    };
    let mut image = decode(colour)?;
    if alpha.is_some() {
        image.pixels_mut().zip(decode(alpha)?.pixels()).for_each(|(pixel, alpha)| pixel[3] = alpha[1]);
    }
    let profile = Profile::read(property(head, b"colrprof").or(property(head, b"colrrICC")).map(<[u8]>::to_vec));
    Ok(Still::new(decode::pixels(upright(image, head), profile.as_ref()).map_err(|cause| input.unplayable(cause))?)
        .into())
}

fn rgba(pixels: &Pixels) -> RgbaImage {
    RgbaImage::from_raw(pixels.size().width, pixels.size().height, pixels.to_rgba()).unwrap_or_default()
}

fn parts(report: &Value) -> Vec<Part> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let number = |value: &Value| value.as_u64().unwrap_or_default();
    let part = |graph, whole: &Value, sized: &Value, stream: &Value| Part {
        graph,
        size: (number(&sized["width"]), number(&sized["height"])),
        is_grey: stream["pix_fmt"].as_str().is_some_and(|format| format.starts_with("gray")),
        is_default: whole["disposition"]["default"] == 1,
    };
    let groups = list(&report["stream_groups"]);
    let grids = groups.iter().filter(|group| group["components"][0]["nb_tiles"].is_u64()).map(|group| {
        let grid = &group["components"][0];
        let tiles = list(&grid["subcomponents"]);
        let inputs: String = tiles
            .iter()
            .map(|tile| format!("[0:{}]", number(&group["streams"][number(&tile["stream_index"]) as usize]["index"])))
            .collect();
        let places: Vec<_> = tiles
            .iter()
            .map(|tile| {
                format!("{}_{}", number(&tile["tile_horizontal_offset"]), number(&tile["tile_vertical_offset"]))
            })
            .collect();
        let stack = if tiles.len() > 1 {
            format!("xstack=inputs={}:layout={},", tiles.len(), places.join("|"))
        } else {
            String::new()
        };
        let crop = ["width", "height", "horizontal_offset", "vertical_offset"]
            .map(|key| number(&grid[key]).to_string())
            .join(":");
        part(format!("{inputs}{stack}crop={crop}:exact=1"), group, grid, &group["streams"][0])
    });
    let is_tile = |stream: &&Value| {
        groups.iter().flat_map(|group| list(&group["streams"])).any(|tile| tile["index"] == stream["index"])
    };
    let streams = list(&report["streams"]);
    let whole = streams.iter().filter(|stream| stream["codec_type"] == "video" && !is_tile(stream));
    grids.chain(whole.map(|stream| part(format!("0:{}", number(&stream["index"])), stream, stream, stream))).collect()
}

/// The file turns it anticlockwise, and then mirrors it.
fn upright(image: RgbaImage, head: &[u8]) -> RgbaImage {
    let setting = |kind| property(head, kind).and_then(|content| content.first().copied());
    let image = match setting(b"irot").map(|turns| turns % 4) {
        Some(1) => imageops::rotate270(&image),
        Some(2) => imageops::rotate180(&image),
        Some(3) => imageops::rotate90(&image),
        _ => image,
    };
    match setting(b"imir").map(|axis| axis % 2) {
        Some(0) => imageops::flip_vertical(&image),
        Some(_) => imageops::flip_horizontal(&image),
        None => image,
    }
}

/// The rest of the first box that begins with `kind`. The main picture's properties come first.
fn property<'a>(head: &'a [u8], kind: &[u8]) -> Option<&'a [u8]> {
    let properties = &head[find(head, b"ipco")?..];
    let at = find(properties, kind)?;
    let length = u32::from_be_bytes(*properties.get(at.checked_sub(4)?..)?.first_chunk()?) as usize;
    properties.get(at + kind.len()..at - 4 + length)
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}
