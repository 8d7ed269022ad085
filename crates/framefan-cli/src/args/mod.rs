pub(crate) mod cluster;
mod live;
mod source;

pub(crate) use {
    live::{RecordingArgs, Reload, RemoteArgs, RunArgs},
    source::{SmoothingArgs, SoundArgs, SourceArgs},
};

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use framefan::{Fit, Output, Size, share::Transport};
use framefan_time::parse_seconds as seconds;
use std::{fmt, path::PathBuf, time::Duration};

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
