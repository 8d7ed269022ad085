use super::{Device, Found, System, camera};
use crate::media::ffmpeg::ChildProcess;
use framefan::{Rate, Size};
use std::sync::OnceLock;

const USUAL_FPS: u32 = 30;

/// A monitor's name, its top left corner on the desktop, and its size.
#[cfg(not(target_os = "linux"))]
type Monitor = (String, [i32; 2], Size);

#[derive(Debug, PartialEq)]
enum Part<'a> {
    /// By its name or its place in the list. With neither it is the first.
    Monitor(&'a str),
    Region([i32; 2], Size),
    Window(&'a str),
}

impl<'a> Part<'a> {
    fn parse(name: &'a str) -> Self {
        let window = name.split_once('=').filter(|(key, _)| key.eq_ignore_ascii_case("window"));
        let region = || {
            let (size, corner) = name.split_once('+')?;
            let (x, y) = corner.split_once('+')?;
            Some(Self::Region([x.parse().ok()?, y.parse().ok()?], size.parse().ok()?))
        };
        window.map(|(_, title)| Self::Window(title)).or_else(region).unwrap_or(Self::Monitor(name))
    }
}

pub(super) fn find(device: &mut Device) -> Result<Found, String> {
    let asked = device.name.clone();
    let part = match Part::parse(&asked) {
        Part::Monitor(name) if System::THIS != System::MacOs => {
            let all = monitors()?;
            let by_name = all.iter().find(|(own, ..)| own.to_lowercase() == name.to_lowercase());
            let found = by_name.or_else(|| all.get(if name.is_empty() { 0 } else { name.parse().ok()? }));
            let known = || Vec::from_iter(all.iter().map(|(name, ..)| &**name)).join(", ");
            let &(ref own, corner, size) =
                found.ok_or_else(|| format!("it is not plugged in; the monitors are {}", known()))?;
            // Once it is unplugged, another monitor would have its place in the list.
            device.name.clone_from(own);
            Part::Region(corner, size)
        }
        part => part,
    };
    let found = match System::THIS {
        System::Linux => check_x11grab().and_then(|()| on_x11(&part))?,
        System::Windows => on_windows(&part),
        System::MacOs => on_macos(&part, &camera::list()?)?,
    };
    let mut found = found.with("-framerate", device.fps.or(Rate::new(USUAL_FPS, 1)));
    // Every system gives RGB, which has to stay exact.
    found.filters.extend(device.size.map(|Size { width, height }| {
        format!("scale={width}:{height}:flags=area:force_original_aspect_ratio=decrease,setsar=1,")
    }));
    Ok(found)
}

#[cfg(target_os = "linux")]
use super::x11::monitors;

#[cfg(windows)]
fn monitors() -> Result<Vec<Monitor>, String> {
    let all = display_info::DisplayInfo::all().map_err(|cause| cause.to_string())?;
    Ok(all.into_iter().map(|own| (own.name, [own.x, own.y], Size::new(own.width, own.height))).collect())
}

#[cfg(not(any(target_os = "linux", windows)))]
fn monitors() -> Result<Vec<Monitor>, String> {
    Ok(Vec::new())
}

/// Without it, FFmpeg would only complain of an option.
fn check_x11grab() -> Result<(), String> {
    static FOUND: OnceLock<()> = OnceLock::new();
    if FOUND.get().is_none() {
        let mut command = ChildProcess::command("ffmpeg");
        command.arg("-devices");
        let (listed, _) =
            ChildProcess::output(command, camera::PATIENCE)?.ok_or("FFmpeg did not list its devices in time")?;
        if !String::from_utf8_lossy(&listed).contains("x11grab") {
            return Err(
                "this build of FFmpeg lacks x11grab. Put one that has it on the PATH, such as Debian's or Ubuntu's"
                    .to_owned(),
            );
        }
        FOUND.get_or_init(|| ());
    }
    Ok(())
}

fn on_x11(part: &Part<'_>) -> Result<Found, String> {
    let display = std::env::var("DISPLAY").map_err(|_| "there is no X11 display to capture")?;
    match *part {
        #[cfg(target_os = "linux")]
        Part::Window(title) => Ok(Found::new("x11grab", display).with("-window_id", Some(super::x11::window(title)?))),
        #[cfg(target_os = "linux")]
        _ if super::x11::is_xwayland() => {
            Err("FFmpeg cannot capture a Wayland desktop. Use an X11 session, or capture an X11 program's window"
                .to_owned())
        }
        Part::Region([x, y], size) => {
            Ok(Found::new("x11grab", format!("{display}+{x},{y}")).with("-video_size", Some(size)))
        }
        _ => Ok(Found::new("x11grab", display)),
    }
}

fn on_windows(part: &Part<'_>) -> Found {
    match *part {
        Part::Window(title) => Found::new("gdigrab", format!("title={title}")),
        Part::Region([x, y], size) => Found::new("gdigrab", "desktop")
            .with("-offset_x", Some(x))
            .with("-offset_y", Some(y))
            .with("-video_size", Some(size)),
        Part::Monitor(_) => Found::new("gdigrab", "desktop"),
    }
}

fn on_macos(part: &Part<'_>, devices: &[camera::Listed]) -> Result<Found, String> {
    let (index, filters) = match *part {
        Part::Window(_) => return Err("FFmpeg captures no single window on macOS; give a region".to_owned()),
        Part::Region([x, y], Size { width, height }) => (0, format!("crop={width}:{height}:{x}:{y},")),
        Part::Monitor("") => (0, String::new()),
        Part::Monitor(name) => {
            (name.parse().map_err(|_| "on macOS a screen goes by its number, from 0")?, String::new())
        }
    };
    let (id, _) =
        devices.iter().filter(|(_, name)| camera::is_screen(name)).nth(index).ok_or("it is not plugged in")?;
    let found = Found { filters, ..Found::new("avfoundation", format!("{id}:none")) };
    Ok(found.with("-capture_cursor", Some(1)).with("-pixel_format", Some("bgr0")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_and_macos_take_regions_and_windows_takes_titles() {
        let region = Part::parse("640x360+-100+20");
        assert_eq!(on_windows(&region).line(), "-f gdigrab -offset_x -100 -offset_y 20 -video_size 640x360 -i desktop");
        assert_eq!(on_windows(&Part::parse("Window=A = B?")).line(), "-f gdigrab -i title=A = B?");
        let devices = ["Desk", "Capture screen 0", "Capture screen 1"].into_iter().zip(0..);
        let devices: Vec<_> = devices.map(|(name, index)| (format!("{index}"), name.to_owned())).collect();
        let line = |name| on_macos(&Part::parse(name), &devices).map(|found| found.line());
        assert!(
            line("1").unwrap().ends_with("-i 2:none") && line("8x4+1+2").unwrap().ends_with("-i 1:none crop=8:4:1:2,")
        );
        assert!(line("2").is_err() && line("window=a").is_err());
    }
}
