use super::{process::run, *};
use serde_json::{Value, json};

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
