//! Nodes and servers that go away and come back.

use super::*;
use rustix::process::Signal;

#[test]
fn a_node_plays_on_without_the_server_and_catches_up() {
    let (folder, mut nats) = (folder(), Nats::start(""));
    let (folder, url) = (folder.path(), nats.url());
    write_show(folder);
    publish(folder, &format!("--cluster {url}"), 0);
    let [(_left, left), (first, right)] = ["left", "right"].map(|name| node(folder, &url, name));
    send(&right, json!({ "command": "next" }));
    first.signal(Signal::KILL);
    drop(first);
    send(&left, json!({ "command": "set", "name": "title", "value": "missed" }));
    send(&left, json!({ "command": "go", "clip": "blue" }));
    let (second, right) = node(folder, &url, "right");
    agree_on("blue", &[&left, &right]);

    let journal = folder.join("caches/framefan/right/journal.json");
    eventually(|| std::fs::read_to_string(&journal).unwrap().contains("missed"));
    nats.kill();
    second.signal(Signal::KILL);
    drop(second);
    let (third, right) = node(folder, &url, "right");
    agree_on("blue", &[&left, &right]);
    right.shows((16, 16), [0, 0, 255]);
    assert!(!third.printed().contains("'board'"));
    right.command(json!({ "command": "next" })).refuses(503, "lost the cluster's server");
    assert_eq!(right.get("/health").status, 200);

    third.signal(Signal::STOP);
    nats.resume();
    eventually(|| left.outcome(json!({ "command": "go", "clip": "slides" })) == "applied: ");
    third.signal(Signal::CONT);
    agree_on("slides", &[&left, &right]);
    // Both hold the same slide, though one began late and each would shuffle in its own way.
    for _ in 0..2 {
        let time = left.state()["timeline"]["clip_time"].as_f64().unwrap();
        send(&left, json!({ "command": "pause", "value": false }));
        eventually(|| left.state()["timeline"]["clip_time"].as_f64().unwrap() > time + 1.0);
        send(&right, json!({ "command": "pause", "value": true }));
        eventually(|| {
            left.snapshot("").get_pixel_checked(16, 16).is_some_and(|pixel| pixel.0[2] == 0)
                && left.snapshot("") == right.snapshot("")
        });
    }

    nats.lose_store();
    eventually(|| left.outcome(json!({ "command": "cancel" })).contains("publish it again"));
    publish(folder, &format!("--cluster {url}"), 0);
    agree_on("board", &[&left, &right]);
    send(&left, json!({ "command": "next" }));
}

#[test]
fn losing_one_of_three_servers_loses_no_acknowledged_command() {
    let (folder, mut servers) = (folder(), Nats::clustered());
    let (folder, urls) = (folder.path(), servers.each_ref().map(Nats::url).join(","));
    write_show(folder);
    publish(folder, &format!("--cluster {urls}"), 0);
    let (_left, left) = node(folder, &urls, "left");
    // It comes back with the media, and with nothing of the log.
    drop(node(folder, &urls, "right"));
    std::fs::remove_file(folder.join("caches/framefan/right/journal.json")).ok();
    eventually(|| left.command(json!({ "command": "set", "name": "title", "value": "before" })).status == 204);
    assert_eq!(left.command(json!({ "command": "go", "clip": "green" })).status, 204);
    servers.iter_mut().find(|server| server.leads_the_log()).unwrap().kill();

    let (_right, right) = node(folder, &urls, "right");
    assert_eq!(agree_on("green", &[&left, &right])["parameters"][0]["text"], "before");
    eventually(|| right.command(json!({ "command": "go", "clip": "blue" })).status == 204);
    agree_on("blue", &[&left, &right]);
}

#[test]
fn publishing_waits_for_a_server_that_is_still_starting() {
    let (folder, mut server) = (folder(), Nats::start(""));
    write_show(folder.path());
    server.kill();
    let call = format!("cluster publish --cluster {}", server.url());
    let publishing = Running::start(framefan(folder.path(), &call).arg("墙 wall.toml"));
    std::thread::sleep(Duration::from_millis(300));
    server.resume();
    assert!(publishing.ends_with(0).contains("墙 wall.toml"));
}
