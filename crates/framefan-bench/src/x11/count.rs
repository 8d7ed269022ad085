//! Counts new pictures by the server's damage reports and clock, the same for every program.

use super::{Display, Plan};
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
            let meter = Meter::new(Duration::ZERO, Some(plan.args.fps));
            Ok(View { window, damage: x.generate_id()?, drawn_at: None, middle_row: None, meter, changes: Vec::new() })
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
            all.merge(&view.meter.tally(plan.sample));
        }
        let intervals = views[0].changes.windows(2).map(|pair| (pair[1] - pair[0]).as_millis() as f64);
        Ok((all.figures(), intervals.take(MOST_INTERVALS).collect()))
    }

    /// All requests go out before any answer is awaited, since a busy server is slow to answer.
    fn read_rows(&self, plan: &Plan<'_>, views: &mut [View]) -> Result<()> {
        let x = &self.connection;
        let Size { width, height } = self.size;
        let mut asked = Vec::new();
        for view in views {
            let Some(at) = view.drawn_at.take() else { continue };
            x.damage_subtract(view.damage, x11rb::NONE, x11rb::NONE)?;
            let row =
                x.get_image(ImageFormat::Z_PIXMAP, view.window, 0, (height / 2) as i16, width as u16, 1, 0xff_ffff)?;
            asked.push((view, at, row));
        }
        for (view, at, row) in asked {
            let row = row.reply().context("a window has closed, or is off the screen")?.data;
            if view.middle_row.as_ref().is_some_and(|before| *before != row) && at < plan.sample {
                view.meter.shown(at, plan.args.fps.period());
                view.changes.push(at);
            }
            view.middle_row = Some(row);
        }
        Ok(())
    }
}
