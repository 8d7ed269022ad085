//! What is compared.

use clap::ValueEnum;
use framefan::share::Transport;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Setup {
    /// One process with plain windows
    Windows,
    /// A process per window, through shared memory, in the sender's cadence
    Shm,
    /// The same, showing the latest frame
    ShmLatest,
    /// A process per window, through shrunken shared memory, in the sender's cadence
    Thumbnail,
    /// The same, showing the latest frame
    ThumbnailLatest,
    /// A process per window, through shared textures, in the sender's cadence
    Gpu,
    /// The same, showing the latest frame
    GpuLatest,
    /// The PySide6 sample
    Qt,
    /// The Tk sample
    Tk,
    /// The GTK 3 sample
    Gtk,
    /// The WinForms sample
    Winforms,
    /// The WPF sample
    Wpf,
    /// The Avalonia sample
    Avalonia,
    /// The WinUI 3 sample
    Winui,
    /// Browser windows that are sent frames
    PageStream,
    /// Browser windows that each draw the scene
    PageDraw,
    /// GStreamer, decoding once for all windows
    Gstreamer,
    /// mpv, a process per window
    Mpv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    OneProcess,
    Shared {
        transport: Transport,
        is_latest: bool,
    },
    /// With the sample's module.
    Python(&'static str),
    /// With the sample's program.
    Dotnet(&'static str),
    /// With the viewer's route.
    Page(&'static str),
    Peer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Scene {
    Nebula,
    Clock,
    Video,
    /// Videos of 720p30, each decoded by itself, as the tiles of one window
    Wall,
}

impl Setup {
    pub(super) fn kind(self) -> Kind {
        let shared = |transport, is_latest| Kind::Shared { transport, is_latest };
        match self {
            Self::Windows => Kind::OneProcess,
            Self::Shm | Self::ShmLatest => shared(Transport::Shm, self == Self::ShmLatest),
            Self::Thumbnail | Self::ThumbnailLatest => shared(Transport::Thumbnail, self == Self::ThumbnailLatest),
            Self::Gpu | Self::GpuLatest => shared(Transport::Gpu, self == Self::GpuLatest),
            Self::Qt => Kind::Python("framefan.samples.qt"),
            Self::Tk => Kind::Python("framefan.samples.tk"),
            Self::Gtk => Kind::Python("framefan.samples.gtk"),
            Self::Winforms => Kind::Dotnet("WinFormsSample"),
            Self::Wpf => Kind::Dotnet("WpfSample"),
            Self::Avalonia => Kind::Dotnet("AvaloniaSample"),
            Self::Winui => Kind::Dotnet("WinUISample"),
            Self::PageStream => Kind::Page("view"),
            Self::PageDraw => Kind::Page("draw"),
            Self::Gstreamer | Self::Mpv => Kind::Peer,
        }
    }
}

/// What the command line and the results call it.
pub(super) fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
