use super::*;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

const SHOW: &str = r#"# The lobby.
version = 2 # newest

# Mornings.
[clips.a]
layers = [ # bottom first
  { source = "a.png" }, # first
  # Our own.
  { text = "Hello", size = 40 }, # second
]

[clips."b c"]
# How it plays.
source = "b.mp4" # the film
in = 2 # past the logo
# out = 9

# Left.
[[outputs]]
name = "left"

[outputs.blend]
right = 10

# Right.
[[outputs]]
name = "right"
"#;

fn changed(text: &str, changes: Json) -> String {
    apply(text, &serde_json::from_value::<Vec<Change>>(changes).unwrap()).unwrap()
}

#[test]
fn only_what_is_changed_differs() {
    let (first, second) =
        ("\n  { source = \"a.png\" }, # first", "\n  # Our own.\n  { text = \"Hello\", size = 40 }, # second");
    let (left, right) = (
        "\n# Left.\n[[outputs]]\nname = \"left\"\n\n[outputs.blend]\nright = 10\n",
        "\n# Right.\n[[outputs]]\nname = \"right\"\n",
    );
    let layer = |index: usize| json!(["clips", "a", "layers", index]);
    for (change, old, new) in [
        (json!({ "op": "set", "at": ["clips", "b c", "source"], "value": "片.mp4" }), "b.mp4", "片.mp4"),
        (
            json!({ "op": "set", "at": ["clips", "a", "layers", 1, "rect"], "value": [0, 1.5] }),
            "40 }",
            "40, rect = [0, 1.5] }",
        ),
        (json!({ "op": "remove", "at": ["clips", "a", "layers", 1, "size"] }), ", size = 40", ""),
        (json!({ "op": "remove", "at": ["clips", "b c", "source"] }), "source = \"b.mp4\" ", ""),
        (json!({ "op": "remove", "at": ["clips", "b c", "in"] }), "in = 2 ", ""),
        (json!({ "op": "remove", "at": ["outputs", 1, "name"] }), "name = \"right\"\n", ""),
        (json!({ "op": "remove", "at": ["outputs", 0] }), left, ""),
        (json!({ "op": "set", "at": ["outputs"], "value": [] }), &[left, right].concat(), ""),
        (
            json!({ "op": "set", "at": ["outputs"], "value": [{ "name": "left", "blend": { "right": 12 } }, { "name": "right" }] }),
            "right = 10",
            "right = 12",
        ),
        (
            json!({ "op": "set", "at": ["clips", "a", "layers"], "value": [{ "source": "b.png" }, { "text": "Hello", "size": 40.0 }] }),
            "a.png",
            "b.png",
        ),
        (json!({ "op": "remove", "at": ["sound", "volume"] }), "", ""),
        (json!({ "op": "remove", "at": layer(0) }), first, ""),
        (json!({ "op": "move", "at": layer(0), "to": 1 }), &[first, second].concat(), &[second, first].concat()),
        (
            json!({ "op": "insert", "at": layer(2), "value": { "text": "New" } }),
            "# second",
            "# second\n  { text = \"New\" },",
        ),
        (
            json!({ "op": "move", "at": ["outputs", 1], "to": 0 }),
            &["# out = 9\n", left, right].concat(),
            &[right, "# out = 9\n", left].concat(),
        ),
        (json!({ "op": "rename", "at": ["clips", "a"], "to": "早" }), "[clips.a]", "[clips.\"早\"]"),
        (
            json!({ "op": "set", "at": ["clips", "d"], "value": { "source": "clock" } }),
            "logo\n",
            "logo\n\n[clips.d]\nsource = \"clock\"\n",
        ),
        (
            json!({ "op": "insert", "at": ["cues", 0], "value": { "clip": "a" } }),
            right,
            &format!("{right}\n[[cues]]\nclip = \"a\"\n"),
        ),
    ] {
        assert_eq!(changed(SHOW, json!([change])), SHOW.replacen(old, new, 1), "{change}");
    }
}

#[test]
fn a_file_from_windows_keeps_its_mark_and_its_line_ends() {
    let text = format!("\u{feff}{}", SHOW.replace('\n', "\r\n"));
    assert_eq!(
        changed(&text, json!([{ "op": "set", "at": ["clips", "b c", "in"], "value": 3 }])),
        text.replace("in = 2", "in = 3")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_stays_text(name in "\\PC{1,8}", text in r#"[a"'\\\n#=\[\] 幕]{0,12}"#) {
        let written = changed(SHOW, json!([{ "op": "set", "at": ["clips", "a", "state", name], "value": text }]));
        let read: toml::Table = toml::from_str(&written).unwrap();
        prop_assert_eq!(read["clips"]["a"]["state"][&name].as_str(), Some(&*text));
    }
}
