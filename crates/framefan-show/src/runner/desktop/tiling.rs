use super::monitors::Area;
use framefan::Size;

/// Left between rows where there is room, for title bars.
const TITLE_BAR: u32 = 32;
/// Stands in where the window system names no monitor.
const UNKNOWN_MONITOR: Area = Area { x: 0, y: 0, size: Size::new(1920, 1080) };

fn grid(monitor: Area, size: Size) -> (u32, u32) {
    (monitor.size.width / size.width, monitor.size.height / size.height)
}

fn room(monitors: &[Area], size: Size) -> usize {
    monitors.iter().map(|&monitor| grid(monitor, size)).map(|(columns, rows)| (columns * rows) as usize).sum()
}

fn known(monitors: &[Area]) -> &[Area] {
    if monitors.is_empty() { &[UNKNOWN_MONITOR] } else { monitors }
}

/// The largest size of the canvas's shape, up to its own, at which `count` windows fit.
pub(super) fn fitting_size(monitors: &[Area], canvas: Size, count: usize) -> Size {
    let shrunk =
        |width: u32| Size::new(width, (u64::from(canvas.height * width) / u64::from(canvas.width)).max(1) as u32);
    let fits = |size: &Size| room(known(monitors), Size::new(size.width, size.height + TITLE_BAR)) >= count;
    (1..=canvas.width).rev().map(shrunk).find(fits).unwrap_or(canvas)
}

/// Deals windows to the monitors in turn. They overlap only if they cannot all fit.
pub(super) fn tile(monitors: &[Area], size: Size, count: usize) -> Vec<Area> {
    let monitors = known(monitors);
    let mut shares = vec![0; monitors.len()];
    for _ in 0..count {
        let fullness = |index: &usize| (shares[*index] >= room(&monitors[*index..=*index], size), shares[*index]);
        let emptiest = (0..monitors.len()).min_by_key(fullness).unwrap_or(0);
        shares[emptiest] += 1;
    }
    monitors.iter().zip(shares).flat_map(|(&monitor, share)| tile_monitor(monitor, size, share as u32)).collect()
}

fn tile_monitor(monitor: Area, size: Size, count: u32) -> impl Iterator<Item = Area> {
    let (fit_across, fit_down) = grid(monitor, size);
    let columns =
        if count <= fit_across * fit_down { fit_across } else { f64::from(count).sqrt().ceil() as u32 }.max(1);
    let step = |space: u32, length: u32, wanted: u32, places: u32| {
        wanted.min(space.saturating_sub(length) / places.saturating_sub(1).max(1))
    };
    let across = step(monitor.size.width, size.width, size.width, columns);
    let down = step(monitor.size.height, size.height, size.height + TITLE_BAR, count.div_ceil(columns));
    (0..count).map(move |index| Area {
        x: monitor.x + (index % columns * across) as i32,
        y: monitor.y + (index / columns * down) as i32,
        size,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MONITORS: [Area; 2] = [UNKNOWN_MONITOR, Area { x: 1920, y: -100, size: Size::new(1280, 1024) }];

    #[test]
    fn windows_that_fit_lie_on_one_monitor_each_and_never_overlap() {
        for count in 1..=256 {
            let size = fitting_size(&MONITORS, Size::new(1920, 1080), count);
            let tiles = tile(&MONITORS, size, count);
            let pixels = i64::from(size.width * size.height);
            assert_eq!(tiles.len(), count);
            for (index, tile) in tiles.iter().enumerate() {
                assert!(MONITORS.iter().any(|monitor| monitor.overlap(*tile) == pixels), "{count}: {tile:?}");
                assert!(tiles[..index].iter().all(|other| other.overlap(*tile) == 0), "{count}: {tile:?}");
            }
        }
    }

    #[test]
    fn too_many_windows_overlap_but_stay_on_screen() {
        let tiles = tile(&MONITORS[..1], Size::new(960, 540), 50);
        assert!(tiles.iter().all(|tile| MONITORS[0].overlap(*tile) == 960 * 540));
        assert!(tiles.iter().enumerate().all(|(index, tile)| !tiles[..index].contains(tile)));
    }
}
