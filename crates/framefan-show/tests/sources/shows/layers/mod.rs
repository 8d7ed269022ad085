//! Clips of layers, on a canvas of 64x32.

mod checking;
mod control;
mod mixing;
mod text;
mod tiles;
mod work;

use super::*;
use framefan_show::timeline::{Clip, Layer, Show};
use std::time::Duration;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
const CLEAR: [u8; 4] = [0; 4];

const GAIN: &str = r#"/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }, { "NAME": "gain", "TYPE": "float", "DEFAULT": 1 }] }*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * vec4(gain, gain, gain, 1.0); }"#;
const SWAP: &str =
    "void mainImage(out vec4 colour, vec2 at) { colour = texture(iChannel0, at / iResolution.xy).bgra; }";

impl ShowFolder {
    fn stack(&self, layers: &str) -> Renderer {
        self.play_second(&format!("clips.a.layers = [{layers}]"))
    }

    /// `halves.png`: red on the left and blue on the right, 16x8.
    fn with_halves() -> Self {
        let folder = Self::new();
        let halves = image::RgbaImage::from_fn(16, 8, |x, _| if x < 8 { RED } else { BLUE }.into());
        halves.save(folder.0.path().join("halves.png")).unwrap();
        folder
    }
}

fn next<const N: usize>(renderer: &mut Renderer, places: [(u32, u32); N]) -> [[u8; 4]; N] {
    let frame = renderer.next_frame().unwrap();
    places.map(|(x, y)| pixel(&frame, x, y))
}

fn value(renderer: &Renderer, name: &str) -> Vec<f64> {
    renderer.state().parameters.into_iter().find(|parameter| parameter.name == name).expect(name).value
}
