//! Damaged copies of sound files. Each gets a picture or a message, and never a panic or a hang.
//! `scripts/fuzz` runs these for minutes, with other seeds.

use super::*;
use framefan::Size;
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use std::{
    sync::{Mutex, Once, mpsc::channel},
    time::Duration,
};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(30);
const STRANGERS: [&str; 30] = [
    "",
    "\n",
    "\r",
    "\0",
    "\\",
    "\"",
    "'",
    "演",
    "\u{feff}",
    "-1",
    "0",
    "1e308",
    "nan",
    "4294967296",
    "9223372036854775807",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ";",
    ",",
    "#",
    "##",
    "/*",
    "*/",
    "*",
    "/",
    "$",
];

/// Panics in our own code that the compiler's thread has turned into messages.
static CONTAINED: Mutex<Vec<String>> = Mutex::new(Vec::new());

type Edit = (u8, Index, Index);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..9u8, any::<Index>(), any::<Index>()), 1..4)
}

/// Edits whole words and signs, so that most of the damage gets past the first check.
fn damaged(text: &str, edits: &[Edit]) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let split = text.as_bytes().chunk_by(|a, b| (is_word(a) && is_word(b)) || (*a == b' ' && *b == b' '));
    let mut parts: Vec<String> = split.map(|part| String::from_utf8_lossy(part).into_owned()).collect();
    for (kind, place, choice) in edits {
        let at = place.index(parts.len());
        let other = choice.index(parts.len());
        let like = |start: usize, kind: fn(char) -> bool| (start..parts.len()).find(|&at| parts[at].starts_with(kind));
        let number = like(at, char::is_numeric).unwrap_or(at);
        let words = [at, other].map(|at| like(at, char::is_alphabetic).unwrap_or(at));
        let run = at..parts.len().min(at + other % 24);
        match kind {
            0 => parts[at] = choice.get(&STRANGERS).to_string(),
            1 => parts[at].push_str(STRANGERS[choice.index(STRANGERS.len())]),
            2 | 3 => parts[number] = choice.get(&STRANGERS[9..15]).to_string(),
            4 | 5 => parts[words[0]] = parts[words[1]].clone(),
            6 => parts[run].fill(String::new()),
            7 => parts[at] = parts[run].concat().repeat(if other % 8 == 0 { 300 } else { 2 }),
            _ => parts.swap(at, other),
        }
    }
    parts.concat()
}

fn survives(name: &'static str, text: String, is_played: bool) -> Result<(), TestCaseError> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| match framefan_show::panic_is_handled() {
            true => {
                let is_ours = panic.location().is_some_and(|location| !location.file().contains("naga"));
                CONTAINED.lock().unwrap().extend(is_ours.then(|| panic.to_string()));
            }
            false => usual(panic),
        }));
    });
    let (done, outcome) = channel();
    let written = text.clone();
    std::thread::spawn(move || {
        let folder = folder();
        let path = folder.path().join(name);
        std::fs::write(&path, written).unwrap();
        let play = || {
            let mut renderer =
                Renderer::new(&GPU, framefan_show::open(&path)?, Settings::new().canvas(Size::new(8, 8)))?;
            renderer.seek(Duration::from_secs(20));
            renderer.next_frame().map(|_| String::from("played"))
        };
        let said = framefan_show::check(&path).and_then(|report| if is_played { play() } else { Ok(report) });
        done.send(said.unwrap_or_else(|error| error.to_string()))
    });
    let said = outcome.recv_timeout(PATIENCE);
    let contained = std::mem::take(&mut *CONTAINED.lock().unwrap());
    prop_assert!(
        said.as_ref().is_ok_and(|said| !said.is_empty()) && contained.is_empty(),
        "{said:?} {contained:?}\n{text:.6000}"
    );
    Ok(())
}

const SHOW: &str = include_str!("sound.toml");
const ISF: &str = include_str!("sound.fs");
const GLSL: &str = include_str!("sound.glsl");

#[test]
fn the_files_that_get_damaged_are_sound() {
    for name in ["sound.toml", "sound.fs", "sound.glsl"] {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/sources/fuzz").join(name);
        framefan_show::check(&path).unwrap();
        assert_eq!(
            renderer(path, Settings::new().canvas(Size::new(8, 8))).next_frame().unwrap().size(),
            Size::new(8, 8)
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn fuzz_the_show_file(edits in edits()) {
        survives("show.toml", damaged(SHOW, &edits), true)?;
    }

    #[test]
    fn fuzz_the_isf_header(edits in edits(), is_played in prop::bool::weighted(0.2)) {
        let (header, code) = ISF.split_at(ISF.find("*/").unwrap());
        survives("filter.fs", [&damaged(header, &edits), code].concat(), is_played)?;
    }

    #[test]
    fn fuzz_the_glsl_rewriting(edits in edits()) {
        survives("image.glsl", damaged(GLSL, &edits), false)?;
    }
}
