//! The engine through its public API, judged by the pixels that come back.

mod calibration;
mod canvases;
mod colour;
mod control;
mod faults;
mod live_input;
mod mapping;
mod outputs;
mod pictures;
mod sharing;
mod smoothing;

use framefan::{
    Engine, Fanout, Gpu, Output, Picture, Pixels, Result, Size, Source, SourceInfo, Step, render::Target, wgpu,
};
use std::{
    sync::{LazyLock, mpsc::channel},
    time::{Duration, Instant},
};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(20);

static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let gpu = Gpu::open().unwrap();
    let is_asked_for = std::env::var("VK_INSTANCE_LAYERS").is_ok_and(|layers| layers.contains("test_adapter"));
    assert!(!(is_asked_for && gpu.adapter().software), "the test adapter, or the validation layer, is missing");
    gpu
});

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn painted(size: impl Into<Size>, colour: impl Fn(u32, u32) -> [u8; 4]) -> Pixels {
    let size = size.into();
    let bytes = (0..size.height * size.width).flat_map(|index| colour(index % size.width, index / size.width));
    Pixels::from_rgba(size, bytes.collect()).unwrap()
}

fn checkerboard(size: impl Into<Size>) -> Pixels {
    painted(size, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] })
}

fn worst_difference(a: &[u8], b: &[u8]) -> u8 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// A source made of a closure.
struct Scripted<F>(Size, F);

impl<F: FnMut(&mut Step) -> Result<Picture> + Send + 'static> Source for Scripted<F> {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new(self.0)
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.1(step)
    }
}

fn showing(pixels: &Pixels) -> impl Source {
    let pixels = pixels.clone();
    Scripted(pixels.size(), move |_: &mut Step| Ok(Picture::Pixels(pixels.clone())))
}

/// Each picture's red is its step's number.
fn counting() -> impl Source {
    Scripted(Size::new(8, 8), |step: &mut Step| {
        Ok(Picture::Pixels(painted((8, 8), |_, _| [step.number() as u8, 0, 0, 255])))
    })
}

fn texture(size: impl Into<Size>) -> wgpu::Texture {
    Target::new(&GPU, "test", size.into(), GPU.canvas_format()).texture
}

fn read_back(texture: &wgpu::Texture) -> Pixels {
    let mut fanout = Fanout::new(&GPU).unwrap();
    let (sender, pictures) = channel();
    fanout
        .add(Output::callback((texture.width(), texture.height()), move |pixels| sender.send(pixels).unwrap()))
        .unwrap();
    fanout.present(texture).unwrap();
    pictures.recv_timeout(PATIENCE).unwrap()
}
