use super::blended;
use crate::text::{Ink, Typesetter};
use framefan::{
    Gpu, Size,
    internal::{self as kit, Target},
    wgpu,
};

const GLYPHS: &str = "0123456789:.";
const LONGEST_LINE: usize = 16;

/// Draws one line of digits in the middle of the picture, from glyphs set at their exact size.
pub(super) struct Digits {
    typesetter: Typesetter,
    pipeline: wgpu::RenderPipeline,
    uniform: wgpu::Buffer,
    atlas: Option<(u32, Vec<[f32; 8]>, wgpu::BindGroup)>,
}

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Line {
    canvas: [f32; 2],
    corner: [f32; 2],
    cell: [f32; 2],
    padding: [f32; 2],
    /// For each character: its place in the atlas, in cells, and the inked part of its cell.
    glyphs: [[f32; 8]; LONGEST_LINE],
}

impl Digits {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let module = kit::shader(gpu, "digits", include_str!("digits.wgsl"));
        let pipeline = kit::pipeline(gpu, &module, ["place", "ink"], &[], blended(gpu.canvas_format()));
        Self { typesetter: Typesetter::new(), pipeline, uniform: kit::uniform(gpu, &Line::default()), atlas: None }
    }

    /// Characters are `cell_width` pixels apart.
    pub(super) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        canvas: Size,
        text: &str,
        cell_width: f32,
    ) {
        let cell = Typesetter::cell((cell_width as u32).clamp(1, 600));
        self.atlas.take_if(|(width, ..)| *width != cell.width);
        let (_, glyphs, group) = self.atlas.get_or_insert_with(|| {
            let ink = self.typesetter.set(GLYPHS, cell.width);
            let atlas = Target::new(gpu, "digits", ink.size, wgpu::TextureFormat::R8Unorm);
            atlas.write(gpu, &ink.coverage);
            let glyphs = (0..GLYPHS.len() as u32).map(|index| inked_box(&ink, cell, index)).collect();
            (cell.width, glyphs, kit::bind(gpu, &self.pipeline, &[self.uniform.as_entire_binding(), atlas.binding()]))
        });
        let length = text.len().min(LONGEST_LINE) as f32;
        let [canvas, cell] = [canvas, cell].map(|size| [size.width as f32, size.height as f32]);
        let corner = [canvas[0] - length * cell[0], canvas[1] - cell[1]].map(|spare| (spare / 2.0).floor());
        let mut line = Line { canvas, corner, cell, ..Line::default() };
        for (glyph, character) in line.glyphs.iter_mut().zip(text.chars()) {
            *glyph = glyphs[GLYPHS.find(character).unwrap_or(0)];
        }
        gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(&line));
        kit::draw(pass, &self.pipeline, group, 6 * length as u32);
    }
}

/// Quads no larger than the ink halve the work of a software adapter.
fn inked_box(ink: &Ink, cell: Size, index: u32) -> [f32; 8] {
    let pixels = (0..cell.height).flat_map(|y| (0..cell.width).map(move |x| (x, y)));
    let inked = pixels.filter(|(x, y)| ink.coverage[(y * ink.size.width + index * cell.width + x) as usize] > 0);
    let grow = |[left, top, right, bottom]: [u32; 4], (x, y): (u32, u32)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    };
    let [left, top, right, bottom] = inked.fold([cell.width, cell.height, 0, 0], grow);
    [index, 0, 0, 0, left, top, right, bottom].map(|value| value as f32)
}
