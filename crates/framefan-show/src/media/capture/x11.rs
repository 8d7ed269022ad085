//! What there is to capture on an X11 desktop.

use framefan::Size;
use std::error::Error;
use x11rb::{
    connection::Connection,
    protocol::{
        randr::ConnectionExt as _,
        xproto::{AtomEnum, ConnectionExt as _, MapState, Window},
    },
};

/// Each one's name, top left corner and size. `xrandr --setmonitor` and video-wall drivers define them too.
pub(crate) fn monitors() -> Result<Vec<(String, [i32; 2], Size)>, String> {
    let list = || -> Result<_, Box<dyn Error>> {
        let (connection, screen) = x11rb::connect(None)?;
        let mut all = Vec::new();
        for found in connection.randr_get_monitors(connection.setup().roots[screen].root, true)?.reply()?.monitors {
            let name = String::from_utf8_lossy(&connection.get_atom_name(found.name)?.reply()?.name).into_owned();
            all.push((name, [found.x.into(), found.y.into()], Size::new(found.width.into(), found.height.into())));
        }
        Ok(all)
    };
    list().map_err(|cause| format!("there is no X11 display to capture ({cause})"))
}

/// Whether the server only serves X11 programs on a Wayland desktop, so that its root window is empty.
pub(super) fn is_xwayland() -> bool {
    let ask = || Some(x11rb::connect(None).ok()?.0.query_extension(b"XWAYLAND").ok()?.reply().ok()?.present);
    ask().unwrap_or(false)
}

/// A visible window, by its id in hex, its title or a part of that.
pub(super) fn window(wanted: &str) -> Result<Window, String> {
    if let Some(id) = wanted.strip_prefix("0x").and_then(|hex| Window::from_str_radix(hex, 16).ok()) {
        return Ok(id);
    }
    let titled = titled_windows().map_err(|cause| format!("there is no X11 display to capture ({cause})"))?;
    let wanted = wanted.to_lowercase();
    let whole = titled.iter().find(|(_, title)| *title == wanted);
    let found = whole.or_else(|| titled.iter().find(|(_, title)| title.contains(&wanted)));
    found.map(|&(id, _)| id).ok_or_else(|| "no window with that title is open".to_owned())
}

/// With their titles in lower case. One that closes meanwhile is left out.
fn titled_windows() -> Result<Vec<(Window, String)>, Box<dyn Error>> {
    let (connection, screen) = x11rb::connect(None)?;
    let properties = [connection.intern_atom(false, b"_NET_WM_NAME")?.reply()?.atom, AtomEnum::WM_NAME.into()];
    let title = |window| {
        let read =
            |property| connection.get_property(false, window, property, AtomEnum::ANY, 0, 1024).ok()?.reply().ok();
        let text = properties.into_iter().filter_map(read).find(|reply| !reply.value.is_empty())?;
        Some(String::from_utf8_lossy(&text.value).to_lowercase())
    };
    let (mut left, mut titled) = (vec![connection.setup().roots[screen].root], Vec::new());
    while let Some(parent) = left.pop() {
        for child in connection.query_tree(parent)?.reply().map(|tree| tree.children).unwrap_or_default() {
            let is_visible =
                connection.get_window_attributes(child)?.reply().is_ok_and(|own| own.map_state == MapState::VIEWABLE);
            match title(child) {
                _ if !is_visible => {}
                Some(title) => titled.push((child, title)),
                None => left.push(child),
            }
        }
    }
    Ok(titled)
}
