//! Counts new pictures by the server's damage reports and clock, the same for every program.

use super::{Display, Plan};
use crate::wall;
use anyhow::{Context, Result, ensure};
use framefan::{Figures, Size};
use framefan_time::{Meter, Tally};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::time::{Duration, Instant};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        damage::{ConnectionExt as _, ReportLevel},
        xproto::{ConnectionExt as _, ImageFormat, Window},
    },
};

const IDLE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// The reports of the window's last moments may still be on their way.
const STRAGGLERS: Duration = Duration::from_millis(100);
const MOST_INTERVALS: usize = 600;

struct View {
    window: Window,
    damage: u32,
    /// When it was first drawn to since it was last read.
    drawn_at: Option<Duration>,
    tiles: Vec<Tile>,
}

/// A part of a view, which is all of it except on the wall.
struct Tile {
    middle_row: Option<Vec<u8>>,
    meter: Meter,
    changes: Vec<Duration>,
}

impl Display {
    /// The figures of all views, and the first one's intervals. A picture counts only if it changed
    /// the middle row, so drawing one twice earns nothing.
    pub(crate) fn count(&self, plan: &Plan<'_>, windows: &[Window]) -> Result<(Figures, Vec<f64>)> {
        let x = &self.connection;
        x.damage_query_version(1, 1)?.reply().context("the X server does not report damage")?;
        let watch = |&window: &Window| {
            let area = x.get_geometry(window)?.reply().context("a window has closed")?;
            let size = Size::new(area.width.into(), area.height.into());
            ensure!(size == self.size, "a window is {size} in place of {}", self.size);
            let tile = |_| Tile {
                middle_row: None,
                meter: Meter::new(Duration::ZERO, Some(plan.args.fps)),
                changes: Vec::new(),
            };
            Ok(View {
                window,
                damage: x.generate_id()?,
                drawn_at: None,
                tiles: (0..self.job.tiles()).map(tile).collect(),
            })
        };
        let mut views = windows.iter().map(watch).collect::<Result<Vec<_>>>()?;
        // Each is reported as damaged at once, which gives its first row and the server's time.
        for view in &views {
            x.damage_create(view.damage, view.window, ReportLevel::NON_EMPTY)?;
        }
        x.flush()?;

        let mut origin = None;
        let mut began = Instant::now();
        while began.elapsed() < plan.sample + STRAGGLERS {
            ensure!(!plan.end.has_come(), "the benchmark was cut short");
            while let Some(event) = x.poll_for_event()? {
                let Event::DamageNotify(report) = event else { continue };
                let origin = *origin.get_or_insert_with(|| {
                    began = Instant::now();
                    report.timestamp
                });
                let at = Duration::from_millis(report.timestamp.wrapping_sub(origin).into());
                views.iter_mut().filter(|view| view.damage == report.damage).for_each(|view| view.drawn_at = Some(at));
            }
            if views.iter().any(|view| view.drawn_at.is_some()) {
                self.read_rows(plan, &mut views)?;
            } else {
                poll(&mut [PollFd::new(x.stream(), PollFlags::IN)], Some(&IDLE)).ok();
            }
        }
        let mut all = Tally::default();
        for view in &views {
            x.damage_destroy(view.damage)?;
            view.tiles.iter().for_each(|tile| all.merge(&tile.meter.tally(plan.sample)));
        }
        let intervals = views[0].tiles[0].changes.windows(2).map(|pair| (pair[1] - pair[0]).as_millis() as f64);
        Ok((all.figures(), intervals.take(MOST_INTERVALS).collect()))
    }

    /// All requests go out before any answer is awaited, since a busy server is slow to answer.
    fn read_rows(&self, plan: &Plan<'_>, views: &mut [View]) -> Result<()> {
        let x = &self.connection;
        let Size { width, height } = self.size;
        let grid = wall::grid(self.job.tiles());
        let mut asked = Vec::new();
        for view in views {
            let Some(at) = view.drawn_at.take() else { continue };
            x.damage_subtract(view.damage, x11rb::NONE, x11rb::NONE)?;
            for (tiles, row) in view.tiles.chunks_mut(grid.width as usize).zip(0..) {
                let middle = (2 * row + 1) * height / (2 * grid.height);
                asked.push((
                    tiles,
                    at,
                    x.get_image(ImageFormat::Z_PIXMAP, view.window, 0, middle as i16, width as u16, 1, 0xff_ffff)?,
                ));
            }
        }
        for (tiles, at, row) in asked {
            let row = row.reply().context("a window has closed, or is off the screen")?.data;
            let length = row.len() / grid.width as usize;
            // Without its ends, which may be a neighbour's.
            let margin = if grid.width > 1 { length / 8 } else { 0 };
            for (tile, part) in tiles.iter_mut().zip(row.chunks(length.max(1))) {
                let part = part[margin..length - margin].to_vec();
                if tile.middle_row.as_ref().is_some_and(|before| *before != part) && at < plan.sample {
                    tile.meter.shown(at, plan.args.fps.period());
                    tile.changes.push(at);
                }
                tile.middle_row = Some(part);
            }
        }
        Ok(())
    }
}
