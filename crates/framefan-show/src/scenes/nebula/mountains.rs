use super::{LIGHT_FORMAT, blended};
use framefan::{Gpu, Size, internal as kit, wgpu};
use std::f32::consts::TAU;

const RIDGES: usize = 15;
const SEGMENTS: usize = 256;
/// Where a pixel is wider than this, crests are widened and dimmed to match.
const LINE_WIDTH: f32 = 2.0 / 900.0;

/// Position, line widths below the crest, nearness from 0 to 1, and brightness.
type Vertex = [f32; 5];

/// Ridges shaped like a spectrum's history, the newest in front, rebuilt for every frame.
pub(super) struct Mountains {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    vertices: Vec<Vertex>,
}

impl Mountains {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32],
        };
        let module = kit::shader(gpu, "mountains", include_str!("mountains.wgsl"));
        let pipeline = kit::pipeline(gpu, &module, ["place", "shade"], &[Some(layout)], blended(LIGHT_FORMAT));
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("mountains"),
            size: (RIDGES * SEGMENTS * 6 * size_of::<Vertex>()) as u64,
            usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { pipeline, buffer, vertices: Vec::new() }
    }

    pub(super) fn draw(&mut self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, size: Size, phase: f32) {
        let (segments, pixel) = ((size.width as usize / 4).clamp(16, SEGMENTS), 2.0 / size.height as f32);
        let line_width = pixel.max(LINE_WIDTH);
        self.vertices.clear();
        for ridge in 0..RIDGES {
            let near = ridge as f32 / (RIDGES - 1) as f32;
            let column = |segment: usize| {
                let x = 2.0 * segment as f32 / segments as f32 - 1.0;
                // Each ridge reaches down only as far as the next one's lowest possible crest.
                let (crest, foot) =
                    (base(near) + (0.17 + 0.1 * near) * level(x, near, phase), base(near + 0.08) - 3.0 * pixel);
                [crest + 2.0 * line_width, foot]
                    .map(|y| [x, y, (crest - y) / line_width, near, LINE_WIDTH / line_width])
            };
            let mut left = column(0);
            for right in (1..=segments).map(column) {
                self.vertices.extend([left[0], left[1], right[0], left[1], right[0], right[1]]);
                left = right;
            }
        }
        gpu.queue().write_buffer(&self.buffer, 0, bytemuck::cast_slice(&self.vertices));
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..self.vertices.len() as u32, 0..1);
    }
}

fn base(near: f32) -> f32 {
    -0.66 - 0.32 * near * (0.55 + 0.45 * near)
}

/// A made-up spectrum: peaks that swell and wander, highest towards the sides.
fn level(x: f32, near: f32, phase: f32) -> f32 {
    let spread = x / (0.75 + 0.5 * near);
    let wave = |across: f32, turns: f32, lag: f32| (spread * across + TAU * (phase * turns).fract() + near * lag).sin();
    let peaks = (1.0 - wave(4.3, 40.0, 3.0).abs()) * (0.6 + 0.4 * wave(2.1, -95.0, 5.0));
    let detail = 0.22 * (1.0 - wave(13.0, -110.0, 7.0).abs()) + 0.07 * (1.0 - wave(37.0, 170.0, 17.0).abs());
    (peaks * 0.8 + detail) * (0.22 + 0.9 * x * x)
}
