use super::dial::Dial;
use framefan::Size;
use serde::Serialize;
use std::{f32::consts::TAU, time::Duration};

const RIDGES: usize = 15;
const SEGMENTS: usize = 256;
/// Where a pixel is wider than this, crests are widened and dimmed to match.
const LINE_WIDTH: f32 = 2.0 / 900.0;

/// Position, line widths below the crest, nearness from 0 to 1, and brightness.
pub(crate) type Vertex = [f32; 5];

/// Ridges shaped like a spectrum's history, the newest in front. Rebuilding them on the CPU for
/// every frame is part of the scene's load, so pages do the same in `mountains.js`.
#[derive(Serialize)]
pub(crate) struct Mountains {
    ridges: Vec<Ridge>,
    segments: usize,
    line_width: f32,
    brightness: f32,
    phase: Dial,
}

#[derive(Serialize)]
struct Ridge {
    near: f32,
    base: f32,
    height: f32,
    foot: f32,
}

impl Mountains {
    pub(super) fn new(size: Size, phase: Dial) -> Self {
        let segments = (size.width as usize / 4).clamp(16, SEGMENTS);
        let pixel = 2.0 / size.height as f32;
        let line_width = pixel.max(LINE_WIDTH);
        let ridge = |index: usize| {
            let near = index as f32 / (RIDGES - 1) as f32;
            // Each ridge reaches down only as far as the next one's lowest possible crest.
            Ridge { near, base: base(near), height: 0.17 + 0.1 * near, foot: base(near + 0.08) - 3.0 * pixel }
        };
        let ridges = (0..RIDGES).map(ridge).collect();
        Self { ridges, segments, line_width, brightness: LINE_WIDTH / line_width, phase }
    }

    pub(super) fn vertex_count(&self) -> u32 {
        (RIDGES * self.segments * 6) as u32
    }

    pub(crate) fn build(&self, time: Duration, vertices: &mut Vec<Vertex>) {
        let &Self { segments, line_width, brightness, .. } = self;
        let phase = self.phase.read(time, 0);
        vertices.clear();
        for &Ridge { near, base, height, foot } in &self.ridges {
            let column = |segment: usize| {
                let x = 2.0 * segment as f32 / segments as f32 - 1.0;
                let crest = base + height * level(x, near, phase);
                [crest + 2.0 * line_width, foot].map(|y| [x, y, (crest - y) / line_width, near, brightness])
            };
            let mut left = column(0);
            for right in (1..=segments).map(column) {
                vertices.extend([left[0], left[1], right[0], left[1], right[0], right[1]]);
                left = right;
            }
        }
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
