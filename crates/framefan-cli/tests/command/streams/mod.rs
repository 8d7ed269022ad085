//! Live streams from FFmpeg on loopback. `scripts/test-streams` adds those that need a server.

mod served;

use super::{
    process::signal_child,
    remote::{client::Client, show},
    xvfb::Xvfb,
    *,
};
use rustix::process::Signal;
use std::process::Command;

const H264: &str = "-c:v libx264 -preset ultrafast -tune zerolatency -pix_fmt yuv420p";

pub(crate) fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Sends a moving picture of `size`, with a key frame every `gop` frames at 25 fps.
fn send(size: &str, gop: u32, to: &str) -> Running {
    let line = format!("-nostdin -v error -re -f lavfi -i testsrc2=s={size}:r=25 {H264} -g {gop} -sc_threshold 0 {to}");
    Running::start(Command::new("ffmpeg").args(line.split(' ')))
}

pub(crate) fn send_udp(url: &str, size: &str, gop: u32) -> Running {
    send(size, gop, &format!("-f mpegts {url}?pkt_size=1316"))
}

/// conda-forge's FFmpeg is built without it.
fn has_srt() -> bool {
    Command::new("ffmpeg").arg("-protocols").output().unwrap().stdout.windows(5).any(|line| line == b" srt\n")
}

pub(crate) fn udp() -> String {
    format!("udp://127.0.0.1:{}", free_port())
}

#[track_caller]
fn becomes(client: &Client, name: &str, state: &str) {
    eventually(|| {
        client.state()["streams"]
            .as_array()
            .unwrap()
            .iter()
            .any(|stream| stream["name"] == name && stream["state"] == state)
    });
}

fn has_notice(x: &Xvfb, name: &str) -> bool {
    let picture = x.look(x.window(name));
    picture.width() > 0 && (0..100).all(|column| matches!(picture.get_pixel(column, 1).0, [140..=200, ..=40, ..=50]))
}

#[test]
fn feeds_of_outputs_are_opened_once_and_picked_up_and_say_when_they_freeze() {
    let x = Xvfb::start();
    let [early, late] = [udp(), udp()];
    let output = |name, source: &str, left| {
        format!("{{ name = '{name}', source = '{source}', size = '320x180', position = [{left}, 0] }}")
    };
    let outputs = [output("early", &early, 0), output("late", &late, 400), output("file", "board.png", 800)].join(", ");
    std::fs::write(
        x.path().join("show.toml"),
        format!("version = 1\nclips.a.source = '{early}'\noutputs = [{outputs}]"),
    )
    .unwrap();
    let sender = send_udp(&early, "320x180", 12);
    let (show, client) = show(&x, "show.toml");
    keeps_moving(|| x.look(x.window("early")));
    eventually(|| has_notice(&x, "late") && has_notice(&x, "file"));
    assert_eq!(show.children().len(), 2);

    let _late = send_udp(&late, "320x180", 12);
    let board = checkerboard(x.path(), 320, 180);
    keeps_moving(|| x.look(x.window("late")));
    eventually(|| !has_notice(&x, "late") && x.look(x.window("file")) == board);

    sender.signal(Signal::STOP);
    becomes(&client, &early, "frozen");
    eventually(|| has_notice(&x, "early"));
    assert_eq!(client.metric(&format!("live_stream_state{{stream=\"{late}\",state=\"live\"}}")), 1.0);
    becomes(&client, &early, "down");
    sender.signal(Signal::CONT);
    becomes(&client, &early, "live");
    keeps_moving(|| x.look(x.window("early")));
    eventually(|| !has_notice(&x, "early"));
    assert!(show.interrupt().contains("its pictures have stopped"));
}

#[test]
fn a_stream_is_joined_in_the_middle_of_a_long_gop_and_follows_a_change_of_size() {
    let x = Xvfb::start();
    let url = udp();
    let listener = std::net::UdpSocket::bind(url.trim_start_matches("udp://")).unwrap();
    listener.set_read_timeout(Some(PATIENCE)).unwrap();
    let sender = send_udp(&url, "320x180", 250);
    // These have the key frame.
    (0..30).for_each(|_| _ = listener.recv(&mut [0; 1500]).unwrap());
    drop(listener);
    let (show, _) = show(&x, &format!("{url} --size 320x180"));
    let is_wide = || x.look(x.window("window 1")).get_pixel_checked(5, 170).map(|pixel| pixel.0 != [0; 3]);
    eventually(|| is_wide() == Some(true));
    let first = show.children();
    drop(sender);
    let _square = send_udp(&url, "200x200", 12);
    eventually(|| is_wide() == Some(false));
    keeps_moving(|| x.look(x.window("window 1")));
    assert_eq!(first.len(), 1);
    show.interrupt();
}

#[test]
fn srt_works_as_listener_and_as_caller_of_a_sender_for_one_client_or_is_said_to_be_lacking() {
    let x = Xvfb::start();
    if !has_srt() {
        return assert!(
            process::run(x.path(), &format!("render srt://127.0.0.1:{} --out a.png", free_port()), 1)
                .contains("has no protocol 'srt'")
        );
    }
    for [ours, theirs] in [["caller", "listener"], ["listener", "caller"]] {
        let url = format!("srt://127.0.0.1:{}", free_port());
        let (show, _) = show(&x, &format!("{url}?mode={ours}"));
        eventually(|| has_notice(&x, "window 1"));
        let _sender = send("320x180", 12, &format!("-f mpegts {url}?mode={theirs}"));
        keeps_moving(|| x.look(x.window("window 1")));
        show.interrupt();
    }
}

#[test]
fn a_password_is_in_no_log_page_statistic_or_metric() {
    let x = Xvfb::start();
    let place = format!("127.0.0.1:{}", free_port());
    let urls = [
        format!("rtsp://me:hunter2@{place}/a"),
        format!("srt://{place}?passphrase=hunter2hunter2"),
        format!("http://me:hunter2@{place}/a.m3u8?key=hunter2"),
    ];
    let [a, b, c] = &urls;
    let text = format!(
        "version = 1\nclips = {{ a.source = '{a}', b.source = '{c}' }}\nlinks = [{{ from = 'a', to = 'b', cue = 'go' }}]\noutputs = [{{ name = 'main' }}, {{ source = '{b}' }}]"
    );
    std::fs::write(x.path().join("show.toml"), text).unwrap();
    for source in ["show.toml", a] {
        let (show, client) = show(&x, &format!("{source} --stats stats.json"));
        becomes(&client, &format!("rtsp://{place}/a"), "down");
        eventually(|| show.printed().contains("is down"));
        let pages = ["/", "/view", "/draw", "/health", "/metrics", "/api/v1/state", "/api/v1/stats"]
            .map(|path| client.get(path).body);
        let told =
            [pages.concat(), show.interrupt(), std::fs::read_to_string(x.path().join("stats.json")).unwrap()].concat();
        assert!(!told.contains("hunter2"), "{told}");
    }
    let checked = [
        process::run(x.path(), "check show.toml --graph links.dot", 0),
        std::fs::read_to_string(x.path().join("links.dot")).unwrap(),
    ];
    let refused = [
        process::run(x.path(), &format!("render {a} --out a.png"), 1),
        process::run(x.path(), &format!("render {a} --set a=1 --out a.png"), 2),
    ];
    assert!(![checked.concat(), refused.concat()].concat().contains("hunter2"), "{checked:?} {refused:?}");
}

#[test]
fn ffmpeg_ends_with_a_show_that_is_killed_while_its_feed_is_silent() {
    let x = Xvfb::start();
    let (show, _) = show(&x, &udp());
    eventually(|| show.children().len() == 1);
    let child = show.children().remove(0);
    show.signal(Signal::KILL);
    eventually(|| !std::fs::read_to_string(child.join("status")).is_ok_and(|status| !status.contains("zombie")));
}

#[test]
fn a_files_ffmpeg_that_hangs_is_started_again() {
    let x = Xvfb::start();
    video(x.path(), 30);
    let (show, _) = show(&x, "clip.mp4 --size 320x180");
    keeps_moving(|| x.look(x.window("window 1")));
    let hung = show.children().remove(0);
    signal_child(&hung, Signal::STOP).unwrap();
    eventually(|| !hung.exists());
    keeps_moving(|| x.look(x.window("window 1")));
    assert!(show.interrupt().contains("gave no frame for 3 s"));
}

#[test]
fn what_was_being_opened_for_a_clip_that_is_left_is_ended() {
    let x = Xvfb::start();
    let urls: Vec<_> = (0..8).map(|_| udp()).collect();
    let clips: String =
        urls.iter().enumerate().map(|(number, url)| format!("clips.c{number}.source = '{url}'\n")).collect();
    let links: String = (1..8).map(|to| format!("{{ from = 'c{}', to = 'c{to}', cue = 'go' }},", to - 1)).collect();
    std::fs::write(x.path().join("show.toml"), format!("version = 1\ncanvas = '64x36'\n{clips}links = [{links}]"))
        .unwrap();
    let (show, client) = show(&x, "show.toml");
    for number in 1..8 {
        client.command(serde_json::json!({ "command": "cue", "name": "go" }));
        eventually(|| client.state()["timeline"]["clip"] == format!("c{number}"));
    }
    eventually(|| show.children().len() == 1);
    show.interrupt();
}

#[test]
fn a_shader_that_is_loaded_ahead_takes_nothing_from_the_stream_on_air_and_a_backup_returns() {
    let x = Xvfb::start();
    let [main, backup] = [udp(), udp()];
    std::fs::write(
        x.path().join("a.glsl"),
        format!("#iChannel0 \"{backup}\"\nvoid mainImage(out vec4 c, vec2 p) {{ c = texture(iChannel0, p); }}"),
    )
    .unwrap();
    let text = format!(
        "version = 1\ncanvas = '320x180'\nfallback = '{backup}'\nclips = {{ a.source = '{main}', b.source = 'a.glsl' }}\nlinks = [{{ from = 'a', to = 'b', cue = 'go' }}]"
    );
    std::fs::write(x.path().join("show.toml"), text).unwrap();
    let (show, _) = show(&x, "show.toml");
    eventually(|| show.printed().contains("the fallback of clip 'a'"));
    let _sender = send_udp(&backup, "100x180", 12);
    eventually(|| {
        x.look(x.window("window 1")).enumerate_pixels().all(|(column, _, pixel)| column > 90 || pixel.0 == [0; 3])
    });
    (0..3).for_each(|_| keeps_moving(|| x.look(x.window("window 1"))));
    show.interrupt();
}
