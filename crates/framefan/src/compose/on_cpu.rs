//! Mixes layers in memory, and paints only what has changed.

use super::{
    geometry::Geometry,
    layer::BlendMode,
    paint::{Band, Sprite},
    tile::{Tile, TileSpec},
};
use crate::core::{Bitmap, Bytes, Pixels, Rect, Result, Size};
use rayon::prelude::*;
use std::sync::Arc;

/// Equal for sprites that look the same.
#[derive(Clone, Copy, PartialEq)]
struct Painted {
    serials: (u64, Option<u64>),
    geometry: Geometry,
    opacity: f32,
    mode: BlendMode,
}

#[derive(Default)]
pub(super) struct CpuMixer {
    tiles: Vec<[Tile; 2]>,
    /// Each with what it holds, the latest last. One is painted again once nobody shows it.
    bitmaps: Vec<(Arc<Bitmap>, Vec<Painted>)>,
}

impl CpuMixer {
    /// `None` if it would be the same picture as the last.
    pub(super) fn mix(&mut self, sprites: &[Sprite], size: Size) -> Result<Option<Pixels>> {
        let wanted: Vec<_> = sprites.iter().map(Painted::of).collect();
        self.bitmaps.retain(|(bitmap, _)| bitmap.size == size);
        if self.bitmaps.last().is_some_and(|(_, painted)| *painted == wanted) {
            return Ok(None);
        }
        let free = self.bitmaps.iter().rposition(|(bitmap, _)| Arc::strong_count(bitmap) == 1);
        let free = free.map(|index| self.bitmaps.remove(index));
        let (mut bitmap, painted) = match free.and_then(|(bitmap, painted)| Some((Arc::into_inner(bitmap)?, painted))) {
            Some(free) => free,
            None => (Bitmap::new(size)?, Vec::new()),
        };
        bitmap.content = Rect::all(size);
        self.fill_tiles(sprites);

        let damage = damage(&painted, &wanted, size);
        // The other half of the cores is left to the display server and the decoders.
        let threads = (rayon::current_num_threads() / 2).clamp(1, 8);
        let rows = size.height.div_ceil(threads as u32);
        let paint = |(index, pixels): (usize, &mut [_])| {
            let own = Size::new(size.width, (pixels.len() / size.width as usize) as u32);
            let rect = Rect { x: 0, y: index as u32 * rows, size: own };
            let mut band = Band { rect, pixels, scratch: Default::default() };
            let areas = damage.iter().map(|area| area.intersection(rect)).filter(|area| !area.size.is_empty());
            areas.for_each(|area| repaint(&mut band, sprites, &self.tiles, area));
        };
        match threads {
            1 => paint((0, bitmap.pixels_mut())),
            _ => bitmap.pixels_mut().par_chunks_mut((rows * size.width) as usize).enumerate().for_each(paint),
        }
        let (bitmap, _) = self.bitmaps.push_mut((Arc::new(bitmap), wanted));
        Ok(Some(Pixels::of(size, Bytes::Bitmap(bitmap.clone()))))
    }

    fn fill_tiles(&mut self, sprites: &[Sprite]) {
        self.tiles.resize_with(sprites.len(), Default::default);
        let mut jobs = Vec::new();
        for (Sprite { still, mask, geometry, .. }, [own, of_mask]) in sprites.iter().zip(&mut self.tiles) {
            jobs.push((own, TileSpec::new(still, geometry, false), &still.pixels));
            if let Some(mask) = mask {
                jobs.push((of_mask, TileSpec::new(mask, &geometry.for_mask(mask.pixels.size), true), &mask.pixels));
            }
        }
        jobs.retain(|(tile, spec, _)| !tile.holds(*spec));
        let fill = |(tile, spec, pixels): (&mut Tile, _, _)| tile.fill(spec, pixels);
        match jobs.iter().filter(|(_, spec, _)| spec.is_costly()).count() {
            0 | 1 => jobs.into_iter().for_each(fill),
            _ => jobs.into_par_iter().for_each(fill),
        }
    }
}

impl Painted {
    fn of(&Sprite { ref still, ref mask, geometry, opacity, mode, .. }: &Sprite) -> Self {
        Self { serials: (still.serial, mask.as_ref().map(|mask| mask.serial)), geometry, opacity, mode }
    }
}

/// Where two pictures may differ.
fn damage(old: &[Painted], new: &[Painted], size: Size) -> Vec<Rect> {
    let changed = (0..old.len().max(new.len())).filter(|&index| old.get(index) != new.get(index));
    let mut areas = Vec::<Rect>::new();
    for area in changed.flat_map(|index| [old.get(index), new.get(index)]).flatten().map(|one| one.geometry.bounds) {
        if !areas.iter().any(|known| known.contains(area)) {
            areas.retain(|&known| !area.contains(known));
            areas.push(area);
        }
    }
    let is_more_than_all = areas.iter().map(|area| area.size.area()).sum::<usize>() > size.area() * 3 / 2;
    if is_more_than_all { vec![Rect::all(size)] } else { areas }
}

fn repaint(band: &mut Band<'_>, sprites: &[Sprite], tiles: &[[Tile; 2]], area: Rect) {
    let lowest = sprites.iter().rposition(|sprite| sprite.covers() && sprite.geometry.bounds.contains(area));
    if lowest.is_none() {
        band.clear(area);
    }
    sprites.iter().zip(tiles).skip(lowest.unwrap_or(0)).for_each(|(sprite, tiles)| band.paint(sprite, tiles, area));
}
