//! `--record` and `--stream`, judged by decoding what came out.

use super::{
    process::{run, signal_child},
    remote::{client::Client, served},
    *,
};
use rustix::process::Signal;
use serde_json::json;
use std::process::Command;

fn ffmpeg(folder: &Path, arguments: &str) -> Vec<u8> {
    Command::new("ffmpeg").current_dir(folder).args(["-v", "error"]).args(arguments.split(' ')).output().unwrap().stdout
}

/// Each frame's mean colour.
pub(crate) fn colours(folder: &Path, file: &str) -> Vec<[u8; 3]> {
    let filter = "scale=flags=accurate_rnd+full_chroma_int,format=gbrp,scale=1:1:flags=area";
    ffmpeg(folder, &format!("-i {file} -fps_mode passthrough -vf {filter} -pix_fmt rgb24 -f rawvideo -"))
        .as_chunks()
        .0
        .to_vec()
}

pub(crate) fn is_near(found: [u8; 3], colour: [u8; 3]) -> bool {
    found.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 4)
}

/// The times of its pictures or of its sound's packets, in order.
fn times(folder: &Path, file: &str, stream: &str) -> Vec<f64> {
    let arguments =
        format!("-v error -select_streams {stream} -show_entries packet=pts_time -of default=nw=1:nk=1 {file}");
    let printed = Command::new("ffprobe").current_dir(folder).args(arguments.split(' ')).output().unwrap().stdout;
    String::from_utf8(printed).unwrap().lines().filter_map(|line| line.parse().ok()).collect()
}

fn time(client: &Client) -> f64 {
    client.state()["time"].as_f64().unwrap()
}

fn encoder(show: &Running) -> PathBuf {
    let is_encoder =
        |child: &PathBuf| std::fs::read_to_string(child.join("cmdline")).is_ok_and(|line| line.contains("pipe:0"));
    eventually(|| show.children().iter().any(is_encoder));
    show.children().into_iter().find(is_encoder).unwrap()
}

#[test]
fn every_codec_and_container_has_the_colours_and_no_file_is_overwritten() {
    let folder = folder();
    let path = folder.path();
    let board = checkerboard(path, 33, 17);
    std::fs::write(path.join("a%d.mkv"), "precious").unwrap();
    let cases = [
        ("board.png", "a%d.mkv --codec lossless"),
        ("color:#e04010", "b.MP4 --codec hevc"),
        ("color:#e04010", "c.ts"),
        ("color:#e04010", "d.mov --bitrate 500"),
    ];
    for (source, flags) in cases {
        let size = if source == "board.png" { "" } else { "--canvas 65x36" };
        let (show, client) = served(&mut framefan(path, &format!("show {source} {size} --windows 0 --record {flags}")));
        eventually(|| client.state()["recorders"][0]["file"].is_string());
        let started = time(&client);
        eventually(|| time(&client) > started + 0.4);
        show.interrupt();
    }
    assert_eq!(std::fs::read(path.join("a%d.mkv")).unwrap(), b"precious");
    let lossless = ffmpeg(path, "-i a%d-2.mkv -pix_fmt rgb24 -f rawvideo -");
    assert!(lossless.len() >= 10 * board.len() && lossless.chunks(board.len()).all(|frame| *frame == **board.as_raw()));
    for file in ["b.MP4", "c.ts", "d.mov"] {
        let found = colours(path, file);
        assert!(
            found.len() >= 10 && found.iter().all(|&found| is_near(found, [0xe0, 0x40, 0x10])),
            "{file}: {found:?}"
        );
    }
    for (flags, status, words) in [
        ("--record a.gif", 2, "ends in .mkv"),
        ("--record a.mp4 --codec lossless", 2, "goes into a .mkv"),
        ("--record none/a.mkv", 1, "its folder does not exist"),
        ("--stream ftp://me:secret@host/a", 2, "cannot stream to ftp://host/a: a stream goes to"),
        ("--record a.mkv --segment 0.1", 2, "from 1 up to a week"),
    ] {
        assert!(run(path, &format!("show clock --windows 0 {flags}"), status).contains(words), "{flags}");
    }
}

#[test]
fn a_flash_and_its_beep_stay_together_at_a_constant_rate_through_a_stalled_encoder() {
    let folder = folder();
    let path = folder.path();
    let picture = "color=s=320x180:r=20:d=4,geq=lum=255*gte(mod(T\\,1)\\,0.5):cb=128:cr=128";
    ffmpeg(
        path,
        &format!(
            "-f lavfi -i {picture} -f lavfi -i aevalsrc=0.5*sin(6000*t)*gte(mod(t\\,1)\\,0.5):d=4:s=48000 -c:v ffv1 -c:a flac in.mkv"
        ),
    );
    let (show, client) =
        served(&mut framefan(path, "show in.mkv --audio-device none --windows 0 --record a.mkv --encode-fps 40"));
    let (encoder, started) = (encoder(&show), time(&client));
    eventually(|| time(&client) > started + 2.5);
    signal_child(&encoder, Signal::STOP).unwrap();
    eventually(|| client.get("/health").body.contains("frames are repeated"));
    let drawn = client.stats().frames_rendered;
    eventually(|| client.stats().frames_rendered > drawn + 5);
    signal_child(&encoder, Signal::CONT).unwrap();
    let resumed = time(&client);
    eventually(|| time(&client) > resumed + 4.0);
    show.interrupt();

    let frames = times(path, "a.mkv", "v");
    assert!(frames.windows(2).all(|pair| (pair[1] - pair[0] - 0.025).abs() < 0.002), "{frames:?}");
    let lit: Vec<_> = colours(path, "a.mkv").iter().map(|colour| colour[0] > 128).collect();
    let flashes: Vec<_> = (1..lit.len()).filter(|&at| lit[at] && !lit[at - 1]).map(|at| frames[at]).collect();
    let sound = ffmpeg(path, "-i a.mkv -ac 1 -f s16le -");
    let loud: Vec<_> =
        sound.as_chunks().0.chunks(240).map(|run| run.iter().any(|&pair| i16::from_le_bytes(pair) > 4000)).collect();
    let start = times(path, "a.mkv", "a")[0];
    let beeps: Vec<_> =
        (1..loud.len()).filter(|&at| loud[at] && !loud[at - 1]).map(|at| start + at as f64 * 0.005).collect();
    assert!((loud.len() as f64 * 0.005 - frames.len() as f64 * 0.025).abs() < 0.06);
    // A busy machine may show any one flash late.
    let off = |flash: &f64| beeps.iter().map(|beep| (flash - beep).abs()).fold(1.0, f64::min);
    assert!(flashes.iter().rev().take(4).any(|flash| off(flash) < 0.04), "{flashes:?} {beeps:?}");
}

#[test]
fn a_killed_recording_plays_and_segments_follow_each_other_without_loss() {
    let folder = folder();
    let path = folder.path();
    std::fs::write(path.join("part-007.mp4"), "precious").unwrap();
    let outputs = "{ record = 'a.mkv' }, { record = 'b.mp4' }, { record = 'part.mp4', segment = 1, fps = 10 }";
    std::fs::write(
        path.join("a.toml"),
        format!("version = 2\ncanvas = '64x36'\nclips.a.source = 'color:#00ff00'\noutputs = [{outputs}]"),
    )
    .unwrap();
    let (show, _) = served(&mut framefan(path, "show a.toml"));
    eventually(|| path.join("part-013.mp4").exists());
    let (second, client) = served(&mut framefan(path, "show color:#ff0000 --windows 0 --record part.mp4 --segment 1"));
    client.fails_with("another recording is writing segments");
    drop(second);
    let children = show.children();
    show.signal(Signal::KILL);
    children.iter().for_each(|child| _ = signal_child(child, Signal::KILL));
    for file in ["a.mkv", "b.mp4"] {
        assert!(colours(path, file).len() >= 3 * 30, "{file}: {}", colours(path, file).len());
    }
    assert_eq!([8, 9, 10, 11].map(|number| colours(path, &format!("part-{number:03}.mp4")).len()), [10; 4]);
    assert_eq!(std::fs::read(path.join("part-007.mp4")).unwrap(), b"precious");
}

#[test]
fn commands_start_and_stop_only_what_has_been_named_and_an_edit_leaves_a_recording_running() {
    let folder = folder();
    let path = folder.path();
    let save = |colour: &str| {
        let outputs = "{ name = 'desk', record = 'a.mkv', armed = true }, { stream = 'live.m3u8', size = '32x18' }";
        std::fs::write(
            path.join("a.toml"),
            format!("version = 2\ncanvas = '64x36'\nclips.a.source = 'color:{colour}'\noutputs = [{outputs}]"),
        )
        .unwrap();
    };
    save("#ff0000");
    let (show, client) = served(&mut framefan(path, "show a.toml"));
    let record = |is_on: bool| client.command(json!({ "command": "record", "value": is_on })).status;
    eventually(|| {
        client.state()["recorders"][0] == json!({ "name": "desk", "is_stream": false, "is_on": false, "file": null })
    });
    assert_eq!(client.command(json!({ "command": "record", "value": true, "output": "../b.mkv" })).status, 400);
    assert!(!path.join("a.mkv").exists() && record(true) == 204);
    eventually(|| !colours(path, "a.mkv").is_empty());
    save("#0000ff");
    eventually(|| colours(path, "a.mkv").last().is_some_and(|&last| is_near(last, [0, 0, 255])));
    assert!(is_near(colours(path, "a.mkv")[0], [255, 0, 0]));
    record(false);
    eventually(|| client.stats().outputs.len() == 1);
    record(true);
    eventually(|| client.state()["recorders"][0]["file"] == "a-2.mkv");
    eventually(|| std::fs::read_to_string(path.join("live.m3u8")).is_ok_and(|list| list.contains(".ts")));
    let list = std::fs::read_to_string(path.join("live.m3u8")).unwrap();
    assert_eq!(colours(path, list.lines().last().unwrap()).len(), 60);
    show.interrupt();

    let (show, client) = served(&mut framefan(path, "show clock --windows 0"));
    assert!(client.command(json!({ "command": "stream", "value": true })).body.contains("name one with --stream"));
    show.interrupt();
}

#[test]
fn a_disk_that_fills_is_reported_and_the_show_goes_on() {
    let folder = folder();
    let mut command = Command::new("bash");
    let line = "trap '' XFSZ; mkdir bin; printf '#!/bin/bash\nulimit -f 8; PATH=${PATH#*:} exec ffmpeg \"$@\"' >bin/ffmpeg; chmod +x bin/ffmpeg; PATH=$PWD/bin:$PATH exec \"$0\" \"$@\"";
    command.current_dir(folder.path()).args(["-c", line, env!("CARGO_BIN_EXE_framefan")]);
    let (show, client) = served(command.args("show testcard --canvas 320x180 --windows 0 --record a.mkv".split(' ')));
    client.fails_with("cannot record to a.mkv");
    let drawn = client.stats().frames_rendered;
    eventually(|| client.stats().frames_rendered > drawn + 10 && folder.path().join("a-2.mkv").exists());
    show.signal(Signal::INT);
    // It may be in the first moment of another try.
    show.ends_with_any(&[0, 1]);
    let never = Running::start(
        framefan(folder.path(), "show clock --windows 0 --record b.mkv --duration 2").env("PATH", "/none"),
    );
    assert!(never.ends_with(1).contains("ffmpeg was not found") && !folder.path().join("b.mkv").exists());
}

#[test]
fn a_stream_waits_for_its_server_and_reconnects() {
    let folder = folder();
    let url = format!("rtmp://127.0.0.1:{}/live/SECRETKEY", streams::free_port());
    let (show, client) =
        served(&mut framefan(folder.path(), &format!("show color:#20c0f0 --canvas 64x36 --windows 0 --stream {url}")));
    for file in ["a.flv", "b.flv"] {
        client.fails_with("cannot stream to rtmp://127.0.0.1");
        let line = format!("-v error -listen 1 -i {url} -c copy -flush_packets 1 {file}");
        let server = Running::start(Command::new("ffmpeg").current_dir(folder.path()).args(line.split(' ')));
        client.recovers();
        eventually(|| colours(folder.path(), file).len() > 10);
        assert!(is_near(colours(folder.path(), file)[5], [0x20, 0xc0, 0xf0]));
        server.signal(Signal::KILL);
    }
    assert!(!show.interrupt().contains("SECRETKEY"));
}
