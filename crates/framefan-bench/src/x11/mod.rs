//! An X server as the judge: it finds a run's views, places them, and tells what they displayed.

mod count;
mod watchdog;

use super::{
    plan::{Job, Plan, Screen},
    process_group::{ProcessGroup, Session},
    results::mean,
    setup::Kind,
    sharpness,
};
use anyhow::{Context, Result, ensure};
use framefan::Size;
use std::{collections::HashSet, process::Command, time::Duration};
use watchdog::Watchdog;
use x11rb::{
    connection::Connection,
    protocol::xproto::{AtomEnum, ConfigureWindowAux, ConnectionExt, ImageFormat, MapState, Window},
    rust_connection::RustConnection,
};

const LONGEST_SIDE: u32 = i16::MAX as u32;
const SCREENSHOTS: usize = 3;

pub(super) struct Display {
    connection: RustConnection,
    watchdog: Watchdog,
    root: Window,
    screen: Size,
    job: Job,
    size: Size,
    /// The views that were there before the run.
    strangers: HashSet<Window>,
    /// Only programs' own top-level windows have this property.
    protocols: u32,
    private: Option<(String, ProcessGroup)>,
}

impl Display {
    pub(super) fn open(plan: &Plan<'_>, job: &Job) -> Result<Self> {
        let size = job.size;
        let count = job.windows() as u32;
        let private = (plan.screen == Screen::PrivateX11).then(|| start_xvfb(plan, size, count)).transpose()?;
        let name = private.as_ref().map(|(name, _)| name.as_str());
        let (connection, number) = x11rb::connect(name).context("cannot reach the X server")?;
        let watchdog = Watchdog::start(plan, connection.stream())?;
        let found = &connection.setup().roots[number];
        let root = found.root;
        let screen = Size::new(found.width_in_pixels.into(), found.height_in_pixels.into());
        let atom = |name: &str| Ok::<_, anyhow::Error>(connection.intern_atom(false, name.as_bytes())?.reply()?.atom);
        // Covered pixels are never drawn, unless a compositor gives each window memory of its own.
        let compositor = connection.get_selection_owner(atom(&format!("_NET_WM_CM_S{number}"))?)?.reply()?.owner;
        let has_room = (screen.width / size.width) * (screen.height / size.height) >= count;
        ensure!(
            has_room || (compositor != x11rb::NONE && !has_panels(job)),
            "its views of {size} would cover each other on a screen of {screen}; give a smaller --size or --private-display"
        );
        let protocols = atom("WM_PROTOCOLS")?;
        let mut display =
            Self { connection, watchdog, root, screen, job: *job, size, strangers: HashSet::new(), protocols, private };
        display.strangers = display.views_in(root).into_iter().collect();
        Ok(display)
    }

    /// Fails if the server stopped answering, which then explains whatever else went wrong.
    pub(super) fn check(&self) -> Result<()> {
        self.watchdog.check()
    }

    pub(super) fn private_name(&self) -> Option<String> {
        self.private.as_ref().map(|(name, _)| name.clone())
    }

    /// The run's views, once all are there.
    pub(super) fn views(&self) -> Result<Option<Vec<Window>>> {
        let mut views = self.views_in(self.root);
        views.retain(|view| !self.strangers.contains(view));
        ensure!(views.len() <= self.job.windows(), "another window opened meanwhile");
        Ok((views.len() == self.job.windows()).then_some(views))
    }

    /// A window may go at any moment, and is then no view.
    fn views_in(&self, parent: Window) -> Vec<Window> {
        let x = &self.connection;
        let inspect = |window| {
            let attributes = x.get_window_attributes(window).ok()?;
            let area = x.get_geometry(window).ok()?;
            let protocols = x.get_property(false, window, self.protocols, AtomEnum::ANY, 0, 0).ok()?;
            Some((window, attributes, area, protocols))
        };
        let children = x.query_tree(parent).ok().and_then(|tree| tree.reply().ok()).map(|tree| tree.children);
        let asked: Vec<_> = children.into_iter().flatten().filter_map(inspect).collect();
        let views = asked.into_iter().filter_map(|(window, attributes, area, protocols)| {
            let area = area.reply().ok()?;
            let is_top_level = protocols.reply().ok()?.type_ != x11rb::NONE;
            let has_size = Size::new(area.width.into(), area.height.into()) == self.size;
            let is_view = if has_panels(&self.job) { has_size } else { is_top_level && area.width > 1 };
            let is_visible = attributes.reply().ok()?.map_state == MapState::VIEWABLE;
            is_visible.then(|| if is_view { vec![window] } else { self.views_in(window) })
        });
        views.flatten().collect()
    }

    /// Gives every window the same size and a place of its own. Toolkit samples do that themselves.
    pub(super) fn arrange(&self, views: &[Window]) -> Result<()> {
        let Size { width, height } = self.size;
        let columns = (self.screen.width / width).max(1);
        let rows = (self.screen.height / height).max(1);
        for (index, &view) in (0..).zip(views).filter(|_| !has_panels(&self.job)) {
            let left = index % columns * width;
            let top = index / columns % rows * height;
            let place = ConfigureWindowAux::new().x(left as i32).y(top as i32).width(width).height(height);
            self.connection.configure_window(view, &place.border_width(0))?;
        }
        Ok(self.connection.flush()?)
    }

    pub(super) fn sharpness(&self, plan: &Plan<'_>, views: &[Window]) -> Result<Option<f64>> {
        let Size { width, height } = self.size;
        let mut scores = Vec::new();
        for &view in views.iter().cycle().take(SCREENSHOTS) {
            let shot = self.connection.get_image(ImageFormat::Z_PIXMAP, view, 0, 0, width as u16, height as u16, !0)?;
            let greens: Vec<_> =
                shot.reply().iter().flat_map(|shot| shot.data.iter().skip(1).step_by(4).copied()).collect();
            if greens.len() == (width * height) as usize {
                scores.extend(sharpness::score(&greens, width as usize));
            }
            plan.wait(Duration::from_millis(30), || Ok(()))?;
        }
        Ok((!scores.is_empty()).then(|| mean(scores).round()))
    }
}

/// Whether its views are panels of one window.
fn has_panels(job: &Job) -> bool {
    matches!(job.setup.kind(), Kind::Python(_) | Kind::Dotnet(_))
}

fn start_xvfb(plan: &Plan<'_>, size: Size, count: u32) -> Result<(String, ProcessGroup)> {
    let columns = f64::from(count).sqrt().ceil() as u32;
    // A browser shrinks a window that would fill the screen.
    let screen = Size::new(columns * size.width + 2, count.div_ceil(columns) * size.height + 2);
    ensure!(screen.width.max(screen.height) <= LONGEST_SIDE, "no X screen has room for its windows");
    let mut server = ProcessGroup::new(plan.scratch.path(), None)?;
    let mut xvfb = Command::new("Xvfb");
    // Short turns keep a busy client from holding up the one that counts.
    xvfb.args("-displayfd 1 -nolisten tcp -noreset -maxclients 1024 -schedInterval 2 -schedMax 2 -screen 0".split(' '));
    // As on a desktop. In ours, twenty busy viewers would leave it a twenty-first of the CPU.
    server.start_in(xvfb.arg(format!("{screen}x24")), Session::Own)?;
    let number: u32 = plan.wait_for("starting Xvfb", || {
        server.check()?;
        Ok(server
            .logs()
            .find_map(|log| log.split_inclusive('\n').find_map(|line| line.strip_suffix('\n')?.parse().ok())))
    })?;
    Ok((format!(":{number}"), server))
}
