//! The flags of commands that run by the clock: their length, records, recording and remote control.

use clap::{Args, ValueEnum};
use framefan::{Rate, Size};
use framefan_time::parse_seconds as seconds;
use framefan_web::parse_address;
use std::{ffi::OsString, net::SocketAddr, path::PathBuf, time::Duration};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Reload {
    /// As soon as they are saved
    Auto,
    /// At a `reload` command
    Manual,
}

/// For commands that run by the clock.
#[derive(Args)]
pub(crate) struct RunArgs {
    /// End after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub duration: Option<Duration>,
    /// Write the statistics to this file at the end
    #[arg(long, value_name = "FILE.json")]
    pub stats: Option<PathBuf>,
    /// Leave this much of the start out of the statistics [default: 1, or a fifth of a shorter --duration]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub warmup: Option<Duration>,
    /// When to take the edits of show files, shaders and media
    #[arg(long, value_enum, default_value = "auto", value_name = "WHEN", ignore_case = true)]
    pub reload: Reload,
    /// Add what was on air, and for how long, to this CSV file
    #[arg(long, value_name = "FILE")]
    pub play_log: Option<PathBuf>,
    /// Keep the clip, the state and the blackout in this file, and start from what it holds
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// For the benchmark: a line on standard input begins the statistics anew, and its end ends the show
    #[arg(long, hide = true)]
    pub supervised: bool,
}

#[derive(Args)]
#[command(group(clap::ArgGroup::new("encoded").multiple(true)))]
pub(crate) struct RecordingArgs {
    /// Record to a .mkv, .mp4, .mov or .ts; a name that is taken gets the next free number
    #[arg(long, value_name = "FILE", group = "encoded")]
    pub record: Option<PathBuf>,
    /// Stream to rtsp://, rtmp://, srt://, udp:// or an HLS playlist; may be repeated
    #[arg(long, value_name = "URL", group = "encoded")]
    pub stream: Vec<OsString>,
    /// How those are compressed: h264, hevc or lossless
    #[arg(long, value_name = "NAME", default_value = "h264", requires = "encoded")]
    pub codec: framefan_show::Codec,
    /// Their size [default: the canvas]
    #[arg(long, value_name = "WxH", requires = "encoded")]
    pub encode_size: Option<Size>,
    /// Their rate [default: --fps or the source's own, up to 60, else 30]
    #[arg(long, value_name = "HZ", requires = "encoded")]
    pub encode_fps: Option<Rate>,
    /// Their pictures' bitrate [default: constant quality for a file, and 6200 for a stream of 1080p30]
    #[arg(long, value_name = "KBIT/S", requires = "encoded")]
    pub bitrate: Option<u32>,
    /// Go on in the next numbered file after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "record")]
    pub segment: Option<Duration>,
    /// Have them wait for the commands `record` and `stream`
    #[arg(long, requires = "encoded")]
    pub armed: bool,
}

#[derive(Args)]
pub(crate) struct RemoteArgs {
    /// Serve the console, the viewers and the HTTP API; a bare port means loopback
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    pub web: Option<SocketAddr>,
    /// A secret that allows viewing and commands; off loopback, some token is required [default: $FRAMEFAN_WEB_TOKEN]
    #[arg(long, value_name = "TOKEN")]
    pub web_token: Option<String>,
    /// One that allows viewing only [default: $FRAMEFAN_WEB_VIEW_TOKEN]
    #[arg(long, value_name = "TOKEN")]
    pub web_view_token: Option<String>,
    /// One that also allows editing [default: $FRAMEFAN_WEB_EDIT_TOKEN]
    #[arg(long, value_name = "TOKEN")]
    pub web_edit_token: Option<String>,
    /// Let the console change the show file, and add media to its folder
    #[arg(long)]
    pub edit: bool,
    /// The most that one upload may have [default: 8GB]
    #[arg(long, value_name = "SIZE")]
    pub upload_limit: Option<bytesize::ByteSize>,
    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "web_key")]
    pub web_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, value_name = "FILE", requires = "web_cert")]
    pub web_key: Option<PathBuf>,
    /// A name by which browsers reach this machine, such as stage.local; may be repeated
    #[arg(long, value_name = "NAME")]
    pub web_host: Vec<String>,
    /// Take OSC over UDP, with no authentication; a bare port means loopback
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    pub osc: Option<SocketAddr>,
    /// Send the show's state there over OSC; may be repeated
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    pub osc_out: Vec<SocketAddr>,
    /// The MIDI device for a show file's mappings and for timecode [default: the first]
    #[arg(long, value_name = "NAME")]
    pub midi: Option<String>,
    /// Have the show's time chase midi, ltc, or ltc:NAME with a sound input's name
    #[arg(long, value_name = "SOURCE")]
    pub timecode: Option<String>,
    /// The timecode at which the show starts [default: 00:00:00]
    #[arg(long, value_name = "HH:MM:SS")]
    pub timecode_start: Option<String>,
}
