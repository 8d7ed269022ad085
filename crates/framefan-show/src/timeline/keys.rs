//! The keys that fire cues.

use super::problems::{At, Problems, unknown};
use std::collections::{BTreeMap, HashMap};

const NAMED: [&str; 24] = [
    "space",
    "enter",
    "tab",
    "backspace",
    "left",
    "right",
    "up",
    "down",
    "pageup",
    "pagedown",
    "home",
    "end",
    "f1",
    "f2",
    "f3",
    "f4",
    "f5",
    "f6",
    "f7",
    "f8",
    "f9",
    "f10",
    "f11",
    "f12",
];

/// Each key's cue, by the key's name in lower case.
pub(super) fn bind(
    keys: &BTreeMap<String, String>,
    cues: &[String],
    problems: &mut Problems,
) -> HashMap<String, String> {
    let mut bound = HashMap::new();
    for (key, cue) in keys {
        let at = At::of("keys").and(key);
        let name = if key == " " { "space".to_owned() } else { key.to_lowercase() };
        if key.chars().count() != 1 && !NAMED.contains(&name.as_str()) {
            problems.error(at, unknown("key", key, NAMED));
        } else if !cues.contains(cue) {
            problems.error(at, unknown("link with the cue", cue, cues.iter().map(String::as_str)));
        } else if bound.insert(name, cue.clone()).is_some() {
            problems.error(at, format!("'{key}' is listed twice; letter case does not count in keys"));
        }
    }
    bound
}
