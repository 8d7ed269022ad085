pub(crate) mod cluster;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use framefan::{Fit, Output, Rate, Size, Smoothing, share::Transport};

use framefan_time::parse_seconds as seconds;
use framefan_web::parse_address;
use std::{
    ffi::OsString,
    fmt,
    net::SocketAddr,
    path::PathBuf,
    time::{Duration, SystemTime},
};

/// Renders a GPU picture once and shows it evenly everywhere.
#[derive(Parser)]
#[command(name = "framefan", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The form of the log, which goes to standard error
    #[arg(long, global = true, value_enum, default_value = "text", value_name = "FORM", ignore_case = true)]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    /// A time, a level and a sentence on each line
    Text,
    /// An object on each line
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Reload {
    /// As soon as they are saved
    Auto,
    /// At a `reload` command
    Manual,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show a source in windows and on monitors
    #[command(
        after_help = "Keys: F or F11 fullscreen, H statistics, N names, Space pause, 1 to 9 enlarge a tile, Q or Escape quit;\narrows seek, [ and ] change the rate, comma and point step, < and > go to the previous and next cue or item."
    )]
    Show(Box<ShowArgs>),
    /// Build and run a folder's show in the browser, or start one there
    #[command(mut_arg("sources", |folder| folder.value_name("FOLDER").num_args(1).help("A folder, which is made if need be, or a show file")))]
    #[command(mut_arg("web", |web| web.default_value("8080")), mut_arg("edit", |edit| edit.hide(true)))]
    Studio(Box<ShowArgs>),
    /// Draw a source into a picture or video file, with no display
    Render(RenderArgs),
    /// Offer a source to other processes, which show it as share:NAME
    Send(Box<SendArgs>),
    /// Validate a show file and its media, or a shader, without opening a window
    Check(CheckArgs),
    /// Gather a show and its media into one folder that plays anywhere
    Pack {
        /// The show file
        show: PathBuf,
        /// A new or empty folder
        #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath)]
        out: PathBuf,
    },
    /// Publish a show to many machines, go back to the one before, or ask how they are
    Cluster(cluster::ClusterArgs),
    /// Find the bottleneck, and say whether smoothing would help
    Doctor(SourceArgs),
    /// List adapters, monitors and live senders
    List,
    /// Compare architectures, shells and peers on this machine
    Bench(framefan_bench::BenchArgs),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder, for packagers
    #[command(hide = true)]
    ManPages { folder: PathBuf },
}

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
pub(crate) struct SendArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// What receivers call it
    #[arg(long)]
    pub name: String,
    /// How pixels travel: auto, gpu, shm or thumbnail
    #[arg(long, default_value = "auto")]
    pub transport: Transport,
    #[command(flatten)]
    pub run: RunArgs,
    #[command(flatten)]
    pub recording: RecordingArgs,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

#[derive(Args)]
#[command(mut_arg("sources", |sources| sources.required(false).required_unless_present("node")))]
pub(crate) struct ShowArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// How many windows to open [default: a show file's outputs, else 1, or none beside --fullscreen]
    #[arg(long, value_name = "N", value_parser = window_count)]
    pub windows: Option<usize>,
    /// Each window's size in physical pixels [default: the canvas, shrunk until all fit]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// Fill a monitor, by its name or index in `framefan list`; may be repeated
    #[arg(long, value_name = "MONITOR")]
    pub fullscreen: Vec<String>,
    /// Fill another program's window, by its X11 id or HWND, in decimal or hex
    #[arg(long, value_name = "HANDLE", value_parser = window_handle)]
    #[arg(conflicts_with_all = ["windows", "fullscreen"])]
    pub parent: Option<u64>,
    /// How the picture is laid into a window: fit, fill, stretch or 1:1
    #[arg(long, value_name = "MODE", default_value = "fit")]
    pub fit: Fit,
    /// Bend each window's picture by one of Paul Bourke's warp files, or an MPCDI file
    #[arg(long, value_name = "FILE")]
    pub mesh: Option<PathBuf>,
    /// Which of an MPCDI file's regions it is
    #[arg(long, value_name = "NAME", requires = "mesh")]
    pub region: Option<String>,
    /// An image that is white where each window shows its picture
    #[arg(long, value_name = "FILE")]
    pub mask: Option<PathBuf>,
    /// A 1D or 3D .cube file for each window's colours
    #[arg(long, value_name = "FILE")]
    pub lut: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
    /// Show the statistics in every window
    #[arg(long)]
    pub hud: bool,
    /// Keep Escape, Q and closing a window from ending the show
    #[arg(long)]
    pub lock: bool,
    /// How pictures reach the windows
    #[arg(long, value_enum, default_value = "auto", ignore_case = true)]
    pub route: RouteChoice,
    #[command(flatten)]
    pub recording: RecordingArgs,
    #[command(flatten)]
    pub remote: RemoteArgs,
    #[command(flatten)]
    pub node: cluster::NodeArgs,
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

#[derive(clap::Args)]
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

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RouteChoice {
    /// Through the GPU where it can present to the display, else as bitmaps
    Auto,
    /// A swapchain for each window
    Gpu,
    /// One bitmap for each size, copied by the display server
    Bitmap,
}

#[derive(Args)]
pub(crate) struct RenderArgs {
    #[command(flatten)]
    pub source: SourceArgs,
    /// A .png (one frame), a .mkv (lossless RGB), or any other video format that FFmpeg knows
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0")]
    pub start: Duration,
    /// How many frames to draw [default: a video to its end]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Draw only every Kth frame in full, and generate the rest as --smooth says
    #[arg(long, value_name = "K", default_value = "1")]
    pub main_every: u32,
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// A .toml, .wgsl, .glsl, .frag or .fs file
    #[arg(required_unless_present = "schema")]
    pub file: Option<PathBuf>,
    /// Draw a show's links into a .dot file, or with Graphviz into a .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// Also try the streams, senders and monitors
    #[arg(long)]
    pub live: bool,
    /// Fail on a warning too
    #[arg(long)]
    pub strict: bool,
    /// Print the JSON Schema of show files
    #[arg(long, exclusive = true)]
    schema: bool,
}

/// The arguments do not go together. It ends the command with status 2.
#[derive(Debug)]
pub(crate) struct WrongCall(pub String);

impl fmt::Display for WrongCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for WrongCall {}

impl From<RouteChoice> for Option<framefan::Route> {
    fn from(choice: RouteChoice) -> Self {
        match choice {
            RouteChoice::Auto => None,
            RouteChoice::Gpu => Some(framefan::Route::Gpu),
            RouteChoice::Bitmap => Some(framefan::Route::Bitmap),
        }
    }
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

fn window_count(text: &str) -> Result<usize, String> {
    let count = text.trim().parse().ok().filter(|&count| count <= Output::MAX_COUNT);
    count.ok_or_else(|| format!("the count must be a whole number, and the limit is {}", Output::MAX_COUNT))
}

/// Reads an X11 id or an HWND.
fn window_handle(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase();
    let handle = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
    handle.ok().filter(|&handle| handle != 0).ok_or_else(|| "write it like 71303175 or 0x4400007".to_owned())
}
