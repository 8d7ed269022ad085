//! What TOML and serde say of a mistake, in the terms of whoever typed it.

use super::problems::unknown;
use crate::base::without_key;

/// Signs that are hard to see in a line.
const SIGNS: [(&[char], &str); 3] = [
    (&['\u{a0}', '\u{3000}', '\u{200b}'], "the line has a no-break, wide or invisible space, so type plain ones"),
    (&['“', '”', '‘', '’', '＝', '，'], "the line has curly quotes or full-width signs, so type plain ones"),
    (&['\\'], "a backslash in \"double quotes\" begins an escape; write a path with / or in 'single quotes'"),
];
const SECONDS: [&str; 9] = ["in", "out", "each", "wait", "duration", "at", "fade", "hold", "page_time"];
const TOP_LEVEL: [&str; 6] = ["version", "canvas", "fps", "start", "lock", "deep_color"];
/// How serde's words for a type begin, and ours.
const TYPES: [(&[&str], &str); 6] = [
    (&["f64"], "a number with no quotes"),
    (&["i16", "i32", "u32"], "a whole number"),
    (&["a string"], "text in quotes"),
    (&["a boolean"], "true or false"),
    (&["a sequence"], "a list in [brackets]"),
    (&["a map", "struct "], "a table, such as { name = value }"),
];

/// For a `line` that is not TOML.
pub(super) fn syntax(message: &str, line: &str) -> String {
    let line = line.split(" #").next().unwrap_or_default().trim();
    let is_bare = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    if let Some((_, hint)) = SIGNS.iter().find(|(signs, _)| line.contains(*signs)) {
        (*hint).to_owned()
    } else if let Some((table, name)) = line
        .strip_prefix('[')
        .and_then(|header| header.strip_suffix(']')?.split_once('.'))
        .filter(|(_, name)| !is_bare(name) && !name.contains(['"', '\'']))
    {
        format!("a name with spaces or such letters needs quotes: [{table}.\"{name:.80}\"]")
    } else {
        let Some((key, value)) = line.split_once('=').map(|(key, value)| (key.trim(), value.trim())) else {
            return message.to_owned();
        };
        match value {
            _ if message.contains("duplicate") => format!("'{key:.80}' is given twice"),
            _ if !is_bare(key) && !key.contains(['"', '\'']) => {
                format!("a name with spaces or such letters needs quotes: \"{key:.80}\"")
            }
            _ if value.contains(',') && value.replace(',', ".").parse::<f64>().is_ok() => {
                format!("a number has a point, not a comma: {key:.80} = {:.80}", value.replace(',', "."))
            }
            _ if value.is_empty() || value.contains(['"', '\'', '[', '{']) || value.parse::<f64>().is_ok() => {
                message.to_owned()
            }
            _ if SECONDS.contains(&key) => seconds(key),
            _ => format!("text needs quotes: {key:.80} = \"{:.80}\"", without_key(value)),
        }
    }
}

/// For TOML that is not a show. `path` leads to the value, if that is known.
pub(super) fn meaning(message: &str, path: &[String]) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let key = path.last().map_or("", String::as_str);
    if let Some(name) = quoted.next().filter(|_| message.starts_with("unknown field")) {
        return match TOP_LEVEL.contains(&name) {
            true => format!("'{name}' belongs at the top of the file, above the first [table]"),
            false => unknown("key", name, quoted),
        };
    }
    let expected = message.rsplit_once("expected ").map_or("", |(_, expected)| expected);
    match TYPES.iter().find(|(starts, _)| starts.iter().any(|start| expected.starts_with(start))) {
        Some(_) if path.len() == 1 && ["outputs", "links", "cues"].contains(&key) => {
            format!("each of the {key} begins with two pairs of brackets: [[{key}]]")
        }
        Some(_) if key == "layers" => "each layer begins with two pairs of brackets: [[clips.NAME.layers]]".to_owned(),
        Some(_) if path.len() == 1 && key == "clips" => "each clip begins with its name: [clips.NAME]".to_owned(),
        Some(_) if SECONDS.contains(&key) => seconds(key),
        Some(_) if expected.starts_with("i16") => format!("{key}: it takes whole numbers from -32768 to 32767"),
        Some((_, ours)) if !expected.contains(" or ") => format!("{key}: it takes {ours}"),
        _ if expected.starts_with("an array of length") => {
            format!("{key}: it takes a list of {} in [brackets]", expected.trim_start_matches("an array of length "))
        }
        _ if key.is_empty() => format!("{message:.300}"),
        _ => format!("{key}: {message:.300}"),
    }
}

fn seconds(key: &str) -> String {
    format!("{key}: write seconds as a plain number, such as {key} = 2.5")
}
