//! Where on the desktop each window goes.

use super::{
    switchboard::{Frame, Place, Spot},
    tiling,
};
use crate::monitors::{self, Area, Monitor};
use framefan::Size;

/// An area for each spot that is a window. Filled monitors are left alone while there are others.
pub(super) fn arrange(spots: &[Spot], monitors: &[Monitor], canvas: impl Fn(&Spot) -> Size) -> Vec<Option<Area>> {
    let is_filled = |monitor: &&Monitor| {
        let fills = |choice| monitors::find(monitors, choice).is_ok_and(|found| found == *monitor);
        spots.iter().any(|spot| matches!(&spot.place, Place::Monitor(choice) if fills(choice)))
    };
    let any_free = !monitors.iter().all(|monitor| is_filled(&monitor));
    let free: Vec<_> =
        monitors.iter().filter(|monitor| !(any_free && is_filled(monitor))).map(|monitor| monitor.area).collect();

    let frame = |spot: &Spot| if let Place::Window(frame) = spot.place { Some(frame) } else { None };
    let is_tile = |frame: &Frame| frame.cell == [0; 2] && frame.position.is_none();
    let tiles: Vec<_> = spots.iter().filter_map(|spot| Some((spot, frame(spot).filter(is_tile)?))).collect();
    let Some(first) = spots.iter().find(|spot| frame(spot).is_some()) else { return vec![None; spots.len()] };
    let room = tiling::fitting_size(&free, canvas(first), tiles.len().max(1));
    let size = |spot: &Spot, frame: Frame| {
        let natural = || shrunk(spot.mapping.size(canvas(spot)), frame, room, spot.is_from_file);
        in_whole_steps(frame.size.unwrap_or_else(natural), monitors)
    };
    let blocks = tiles.iter().map(|&(spot, frame)| block(size(spot, frame), frame));
    let largest = blocks.fold(Size::new(1, 1), |a, b| Size::new(a.width.max(b.width), a.height.max(b.height)));
    let mut corners = tiling::tile(&free, largest, tiles.len()).into_iter();

    let mut grid = ([0; 2], largest);
    let area = |spot: &Spot| {
        let frame = frame(spot)?;
        if frame.cell == [0; 2] {
            grid = (frame.position.or_else(|| corners.next().map(|area| [area.x, area.y]))?, size(spot, frame));
        }
        let ([x, y], size) = grid;
        let [across, down] = pitch(size, frame);
        Some(Area { x: x + (frame.cell[0] * across) as i32, y: y + (frame.cell[1] * down) as i32, size })
    };
    spots.iter().map(area).collect()
}

/// From one cell's corner to the next's.
fn pitch(cell: Size, frame: Frame) -> [u32; 2] {
    [(cell.width, frame.gap[0]), (cell.height, frame.gap[1])]
        .map(|(side, gap)| (f64::from(side) * (1.0 + gap.min(10.0))).round() as u32)
}

fn block(cell: Size, frame: Frame) -> Size {
    let [across, down] = pitch(cell, frame);
    Size::new(cell.width + across * (frame.grid.width - 1), cell.height + down * (frame.grid.height - 1))
}

/// The size of a cell that shows `picture`, when its grid must fit into `room`.
fn shrunk(picture: Size, frame: Frame, room: Size, has_own_shape: bool) -> Size {
    let whole = block(picture, frame);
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
