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
    let mut before = None;
    let is_free = |(_, tile): &(_, Tile)| begins_grid(*tile, &mut before) && tile.position.is_none();
    let tiles: Vec<_> = specs.iter().filter_map(|spec| Some((spec, tile(spec)?))).filter(is_free).collect();
    let Some(first) = specs.iter().find(|spec| tile(spec).is_some()) else { return vec![None; specs.len()] };
    let room = tiling::fitting_size(&free, canvas(first), tiles.len().max(1));
    let size = |spec: &WindowSpec, tile: Tile| {
        let natural = || shrunk(spec.look.mapping.size(canvas(spec)), tile, room, spec.is_from_file);
        in_whole_steps(tile.size.unwrap_or_else(natural), monitors)
    };
    let blocks = tiles.iter().map(|&(spec, tile)| block(size(spec, tile), tile));
    let largest = blocks.fold(Size::new(1, 1), |a, b| Size::new(a.width.max(b.width), a.height.max(b.height)));
    let mut corners = tiling::tile(&free, largest, tiles.len()).into_iter();

    let (mut grid, mut before) = (([0; 2], largest), None);
    let area = |spec: &WindowSpec| {
        let tile = tile(spec)?;
        if begins_grid(tile, &mut before) {
            grid = (tile.position.or_else(|| corners.next().map(|area| [area.x, area.y]))?, size(spec, tile));
        }
        let ([x, y], size) = grid;
        let [across, down] = pitch(size, tile);
        Some(Area { x: x + (tile.cell[0] * across) as i32, y: y + (tile.cell[1] * down) as i32, size })
    };
    specs.iter().map(area).collect()
}

/// Cells come row by row, and a cluster's node may lack the first.
fn begins_grid(tile: Tile, before: &mut Option<Tile>) -> bool {
    let order = |tile: Tile| (tile.cell[1], tile.cell[0]);
    before.replace(tile).is_none_or(|before| order(before) >= order(tile) || Tile { cell: tile.cell, ..before } != tile)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_has_its_place_in_the_grid_without_the_cells_before_it() {
        let size = Size::new(40, 20);
        let cell = |(column, position)| {
            let tile = Tile {
                size: Some(size),
                position: Some(position),
                cell: [column, 0],
                grid: Size::new(3, 1),
                gap: [0.0; 2],
            };
            WindowSpec {
                name: String::new(),
                canvas: None,
                place: Place::Window(tile),
                look: Default::default(),
                is_from_file: true,
            }
        };
        let areas = arrange(&[(1, [5, 100]), (2, [5, 100]), (2, [0, 0])].map(cell), &[], |_| size);
        assert_eq!(
            Vec::from_iter(areas.iter().flatten().map(|area| [area.x, area.y])),
            [[45, 100], [85, 100], [80, 0]]
        );
    }
}
