//! Where a layer's pixels land in the picture that is being made. The CPU and the GPU both go by it.

use super::layer::LayerSettings;
use crate::core::{Axis, Layout, Rect, Size};

/// The picture that is being made, with the canvas fitted into it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Viewport {
    pub size: Size,
    pub scale: f64,
    offset: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Geometry {
    /// In the layer's pixels.
    pub from: [f64; 4],
    /// In the viewport's, before it is turned.
    pub to: [f64; 4],
    pub centre: [f64; 2],
    /// The cosine and the sine.
    pub turn: [f64; 2],
    /// Whether it is not turned, and both rectangles lie on whole pixels.
    pub is_aligned: bool,
    /// All that it touches.
    pub bounds: Rect,
}

impl Viewport {
    pub(super) fn new(canvas: Size, size: Size) -> Self {
        let ratios =
            [(size.width, canvas.width), (size.height, canvas.height)].map(|(a, b)| (f64::from(a), f64::from(b)));
        let [across, down] = ratios.map(|(own, canvas)| own / canvas);
        // A size that was rounded from the canvas's shape is filled.
        let is_filled = ratios.iter().all(|(own, canvas)| canvas * across.max(down) - own <= 2.0);
        let scale = if is_filled { across.max(down) } else { across.min(down) };
        Self { size, scale, offset: ratios.map(|(own, canvas)| ((own - canvas * scale) / 2.0).max(0.0).floor()) }
    }

    /// The canvas's part of it.
    fn covered(self) -> Rect {
        let [x, y] = self.offset.map(|offset| offset as u32);
        Rect { x, y, size: Size::new(self.size.width - 2 * x, self.size.height - 2 * y) }
    }
}

fn on_whole_pixels([x, y, width, height]: [f64; 4]) -> [f64; 4] {
    let [left, top, right, bottom] = [x, y, x + width, y + height].map(|edge| (edge + 0.500_001).floor());
    [left, top, (right - left).max(1.0), (bottom - top).max(1.0)]
}

/// The pixels of `within` that a rectangle touches.
fn touched([left, top, right, bottom]: [f64; 4], within: Rect) -> Rect {
    let [x, y] = [left, top].map(|edge| (edge + 1e-6).floor().clamp(0.0, 1e6) as u32);
    let [right, bottom] = [right, bottom].map(|edge| (edge - 1e-6).ceil().clamp(0.0, 1e6) as u32);
    within.intersection(Rect { x, y, size: Size::new(right.saturating_sub(x), bottom.saturating_sub(y)) })
}

impl Geometry {
    /// For a picture that has `pixels` and stands for `natural`. `None` if nothing of it is seen.
    pub(super) fn new(settings: &LayerSettings, natural: Size, pixels: Size, viewport: Viewport) -> Option<Self> {
        let (from, to) = settings.fitted(natural)?;
        let sides = [pixels.width, pixels.height].map(f64::from);
        let density = [sides[0] / f64::from(natural.width), sides[1] / f64::from(natural.height)];
        let mut from: [f64; 4] = std::array::from_fn(|index| from[index] * density[index % 2]);
        let Viewport { scale, offset, .. } = viewport;
        let mut to: [f64; 4] = std::array::from_fn(|index| to[index] * scale + offset.get(index).unwrap_or(&0.0));
        let is_still =
            !settings.is_moving && settings.rect.iter().chain(&settings.crop).all(|value| value.fract() == 0.0);
        if is_still {
            (from, to) = (on_whole_pixels(from), on_whole_pixels(to));
            // A picture that was made for this size may be a pixel too large.
            if pixels != natural && (2..4).all(|side| (0.0..=1.0).contains(&(from[side] - to[side]))) {
                from[2..].copy_from_slice(&to[2..]);
            }
            (0..2).for_each(|axis| from[axis] = from[axis].min(sides[axis] - from[axis + 2]).max(0.0));
        }
        let centre = [to[0] + to[2] / 2.0, to[1] + to[3] / 2.0];
        let degrees = settings.rotate.rem_euclid(360.0);
        let exact = |value: f64| if degrees % 90.0 == 0.0 { value.round() } else { value };
        let turn = [degrees.to_radians().cos(), degrees.to_radians().sin()].map(exact);
        let [cos, sin] = turn.map(f64::abs);
        let fringe = if degrees % 90.0 == 0.0 { 0.0 } else { 1.0 };
        let reach = [cos * to[2] + sin * to[3], sin * to[2] + cos * to[3]].map(|side| side / 2.0 + fringe);
        let edges = [centre[0] - reach[0], centre[1] - reach[1], centre[0] + reach[0], centre[1] + reach[1]];
        let bounds = touched(edges, viewport.covered());
        // Scaling all of a picture that lies mostly outside would be work for nothing.
        let is_aligned = is_still && degrees == 0.0 && to[2] * to[3] <= 4.0 * viewport.size.area() as f64;
        let geometry = Self { from, to, centre, turn, is_aligned, bounds };
        (!bounds.size.is_empty() && !geometry.region(pixels).size.is_empty()).then_some(geometry)
    }

    /// The same place, for all of a mask that has `pixels`.
    pub(super) fn for_mask(self, pixels: Size) -> Self {
        Self { from: [0.0, 0.0, pixels.width.into(), pixels.height.into()], ..self }
    }

    /// The pixels that are read, of a picture that has `pixels`.
    pub(super) fn region(&self, pixels: Size) -> Rect {
        let [x, y, width, height] = self.from;
        touched([x, y, x + width, y + height], Rect::all(pixels))
    }

    /// The layer's pixels for each of the viewport's.
    pub(super) fn steps(&self) -> [f64; 2] {
        [self.from[2] / self.to[2], self.from[3] / self.to[3]]
    }
}

/// All of one size onto all of another.
pub(super) fn stretched(from: Size, to: Size) -> Layout {
    let axis = |source, scaled| Axis { source, scaled, output: scaled };
    Layout { x: axis(from.width, to.width), y: axis(from.height, to.height) }
}
