//! A program and files from the first release. They must keep working, so add to them and change none.
//! `bindings/tests/first-release` has those for C and Python.

#[rustfmt::skip]
mod program;

use super::{process::run, *};
use serde_json::Value;

/// Whether `new` has all that `old` has.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        (Value::Number(new), Value::Number(old)) => {
            new.as_f64().zip(old.as_f64()).is_some_and(|(new, old)| (new - old).abs() < 1e-9)
        }
        _ => new == old,
    }
}

#[test]
fn the_program_runs() {
    program::main().unwrap();
}

#[test]
fn the_show_file_plays_the_same() {
    let folder = folder();
    std::fs::write(folder.path().join("show.toml"), include_str!("show-1.toml")).unwrap();
    let shader = "//@param level: f32 = 0.0\n@fragment fn paint() -> @location(0) vec4f { return vec4f(frame.level, 0.0, 0.0, 1.0); }";
    std::fs::write(folder.path().join("level.wgsl"), shader).unwrap();
    std::fs::write(
        folder.path().join("mix.glsl"),
        "uniform float blue; // = 0.0\nvec4 transition(vec2 uv) { return vec4(0, 0, blue, 1); }",
    )
    .unwrap();
    assert!(run(folder.path(), "check show.toml", 0).contains("3 clips, 3 links, 1 cue, 9 outputs"));
    for (start, colour) in [("0", [255, 0, 0]), ("1.5", [188, 0, 0]), ("3.5", [0, 0, 255]), ("4.5", [0; 3])] {
        run(folder.path(), &format!("render show.toml --start {start} --out a.png"), 0);
        let found = image::open(folder.path().join("a.png")).unwrap().to_rgb8().get_pixel(32, 18).0;
        assert!(found.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 1), "{start}: {found:?}");
    }
}

#[test]
fn statistics_open_whole() {
    let stored = include_str!("stats-1.json");
    let read = serde_json::to_value(serde_json::from_str::<framefan::Stats>(stored).unwrap()).unwrap();
    assert!(holds(&read, &serde_json::from_str(stored).unwrap()), "{read}");
}

#[test]
fn benchmark_results_open_whole() {
    let folder = folder();
    let stored = include_str!("results-1.json");
    std::fs::write(folder.path().join("stored.json"), stored).unwrap();
    assert!(run(folder.path(), "bench --redraw stored.json --out out", 0).contains("Architecture"));
    let read = serde_json::from_slice(&std::fs::read(folder.path().join("out/results.json")).unwrap()).unwrap();
    assert!(holds(&read, &serde_json::from_str(stored).unwrap()), "{read}");
}
