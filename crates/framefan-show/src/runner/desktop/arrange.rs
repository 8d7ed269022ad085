//! Where on the desktop each window goes.

use super::{
    monitors::{self, Area, Monitor},
    tiling,
};
use crate::runner::spec::{Place, Tile, WindowSpec};
use framefan::Size;

/// An area for each spec that is a window. Filled monitors are left alone while there are others.
pub(super) fn arrange(
    specs: &[WindowSpec],
    monitors: &[Monitor],
    canvas: impl Fn(&WindowSpec) -> Size,
) -> Vec<Option<Area>> {
    let is_filled = |monitor: &&Monitor| {
        let fills = |choice| monitors::find(monitors, choice).is_ok_and(|found| found == *monitor);
        specs.iter().any(|spec| matches!(&spec.place, Place::Monitor(choice) if fills(choice)))
    };
    let any_free = !monitors.iter().all(|monitor| is_filled(&monitor));
    let free: Vec<_> =
        monitors.iter().filter(|monitor| !(any_free && is_filled(monitor))).map(|monitor| monitor.area).collect();

    let tile = |spec: &WindowSpec| if let Place::Window(tile) = spec.place { Some(tile) } else { None };
    let is_free = |tile: &Tile| tile.cell == [0; 2] && tile.position.is_none();
    let tiles: Vec<_> = specs.iter().filter_map(|spec| Some((spec, tile(spec).filter(is_free)?))).collect();
    let Some(first) = specs.iter().find(|spec| tile(spec).is_some()) else { return vec![None; specs.len()] };
    let room = tiling::fitting_size(&free, canvas(first), tiles.len().max(1));
    let size = |spec: &WindowSpec, tile: Tile| {
        let natural = || shrunk(spec.look.mapping.size(canvas(spec)), tile, room, spec.is_from_file);
        in_whole_steps(tile.size.unwrap_or_else(natural), monitors)
    };
    let blocks = tiles.iter().map(|&(spec, tile)| block(size(spec, tile), tile));
    let largest = blocks.fold(Size::new(1, 1), |a, b| Size::new(a.width.max(b.width), a.height.max(b.height)));
    let mut corners = tiling::tile(&free, largest, tiles.len()).into_iter();

    let mut grid = ([0; 2], largest);
    let area = |spec: &WindowSpec| {
        let tile = tile(spec)?;
        if tile.cell == [0; 2] {
            grid = (tile.position.or_else(|| corners.next().map(|area| [area.x, area.y]))?, size(spec, tile));
        }
        let ([x, y], size) = grid;
        let [across, down] = pitch(size, tile);
        Some(Area { x: x + (tile.cell[0] * across) as i32, y: y + (tile.cell[1] * down) as i32, size })
    };
    specs.iter().map(area).collect()
}

/// From one cell's corner to the next's.
fn pitch(cell: Size, tile: Tile) -> [u32; 2] {
    [(cell.width, tile.gap[0]), (cell.height, tile.gap[1])]
        .map(|(side, gap)| (f64::from(side) * (1.0 + gap.min(10.0))).round() as u32)
}

fn block(cell: Size, tile: Tile) -> Size {
    let [across, down] = pitch(cell, tile);
    Size::new(cell.width + across * (tile.grid.width - 1), cell.height + down * (tile.grid.height - 1))
}

/// The size of a cell that shows `picture`, when its grid must fit into `room`.
fn shrunk(picture: Size, tile: Tile, room: Size, has_own_shape: bool) -> Size {
    let whole = block(picture, tile);
    let scale = (f64::from(room.width) / f64::from(whole.width)).min(f64::from(room.height) / f64::from(whole.height));
    let side = |side: u32| ((f64::from(side) * scale.min(1.0)) as u32).max(1);
    if has_own_shape { Size::new(side(picture.width), side(picture.height)) } else { room }
}

/// A Wayland compositor hangs up on a picture whose size its whole scale factor does not divide.
fn in_whole_steps(size: Size, monitors: &[Monitor]) -> Size {
    let scales = monitors.iter().map(|monitor| monitor.scale_factor as u32).filter(|_| monitors::is_wayland());
    let step = scales.fold(1, |step: u32, scale| if step.is_multiple_of(scale.max(1)) { step } else { step * scale });
    Size::new(size.width.next_multiple_of(step), size.height.next_multiple_of(step))
}
