//! The command as users run it: real processes, files and window systems.

#![cfg(target_os = "linux")]

mod bench;
mod calls;
mod capture;
mod cluster;
mod compatibility;
mod control;
mod faults;
mod files;
mod hardware;
mod health;
mod midi;
mod parent;
mod process;
mod projectors;
mod recording;
mod remote;
mod render;
mod shaders;
mod sharing;
mod sharing_protocol;
mod shows;
mod sound;
mod streams;
mod tiles;
mod unattended;
mod wayland;
mod web_pages;
mod x11;
mod xvfb;

use image::RgbImage;
use process::{Running, framefan};
use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(20);

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "it never came true");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Waits until `look` has given ten pictures that each differ from the one before.
#[track_caller]
fn keeps_moving(mut look: impl FnMut() -> RgbImage) {
    let mut last = look();
    let mut changes = 0;
    eventually(|| {
        changes += u32::from(std::mem::replace(&mut last, look()) != last);
        changes >= 10
    });
}

/// Its name is as awkward as users' are.
fn folder() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("演出 show ").tempdir().unwrap()
}

fn checkerboard(folder: &Path, width: u32, height: u32) -> RgbImage {
    let board =
        RgbImage::from_fn(width, height, |x, y| if (x + y) % 2 == 0 { [255, 200, 1] } else { [0, 3, 90] }.into());
    board.save(folder.join("board.png")).unwrap();
    board
}

fn video(folder: &Path, seconds: u32) -> PathBuf {
    let pattern = format!("testsrc2=s=640x360:r=30:d={seconds}");
    let arguments = ["-v", "error", "-f", "lavfi", "-i", &pattern, "-preset", "ultrafast", "clip.mp4"];
    assert!(std::process::Command::new("ffmpeg").current_dir(folder).args(arguments).status().unwrap().success());
    folder.join("clip.mp4")
}

/// Writes `ca.pem`, and `cert.pem` with `key.pem` for 127.0.0.1.
fn certify(folder: &Path) {
    for own in [
        "-keyout ca.key -out ca.pem -subj /CN=authority",
        "-keyout key.pem -out cert.pem -subj /CN=own -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let arguments = format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 {own}");
        Running::start(std::process::Command::new("openssl").current_dir(folder).args(arguments.split(' ')))
            .ends_with(0);
    }
}

fn read_stats(folder: &Path) -> framefan::Stats {
    serde_json::from_slice(&std::fs::read(folder.join("stats.json")).unwrap()).unwrap()
}
