//! Whatever changes what the audience sees is in the health, and leaves it again.

use super::{
    process::signal_child,
    remote::show,
    shows::{BLUE, CLIPS, RED, turns, write_show},
    xvfb::Xvfb,
    *,
};
use rustix::process::Signal;
use serde_json::json;

#[test]
fn a_fallback_on_air_is_unhealthy_until_the_file_is_there_and_both_are_logged() {
    let x = Xvfb::start();
    write_show(x.path(), "fallback = 'red.png'\nclips.a.source = 'late.png'");
    let (show, client) = show(&x, "show.toml");
    turns(&x, "window 1", RED);
    client.fails_with("clip 'a' is replaced by its fallback");
    assert_eq!(client.metric("health_state{subject=\"source\",name=\"a\"}"), 2.0);
    std::fs::copy(x.path().join("blue.png"), x.path().join("late.png")).unwrap();
    turns(&x, "window 1", BLUE);
    client.recovers();
    let log = show.interrupt();
    assert!(
        log.matches("replaced by its fallback").count() == 1 && log.contains("the problem of source 'a' is over"),
        "{log}"
    );
}

#[test]
fn a_clip_whose_file_came_after_it_was_loaded_ahead_airs_without_its_fallback() {
    let x = Xvfb::start();
    write_show(
        x.path(),
        "clips = { a.source = 'red.png', b.source = 'late.png' }\nlinks = [{ from = 'a', to = 'b', cue = 'go' }]",
    );
    let (show, client) = show(&x, "show.toml");
    eventually(|| client.state()["time"].as_f64() > Some(1.0));
    std::fs::copy(x.path().join("blue.png"), x.path().join("late.png")).unwrap();
    client.command(json!({ "command": "cue", "name": "go" }));
    turns(&x, "window 1", BLUE);
    assert!(!show.interrupt().contains("fallback"));
}

#[test]
fn an_absent_monitor_an_output_that_cannot_open_and_a_closed_window_are_unhealthy() {
    let x = Xvfb::start();
    x.run("xrandr --setmonitor Desk 800/200x900/200+0+0 screen");
    let rival = x.framefan("send clock --canvas 32x32 --name feed");
    eventually(|| rival.printed().contains("sending"));
    write_show(
        x.path(),
        &format!(
            "{CLIPS}\noutputs = [{{ name = 'one' }}, {{ name = 'two' }}, {{ monitor = 'Wall' }}, {{ share = 'feed' }}]"
        ),
    );
    let (show, client) = show(&x, "show.toml");
    client.fails_with("output 'Wall': it waits for its monitor");
    client.fails_with("output 'feed'");
    x.run("xrandr --setmonitor Wall 800/200x450/100+800+0 none");
    rival.interrupt();
    turns(&x, "Wall", RED);
    client.recovers();
    x.ask_to_close(x.window("two"));
    client.fails_with("output 'two': its window was closed");
    turns(&x, "one", RED);
    show.interrupt();
}

#[test]
fn a_decoder_or_a_display_that_hangs_is_unhealthy() {
    let x = Xvfb::start();
    video(x.path(), 30);
    let (show, client) = show(&x, "clip.mp4 --size 320x180");
    keeps_moving(|| x.look(x.window("window 1")));
    signal_child(&show.children()[0], Signal::STOP).unwrap();
    client.fails_with("its decoder gives no frames");
    client.recovers();
    x.server.signal(Signal::STOP);
    client.fails_with("its display takes no pictures");
    x.server.signal(Signal::CONT);
    client.recovers();
    keeps_moving(|| x.look(x.window("window 1")));
    show.interrupt();
}

#[test]
fn a_replaced_photo_or_video_is_taken_in_its_own_shape_once_it_is_whole() {
    let x = Xvfb::start();
    write_show(x.path(), "clips.a.source = 'sign'");
    let sign = x.path().join("sign");
    std::fs::copy(x.path().join("red.png"), &sign).unwrap();
    let (show, client) = show(&x, "show.toml");
    turns(&x, "window 1", RED);
    let blue = std::fs::read(x.path().join("blue.png")).unwrap();
    std::fs::write(&sign, &blue[..blue.len() / 2]).unwrap();
    eventually(|| client.get("/health").body.contains("the edit is not taken"));
    assert_eq!(client.get("/health").status, 200);
    turns(&x, "window 1", RED);
    std::fs::write(&sign, blue).unwrap();
    turns(&x, "window 1", BLUE);
    for (size, corner_is_lit) in [("64x36", true), ("36x36", false)] {
        x.run_here(&format!("ffmpeg -v error -y -f lavfi -i color=white:s={size}:d=1 new.mp4"));
        std::fs::rename(x.path().join("new.mp4"), &sign).unwrap();
        eventually(|| (x.look(x.window("window 1")).get_pixel(5, 5)[0] > 200) == corner_is_lit);
    }
    client.recovers();
    show.interrupt();
}

#[test]
fn an_edit_waits_for_its_file_and_a_half_written_save_changes_nothing() {
    let x = Xvfb::start();
    let whole = "clips.a.source = 'red.png'\nlinks = [{ from = 'a', to = 'b', cue = 'go' }]\nclips.b.source = 'blue.png'\noutputs = [{ name = 'main' }]";
    write_show(x.path(), whole);
    let (show, client) = show(&x, "show.toml");
    client.command(json!({ "command": "cue", "name": "go" }));
    turns(&x, "main", BLUE);
    let window = x.window("main");
    std::fs::write(x.path().join("show.toml"), "version = 1\nclips.a.source = 'red.png'").unwrap();
    std::thread::sleep(Duration::from_millis(300));
    let edited = format!("version = 1\ncanvas = '320x180'\n{}", whole.replace("blue.png", "late.png"));
    std::fs::write(x.path().join("show.toml"), edited).unwrap();
    eventually(|| client.get("/health").body.contains("late.png"));
    assert_eq!((x.window("main"), &client.state()["timeline"]["clip"]), (window, &json!("b")));
    turns(&x, "main", BLUE);
    std::fs::copy(x.path().join("red.png"), x.path().join("late.png")).unwrap();
    turns(&x, "main", RED);
    client.recovers();
    show.interrupt();
}

#[test]
fn a_shaders_edited_default_counts_inside_a_show() {
    let x = Xvfb::start();
    let write = |red: u32| {
        let code = format!(
            "//@param red: f32 = {red}\n@fragment fn f() -> @location(0) vec4f {{ return vec4f(frame.red, 0, 1 - frame.red, 1); }}"
        );
        std::fs::write(x.path().join("a.wgsl"), code).unwrap();
    };
    write(1);
    write_show(x.path(), "clips.a.source = 'a.wgsl'");
    let show = x.framefan("show show.toml");
    turns(&x, "window 1", RED);
    write(0);
    turns(&x, "window 1", BLUE);
    show.interrupt();
}
