use crate::media::{
    Input,
    process::{ChildProcess, Outcome},
};
use framefan::{Matrix, Rate, Result, Size, Subsampling, YuvFormat};
use serde_json::Value;
use std::time::Duration;

/// How long a file or a stream may stay silent before it counts as dead.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);
const AGAIN: &str = "Copy or export it again";

/// What `ffprobe` says of a video, and how to ask FFmpeg for its frames.
pub(super) struct Probe {
    pub input: Input,
    /// As displayed: rotated, with square pixels.
    pub size: Size,
    pub rate: Rate,
    /// `None` for a live stream, and for the few files that do not tell.
    pub duration: Option<Duration>,
    /// How long after the file's start the video begins, if a seek can land on a given frame.
    pub seek_lead: Option<Duration>,
    /// `None` if the frames come as BGRA.
    pub yuv: Option<YuvFormat>,
    pub filters: String,
    pub decoder: Option<&'static str>,
}

impl Probe {
    pub(super) fn new(input: Input) -> Result<Self> {
        let (report, outcome) = ffprobe(&input, &["-show_streams", "-show_format"])?;
        let stream = &report["streams"][0];
        let format = &report["format"];
        let container = text(&format["format_name"]);
        let said = outcome.errors.first().cloned().unwrap_or_default();
        let stored =
            stream["width"].as_u64().zip(stream["height"].as_u64()).filter(|&(width, height)| width * height > 0);
        let cause = match stored {
            Some(stored) if container != "tty" => {
                return Self::describe(input, stream, format, stored)?.unless_cut_off();
            }
            _ if matches!(input, Input::Url(_)) && !outcome.succeeded => {
                format!("{said}. Check the address and the sender")
            }
            _ if said.contains("moov atom") => format!("the file is cut off or was never finished. {AGAIN}"),
            _ if outcome.succeeded && stream.is_null() => "it holds no video".to_owned(),
            _ => "it is damaged, or not a video or image that FFmpeg knows. Convert it to MP4 or PNG".to_owned(),
        };
        Err(input.unplayable(cause))
    }

    fn describe(input: Input, stream: &Value, format: &Value, (width, height): (u64, u64)) -> Result<Self> {
        let pixel_aspect = text(&stream["sample_aspect_ratio"]).replace(':', "/").parse().map_or(1.0, Rate::hz);
        let (across, down) = ((width as f64 * pixel_aspect).round().max(1.0) as u32, height as u32);
        let mut side_data = stream["side_data_list"].as_array().into_iter().flatten();
        let sideways = side_data
            .any(|entry| entry["rotation"].as_f64().is_some_and(|angle| (angle.abs() % 180.0 - 90.0).abs() < 1.0));
        let size = if sideways { Size::new(down, across) } else { Size::new(across, down) };
        if across.max(down) > Size::MAX_SIDE {
            return Err(
                input.unplayable(format!("it is {size}, and a side may be {} pixels. Scale it down", Size::MAX_SIDE))
            );
        }

        let decoder = match text(&stream["codec_name"]) {
            // FFmpeg's own decoders for these drop the alpha.
            "vp8" if tag(stream, "alpha_mode") == "1" => Some("libvpx"),
            "vp9" if tag(stream, "alpha_mode") == "1" => Some("libvpx-vp9"),
            _ => None,
        };
        let (conversion, yuv) = conversion(stream, size, decoder.is_some());
        let interlaced = ["tt", "bb", "tb", "bt"].contains(&text(&stream["field_order"]));
        let filters =
            format!("{}{conversion}", if interlaced { "bwdif=mode=send_frame:deint=interlaced," } else { "" });

        let duration =
            seconds(&stream["duration"]).or(clock_time(tag(stream, "duration"))).or(seconds(&format["duration"]));
        let [start, file_start] = [stream, format].map(|part| text(&part["start_time"]).parse().unwrap_or(0.0f64));
        let indexed = !["mpegts", "mpeg"].contains(&text(&format["format_name"]));
        let seek_lead = indexed.then(|| Duration::try_from_secs_f64(start - file_start).unwrap_or_default());
        let duration = duration.filter(|duration| !duration.is_zero());
        Ok(Self { input, size, rate: rate(stream), duration, seek_lead, yuv, filters, decoder })
    }

    /// Headers survive a cut, so this reads the packets that the file should end with.
    fn unless_cut_off(self) -> Result<Self> {
        let (Input::File(_), Some(duration), Some(_)) = (&self.input, self.duration, self.seek_lead) else {
            return Ok(self);
        };
        let from = format!("{}%", duration.as_secs_f64());
        let (report, outcome) = ffprobe(&self.input, &["-read_intervals", &from, "-show_entries", "packet=size"])?;
        let signs = ["partial file", "ended prematurely"];
        let said_so = outcome.errors.iter().any(|said| signs.iter().any(|sign| said.contains(sign)));
        if said_so || (outcome.succeeded && report["packets"][0].is_null()) {
            return Err(self.input.unplayable(format!("the file is cut off. {AGAIN}")));
        }
        Ok(self)
    }

    pub(super) fn is_live(&self) -> bool {
        self.duration.is_none() && matches!(self.input, Input::Url(_))
    }

    pub(super) fn frame_bytes(&self) -> usize {
        self.yuv.map_or(self.size.width as usize * self.size.height as usize * 4, |yuv| yuv.frame_bytes(self.size))
    }
}

fn ffprobe(input: &Input, questions: &[&str]) -> Result<(Value, Outcome)> {
    let mut command = ChildProcess::command("ffprobe");
    command.args(["-of", "json", "-select_streams", "V:0"]).args(questions).args(input.arguments());
    let answer = ChildProcess::output(&mut command, PATIENCE).map_err(|cause| input.unplayable(cause))?;
    let silent =
        || input.unplayable(format!("no picture came within {} s. Check that it is sending", PATIENCE.as_secs()));
    let (printed, outcome) = answer.ok_or_else(silent)?;
    Ok((serde_json::from_str(&String::from_utf8_lossy(&printed)).unwrap_or_default(), outcome))
}

/// Planar YUV passes through, for the engine to convert. All else, alpha included, becomes BGRA.
fn conversion(stream: &Value, size: Size, has_alpha: bool) -> (String, Option<YuvFormat>) {
    let stored = text(&stream["pix_fmt"]);
    let is_hd = stream["width"].as_u64() >= Some(1280) || stream["height"].as_u64() > Some(576);
    let (matrix, matrix_name) = match text(&stream["color_space"]) {
        "bt709" => (Matrix::Bt709, "bt709"),
        "bt2020nc" | "bt2020c" => (Matrix::Bt2020, "bt2020"),
        "bt470bg" | "smpte170m" | "fcc" => (Matrix::Bt601, "bt601"),
        _ if is_hd => (Matrix::Bt709, "bt709"),
        _ => (Matrix::Bt601, "bt601"),
    };
    let is_jpeg = stored.starts_with("yuvj");
    let full_range = is_jpeg || text(&stream["color_range"]) == "pc";
    let range = if full_range { "pc" } else { "tv" };
    let scale = format!("scale={}:{}:flags=bicubic+accurate_rnd+full_chroma_int", size.width, size.height);
    let yuv_scale = format!("{scale}:in_color_matrix={matrix_name}:in_range={range}");

    let layout = stored.trim_start_matches("yuvj").trim_start_matches("yuv").split_once('p').filter(|_| !has_alpha);
    let (subsampling, digits, depth) = match layout {
        Some((digits @ "420", depth)) => (Subsampling::Yuv420, digits, depth),
        Some((digits @ "422", depth)) => (Subsampling::Yuv422, digits, depth),
        Some((digits @ "444", depth)) => (Subsampling::Yuv444, digits, depth),
        _ if ["yu", "uy", "nv"].iter().any(|family| stored.starts_with(family)) => {
            return (format!("{yuv_scale},format=bgra"), None);
        }
        _ => return (format!("{scale},format=bgra"), None),
    };
    let wanted = if depth.is_empty() { stored.to_owned() } else { format!("yuv{digits}p10le") };
    let format = YuvFormat::new(subsampling, matrix).full_range(full_range).ten_bit(!depth.is_empty());
    (format!("{yuv_scale}:out_color_matrix={matrix_name}:out_range={range},format={wanted}"), Some(format))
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

fn seconds(value: &Value) -> Option<Duration> {
    clock_time(text(value))
}

/// Seconds, or `01:02:03.5`.
fn clock_time(text: &str) -> Option<Duration> {
    let seconds = text.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Duration::try_from_secs_f64(seconds).ok()
}
