use super::{Device, Found, System};
use crate::media::ffmpeg::ChildProcess;
use framefan::Rate;
use std::{sync::mpsc::channel, time::Duration};

pub(super) const PATIENCE: Duration = Duration::from_secs(10);
/// The formats that DirectShow takes as a codec.
const COMPRESSED: [&str; 3] = ["h264", "hevc", "mjpeg"];

/// What FFmpeg opens it by, and what people call it.
pub(super) type Listed = (String, String);

/// The names of the cameras and capture cards, as `camera:` takes them. It takes their places in this list too.
pub fn cameras() -> Vec<String> {
    let all = list().unwrap_or_default().into_iter();
    all.map(|(_, name)| name).filter(|name| !is_screen(name)).collect()
}

/// AVFoundation lists screens among its cameras.
pub(super) fn is_screen(name: &str) -> bool {
    name.starts_with("Capture screen")
}

pub(super) fn list() -> Result<Vec<Listed>, String> {
    let mut command = ChildProcess::command("ffmpeg");
    if System::THIS == System::MacOs {
        command.args(["-f", "avfoundation", "-list_devices", "true", "-i", ""]);
        let (said, lines) = channel();
        let _process = ChildProcess::start(command, move |line| drop(said.send(line)))?;
        return Ok(from_log(&Vec::from_iter(std::iter::from_fn(|| lines.recv_timeout(PATIENCE).ok())).join("\n")));
    }
    command.args(["-sources", if System::THIS == System::Windows { "dshow" } else { "v4l2" }]);
    let (printed, _) = ChildProcess::output(command, PATIENCE)?.ok_or("the cameras could not be listed in time")?;
    let mut all = from_sources(&String::from_utf8_lossy(&printed));
    all.retain(|(id, _)| !is_metadata(id));
    Ok(all)
}

/// On Linux a webcam has a second node of the same name, which gives no pictures.
fn is_metadata(id: &str) -> bool {
    let index = id
        .strip_prefix("/dev/")
        .and_then(|node| std::fs::read_to_string(format!("/sys/class/video4linux/{node}/index")).ok());
    index.is_some_and(|index| index.trim() != "0")
}

/// Lines such as `* /dev/video0 [Name] (video)`.
fn from_sources(text: &str) -> Vec<Listed> {
    let entry = |line: &str| {
        let (id, rest) = line.get(2..)?.split_once(" [")?;
        let (name, kinds) = rest.rsplit_once(']')?;
        (!kinds.contains("audio") || kinds.contains("video")).then(|| (id.to_owned(), name.to_owned()))
    };
    let mut all: Vec<_> = text.lines().filter_map(entry).collect();
    all.sort_by_key(|(id, _)| id.strip_prefix("/dev/video").and_then(|node| node.parse::<u32>().ok()));
    all
}

/// Lines such as `[AVFoundation indev @ 0x1] [info] [0] Name`, up to the audio devices.
fn from_log(text: &str) -> Vec<Listed> {
    let entry = |line: &str| {
        let (index, name) = line.split_once("[info] [")?.1.split_once("] ")?;
        index.parse::<u32>().ok().map(|_| (index.to_owned(), name.to_owned()))
    };
    text.lines().take_while(|line| !line.contains("audio devices")).filter_map(entry).collect()
}

pub(super) fn find(device: &mut Device) -> Result<Found, String> {
    if System::THIS == System::Linux && device.name.starts_with('/') {
        let is_there = std::path::Path::new(&device.name).exists();
        return is_there
            .then(|| arguments(System::Linux, &device.name, device))
            .ok_or("it is not plugged in".to_owned());
    }
    let mut all = list()?;
    all.retain(|(_, name)| !is_screen(name));
    let (id, name) = choose(&all, &device.name)?;
    // Once it is unplugged, another camera would have its place in the list.
    if all.iter().filter(|(_, other)| other == name).count() == 1 {
        device.name.clone_from(name);
    }
    Ok(arguments(System::THIS, id, device))
}

/// By its place in the list, its name, or a part of that.
fn choose<'a>(all: &'a [Listed], wanted: &str) -> Result<&'a Listed, String> {
    let lower = wanted.to_lowercase();
    let by_name = || {
        let whole = all.iter().find(|(_, name)| name.to_lowercase() == lower);
        whole.or_else(|| all.iter().find(|(_, name)| name.to_lowercase().contains(&lower)))
    };
    let found = wanted.parse().map_or_else(|_| by_name(), |index: usize| all.get(index));
    found.ok_or_else(|| match all {
        [] => "no camera is plugged in".to_owned(),
        _ => format!(
            "it is not plugged in; the cameras are {}",
            Vec::from_iter(all.iter().map(|(_, name)| &**name)).join(", ")
        ),
    })
}

fn arguments(system: System, id: &str, Device { size, fps, format, .. }: &Device) -> Found {
    let is_compressed = format.as_deref().is_some_and(|format| COMPRESSED.contains(&format));
    let (found, option) = match system {
        System::Linux => (Found::new("v4l2", id), "-input_format"),
        // Its usual buffer is too small for one frame of 1080p.
        System::Windows => (
            Found::new("dshow", format!("video={id}")).with("-rtbufsize", Some("64M")),
            if is_compressed { "-vcodec" } else { "-pixel_format" },
        ),
        System::MacOs => (Found::new("avfoundation", format!("{id}:none")), "-pixel_format"),
    };
    // AVFoundation's own default is 29.97, which most cameras refuse.
    let fps = fps.or(Rate::new(30, 1).filter(|_| system == System::MacOs));
    found.with("-video_size", *size).with("-framerate", fps).with(option, format.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_lists_and_opens_its_cameras() {
        let linux = from_sources(
            "Auto-detected sources for video4linux2,v4l2:\n  /dev/video2 [Stage]\n* /dev/video0 [Desk [HD]] (none)\n",
        );
        assert_eq!(
            ["", "1", "STA", "desk [hd]"].map(|name| choose(&linux, name).unwrap().0.clone()),
            [0, 2, 2, 0].map(|node| format!("/dev/video{node}"))
        );
        assert_eq!(choose(&linux, "2").unwrap_err(), "it is not plugged in; the cameras are Desk [HD], Stage");
        let windows = from_sources("  @device_cm_1 [Microphone] (audio)\r\n  @device_pnp_2 [Card] (video, audio)\r\n");
        assert_eq!(windows, [("@device_pnp_2".into(), "Card".into())]);
        let head = "[AVFoundation indev @ 0x1] [info] ";
        let log = format!(
            "{head}AVFoundation video devices:\n{head}[0] Desk\n{head}AVFoundation audio devices:\n{head}[0] Microphone"
        );
        assert_eq!(from_log(&log), [("0".into(), "Desk".into())]);

        let device = Device::parse("Camera:x?SIZE=640x480&format=MJPEG").unwrap().unwrap();
        assert_eq!(
            [System::Linux, System::Windows, System::MacOs].map(|system| arguments(system, "ID", &device).line()),
            [
                "-f v4l2 -video_size 640x480 -input_format mjpeg -i ID",
                "-f dshow -rtbufsize 64M -video_size 640x480 -vcodec mjpeg -i video=ID",
                "-f avfoundation -video_size 640x480 -framerate 30 -pixel_format mjpeg -i ID:none"
            ]
        );
    }
}
