//! `screen:` on a real X server, and `camera:` through a stand-in for FFmpeg's device.

use super::{
    process::{run, signal_child},
    remote::served,
    xvfb::Xvfb,
    *,
};
use std::os::unix::fs::PermissionsExt;

/// Lists the file `camera` as one, and plays its colour where that is opened as a device.
const FFMPEG: &str = r#"#!/bin/bash
[[ " $* " != *" -sources "* ]] || { [[ ! -e camera ]] || echo "  /dev/video4 [Stage Left]"; exit; }
[[ " $* " != *" -devices "* ]] || { echo " D  v4l2"; exit; }
echo "$*" >arguments
kept=()
while (($#)); do
  case $1 in
    -video_size | -framerate | -input_format) shift ;;
    v4l2) kept+=(lavfi -re) ;;
    /dev/video4) kept+=("color=$(cat camera):s=64x48,format=yuyv422") ;;
    *) kept+=("$1") ;;
  esac
  shift
done
PATH=${PATH#*:} exec ffmpeg "${kept[@]}"
"#;

#[test]
fn a_camera_is_listed_opened_as_asked_and_comes_back_when_it_is_plugged_in_again() {
    let folder = folder();
    let path = folder.path();
    std::fs::write(path.join("ffmpeg"), FFMPEG).unwrap();
    std::fs::set_permissions(path.join("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let command = |arguments: &str| {
        let mut command = framefan(path, arguments);
        command.env("PATH", format!("{}:{}", path.display(), std::env::var("PATH").unwrap()));
        command
    };
    let (show, client) = served(&mut command("show camera:stage?size=64x48&fps=25&format=yuyv422 --windows 0"));
    client.fails_with("no camera is plugged in");
    for (name, colour) in [("red", [255, 0, 0]), ("blue", [0, 0, 255])] {
        std::fs::write(path.join("camera"), name).unwrap();
        client.shows((9, 9), colour);
        client.recovers();
        let arguments = std::fs::read_to_string(path.join("arguments")).unwrap();
        assert!(
            arguments.contains("-f v4l2 -video_size 64x48 -framerate 25 -input_format yuyv422 -i /dev/video4"),
            "{arguments}"
        );
        assert!(Running::start(&mut command("list")).ends_with(0).contains("Cameras\n  0: camera:Stage Left"));
        std::fs::remove_file(path.join("camera")).unwrap();
        show.children().iter().for_each(|child| _ = signal_child(child, rustix::process::Signal::KILL));
        client.fails_with("no camera is plugged in");
    }
    show.interrupt();
    assert!(Running::start(&mut command("render screen:8x8+0+0 --out a.png")).ends_with(1).contains("lacks x11grab"));
    assert!(run(path, "render camera:a?siez=1x1 --out a.png", 1).contains("'siez' is not one of its options"));
}

#[test]
fn a_monitor_a_region_and_a_window_are_captured_exactly_and_a_window_may_come_later() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 64, 32);
    let (late, client) = served(&mut x.command("show screen:window=WINDOW --windows 0"));
    client.fails_with("no window with that title is open");
    let _shown = x.framefan("show board.png");
    eventually(|| x.look(x.window("window 1")) == board);
    eventually(|| client.snapshot("") == board);
    late.interrupt();

    let (left, top, ..) = x.area(x.window("window 1"));
    x.run("xdotool mousemove 1599 899");
    let captured = |source: &str| {
        x.framefan(&format!("render {source} --out seen.png")).ends_with(0);
        image::open(x.path().join("seen.png")).unwrap().into_rgb8()
    };
    assert!(captured(&format!("screen:64x32+{left}+{top}")) == board);
    assert_eq!(
        [captured("screen:0"), captured("Screen:?size=400x400")].map(|seen| seen.dimensions()),
        [(1600, 900), (400, 225)]
    );
    assert!(x.framefan("render screen:HDMI-9 --out a.png").ends_with(1).contains("the monitors are screen"));
    assert!(x.framefan("list").ends_with(0).contains("Screens\n  0: screen:screen"));
}
