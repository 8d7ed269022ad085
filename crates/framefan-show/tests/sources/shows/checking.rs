use super::*;
use framefan_show::Review;

#[test]
fn every_problem_is_reported_with_its_line() {
    let stage = Stage::new();
    let path = stage.show(
        "[clips.intro]
         source = 'gone.mp4'
         duraton = 3
         [clips.main]
         source = 'show.toml'
         [[links]]
         from = 'intro'
         to = 'mian'
         fade = 'slow'
         [[links]]
         from = 'intro'
         to = 'main'
         when = 'tiem > 3'
         [[links]]
         from = 'main'
         to = 'intro'
         when = 'time >'
         [[outputs]]
         rotate = 45",
    );
    let report = framefan_show::check(path).unwrap_err().to_string();
    let expected = [
        (4, "no such file"),
        (5, "did you mean 'duration'"),
        (7, "includes itself"),
        (10, "did you mean 'main'"),
        (11, "fade"),
        (15, "did you mean 'time'"),
        (19, "bad condition"),
        (21, "90"),
    ];
    assert_eq!(report.lines().count(), expected.len(), "{report}");
    for (found, (line, words)) in report.lines().zip(expected) {
        assert!(found.contains(&format!("show.toml:{line}: ")) && found.contains(words), "{found}");
    }
}

#[test]
fn clips_that_nothing_reaches_or_that_never_end_get_a_warning() {
    let stage = Stage::new();
    let path = stage.show(
        "clips.a.source = 'clock'\nclips.b.source = 'clock'\nclips.c.source = 'clock'\nlinks = [{ from = 'a', to = 'b' }]",
    );
    let report = framefan_show::check(path).unwrap();
    for words in
        [":5: warning: nothing reaches the clip 'c'", ":6: warning: the clip 'a' never ends", "3 clips, 1 link"]
    {
        assert!(report.contains(words), "{report}");
    }
}

#[test]
fn mistakes_and_excess_are_refused_by_their_cause() {
    let stage = Stage::new();
    let clip = "clips.a.source = 'clock'";
    let when = |text: &str| format!("{clip}\nlinks = [{{ from = 'a', to = 'a', when = \"{text}\" }}]");
    stage.write("other.toml", "version = 1\nclips.a.source = 'show.toml'");
    for (body, words) in [
        (String::new(), "needs a clip"),
        ("clips.a.source =\u{a0}'clock'".to_owned(), "no-break"),
        ("clips.a.source = “clock”".to_owned(), "curly quotes"),
        ("clips.a.source = \"C:\\videos\\a.mp4\"".to_owned(), "single quotes"),
        ("clips.a.source = 'other.toml'".to_owned(), "show.toml > other.toml > show.toml"),
        ("clips.a = { source = 'clock', duration = nan }".to_owned(), "up to a year"),
        (format!("{clip}\nkeys.x = 'go'"), "no link with the cue 'go'"),
        (format!("{clip}\noutputs = [{{ grid = '100x100' }}]"), "limit of 256"),
        (format!("{clip}\noutputs = [{{ grid = '3x3', bezel = 500 }}]"), "too wide"),
        (format!("{clip}\nstate.x = {}1{}", "[".repeat(5000), "]".repeat(5000)), "show.toml:4"),
        (when("time == 3"), ">="),
        (when("sleep(9)"), "no functions"),
        (when(&"(".repeat(900)), "bad condition"),
        (when(&"time > 1 && ".repeat(200)), "limit of 1000"),
        (format!("{clip}\n#{}", "x".repeat(3 << 20)), "2 MiB"),
    ] {
        let message = refusal(stage.show(&body));
        assert!(message.contains(words), "{body:.80}: {message:.500}");
    }
    assert!(refusal(stage.write("new.toml", "version = 2\nfuture = true")).contains("needs a newer Framefan"));
}

#[test]
fn the_published_schema_is_current_and_the_examples_are_sound() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let published = std::fs::read_to_string(root.join("docs/show.schema.json")).unwrap();
    assert!(published == Review::schema(), "run: framefan check --schema > docs/show.schema.json");
    for name in ["signage", "operator", "wall"] {
        let path = root.join(format!("examples/shows/{name}.toml"));
        let report = framefan_show::check(&path).unwrap();
        assert!(!report.contains("warning"), "{report}");
        let mut show = renderer(path, tenths().canvas(Size::new(64, 36)));
        assert!(show.next_frame().unwrap().to_rgb().iter().any(|&value| value > 50), "{name}");
    }
}
