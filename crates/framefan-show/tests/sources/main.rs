//! Every kind of source, opened as a user names it and judged by its pixels.

mod animations;
mod containers;
mod fuzz;
mod glsl;
mod images;
mod scenes;
mod shaders;
mod shows;
mod streams;
mod video;

use framefan::{Gpu, Pixels, Renderer, Settings};
use std::{ffi::OsStr, sync::LazyLock};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

/// Its name is as awkward as users' are.
fn folder() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("演出 -show%d's: ").tempdir().unwrap()
}

fn renderer(source: impl AsRef<OsStr>, settings: Settings) -> Renderer {
    Renderer::new(&GPU, framefan_show::open(source).unwrap(), settings).unwrap()
}

fn first_frame(source: impl AsRef<OsStr>) -> Pixels {
    renderer(source, Settings::new()).next_frame().unwrap()
}

fn refusal(source: impl AsRef<OsStr>) -> String {
    framefan_show::open(source).unwrap_err().to_string()
}

fn pixel(picture: &Pixels, x: u32, y: u32) -> [u8; 4] {
    picture.to_rgba().as_chunks().0[(y * picture.size().width + x) as usize]
}

#[track_caller]
fn assert_near<const N: usize>(found: [u8; N], expected: [u8; N], tolerance: u8, case: &str) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance), "{case}: {found:?}, not {expected:?}");
}
