use super::blended;
use crate::text::Typesetter;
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
    atlas: Option<(u32, wgpu::BindGroup)>,
}

#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Line {
    canvas: [f32; 2],
    corner: [f32; 2],
    cell: [f32; 2],
    padding: [f32; 2],
    glyphs: [f32; LONGEST_LINE],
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
        self.atlas.take_if(|(width, _)| *width != cell.width);
        let (_, group) = self.atlas.get_or_insert_with(|| {
            let ink = self.typesetter.set(GLYPHS, cell.width);
            let atlas = Target::new(gpu, "digits", ink.size, wgpu::TextureFormat::R8Unorm);
            atlas.write(gpu, &ink.coverage);
            (cell.width, kit::bind(gpu, &self.pipeline, &[self.uniform.as_entire_binding(), atlas.binding()]))
        });
        let length = text.len().min(LONGEST_LINE) as f32;
        let [canvas, cell] = [canvas, cell].map(|size| [size.width as f32, size.height as f32]);
        let corner = [canvas[0] - length * cell[0], canvas[1] - cell[1]].map(|spare| (spare / 2.0).floor());
        let mut line = Line { canvas, corner, cell, ..Line::default() };
        for (glyph, character) in line.glyphs.iter_mut().zip(text.chars()) {
            *glyph = GLYPHS.find(character).unwrap_or(0) as f32;
        }
        gpu.queue().write_buffer(&self.uniform, 0, bytemuck::bytes_of(&line));
        kit::draw(pass, &self.pipeline, group, 6 * length as u32);
    }
}
