//! Logs, the play log, systemd and completion.

use super::{
    process::run,
    remote::{announced, client::Client},
    shows::write_show,
    *,
};
use serde_json::{Value, json};
use std::os::unix::net::UnixDatagram;

#[test]
fn a_sender_takes_commands_and_keeps_a_json_log_and_a_play_log_in_which_names_stay_text() {
    let folder = folder();
    let folder = folder.path();
    let clips = r#"clips = { '=1+1,"x"'.source = 'red.png', '幕'.source = 'gone.png' }"#;
    write_show(folder, &format!("fps = 20\n{clips}\nlinks = [{{ from = '*', to = '幕', cue = 'go' }}]"));
    for _ in 0..2 {
        let sender = Running::start(&mut framefan(
            folder,
            "send show.toml --name a --web 127.0.0.1:0 --log-format json --play-log played.csv",
        ));
        let client = Client(announced(&sender, "http://"));
        eventually(|| sender.printed().contains("is on air"));
        assert_eq!(client.outcome(json!({ "command": "cue", "name": "go" })), "applied: ");
        client.fails_with("gone.png");
        eventually(|| sender.printed().contains("'幕' is on air"));
        assert!(run(folder, "list", 0).contains("20.00 fps"));
        let printed = sender.interrupt();
        let lines: Vec<Value> = printed
            .lines()
            .filter(|line| line.starts_with('{'))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(lines.iter().all(|line| line["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()));
        assert!(
            ["clip", "command", "problem"].iter().all(|event| lines.iter().any(|line| line["event"] == *event)),
            "{printed}"
        );
    }
    let played = std::fs::read_to_string(folder.join("played.csv")).unwrap();
    let ends: Vec<_> = played.lines().map(|line| line.splitn(4, ',').last().unwrap()).collect();
    let once = [r#""'=1+1,""x""",played"#, "幕,failed"];
    assert_eq!(ends, [&["clip,state"][..], &once, &once].concat());
}

#[test]
fn systemd_hears_of_readiness_and_the_watchdog_starves_while_the_gpu_hangs() {
    let folder = folder();
    let socket = UnixDatagram::bind(folder.path().join("notify")).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let hear = || {
        let mut message = [0; 500];
        let length = socket.recv(&mut message).unwrap();
        String::from_utf8_lossy(&message[..length]).into_owned()
    };
    // A software adapter ends any one loop by itself, so it takes several.
    let code = "//@param turns: i32 = 0
        @fragment fn f(@builtin(position) p: vec4f) -> @location(0) vec4f { var v = p.x;
            for (var i = 0; i < frame.turns; i++) { for (var j = 0; j < frame.turns; j++) { v = sin(v + p.y); } }
            return vec4f(v); }";
    std::fs::write(folder.path().join("a.wgsl"), code).unwrap();
    let mut command = framefan(folder.path(), "send a.wgsl --canvas 1280x720 --name a --web 127.0.0.1:0");
    let sender = Running::start(command.env("NOTIFY_SOCKET", folder.path().join("notify")).env("LP_NUM_THREADS", "1"));
    let client = Client(announced(&sender, "http://"));
    assert_eq!([hear(), hear()], ["READY=1\nWATCHDOG=1\nSTATUS=playing\n", "WATCHDOG=1\nSTATUS=playing\n"]);
    client.command(json!({ "command": "set", "name": "turns", "value": 1_000_000 }));
    eventually(|| hear().starts_with("STATUS=the"));
    assert_eq!(client.get("/health").status, 503);
    eventually(|| sender.printed().contains("ERROR the"));
    sender.signal(rustix::process::Signal::KILL);
}

#[test]
fn completion_offers_each_options_own_values() {
    let folder = folder();
    std::fs::write(folder.path().join("script"), run(folder.path(), "completions bash", 0)).unwrap();
    for (words, offered) in [
        ("show a --fit", "fit fill stretch 1:1"),
        ("send a --transport", "auto gpu shm thumbnail"),
        ("show a --reload", "auto manual"),
        ("show a --fps", ""),
    ] {
        let last = words.rsplit(' ').next().unwrap();
        let line = format!(
            "source ./script; COMP_WORDS=(framefan {words} ''); COMP_CWORD=4; _framefan framefan '' {last} 2>/dev/null; echo ${{COMPREPLY[*]}}"
        );
        let printed = Running::start(std::process::Command::new("bash").args(["-c", &line]).current_dir(folder.path()))
            .ends_with(0);
        assert_eq!(printed.trim(), offered);
    }
}

#[test]
fn a_live_check_tries_streams_and_monitors_and_strict_fails_on_what_it_finds() {
    let x = xvfb::Xvfb::start();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    write_show(
        x.path(),
        &format!(
            "clips.a.source = 'rtsp://127.0.0.1:{port}/a'\nfallback = 'share:nobody'\noutputs = [{{ monitor = 'Wall' }}]"
        ),
    );
    assert!(!x.framefan("check show.toml --strict").ends_with(0).contains("warning"));
    for (flags, status) in [("--live", 0), ("--live --strict", 1)] {
        let report = x.framefan(&format!("check show.toml {flags}")).ends_with(status);
        assert!(
            ["Connection refused", "no sender is called 'nobody'", "no monitor is called 'Wall'"]
                .iter()
                .all(|words| report.contains(words)),
            "{report}"
        );
    }
}
