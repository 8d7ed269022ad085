//! Lays one layer over rows of a picture in memory.

use super::{
    geometry::Geometry,
    layer::BlendMode,
    tile::{Sampler, Still, Tile},
};
use crate::core::{Bgra, Light, Rect, RowScratch, simd::vectorised, srgb};

/// Short enough that the gaps in a text or a logo are passed over.
const RUN: usize = 64;

/// A layer whose pictures are in memory.
pub(super) struct Sprite {
    pub still: Still,
    pub mask: Option<Still>,
    pub is_opaque: bool,
    pub geometry: Geometry,
    pub opacity: f32,
    pub mode: BlendMode,
}

/// Some whole rows of the picture.
pub(super) struct Band<'a> {
    pub rect: Rect,
    pub pixels: &'a mut [Bgra],
    pub scratch: RowScratch,
}

impl Sprite {
    /// Whether nothing shows through anywhere in its bounds.
    pub(super) fn covers(&self) -> bool {
        self.is_opaque && self.geometry.is_aligned && self.is_plain()
    }

    fn is_plain(&self) -> bool {
        self.opacity == 1.0 && self.mode == BlendMode::Normal && self.mask.is_none()
    }
}

impl Band<'_> {
    /// `area` lies within it.
    fn rows(pixels: &mut [Bgra], rect: Rect, area: Rect) -> impl Iterator<Item = (u32, &mut [Bgra])> {
        let rows = pixels.chunks_exact_mut(rect.size.width as usize).skip((area.y - rect.y) as usize);
        (area.y..area.y + area.size.height)
            .zip(rows.map(move |row| &mut row[area.x as usize..][..area.size.width as usize]))
    }

    pub(super) fn clear(&mut self, area: Rect) {
        Self::rows(self.pixels, self.rect, area).for_each(|(_, row)| row.fill([0; 4]));
    }

    /// `tiles` hold its picture and its mask.
    pub(super) fn paint(&mut self, sprite: &Sprite, tiles: &[Tile; 2], area: Rect) {
        let Sprite { still, geometry, .. } = sprite;
        let area = area.intersection(geometry.bounds);
        if area.size.is_empty() {
            return;
        }
        let rows = tiles[0].rows(&still.pixels);
        let sampler = tiles[0].sampler(geometry, still.pixels.size);
        let mask = sprite
            .mask
            .as_ref()
            .and_then(|mask| tiles[1].sampler(&geometry.for_mask(mask.pixels.size), mask.pixels.size));
        let [mut light, mut below] = [[Light::default(); RUN]; 2];
        for (y, out) in Self::rows(self.pixels, self.rect, area) {
            let [column, row] = [(area.x, 0), (y, 1)].map(|(at, axis)| (f64::from(at) - geometry.to[axis]) as usize);
            if sprite.covers() {
                rows.copy_row(row, column, &mut self.scratch, out);
                continue;
            }
            let aligned = sampler.is_none().then(|| &rows.row(row, &mut self.scratch)[column..]);
            for (start, out) in (0..).step_by(RUN).zip(out.chunks_mut(RUN)) {
                let light = &mut light[..out.len()];
                let corner = [area.x + start as u32, y];
                let is_empty = match (aligned, &sampler) {
                    (Some(pixels), _) => {
                        let pixels = &pixels[start..][..out.len()];
                        let is_empty = pixels.iter().fold(0, |any, &pixel| any | u32::from_ne_bytes(pixel)) == 0;
                        if !is_empty && srgb::decode_cover(pixels, light) && sprite.is_plain() {
                            out.copy_from_slice(pixels);
                            continue;
                        }
                        is_empty
                    }
                    (None, sampler) => sampler.as_ref().is_none_or(|sampler| sample(sampler, geometry, corner, light)),
                };
                if is_empty {
                    continue;
                }
                let below = &mut below[..out.len()];
                if let Some(mask) = &mask {
                    apply_mask(mask, geometry, corner, light);
                }
                let is_opaque = srgb::decode_row(out, below);
                blend(light, sprite.opacity, sprite.mode, below);
                srgb::encode_row(below, is_opaque, out);
            }
        }
    }
}

/// The places in the layer of a row's pixels, from `corner` on.
#[inline(always)]
fn places(
    Geometry { to, centre, turn: [cos, sin], .. }: &Geometry,
    corner: [u32; 2],
) -> impl Iterator<Item = [f32; 2]> {
    let [x, y] = [0, 1].map(|axis| f64::from(corner[axis]) + 0.5 - centre[axis]);
    let [u, v, cos, sin] =
        [cos * x + sin * y + to[2] / 2.0, cos * y - sin * x + to[3] / 2.0, *cos, *sin].map(|value| value as f32);
    (0..RUN as u16).map(f32::from).map(move |along| [u + cos * along, v - sin * along])
}

vectorised! {
    /// Returns whether all of it is transparent.
    fn sample(sampler: &Sampler, geometry: &Geometry, corner: [u32; 2], light: &mut [Light]) -> bool {
        let sides = [geometry.to[2] as f32, geometry.to[3] as f32];
        let mut is_empty = true;
        for (out, place) in light.iter_mut().zip(places(geometry, corner)) {
            let inside = |axis: usize| (place[axis].min(sides[axis] - place[axis]) + 0.5).clamp(0.0, 1.0);
            let covered = inside(0) * inside(1);
            *out = if covered > 0.0 { sampler.at(place).map(|channel| channel * covered) } else { Light::default() };
            is_empty &= out[3] == 0.0;
        }
        is_empty
    }
}

vectorised! {
    fn apply_mask(mask: &Sampler, geometry: &Geometry, corner: [u32; 2], light: &mut [Light]) {
        for (out, place) in light.iter_mut().zip(places(geometry, corner)) {
            let shown = mask.at(place)[0];
            *out = out.map(|channel| channel * shown);
        }
    }
}

vectorised! {
    /// As the GPU's blend states do.
    fn blend(light: &[Light], opacity: f32, mode: BlendMode, below: &mut [Light]) {
        match mode {
            BlendMode::Normal => blend_with(light, opacity, below, |own, below, alpha| own + below * (1.0 - alpha)),
            BlendMode::Add => blend_with(light, opacity, below, |own, below, _| (own + below).min(1.0)),
            BlendMode::Multiply => blend_with(light, opacity, below, |own, below, alpha| below * (own + 1.0 - alpha)),
            BlendMode::Screen => blend_with(light, opacity, below, |own, below, _| own + below * (1.0 - own)),
        }
    }
}

#[inline(always)]
fn blend_with(light: &[Light], opacity: f32, below: &mut [Light], mix: impl Fn(f32, f32, f32) -> f32) {
    for (below, own) in below.iter_mut().zip(light) {
        let alpha = own[3] * opacity;
        let covered = alpha + below[3] * (1.0 - alpha);
        *below = std::array::from_fn(|channel| mix(own[channel] * opacity, below[channel], alpha));
        below[3] = covered;
    }
}
