//! One line of digits in the middle of the picture, from glyphs set at their exact size.

use super::dial::Dial;
use super::plan::{Binding, Draw, Format, Plan, Program};
use crate::base::text::{Ink, Typesetter};
use framefan::Size;

pub(super) const PROGRAM: Program = Program::new(include_str!("digits.wgsl"), ["place", "ink"]).blending();
const GLYPHS: &str = "0123456789:.";
const LONGEST_LINE: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum Character {
    Digit(Dial),
    Colon,
    Point,
}

/// Characters are `cell_width` pixels apart. `program` is where the scene lists [`PROGRAM`].
pub(super) fn line(plan: &mut Plan, program: usize, canvas: Size, text: &[Character], cell_width: f32) -> Draw {
    let text = &text[..text.len().min(LONGEST_LINE)];
    let cell = Typesetter::cell((cell_width as u32).clamp(1, 600));
    let ink = Typesetter::new().set(GLYPHS, cell.width);
    let inked: Vec<_> = (0..GLYPHS.len() as u32).flat_map(|index| inked_box(&ink, cell, index)).collect();
    let [canvas, cell] = [canvas, cell].map(|size| [size.width as f32, size.height as f32]);
    let corner = [canvas[0] - text.len() as f32 * cell[0], canvas[1] - cell[1]].map(|spare| (spare / 2.0).floor());

    // `Line` in the shader.
    let mut values = [&canvas[..], &corner, &cell, &[0.0; 2], &inked].concat();
    let mut dials = Vec::new();
    let first = values.len();
    values.resize(first + LONGEST_LINE, 0.0);
    for (index, character) in (first..).zip(text) {
        match *character {
            Character::Digit(dial) => dials.push((index, dial)),
            Character::Colon => values[index] = 10.0,
            Character::Point => values[index] = 11.0,
        }
    }
    let atlas = Binding::Texture(plan.texture(ink.size, Format::Coverage, ink.coverage));
    Draw::new(program, 6 * text.len() as u32, [plan.uniform(values, dials), atlas])
}

/// Quads no larger than the ink halve the work of a software adapter.
fn inked_box(ink: &Ink, cell: Size, index: u32) -> [f32; 4] {
    let pixels = (0..cell.height).flat_map(|y| (0..cell.width).map(move |x| (x, y)));
    let inked = pixels.filter(|(x, y)| ink.coverage[(y * ink.size.width + index * cell.width + x) as usize] > 0);
    let grow = |[left, top, right, bottom]: [u32; 4], (x, y): (u32, u32)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    };
    inked.fold([cell.width, cell.height, 0, 0], grow).map(|value| value as f32)
}
