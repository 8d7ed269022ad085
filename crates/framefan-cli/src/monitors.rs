use anyhow::{Result, anyhow};
use framefan::{Rate, Size};
use std::fmt;
use winit::{
    event_loop::{ActiveEventLoop, EventLoop},
    monitor::MonitorHandle,
};

/// A rectangle of the desktop, in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub x: i32,
    pub y: i32,
    pub size: Size,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Monitor {
    pub name: String,
    pub area: Area,
    /// `None` on a virtual display.
    pub refresh: Option<Rate>,
    pub scale_factor: f64,
    /// `None` for a monitor that X11 has carved out of, or joined from, real ones.
    pub handle: Option<MonitorHandle>,
}

pub(crate) fn connect<T>() -> Result<EventLoop<T>> {
    // winit panics when one of its X11 libraries is missing.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let built = std::panic::catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    let libraries = "on Debian and Ubuntu, `apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1`";
    let missing = || anyhow!("cannot use the display: a window system library is missing; {libraries}");
    built.map_err(|_| missing())?.map_err(|cause| match cause.to_string() {
        cause if cause.to_lowercase().contains("librar") => missing(),
        _ => anyhow!(
            "no display was found. Set DISPLAY or WAYLAND_DISPLAY to a running one, run under `xvfb-run`, or \
             use `framefan render`, which needs none"
        ),
    })
}

pub(crate) fn all(event_loop: &ActiveEventLoop) -> Vec<Monitor> {
    let mut real: Vec<_> = event_loop.available_monitors().map(Monitor::from).collect();
    tell_apart(&mut real);
    #[cfg(target_os = "linux")]
    if winit::platform::x11::ActiveEventLoopExtX11::is_x11(event_loop)
        && let Ok(defined) = x11_monitors(&real)
        && !defined.is_empty()
    {
        return defined;
    }
    real
}

/// macOS names monitors by their model. From left to right, the second of a name becomes `NAME (2)`.
fn tell_apart(monitors: &mut [Monitor]) {
    let mut by_place: Vec<_> = monitors.iter_mut().collect();
    by_place.sort_by_key(|monitor| (monitor.area.x, monitor.area.y));
    let mut counts = std::collections::HashMap::new();
    for monitor in by_place {
        let count = *counts.entry(monitor.name.to_lowercase()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 {
            monitor.name = format!("{} ({count})", monitor.name);
        }
    }
}

/// winit lists outputs, but `xrandr --setmonitor` and video-wall drivers define monitors.
#[cfg(target_os = "linux")]
fn x11_monitors(real: &[Monitor]) -> Result<Vec<Monitor>> {
    use x11rb::{
        connection::Connection,
        protocol::{randr::ConnectionExt as _, xproto::ConnectionExt as _},
    };
    let (connection, screen) = x11rb::connect(None)?;
    let defined = connection.randr_get_monitors(connection.setup().roots[screen].root, true)?.reply()?.monitors;
    let describe = |found: x11rb::protocol::randr::MonitorInfo| {
        let area =
            Area { x: found.x.into(), y: found.y.into(), size: Size::new(found.width.into(), found.height.into()) };
        let under = real.iter().max_by_key(|monitor| (monitor.area == area, monitor.area.overlap(area)));
        Ok(Monitor {
            name: String::from_utf8_lossy(&connection.get_atom_name(found.name)?.reply()?.name).into_owned(),
            area,
            refresh: under.and_then(|under| under.refresh),
            scale_factor: under.map_or(1.0, |under| under.scale_factor),
            handle: under.filter(|under| under.area == area).and_then(|under| under.handle.clone()),
        })
    };
    defined.into_iter().map(describe).collect()
}

/// By name in any case, or by index.
pub(crate) fn find<'a>(monitors: &'a [Monitor], choice: &str) -> Result<&'a Monitor> {
    let by_name = monitors.iter().find(|monitor| monitor.name.to_lowercase() == choice.to_lowercase());
    by_name.or_else(|| monitors.get(choice.parse::<usize>().ok()?)).ok_or_else(|| {
        let known: Vec<_> =
            monitors.iter().enumerate().map(|(index, monitor)| format!("{index}: {}", monitor.name)).collect();
        anyhow!("no monitor is called '{choice}'; choose one of {}", known.join(", "))
    })
}

impl Area {
    /// The pixels that both cover.
    pub(crate) fn overlap(self, other: Self) -> i64 {
        let shared = |a: i32, a_length: u32, b: i32, b_length: u32| {
            ((i64::from(a) + i64::from(a_length)).min(i64::from(b) + i64::from(b_length)) - i64::from(a.max(b))).max(0)
        };
        shared(self.x, self.size.width, other.x, other.size.width)
            * shared(self.y, self.size.height, other.y, other.size.height)
    }
}

impl From<MonitorHandle> for Monitor {
    fn from(handle: MonitorHandle) -> Self {
        let (position, size) = (handle.position(), handle.size());
        Self {
            name: handle.name().unwrap_or_default(),
            area: Area { x: position.x, y: position.y, size: Size::new(size.width, size.height) },
            #[cfg(windows)]
            refresh: framefan::internal::monitor_refresh(winit::platform::windows::MonitorHandleExtWindows::hmonitor(
                &handle,
            )),
            #[cfg(not(windows))]
            refresh: handle.refresh_rate_millihertz().and_then(Rate::from_millihertz),
            scale_factor: handle.scale_factor(),
            handle: Some(handle),
        }
    }
}

impl fmt::Display for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, area: Area { x, y, size }, scale_factor, .. } = self;
        let refresh = self.refresh.map_or("no real refresh".to_owned(), |rate| format!("{:.2} Hz", rate.hz()));
        write!(f, "{name}, {size} at {x},{y}, {refresh}, {:.0}%", scale_factor * 100.0)
    }
}

pub(crate) fn is_wayland() -> bool {
    cfg!(target_os = "linux") && std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty())
}

/// Weston's software renderer crashes when a window frame's memory pool grows, as winit's does.
pub(crate) fn is_weston() -> bool {
    #[cfg(target_os = "linux")]
    {
        static COMPOSITOR: std::sync::LazyLock<Option<String>> = std::sync::LazyLock::new(|| {
            let socket =
                std::path::Path::new(&std::env::var_os("XDG_RUNTIME_DIR")?).join(std::env::var_os("WAYLAND_DISPLAY")?);
            let peer =
                rustix::net::sockopt::socket_peercred(std::os::unix::net::UnixStream::connect(socket).ok()?).ok()?;
            std::fs::read_to_string(format!("/proc/{}/comm", peer.pid.as_raw_nonzero())).ok()
        });
        COMPOSITOR.as_deref() == Some("weston\n")
    }
    #[cfg(not(target_os = "linux"))]
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn monitors_of_one_model_can_each_be_chosen() {
        let at = |name: &str, x| Monitor {
            name: name.to_owned(),
            area: Area { x, y: 0, size: Size::new(1920, 1080) },
            refresh: None,
            scale_factor: 1.0,
            handle: None,
        };
        let mut monitors =
            [at("Monitor #41", 1920), at("Monitor #7", 3840), at("Monitor #41", 0), at("Monitor #41", 5760)];
        tell_apart(&mut monitors);
        let chosen = ["Monitor #41", "monitor #41 (2)", "Monitor #7", "Monitor #41 (3)"];
        assert_eq!(chosen.map(|name| find(&monitors, name).unwrap().area.x), [0, 1920, 3840, 5760]);
    }
}
