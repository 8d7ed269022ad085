use framefan::{Error, ErrorKind, Rate, Result, Size};
use std::fmt;
use winit::{event_loop::ActiveEventLoop, monitor::MonitorHandle};

/// A rectangle of the desktop, in physical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Area {
    pub x: i32,
    pub y: i32,
    pub size: Size,
}

/// One of the desktop's monitors. It displays as a line of `framefan list`.
#[derive(Clone, Debug, PartialEq)]
pub struct Monitor {
    pub(super) name: String,
    pub(super) area: Area,
    /// `None` on a virtual display.
    pub(super) refresh: Option<Rate>,
    pub(super) scale_factor: f64,
    /// `None` for a monitor that X11 has carved out of, or joined from, real ones.
    pub(super) handle: Option<MonitorHandle>,
}

impl Monitor {
    /// What show files call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its top left corner on the desktop, in physical pixels.
    pub fn position(&self) -> [i32; 2] {
        [self.area.x, self.area.y]
    }

    /// In physical pixels.
    pub fn size(&self) -> Size {
        self.area.size
    }

    /// `None` on a virtual display.
    pub fn refresh(&self) -> Option<Rate> {
        self.refresh
    }
}

pub(super) fn all(event_loop: &ActiveEventLoop) -> Vec<Monitor> {
    let mut real: Vec<_> = event_loop.available_monitors().map(Monitor::of).collect();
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
fn x11_monitors(real: &[Monitor]) -> Result<Vec<Monitor>, String> {
    let describe = |(name, [x, y], size): (String, [i32; 2], Size)| {
        let area = Area { x, y, size };
        let under = real.iter().max_by_key(|monitor| (monitor.area == area, monitor.area.overlap(area)));
        Monitor {
            name,
            area,
            refresh: under.and_then(|under| under.refresh),
            scale_factor: under.map_or(1.0, |under| under.scale_factor),
            handle: under.filter(|under| under.area == area).and_then(|under| under.handle.clone()),
        }
    };
    Ok(crate::media::capture::x11::monitors()?.into_iter().map(describe).collect())
}

/// By name in any case, or by index.
pub(super) fn find<'a>(monitors: &'a [Monitor], choice: &str) -> Result<&'a Monitor> {
    let by_name = monitors.iter().find(|monitor| monitor.name.to_lowercase() == choice.to_lowercase());
    by_name.or_else(|| monitors.get(choice.parse::<usize>().ok()?)).ok_or_else(|| {
        let known: Vec<_> =
            monitors.iter().enumerate().map(|(index, monitor)| format!("{index}: {}", monitor.name)).collect();
        Error::new(ErrorKind::Display, format!("no monitor is called '{choice}'; choose one of {}", known.join(", ")))
    })
}

impl Area {
    /// The pixels that both cover.
    pub(super) fn overlap(self, other: Self) -> i64 {
        let shared = |a: i32, a_length: u32, b: i32, b_length: u32| {
            ((i64::from(a) + i64::from(a_length)).min(i64::from(b) + i64::from(b_length)) - i64::from(a.max(b))).max(0)
        };
        shared(self.x, self.size.width, other.x, other.size.width)
            * shared(self.y, self.size.height, other.y, other.size.height)
    }
}

impl Monitor {
    fn of(handle: MonitorHandle) -> Self {
        let position = handle.position();
        let size = handle.size();
        Self {
            name: handle.name().unwrap_or_default(),
            area: Area { x: position.x, y: position.y, size: Size::new(size.width, size.height) },
            #[cfg(windows)]
            refresh: framefan::monitor_refresh(winit::platform::windows::MonitorHandleExtWindows::hmonitor(&handle)),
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

pub(super) fn is_wayland() -> bool {
    cfg!(target_os = "linux") && std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty())
}

/// Weston's software renderer crashes when a window frame's memory pool grows, as winit's does.
pub(super) fn is_weston() -> bool {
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
