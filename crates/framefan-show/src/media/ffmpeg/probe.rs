//! What `ffprobe` finds in a file.

use super::{
    description::{Tags, siting, tagged_matrix, usual_matrix},
    input::Input,
    process::{ChildProcess, Outcome},
    run::Job,
};
use framefan::{Matrix, Rate, Result, Size};
use serde_json::Value;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(15);
pub(crate) const NO_VIDEO: &str = "it holds no video";
const AGAIN: &str = "Copy or export it again";
/// A file up to this size is read whole at once, and of a larger one only the end.
const SMALL_FILE: u64 = 4 << 20;
/// Where the end does not tell the length, a file up to this size is read whole after all.
const LARGEST_READ: u64 = 512 << 20;
/// FFmpeg closes a longer gap in a transport stream.
const LONGEST_GAP: f64 = 10.0;
const PACKETS: &str = "packet=stream_index,pts_time,dts_time,duration_time,flags";

pub(crate) struct Probe {
    /// How to decode it from the start.
    pub job: Job,
    /// As stored, or the largest of the variants.
    pub size: Size,
    /// Of its fields, if it is interlaced.
    pub rate: Rate,
    /// From its first frame to the end of its last.
    pub length: Option<Duration>,
    /// Whether the length is that of its frames, and not what its container states.
    pub is_measured: bool,
    pub seeking: Seeking,
    pub is_one_picture: bool,
    /// If it has other streams, which may be sound: its first frame's timestamp, and the file's, in seconds.
    pub starts: Option<[f64; 2]>,
    /// An HLS playlist's, by stream.
    pub variants: Vec<(u64, Size)>,
}

/// Where a time in the video lies on FFmpeg's clock.
#[derive(Clone, Copy)]
pub(crate) enum Seeking {
    /// Nowhere that is known, so it is read from the start.
    Impossible,
    /// That long after the first frame that FFmpeg gives.
    FromFirstFrame,
    /// This much later. FFmpeg moves a transport stream's times, but not when it seeks.
    Later(Duration),
}

/// The times of some packets, in seconds.
struct Span {
    first_key: f64,
    end: f64,
    count: usize,
    /// What FFmpeg adds to the later times to close the jumps among them.
    jumps: Option<f64>,
}

impl Probe {
    pub(crate) fn new(input: Input) -> Result<Self> {
        let bytes = if let Input::File(path) = &input { path.metadata().ok().map(|found| found.len()) } else { None };
        let header = ["-select_streams", "V", "-show_streams", "-show_format"];
        let whole = [&header[..], &["-show_entries", PACKETS]].concat();
        let mut is_whole = bytes.is_some_and(|bytes| bytes <= SMALL_FILE);
        let (mut report, mut outcome) = match bytes {
            None => ffprobe(&input, &header)?,
            Some(_) if is_whole => ffprobe(&input, &whole)?,
            Some(_) => ffprobe(&input, &[&whole[..], &["-read_intervals", "999999999%"]].concat())?,
        };
        let has_end = report["packets"][0].is_object() && is_indexed(&report["format"]);
        if let Some(bytes) = bytes.filter(|_| !is_whole && !has_end && !outcome.is_cut_off()) {
            let stated = ffprobe(&input, &header)?;
            let is_worth_reading = bytes <= LARGEST_READ || stated.0["format"]["duration"].is_null();
            let read = is_worth_reading.then(|| ffprobe(&input, &whole).ok()).flatten();
            is_whole = read.is_some();
            (report, outcome) = read.unwrap_or(stated);
        }

        let said = input.scrub(outcome.errors.first().map_or("", String::as_str));
        let stream = &report["streams"][0];
        let cause = match size(stream) {
            _ if outcome.is_cut_off() => format!("the file is cut off. {AGAIN}"),
            Some(size) if size.width.max(size.height) > Size::MAX_SIDE => format!("it is {size}, and a side may be {} pixels. Scale it down", Size::MAX_SIDE),
            _ if outcome.errors.iter().any(|said| said.contains("moov atom")) => format!("the file is cut off or was never finished. {AGAIN}"),
            Some(_) if stream["codec_name"].is_null() => format!("this FFmpeg has no decoder for its codec '{}'. Install FFmpeg 9 or later, or convert it to H.264", text(&stream["codec_tag_string"])),
            Some(size) if text(&report["format"]["format_name"]) != "tty" => return Ok(Self::describe(input, &report, size, is_whole)),
            _ if matches!(input, Input::Url(_)) && !outcome.succeeded => format!("{said}. Check the address and the sender"),
            _ if outcome.succeeded && stream.is_null() => NO_VIDEO.to_owned(),
            _ => "it is damaged, or not a video or image that this FFmpeg knows. Convert it to MP4 or PNG, or try FFmpeg 9".to_owned(),
        };
        Err(input.unplayable(cause))
    }

    fn describe(input: Input, report: &Value, stored: Size, is_whole: bool) -> Self {
        let stream = &report["streams"][0];
        let format = &report["format"];
        let mut job = Job::new(input);
        let decoder = match text(&stream["codec_name"]) {
            // FFmpeg's own decoders for these drop the alpha.
            "vp8" if tag(stream, "alpha_mode") == "1" => Some("libvpx"),
            "vp9" if tag(stream, "alpha_mode") == "1" => Some("libvpx-vp9"),
            _ => None,
        };
        job.options.extend(decoder.iter().flat_map(|&decoder| ["-c:v", decoder]).map(String::from));
        job.uses_hardware = decoder.is_none();
        job.to_bgra = to_bgra(stream, stored, decoder.is_some());
        job.deinterlaces = ["tt", "bb", "tb", "bt"].contains(&text(&stream["field_order"])) && stored.height >= 16;
        job.tags = Tags { siting: siting(text(&stream["chroma_location"])), peak_nits: peak(stream) };

        let frame_rate = rate(stream);
        let field_rate = format!("{:.3}", 2.0 * frame_rate.hz())
            .parse()
            .ok()
            .filter(|_| job.deinterlaces && frame_rate.hz() <= 31.0);
        let span = span(report, frame_rate, !is_indexed(format));
        let [start, file_start] = [stream, format].map(|part| number(&part["start_time"]));
        let first = span
            .as_ref()
            .filter(|_| is_whole)
            .map(|span| span.first_key.max(start.unwrap_or(f64::MIN)))
            .or(start)
            .unwrap_or(0.0);
        let measured = span
            .as_ref()
            .and_then(|span| Duration::try_from_secs_f64(span.end - first).ok())
            .filter(|length| !length.is_zero());
        let stated = || {
            clock_time(text(&stream["duration"]))
                .or(clock_time(tag(stream, "duration")))
                .or(clock_time(text(&format["duration"])))
        };
        let skips_analysis = first >= 0.0 && is_better_unanalysed(report, stored);
        job.options.extend(skips_analysis.then(|| "-nofind_stream_info".to_owned()));
        // FFmpeg counts from the file's start only if it has looked for that.
        let origin = file_start.filter(|_| !skips_analysis).unwrap_or(0.0);
        let can_seek = file_start.is_some() && span.as_ref().is_none_or(|span| span.jumps.is_none());
        let streams =
            report["streams"].as_array().into_iter().flatten().filter(|_| text(&format["format_name"]) == "hls");
        let variants: Vec<_> = streams.filter_map(|stream| stream["index"].as_u64().zip(size(stream))).collect();
        Self {
            job,
            size: best_variant(&variants, None).map_or(stored, |(_, size)| size),
            rate: field_rate.unwrap_or(frame_rate),
            length: measured.or_else(stated).filter(|length| !length.is_zero()),
            is_measured: measured.is_some(),
            seeking: match can_seek {
                false => Seeking::Impossible,
                true if is_indexed(format) && text(&format["format_name"]) != "hls" => Seeking::FromFirstFrame,
                true => Seeking::Later(Duration::try_from_secs_f64(first - origin).unwrap_or_default()),
            },
            is_one_picture: ["_pipe", "image2"].iter().any(|end| text(&format["format_name"]).ends_with(end))
                && span.is_none_or(|span| span.count == 1),
            starts: (format["nb_streams"].as_u64() > report["streams"].as_array().map(|own| own.len() as u64))
                .then_some([first, file_start.unwrap_or(0.0)]),
            variants,
        }
    }
}

/// The smallest that is no smaller than it is shown, and else the largest.
pub(crate) fn best_variant(variants: &[(u64, Size)], shown: Option<Size>) -> Option<(u64, Size)> {
    let is_enough = |size: &Size| shown.is_some_and(|shown| size.width >= shown.width || size.height >= shown.height);
    let enough = variants.iter().filter(|(_, size)| is_enough(size)).min_by_key(|(_, size)| size.width);
    enough.or_else(|| variants.iter().rev().max_by_key(|(_, size)| size.width)).copied()
}

pub(crate) fn ffprobe(input: &Input, questions: &[&str]) -> Result<(Value, Outcome)> {
    let mut command = ChildProcess::command("ffprobe");
    command.args(["-of", "json=compact=1"]).args(questions).args(input.arguments());
    let answer = ChildProcess::output(command, PATIENCE).map_err(|cause| input.unplayable(cause))?;
    let silent = || input.unplayable(format!("it could not be read within {} s", PATIENCE.as_secs()));
    let (printed, outcome) = answer.ok_or_else(silent)?;
    Ok((serde_json::from_str(&String::from_utf8_lossy(&printed)).unwrap_or_default(), outcome))
}

/// Whether FFmpeg should not decode a little beforehand to learn about the file.
fn is_better_unanalysed(report: &Value, size: Size) -> bool {
    match text(&report["format"]["format_name"]) {
        // Broadcasts in standard definition switch between 4:3 and 16:9, and from version 7 it keeps what it found.
        "mpegts" => size.height <= 576,
        // The header tells all, so it would only start later.
        name => name.contains("mp4") && ["h264", "hevc"].contains(&text(&report["streams"][0]["codec_name"])),
    }
}

fn is_indexed(format: &Value) -> bool {
    !["mpegts", "mpeg"].contains(&text(&format["format_name"]))
}

/// `None` if no packet has a time.
fn span(report: &Value, rate: Rate, closes_jumps: bool) -> Option<Span> {
    let own =
        report["packets"].as_array()?.iter().filter(|packet| packet["stream_index"] == report["streams"][0]["index"]);
    let mut span = Span { first_key: f64::MAX, end: f64::MIN, count: 0, jumps: None };
    let mut expected = None;
    for packet in own {
        let decoded_at = number(&packet["dts_time"]);
        let length = number(&packet["duration_time"]).filter(|&length| length > 0.0).unwrap_or(1.0 / rate.hz());
        let gap = decoded_at.zip(expected).map(|(at, expected): (f64, f64)| at - expected);
        if let Some(gap) = gap.filter(|gap| closes_jumps && !(-0.1..=LONGEST_GAP).contains(gap)) {
            *span.jumps.get_or_insert(0.0) -= gap;
        }
        expected = decoded_at.or(expected).map(|at| at + length);
        // One that is flagged D is only there for others to be decoded from.
        let Some(time) = number(&packet["pts_time"]).or(decoded_at).filter(|_| !text(&packet["flags"]).contains('D'))
        else {
            continue;
        };
        let time = time + span.jumps.unwrap_or(0.0);
        if text(&packet["flags"]).contains('K') || !closes_jumps {
            span.first_key = span.first_key.min(time);
        }
        span.end = span.end.max(time + length);
        span.count += 1;
    }
    Some(span).filter(|span| span.first_key < f64::MAX)
}

/// The scaler's options for all but YUV without alpha.
fn to_bgra(stream: &Value, size: Size, has_alpha: bool) -> Option<String> {
    const EXACT: &str = "flags=bicubic+accurate_rnd+full_chroma_int";
    let stored = text(&stream["pix_fmt"]);
    if !["yu", "uy", "nv", "p0", "p2", "y2"].iter().any(|family| stored.starts_with(family)) {
        return Some(EXACT.to_owned());
    }
    let matrix = match tagged_matrix(text(&stream["color_space"])).unwrap_or(usual_matrix(size)) {
        Matrix::Bt601 => "bt601",
        Matrix::Bt2020 => "bt2020",
        _ => "bt709",
    };
    (has_alpha || stored.starts_with("yuva")).then(|| format!("{EXACT}:in_color_matrix={matrix}"))
}

fn peak(stream: &Value) -> Option<f64> {
    let entries = || stream["side_data_list"].as_array().into_iter().flatten();
    let content = entries().find_map(|entry| entry["max_content"].as_f64().filter(|&nits| nits > 0.0));
    content.or_else(|| entries().find_map(|entry| text(&entry["max_luminance"]).parse().ok().map(Rate::hz)))
}

fn size(stream: &Value) -> Option<Size> {
    let side = |key| u32::try_from(stream[key].as_u64()?).ok().filter(|&side| side > 0);
    Some(Size::new(side("width")?, side("height")?))
}

fn number(value: &Value) -> Option<f64> {
    text(value).parse().ok()
}

/// The grid that frames lie on. For variable rates that is the base rate, not the average.
fn rate(stream: &Value) -> Rate {
    let read = |key: &str| text(&stream[key]).parse().ok().filter(|rate: &Rate| (0.01..=1000.0).contains(&rate.hz()));
    let base = read("r_frame_rate");
    let average = read("avg_frame_rate");
    let counts_fields = |base: &Rate| average.is_some_and(|average| (base.hz() / average.hz() - 2.0).abs() < 0.001);
    base.filter(|base| base.hz() <= 240.0 && !counts_fields(base)).or(average).unwrap_or(Rate::DEFAULT)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn tag<'a>(stream: &'a Value, name: &str) -> &'a str {
    let mut tags = stream["tags"].as_object().into_iter().flatten();
    tags.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| text(value))
}

/// Seconds, or `01:02:03.5`.
fn clock_time(text: &str) -> Option<Duration> {
    let seconds = text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Duration::try_from_secs_f64(seconds).ok()
}
