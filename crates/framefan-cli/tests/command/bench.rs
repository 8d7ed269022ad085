use super::{
    process::{run, signal_child},
    *,
};
use rustix::process::Signal;
use serde_json::{Value, json};
use std::os::unix::fs::PermissionsExt;

const BRIEF: &str = "bench --out out --allow-debug-build --size 96x54 --fps 10 --warmup 0 --sample 1 --cooldown 0";

fn read(folder: &Path, name: &str) -> String {
    std::fs::read_to_string(folder.join("out").join(name)).unwrap()
}

#[test]
fn cases_run_forward_and_in_reverse_and_what_cannot_run_is_listed() {
    let folder = folder();
    let bench = Running::start(&mut framefan(
        folder.path(),
        &format!("{BRIEF} --scenes clock --windows 2 --setups windows,SHM,winui"),
    ));
    for done in 1..=4 {
        eventually(|| bench.printed().contains(&format!("[{done}/4")));
    }
    let printed = bench.ends_with(0);
    let order: Vec<_> =
        printed.lines().filter_map(|line| line.split_once("] clock x2, ")?.1.split(':').next()).collect();
    assert_eq!(order, ["windows", "shm", "shm", "windows"], "{printed}");
    assert!(printed.contains("Not run: winui (clock x2): WinUISample is not on the PATH"), "{printed}");
    assert!(printed.contains("Architecture, clock x2: use "), "{printed}");

    let results: Value = serde_json::from_str(&read(folder.path(), "results.json")).unwrap();
    assert_eq!((&results["is_complete"], &results["method"]["counted_by"]), (&json!(true), &json!("xvfb")));
    for (case, is_shared) in [(0, false), (1, true)] {
        let run = &results["cases"][case]["runs"][1];
        let is_counted = ["fps_mean", "memory_mb", "sharpness"].iter().all(|figure| run[figure].as_f64() > Some(0.0));
        assert!(is_counted && run["fps_mean"].as_f64() <= Some(10.0), "{run}");
        assert_eq!(run["latency_p50_ms"].is_number(), is_shared);
    }
    assert_eq!(read(folder.path(), "results.csv").lines().count(), 4);
    assert!(read(folder.path(), "report.html").contains("<svg"));
}

#[test]
fn ctrl_c_keeps_the_finished_cases_and_the_earlier_results_and_leaves_no_process() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("out")).unwrap();
    std::fs::write(folder.path().join("out/results.json"), "earlier").unwrap();
    let bench = Running::start(&mut framefan(
        folder.path(),
        &format!("{BRIEF} --scenes clock --windows 1 --setups windows,shm"),
    ));
    eventually(|| bench.printed().contains("[1/4"));
    let mut children = Vec::new();
    eventually(|| {
        children = bench.children();
        children.len() == 3
    });
    assert!(bench.interrupt().contains("cut short"));
    assert!(children.iter().all(|child| !child.exists()));
    let results: Value = serde_json::from_str(&read(folder.path(), "results.json")).unwrap();
    assert!(results["is_complete"] == false && results["cases"][0]["runs"][0].is_object());
    assert_eq!(read(folder.path(), "results-1.json"), "earlier");
}

/// Starts a benchmark, and stops its X server once the show has been started on it.
fn with_frozen_server(folder: &Path, flags: &str) -> (Running, Vec<PathBuf>) {
    let bench =
        Running::start(&mut framefan(folder, &format!("{BRIEF} --scenes clock --windows 1 --setups windows {flags}")));
    let mut children = Vec::new();
    eventually(|| {
        children = bench.children();
        children.len() == 2
    });
    let server = children.iter().find(|child| std::fs::read_to_string(child.join("comm")).unwrap() == "Xvfb\n");
    signal_child(server.unwrap(), Signal::STOP).unwrap();
    (bench, children)
}

#[test]
fn a_frozen_x_server_fails_its_case() {
    let folder = folder();
    let (bench, children) = with_frozen_server(folder.path(), "--patience 3");
    assert!(bench.ends_with(1).contains("not run: the X server stopped answering"));
    assert!(children.iter().all(|child| !child.exists()));
}

#[test]
fn ctrl_c_ends_the_wait_for_a_frozen_x_server() {
    let folder = folder();
    let (bench, children) = with_frozen_server(folder.path(), "");
    bench.signal(Signal::INT);
    assert!(bench.ends_with(1).contains("interrupted before the first case"));
    assert!(children.iter().all(|child| !child.exists()));
}

#[test]
fn the_pages_of_a_run_share_one_time_to_open() {
    const SLOW_BROWSER: &str = r#"#!/usr/bin/env bash
echo >>started; sleep 1
address=${*: -1}; address=${address#*//}; address=${address%/*}
exec 3<>"/dev/tcp/${address/://}"
printf '%s\r\n' 'GET /page/stream HTTP/1.1' "Host: $address" 'Connection: Upgrade' 'Upgrade: websocket' \
    'Sec-WebSocket-Version: 13' 'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==' '' >&3
read -r <&3
printf '\x81\xaa\0\0\0\0{"want":1,"size":{"width":96,"height":54}}' >&3 # one text message, with a mask of zeros
exec cat <&3 >/dev/null
"#;
    let folder = folder();
    let browser = folder.path().join("browser");
    std::fs::write(&browser, SLOW_BROWSER).unwrap();
    std::fs::set_permissions(&browser, PermissionsExt::from_mode(0o755)).unwrap();
    let flags = "--scenes clock --windows 12 --setups page-stream --browser ./browser --patience 8";
    let printed = run(folder.path(), &format!("{BRIEF} {flags}"), 1);
    assert!(printed.contains("not run: opening the pages took more than 8 s"), "{printed}");
    let started = std::fs::read(folder.path().join("started")).unwrap().len();
    assert!((2..12).contains(&started), "{started} pages were started");
}

#[test]
fn names_in_stored_results_stay_text() {
    let folder = folder();
    let case = json!({"setup": "=1+1", "scene": "<script>", "windows": 1, "runs": [{"fps_mean": 1e300, "intervals_ms": [-1]}]});
    let stored = json!({"version": 1, "method": {}, "adapter": {"name": "<script>"}, "cases": [case]});
    std::fs::write(folder.path().join("stored.json"), format!("\u{feff}{stored}")).unwrap();
    run(folder.path(), "bench --out out --redraw stored.json", 0);
    assert!(!read(folder.path(), "report.html").contains("<script"));
    assert!(read(folder.path(), "results.csv").contains("<script>,1,'=1+1,"));
    std::fs::write(folder.path().join("stored.json"), json!({"version": 2, "method": {}}).to_string()).unwrap();
    assert!(run(folder.path(), "bench --out out --redraw stored.json", 1).contains("newer Framefan"));
}

#[test]
fn a_debug_build_is_refused() {
    if cfg!(debug_assertions) {
        assert!(run(folder().path(), "bench --out out --quick", 2).contains("--release"));
    }
    assert!(run(folder().path(), &format!("{BRIEF} --windows 257"), 2).contains("256"));
}

#[test]
fn the_wall_is_counted_by_tile() {
    let folder = folder();
    let line = format!("{BRIEF} --scenes wall --tiles 3 --canvas 320x180 --setups windows,shm")
        .replace("--warmup 0", "--warmup 1");
    let bench = Running::start(&mut framefan(folder.path(), &line));
    eventually(|| bench.printed().contains("[1/2"));
    let printed = bench.ends_with(0);
    let results: Value = serde_json::from_str(&read(folder.path(), "results.json")).unwrap();
    let [case] = &results["cases"].as_array().unwrap()[..] else { panic!("{printed}") };
    assert!(case["windows"] == 3 && case["runs"][1]["fps_mean"].as_f64() > Some(0.0), "{printed}");
}
