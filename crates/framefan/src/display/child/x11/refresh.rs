//! Finds the refresh rate of the monitor under a child window.

use super::child::{Child, Fallible};
use crate::core::Rate;
use std::collections::HashMap;
use x11rb::{
    protocol::{
        randr::{ConnectionExt as _, GetCrtcInfoReply, ModeFlag, ModeInfo},
        xproto::ConnectionExt as _,
    },
    xcb_ffi::XCBConnection,
};

/// The monitors of one screen that have a real refresh.
type Monitors = Vec<(GetCrtcInfoReply, Rate)>;

pub(super) fn tell(connection: &XCBConnection, id: u32, child: &Child) {
    child.watch.found_refresh(under(connection, &monitors(connection, child.root).unwrap_or_default(), id, child));
}

pub(super) fn tell_all(connection: &XCBConnection, children: &HashMap<u32, Child>) {
    let mut screens = HashMap::new();
    for (&id, child) in children {
        let screen = screens.entry(child.root).or_insert_with(|| monitors(connection, child.root).unwrap_or_default());
        child.watch.found_refresh(under(connection, screen, id, child));
    }
}

fn monitors(connection: &XCBConnection, root: u32) -> Fallible<Monitors> {
    let resources = connection.randr_get_screen_resources_current(root)?.reply()?;
    let describe = |&crtc| {
        let monitor = connection.randr_get_crtc_info(crtc, resources.config_timestamp).ok()?.reply().ok()?;
        let rate = rate(resources.modes.iter().find(|mode| mode.id == monitor.mode)?)?;
        Some((monitor, rate))
    };
    Ok(resources.crtcs.iter().filter_map(describe).collect())
}

fn under(connection: &XCBConnection, monitors: &Monitors, id: u32, child: &Child) -> Option<Rate> {
    if monitors.is_empty() {
        return None;
    }
    let (across, down) = ((child.size().width / 2) as i16, (child.size().height / 2) as i16);
    let centre = connection.translate_coordinates(id, child.root, across, down).ok()?.reply().ok()?;
    let spans = |start: i16, length: u16, at: i16| (0..length.into()).contains(&(i32::from(at) - i32::from(start)));
    let holds =
        |area: &GetCrtcInfoReply| spans(area.x, area.width, centre.dst_x) && spans(area.y, area.height, centre.dst_y);
    monitors.iter().filter(|(area, _)| holds(area)).map(|&(_, rate)| rate).max()
}

/// `None` for the modes without timing that Xvfb and VNC have.
fn rate(mode: &ModeInfo) -> Option<Rate> {
    let factor = |flag| 1 + u64::from(mode.mode_flags.contains(flag));
    let dots = u64::from(mode.htotal) * u64::from(mode.vtotal) * factor(ModeFlag::DOUBLE_SCAN);
    let millihertz = (u64::from(mode.dot_clock) * 1000 * factor(ModeFlag::INTERLACE)).checked_div(dots)?;
    Rate::from_millihertz(millihertz.try_into().ok()?)
}
