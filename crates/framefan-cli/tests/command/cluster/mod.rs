//! Nodes and real NATS servers. How the nodes' states follow from the log is tested in virtual time, with the shows.

mod access;
mod outages;
mod server;

use super::{
    process::run,
    remote::{client::Client, served},
    xvfb::Xvfb,
    *,
};
use serde_json::{Value, json};
use server::Nats;

const SHOW: &str = r#"
version = 2
canvas = "64x32"
fps = 20
state = { title = "none" }
clips.board.source = "board.png"
clips.green.source = "color:#00ff00"
clips.blue.source = "color:#0000ff"
clips.slides = { source = "slides", each = 0.4, shuffle = true }
cues = [{ name = "1", clip = "green" }, { name = "2", clip = "blue" }, { name = "3", clip = "slides" }]
outputs = [
  { name = "west", node = ["left", "spare"], crop = [0, 0, 32, 32], size = "32x32" },
  { name = "east", node = "Right", crop = [32, 0, 32, 32], size = "32x32", position = [100, 0] },
]
"#;

/// With its caches in the test's folder.
fn framefan(folder: &Path, arguments: &str) -> std::process::Command {
    let mut command = super::process::framefan(folder, arguments);
    command.env("XDG_CACHE_HOME", folder.join("caches"));
    command
}

fn write_show(folder: &Path) -> RgbImage {
    std::fs::write(folder.join("墙 wall.toml"), SHOW).unwrap();
    std::fs::create_dir(folder.join("slides")).unwrap();
    for slide in 0..5 {
        RgbImage::from_pixel(4, 2, [slide * 50, 0, 0].into()).save(folder.join(format!("slides/{slide}.png"))).unwrap();
    }
    checkerboard(folder, 64, 32)
}

#[track_caller]
fn publish(folder: &Path, options: &str, status: i32) -> String {
    Running::start(framefan(folder, &format!("cluster publish {options}")).arg("墙 wall.toml")).ends_with(status)
}

/// With no window.
fn node(folder: &Path, url: &str, name: &str) -> (Running, Client) {
    served(&mut framefan(folder, &format!("show --cluster {url} --node {name} --windows 0 --audio-device none")))
}

#[track_caller]
fn send(client: &Client, command: Value) {
    eventually(|| client.state()["cluster"]["is_connected"] == true);
    assert_eq!(client.outcome(command), "applied: ");
}

/// Waits until all are in one visit to the clip, with the same state.
#[track_caller]
fn agree_on(clip: &str, clients: &[&Client]) -> Value {
    let place = |client: &&Client| {
        let state = client.state();
        let timeline = &state["timeline"];
        json!([
            timeline["clip"],
            timeline["entered"],
            timeline["standby"],
            state["parameters"],
            state["paused"],
            state["blackout"]
        ])
    };
    eventually(|| place(&clients[0])[0] == clip && clients.iter().all(|client| place(client) == place(&clients[0])));
    clients[0].state()
}

#[test]
fn nodes_show_their_parts_and_follow_commands_and_publications() {
    let (x, nats) = (Xvfb::start(), Nats::start(""));
    let (folder, cluster) = (x.path(), format!("--cluster {}", nats.url()));
    let board = write_show(folder);
    assert!(publish(folder, &cluster, 0).contains("No node is up yet"));
    let [(_left, left), (_right, right)] = ["left", "right"]
        .map(|name| remote::show(&x, &format!("{cluster} --node {name} --mute --cache caches/framefan/{name}")));
    let (_spare, spare) = node(folder, &nats.url(), "spare");
    let (all, [west, east]) = ([&left, &right, &spare], ["west", "east"].map(|name| x.window(name)));
    eventually(|| x.look(east) == image::imageops::crop_imm(&board, 32, 0, 32, 32).to_image());
    assert_eq!([&left, &right].map(|client| client.stats().outputs.len()), [1, 1]);

    send(&left, json!({ "command": "next" }));
    let entered = agree_on("green", &all)["timeline"]["entered"].as_f64().unwrap();
    assert!((entered * 20.0 - (entered * 20.0).round()).abs() < 1e-6, "{entered} is within a frame");
    send(&spare, json!({ "command": "set", "name": "title", "value": "晚上好" }));
    send(&left, json!({ "command": "blackout", "value": true, "output": "east" }));
    eventually(|| [west, east].map(|window| x.look(window).get_pixel(16, 16).0) == [[0, 255, 0], [0; 3]]);
    send(&right, json!({ "command": "pause", "value": true }));
    assert_eq!(agree_on("green", &all)["parameters"][0]["text"], "晚上好");
    assert!(all.iter().all(|client| client.state()["time"] == left.state()["time"]));
    assert_eq!(left.command(json!({ "command": "go", "clip": "red" })).status, 400);

    eventually(|| left.get("/metrics").body.contains(r#"framefan_node_up{node="right"} 1"#));
    let status = run(folder, &format!("cluster status {cluster}"), 0);
    assert_eq!(
        status.lines().filter(|line| ["up", "墙 wall.toml", "±"].iter().all(|word| line.contains(word))).count(),
        3,
        "{status}"
    );

    let objects = || folder.join("caches/framefan/left/objects").read_dir().unwrap().count();
    let before = objects();
    std::fs::write(folder.join("墙 wall.toml"), SHOW.replace("fps = 20", "fps = 20\nstart = 'blue'")).unwrap();
    assert!(publish(folder, &cluster, 0).contains("On the same frame: left, right, spare"));
    agree_on("blue", &all);
    eventually(|| [west, east].iter().all(|&window| x.look(window).get_pixel(16, 16).0 == [0, 0, 255]));
    assert_eq!(objects(), before + 1);

    run(folder, &format!("cluster rollback {cluster}"), 0);
    agree_on("board", &all);
    assert!(run(folder, &format!("cluster rollback {cluster}"), 1).contains("no earlier show"));
}

#[test]
fn a_show_that_a_node_refuses_stays_off_the_air() {
    let (folder, nats) = (folder(), Nats::start(""));
    let (folder, cluster) = (folder.path(), format!("--cluster {}", nats.url()));
    write_show(folder);
    publish(folder, &cluster, 0);
    let (_left, left) =
        served(&mut framefan(folder, &format!("show {cluster} --node left --windows 0 --mute --cache-limit 200kB")));
    std::fs::write(folder.join("large.txt"), "a".repeat(300_000)).unwrap();
    for (more, words) in
        [("clips.live.source = 'camera:0'", "--allow cameras"), ("clips.large.source = 'large.txt'", "limit is 0.2 MB")]
    {
        std::fs::write(folder.join("墙 wall.toml"), format!("{SHOW}\n{more}")).unwrap();
        let printed = publish(folder, &cluster, 1);
        assert!(printed.contains("node left") && printed.contains(words), "{printed}");
    }
    left.recovers();
    send(&left, json!({ "command": "next" }));

    assert!(publish(folder, &format!("{cluster} --force"), 0).contains("to join later: left"));
    eventually(|| left.outcome(json!({ "command": "cancel" })).contains("latest show"));
    assert_eq!(left.state()["timeline"]["clip"], "green");
    run(folder, &format!("cluster rollback {cluster}"), 0);
    agree_on("board", &[&left]);
}

#[test]
fn wrong_calls_are_named() {
    let folder = folder();
    let url = format!("nats://user:secret@127.0.0.1:{}", server::free_port());
    for (arguments, status, words) in [
        (format!("show --cluster {url}"), 2, "--node"),
        (format!("show clock --cluster {url} --node a"), 2, "cannot be used"),
        (format!("show --cluster {url} --node a.b"), 2, "no name for a node"),
        (format!("show --cluster {url} --node a --allow all"), 2, "cameras"),
        ("show --cluster http://a --node a".to_owned(), 2, "nats://"),
        (format!("cluster status --cluster {url}"), 1, "cannot reach the cluster at 127.0.0.1"),
    ] {
        let printed = run(folder.path(), &arguments, status);
        assert!(printed.contains(words) && !printed.contains("secret"), "{arguments}: {printed}");
    }
}
