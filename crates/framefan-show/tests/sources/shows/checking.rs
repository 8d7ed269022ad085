use super::*;
use framefan_show::Review;

#[test]
fn every_problem_is_reported_with_its_line() {
    let folder = ShowFolder::new();
    let path = folder.show(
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
    let folder = ShowFolder::new();
    let path = folder.show(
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
    let folder = ShowFolder::new();
    let clip = "clips.a.source = 'clock'";
    let when = |text: &str| format!("{clip}\nlinks = [{{ from = 'a', to = 'a', when = \"{text}\" }}]");
    folder.write("other.toml", "version = 1\nclips.a.source = 'show.toml'");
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
        let message = refusal(folder.show(&body));
        assert!(message.contains(words), "{body:.80}: {message:.500}");
    }
    assert!(refusal(folder.write("new.toml", "version = 3\nfuture = true")).contains("needs a newer Framefan"));
}

#[test]
fn the_published_schema_is_current_and_the_examples_are_sound() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let published = std::fs::read_to_string(root.join("docs/show.schema.json")).unwrap();
    assert!(published == Review::schema(), "run: framefan check --schema > docs/show.schema.json");
    for name in ["signage", "operator", "wall", "theatre"] {
        let path = root.join(format!("examples/shows/{name}.toml"));
        let report = framefan_show::check(&path).unwrap();
        assert!(!report.contains("warning"), "{report}");
        let mut show = renderer(path, tenths().canvas(Size::new(64, 36)));
        assert!(show.next_frame().unwrap().to_rgb().iter().any(|&value| value > 50), "{name}");
    }
}

#[test]
fn what_is_valid_and_cannot_be_meant_gets_a_warning_and_fails_a_strict_check() {
    let folder = ShowFolder::new();
    folder.write("junk.mp4", "junk");
    crate::video::ffmpeg(folder.0.path(), "four.mp4", "-f lavfi -i color=s=16x16:d=4");
    let clips = "state.level = 0\nclips = { a.source = 'four.mp4', b.source = 'four.mp4' }";
    let links = |links: &[&str]| {
        format!(
            "{clips}\nlinks = [{}]",
            links.iter().map(|link| format!("{{ from = 'a', to = 'b', {link} }},")).collect::<String>()
        )
    };
    for (body, words) in [
        ("clips.a.source = 'junk.mp4'".to_owned(), "junk.mp4: the file is cut off"),
        (links(&["at = 50"]), "past the end of clip 'b', which lasts 4.0 s"),
        (links(&["when = 'date >= 2027-12-01'"]), "write '2027-12-01'"),
        (links(&["when = \"clock >= '23:00' and clock < '06:00'\""]), "can never fire"),
        (links(&["when = 'hour > 23 or level > 2 and level < 1'"]), "can never fire"),
        (links(&["cue = 'go'", "cue = 'go', when = 'level > 1'"]), "always matches first"),
        (links(&["when = 'time >= 1'", "when = 'time >= 2 and level > 0'"]), "always matches first"),
        (links(&["fade = 1", "fade = 2"]), "always matches first"),
    ] {
        let path = folder.show(&body);
        let report = framefan_show::check(&path).unwrap();
        assert!(report.contains(words) && report.matches("warning").count() == 1, "{report}");
        assert!(framefan_show::Preflight::new().strict(true).check(path).is_err());
    }
    let sound = links(&[
        "when = \"clock >= '23:00' or clock < '06:00'\"",
        "when = \"clock > '12:00' and clock < '12:01' and date > '2027-01-01' and weekday != 'sun'\"",
        "when = 'level > 0.1 and level < 0.2'",
        "when = 'level * 2 > time'",
        "cue = 'go', when = 'level > 1'",
        "cue = 'go', at = 3.9",
        "fade = 1",
    ]);
    let report = framefan_show::Preflight::new().strict(true).check(folder.show(&sound)).unwrap();
    assert!(report.contains("clip 'a' lasts 4.00 s"), "{report}");
}

#[test]
fn a_message_names_what_was_typed_wrong_in_the_typists_terms() {
    let folder = ShowFolder::new();
    let clip = |line: &str| format!("[clips.a]\nsource = 'clock'\n{line}");
    for (body, words) in [
        (r#"clips.a.source = "media\intro.mp4""#.to_owned(), "backslash"),
        (r"clips.a.source = 'media\intro.mp4'".to_owned(), "backslash"),
        (r#"clips.a.source = "media\new.mp4""#.to_owned(), "backslash"),
        (clip("duration = 2,5"), "duration = 2.5"),
        (clip("duration = \"5s\""), "seconds as a plain number"),
        (clip("duration = 5s"), "seconds as a plain number"),
        (clip("duration = 00:00:03"), "seconds as a plain number"),
        ("[clips.a]\nsource = testcard".to_owned(), "source = \"testcard\""),
        ("[clips.my main]".to_owned(), "[clips.\"my main\"]"),
        ("[clips.主要]".to_owned(), "[clips.\"主要\"]"),
        ("[clips.a]\nsource = rtsp://me:hunter2@cam/a".to_owned(), "source = \"rtsp://cam/a\""),
        ("clips.a.source = ' rtsp://me:hunter2@cam/a'".to_owned(), " rtsp://cam/a: there is no such file"),
        (clip("[outputs]\nname = 'a'"), "[[outputs]]"),
        (clip("start = 'a'"), "belongs at the top"),
        (clip("[[outputs]]\nrotate = 'left'"), "rotate: it takes a whole number"),
        (clip("[[outputs]]\ncrop = [1, 2]"), "crop: it takes a list of 4"),
        (clip("[[outputs]]\nblend = 3"), "blend: it takes a table"),
        (clip("[keys]\nb = 'blackout wall'"), "no output 'wall'"),
        (
            clip(&format!("[[links]]\nfrom = 'a'\nto = 'a'\nwhen = '{}1 > time'", "1 + ".repeat(200))),
            "limit of about 60",
        ),
    ] {
        let message = framefan_show::check(folder.show(&body)).unwrap_err().to_string();
        assert!(
            message.contains(words) && !["f64", "i32", "struct", "sequence"].iter().any(|word| message.contains(word)),
            "{body:.80}: {message}"
        );
    }
    let misnamed = folder.write("show.toml.txt", "version = 1");
    assert!(
        refusal(&misnamed).contains("added .txt")
            && framefan_show::check(misnamed).unwrap_err().to_string().contains("added .txt")
    );
}
