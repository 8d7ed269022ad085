//! Show files, played at ten frames a second so that frame N is at N tenths.

mod checking;
mod cue_list;
mod files;
mod layers;
mod outputs;
mod playlists;
mod projectors;
mod published;
mod replicas;
mod smoothing;
mod sound;
mod timeline;
mod transport;

use super::*;
use framefan::{Command, Rate, Size};
use std::path::PathBuf;

/// Red is the parameter `level`, and green a tenth of the clip's time, both in linear light.
const GAUGE: &str = "//@param level: f32 = 0.0
@fragment fn paint() -> @location(0) vec4f { return vec4f(frame.level, frame.time / 10.0, 0.0, 1.0); }";
const COLOURS: [(&str, [u8; 3]); 4] =
    [("black", [0; 3]), ("white", [255; 3]), ("red", [255, 0, 0]), ("blue", [0, 0, 255])];

/// A folder with `gauge.wgsl` and a picture of each colour, such as `red.png`.
struct ShowFolder(tempfile::TempDir);

impl ShowFolder {
    fn new() -> Self {
        let folder = Self(folder());
        folder.write("gauge.wgsl", GAUGE);
        for (name, colour) in COLOURS {
            let picture = image::RgbImage::from_pixel(16, 8, colour.into());
            picture.save(folder.0.path().join(format!("{name}.png"))).unwrap();
        }
        folder
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    fn show(&self, body: &str) -> PathBuf {
        self.write("show.toml", &format!("version = 1\ncanvas = '16x8'\n{body}"))
    }

    fn play(&self, body: &str) -> Renderer {
        renderer(self.show(body), tenths())
    }

    fn second(&self, body: &str) -> PathBuf {
        self.write("show.toml", &format!("version = 2\ncanvas = '64x32'\n{body}"))
    }

    fn play_second(&self, body: &str) -> Renderer {
        renderer(self.second(body), tenths())
    }
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    assert!((0..1000).any(|_| {
        std::thread::sleep(files::PATIENCE / 1000);
        holds()
    }));
}

fn tenths() -> Settings {
    Settings::new().fps(Rate::new(10, 1))
}

fn colour(renderer: &mut Renderer) -> [u8; 3] {
    let frame = renderer.next_frame().unwrap();
    let [red, green, blue, _] = pixel(&frame, frame.size().width / 2, frame.size().height / 2);
    [red, green, blue]
}

fn colour_at(renderer: &mut Renderer, tenths: u64) -> [u8; 3] {
    renderer.seek(std::time::Duration::from_millis(tenths * 100));
    colour(renderer)
}

/// The first letter of each frame's clip, as a capital during a transition.
fn clips(renderer: &mut Renderer, frames: usize) -> String {
    let letter = |_| {
        renderer.next_frame().unwrap();
        let timeline = renderer.state().timeline.unwrap();
        let letter = timeline.clip.chars().next().unwrap();
        if timeline.previous.is_some() { letter.to_ascii_uppercase() } else { letter }
    };
    (0..frames).map(letter).collect()
}

fn encoded(light: f64) -> u8 {
    (255.0 * if light <= 0.003_130_8 { 12.92 * light } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }).round() as u8
}
