//! What to play, and how: the flags that `show`, `send`, `render` and `doctor` share.

use clap::{Args, ValueHint};
use framefan::{Rate, Size, Smoothing};
use framefan_time::parse_seconds as seconds;
use std::{
    ffi::OsString,
    path::PathBuf,
    time::{Duration, SystemTime},
};

#[derive(Args)]
pub(crate) struct SourceArgs {
    /// nebula, clock, testcard, color:#RRGGBB, share:NAME, a stream URL, or the path of a video, an image, a shader, a folder, a playlist or a show;
    /// several are tiles of one canvas
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::FilePath)]
    pub sources: Vec<OsString>,
    /// Lay the sources out as columns by rows such as 3x3, or as 1+3, 1+5, 1+7, 1+12 or 2+8 large and small tiles
    #[arg(long, value_name = "CxR")]
    pub grid: Option<framefan_show::Grid>,
    /// Write each source's name on its tile
    #[arg(long)]
    pub labels: bool,
    /// How long a folder or a playlist shows each still [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub each: Option<Duration>,
    /// How long it takes from one item to the next [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub fade: Option<Duration>,
    /// Play its items in a new random order each round
    #[arg(long)]
    pub shuffle: bool,
    /// Filter the picture with an ISF or Shadertoy shader; may be repeated
    #[arg(long, value_name = "FILE")]
    pub effect: Vec<PathBuf>,
    /// The size to draw at [default: the source's own, or 1920x1080 for tiles]
    #[arg(long, value_name = "WxH")]
    pub canvas: Option<Size>,
    /// The frame rate, such as 60, 59.94 or 30000/1001 [default: the display's or the source's]
    #[arg(long, value_name = "HZ")]
    pub fps: Option<Rate>,
    /// Tie the show's time to the wall clock, counted from a time such as 2026-01-01T00:00:00Z
    #[arg(long, value_name = "TIME", value_parser = epoch)]
    pub epoch: Option<SystemTime>,
    /// The GPU, by its index or part of its name in `framefan list`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Set a shader's parameter or a show's state, or feed a source into a shader's image; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Show shared frames as they come, for the lowest latency, and not in the sender's cadence
    #[arg(long)]
    pub latest_frame: bool,
    /// Draw in 16-bit floats and dither each output, so that dark fades and edge blends show no bands
    #[arg(long)]
    pub deep_color: bool,
    #[command(flatten)]
    pub smoothing: SmoothingArgs,
    #[command(flatten)]
    pub sound: SoundArgs,
}

#[derive(Args)]
pub(crate) struct SoundArgs {
    /// Leave the sound out
    #[arg(long)]
    pub mute: bool,
    /// The sound's amplitude, from 0 to 1
    #[arg(long, value_name = "0..1")]
    pub volume: Option<f64>,
    /// Where it is played: a name in `framefan list`, a part of one, or none [default: the system's]
    #[arg(long, value_name = "NAME")]
    pub audio_device: Option<String>,
    /// The device's channel for each speaker of mono, stereo, quad, 5.1 or 7.1, such as 3,4
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    pub audio_channels: Vec<usize>,
    /// Play the sound this much later, from -2 to 2
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub audio_delay: Option<f64>,
    /// Have a blackout fade the sound out in this time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub blackout_fade: Option<Duration>,
}

#[derive(Args)]
pub(crate) struct SmoothingArgs {
    /// Generate the frames that the source misses: off, auto, candidate, flow or blend
    #[arg(long, value_name = "METHOD", default_value = "off")]
    pub smooth: Smoothing,
    /// Frames prepared ahead, 1 to 3, at a refresh of latency each
    #[arg(long, value_name = "N", default_value = "2")]
    pub depth: u32,
    /// Draw candidates at a quarter of the canvas's size, not half
    #[arg(long)]
    pub quarter: bool,
    /// The mean difference, of 255, at which `blend` shows only the candidate
    #[arg(long, value_name = "N", default_value = "128")]
    pub blend_threshold: f32,
    /// The share of its last weight that `blend` retains
    #[arg(long, value_name = "SHARE", default_value = "0.8")]
    pub blend_filter: f32,
    /// Show the main frame, candidate, flow, weight, reserve and frame times
    #[arg(long)]
    pub smooth_debug: bool,
}

/// With an offset, in local time, or as seconds since 1970.
fn epoch(text: &str) -> Result<SystemTime, String> {
    let local = || text.parse::<jiff::civil::DateTime>().ok()?.to_zoned(jiff::tz::TimeZone::system()).ok();
    let dated = text.parse::<jiff::Timestamp>().ok().or_else(|| Some(local()?.timestamp()));
    let since_1970 = seconds(text).ok().or_else(|| dated?.as_duration().try_into().ok());
    let hint = "write it like 2026-01-01T00:00:00Z, 2026-01-01T09:30 in local time, or as seconds since 1970";
    since_1970.map(|since| SystemTime::UNIX_EPOCH + since).ok_or_else(|| hint.to_owned())
}

fn setting(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it like speed=0.5 or inputImage=clip.mp4")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
