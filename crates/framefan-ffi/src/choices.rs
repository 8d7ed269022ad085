//! The numbered choices. They arrive as plain integers, since a host can pass any.

use crate::status::{Failure, Outcome};

/// How frames are generated when the source has none for a refresh.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Smoothing {
    /// None are.
    Off = 0,
    /// The best method whose measured cost fits.
    Auto = 1,
    /// Position from a small frame of the right time, and detail from the last main frame.
    Candidate = 2,
    /// Motion-compensated interpolation.
    Flow = 3,
    /// A mix of the last main frame and a small frame of the right time.
    Blend = 4,
}

/// When the frames of a "share:NAME" source are shown.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Timing {
    /// Evenly, in the sender's cadence.
    Cadence = 0,
    /// As soon as each arrives.
    Latest = 1,
}

/// How the picture is laid into a view of another size.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Fit {
    /// All of the picture, with bars where the shapes differ.
    Fit = 0,
    /// All of the view, cropped where the shapes differ.
    Fill = 1,
    /// All of both, distorted where the shapes differ.
    Stretch = 2,
    /// Unscaled and centred.
    OneToOne = 3,
}

/// How pictures reach a view.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Route {
    /// Through the GPU where it can present to the display, else as bitmaps.
    Auto = 0,
    /// A swapchain.
    Gpu = 1,
    /// A bitmap that the window system copies.
    Bitmap = 2,
}

/// How pixels get from a sender to its receivers.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Transport {
    /// Shared textures on the same hardware adapter, else shared memory.
    Auto = 0,
    /// Shared textures, for receivers that can use them.
    Gpu = 1,
    /// Shared memory, at full size.
    Shm = 2,
    /// Shared memory, shrunk to the largest size that a receiver displays.
    Thumbnail = 3,
}

/// The bytes of one pixel, in memory order. Colour is sRGB, and alpha is straight.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum Format {
    /// Red, green, blue, alpha.
    Rgba = 0,
    /// Blue, green, red, alpha.
    Bgra = 1,
    /// Red, green, blue.
    Rgb = 2,
    /// Blue, green, red.
    Bgr = 3,
    /// Blue, green, red and a byte that is ignored.
    Bgrx = 4,
    /// One grey level.
    Gray = 5,
}

/// `meanings` are in the order of the choice's numbers.
fn choose<T: Copy>(number: u32, meanings: &[T], what: &str) -> Outcome<T> {
    let unknown = || Failure::invalid(format!("{number} is no {what}; choose from 0 to {}", meanings.len() - 1));
    meanings.get(number as usize).copied().ok_or_else(unknown)
}

pub(crate) fn smoothing(number: u32) -> Outcome<framefan::Smoothing> {
    use framefan::Smoothing::{Auto, Blend, Candidate, Flow, Off};
    choose(number, &[Off, Auto, Candidate, Flow, Blend], "FramefanSmoothing")
}

pub(crate) fn timing(number: u32) -> Outcome<framefan::share::Timing> {
    use framefan::share::Timing::{Cadence, Latest};
    choose(number, &[Cadence, Latest], "FramefanTiming")
}

pub(crate) fn fit(number: u32) -> Outcome<framefan::Fit> {
    use framefan::Fit::{Fill, Fit, OneToOne, Stretch};
    choose(number, &[Fit, Fill, Stretch, OneToOne], "FramefanFit")
}

pub(crate) fn route(number: u32) -> Outcome<Option<framefan::Route>> {
    use framefan::Route::{Bitmap, Gpu};
    choose(number, &[None, Some(Gpu), Some(Bitmap)], "FramefanRoute")
}

pub(crate) fn transport(number: u32) -> Outcome<framefan::share::Transport> {
    use framefan::share::Transport::{Auto, Gpu, Shm, Thumbnail};
    choose(number, &[Auto, Gpu, Shm, Thumbnail], "FramefanTransport")
}

pub(crate) fn format(number: u32) -> Outcome<Format> {
    use Format::{Bgr, Bgra, Bgrx, Gray, Rgb, Rgba};
    choose(number, &[Rgba, Bgra, Rgb, Bgr, Bgrx, Gray], "FramefanFormat")
}

/// Two zeros leave the size to the default. One alone is refused by whatever takes the size.
pub(crate) fn size(width: u32, height: u32) -> Option<framefan::Size> {
    (width != 0 || height != 0).then_some(framefan::Size::new(width, height))
}

/// For a size that has no default.
pub(crate) fn checked_size(width: u32, height: u32) -> Outcome<framefan::Size> {
    Ok(framefan::Size::new(width, height).to_string().parse()?)
}
