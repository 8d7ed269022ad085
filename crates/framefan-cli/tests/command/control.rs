//! Commands' outcomes, holds on single outputs, the lock and manual reloading.

use super::{
    remote::{ends_well, show},
    shows::{BLUE, CLIPS, RED, turns, write_show},
    xvfb::Xvfb,
    *,
};
use serde_json::json;
use x11rb::protocol::xproto::ConnectionExt;

#[test]
fn a_cue_in_a_pause_waits_in_the_state_and_can_be_cancelled() {
    let x = Xvfb::start();
    write_show(
        x.path(),
        &format!(
            "{CLIPS}\nlinks = [{{ from = 'red', to = 'blue', cue = 'go', fade = 0.2 }}, {{ from = 'blue', to = 'red', cue = 'back' }}]"
        ),
    );
    let (show, client) = show(&x, "show.toml");
    let cue = |name| json!({ "command": "cue", "name": name });
    turns(&x, "window 1", RED);
    assert_eq!(client.outcome(cue("back")), "refused: no link with it leaves clip 'red'");
    assert_eq!(client.outcome(json!({ "command": "pause", "value": true })), "applied: ");
    let accepted = client.command(cue("go"));
    let location = accepted.head.lines().find_map(|line| line.strip_prefix("location: ")).unwrap();
    eventually(|| client.get(location).body.contains("the show is paused"));
    let later = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 600;
    assert_eq!(
        client.outcome(json!({ "command": "cue", "name": "back", "at": later })),
        "waiting: its time has not come"
    );
    eventually(|| client.state()["timeline"]["waiting"] == json!(["go", "back"]));
    assert_eq!((accepted.status, &client.state()["timeline"]["clip"]), (204, &json!("red")));

    assert_eq!(client.outcome(json!({ "command": "cancel" })), "applied: ");
    assert!(client.get(location).body.contains("it was cancelled"));
    eventually(|| client.state()["timeline"]["waiting"] == json!([]));
    client.command(json!({ "command": "pause", "value": false }));
    assert_eq!(client.outcome(cue("go")), "applied: ");
    turns(&x, "window 1", BLUE);
    client.get("/api/v1/commands/999").refuses(404, "no such command");
    let log = ends_well(show);
    assert!(
        ["cue 'go' is applied", "cue 'back' is refused", "clip 'blue' is on air"]
            .iter()
            .all(|words| log.contains(words)),
        "{log}"
    );
}

#[test]
fn a_value_outside_its_range_gets_a_remark_a_menu_refuses_and_an_event_needs_no_value() {
    let x = Xvfb::start();
    let code = r#"/*{ "INPUTS": [{"NAME": "f", "TYPE": "float", "MIN": 0, "MAX": 1}, {"NAME": "e", "TYPE": "event"},
        {"NAME": "m", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["A", "B"]}], "PASSES": [{"TARGET": "sum", "PERSISTENT": true, "FLOAT": true}, {}] }*/
        void main() { float count = IMG_THIS_PIXEL(sum).r; gl_FragColor = PASSINDEX == 0 ? vec4(count + float(e)) : vec4(count == 1., 0, count != 1., 1); }"#;
    std::fs::write(x.path().join("a.fs"), code).unwrap();
    let (show, client) = show(&x, "a.fs --canvas 64x36");
    let set = |name, value| client.outcome(json!({ "command": "set", "name": name, "value": value }));
    assert_eq!(set("f", 7), "applied: the value is outside its range of 0 to 1");
    assert_eq!(set("m", 9), "an error: m has no 9; it has A (0), B (1)");
    client.command(json!({ "command": "set", "name": "f" })).refuses(400, "needs a value");
    for colour in [RED, BLUE] {
        assert_eq!(client.outcome(json!({ "command": "set", "name": "e" })), "applied: ");
        eventually(|| client.state()["parameters"][1]["value"] == json!([0.0]));
        turns(&x, "window 1", colour);
    }
    ends_well(show);
}

#[test]
fn one_output_is_black_or_frozen_while_the_preview_goes_on() {
    for (route, source) in [("bitmap", "clock"), ("gpu", "clock"), ("bitmap", "clip.mp4"), ("gpu", "clip.mp4")] {
        let x = Xvfb::start();
        video(x.path(), 1);
        write_show(
            x.path(),
            &format!(
                "clips.a.source = '{source}'\nkeys = {{ b = 'blackout stage', z = 'Freeze Stage' }}
            outputs = [{{ name = 'stage', position = [0, 0] }}, {{ name = 'preview', position = [400, 0] }}]"
            ),
        );
        let (show, client) = show(&x, &format!("show.toml --route {route}"));
        let [stage, preview] = ["stage", "preview"].map(|name| x.window(name));
        let is_black = || x.look(stage).iter().all(|&value| value == 0);
        keeps_moving(|| x.look(stage));
        x.press(preview, "z");
        eventually(|| client.state()["frozen_outputs"] == json!(["stage"]));
        keeps_moving(|| x.look(preview));
        let held = x.look(stage);
        keeps_moving(|| x.look(preview));
        assert!(x.look(stage) == held && !is_black());
        x.press(preview, "b");
        eventually(is_black);
        keeps_moving(|| x.look(preview));
        x.press(preview, "b");
        eventually(|| x.look(stage) == held);
        client.command(json!({ "command": "freeze", "value": false }));
        keeps_moving(|| x.look(stage));
        client
            .command(json!({ "command": "blackout", "value": true, "output": "wing" }))
            .refuses(400, "has preview, stage");
        ends_well(show);
    }
}

#[test]
fn a_locked_show_outlives_its_keys_and_its_windows_closing() {
    let x = Xvfb::start();
    write_show(x.path(), &format!("lock = true\n{CLIPS}"));
    for arguments in ["show.toml", "red.png --lock"] {
        let (show, client) = show(&x, arguments);
        turns(&x, "window 1", RED);
        let window = x.window("window 1");
        x.ask_to_close(window);
        ["Escape", "q", "space"].iter().for_each(|key| x.press(window, key));
        eventually(|| client.state()["paused"] == true);
        x.connection.destroy_window(window).unwrap().check().unwrap();
        turns(&x, "window 1", RED);
        ends_well(show);
    }
}

#[test]
fn with_manual_reloading_the_picture_and_the_outputs_wait_for_the_command() {
    let x = Xvfb::start();
    write_show(x.path(), "clips.a.source = 'red.png'\noutputs = [{ name = 'main' }]");
    let (show, client) = show(&x, "show.toml --reload manual");
    turns(&x, "main", RED);
    std::fs::write(
        x.path().join("show.toml"),
        "version = 1\ncanvas = '320x180'\nclips.a.source = 'blue.png'\noutputs = [{ name = 'main' }, { name = 'new' }]",
    )
    .unwrap();
    eventually(|| client.get("/health").body.contains("waits for a reload"));
    turns(&x, "main", RED);
    assert!(!x.has_window("new"));
    client.command(json!({ "command": "reload" }));
    ["main", "new"].iter().for_each(|name| turns(&x, name, BLUE));
    client.recovers();
    show.interrupt();
}
