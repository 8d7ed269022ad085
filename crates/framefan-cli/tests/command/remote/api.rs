use super::*;

#[test]
fn commands_reach_the_next_frame_and_the_state() {
    let served = Served::start();
    let client = &served.client;
    for level in [10.0, 20.5, 30.0] {
        assert_eq!(client.command(json!({ "command": "set", "name": "Level", "value": level })).status, 204);
        assert_eq!(client.state()["parameters"][0]["value"], json!([level]));
        assert_eq!(served.next_level(), level);
    }
    client.command(json!({ "command": "cue", "name": AWKWARD }));
    eventually(|| client.state()["timeline"]["clip"] == AWKWARD);

    for (command, field) in [("pause", "paused"), ("blackout", "blackout")] {
        for value in [true, false] {
            client.command(json!({ "command": command, "value": value }));
            assert_eq!((client.state()[field].as_bool(), client.metric(field)), (Some(value), value.into()));
        }
    }
}

#[test]
fn bad_commands_are_refused_with_the_reason_and_change_nothing() {
    let served = Served::start();
    let client = &served.client;
    for (command, words) in [
        (json!({ "command": "set", "name": "speed", "value": 1 }), "the source has level"),
        (json!({ "command": "set", "name": "level", "value": "NaN" }), "takes a number"),
        (json!({ "command": "set", "name": "level", "value": { "a": 1 } }), "takes a number"),
        (json!({ "command": "cue", "name": "stop" }), "no cue 'stop'"),
        (json!({ "command": "cue", "name": "go", "at": 1e11 }), "24 hours"),
        (json!({ "command": "open", "name": "a.mp4" }), "not a command"),
        (json!(7), "not a command"),
    ] {
        client.command(command).refuses(400, words);
    }
    client.command(json!({ "command": "cue", "name": "a".repeat(131_072) })).refuses(413, "131072 bytes");
    client.get("/api/v1/commands").refuses(405, "method");
    assert_eq!((served.next_level(), client.metric("http_refused_total")), (0.0, 9.0));
    assert!(served.record().cues.is_empty());
}

#[test]
fn health_and_errors_follow_the_source() {
    let served = Served::start();
    let client = &served.client;
    assert_eq!((client.get("/health").status, client.metric("healthy")), (200, 1.0));
    served.record().is_broken = true;
    eventually(|| client.get("/health").status == 503);
    client.get("/health").refuses(503, "the lamp is out");
    assert_eq!((client.state()["failure"].as_str(), client.metric("healthy")), (Some("the lamp is out"), 0.0));
    assert_eq!(client.state()["errors"][0]["message"], "the lamp is out");
    served.record().is_broken = false;
    client.recovers();
}

#[test]
fn metrics_keep_names_as_text() {
    let served = Served::start();
    let client = &served.client;
    client.command(json!({ "command": "set", "name": "level", "value": 7.5 }));
    client.command(json!({ "command": "cue", "name": AWKWARD }));
    eventually(|| client.state()["timeline"]["clip"] == AWKWARD);
    assert_eq!(client.metric(r#"clip_info{clip="<b>\"幕\"\\\n"}"#), 1.0);
    assert_eq!(client.metric(r#"parameter{name="level",component="0"}"#), 7.5);
    let text = client.get("/metrics").body;
    let is_sample =
        |line: &str| line.starts_with("framefan_") && line.rsplit(' ').next().unwrap().parse::<f64>().is_ok();
    assert!(text.lines().all(|line| line.starts_with("# ") || is_sample(line)), "{text}");
}
