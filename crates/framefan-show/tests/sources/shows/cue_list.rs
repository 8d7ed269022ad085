//! `go`, the cue list, schedules and resuming.

use super::*;
use framefan_show::Resume;
use std::time::Duration;

const CLIPS: &str = "clips = { red.source = 'red.png', blue.source = 'blue.png', white.source = 'white.png', \
    gauge.source = 'gauge.wgsl' }\n";

fn play(folder: &ShowFolder, rest: &str) -> Renderer {
    let mut show = folder.play_second(&format!("{CLIPS}{rest}"));
    assert_eq!(colour(&mut show), [255, 0, 0]);
    show
}

fn after(show: &mut Renderer, command: Command, frames: usize) -> String {
    show.send(command).unwrap();
    clips(show, frames)
}

/// The cue that has fired, and the one that stands by.
fn place(show: &Renderer) -> String {
    let timeline = show.state().timeline.unwrap();
    [timeline.cue, timeline.standby].map(|cue| cue.unwrap_or("-".into())).join(" ")
}

fn value(show: &Renderer, name: &str) -> f64 {
    show.state().parameters.iter().find(|parameter| parameter.name == name).unwrap().value[0]
}

#[test]
fn next_goes_through_the_list_with_its_fades_waits_and_follows_and_ends_in_black() {
    let folder = ShowFolder::new();
    let mut show = play(
        &folder,
        "cues = [{ name = '幕', clip = 'blue', fade = 0.2 }, { clip = 'white', wait = 0.3, follow = 0.2 },
            { clip = 'red' }, { clip = 'black', fade = 0.4 }]",
    );
    assert_eq!(place(&show), "- 幕");
    assert_eq!(after(&mut show, Command::next(), 4), "BBbb");
    assert_eq!(place(&show), "幕 2");
    assert_eq!(after(&mut show, Command::next(), 7), "bbbwwrr");
    show.send(Command::next()).unwrap();
    for light in [1.0, 0.75, 0.5, 0.25, 0.0, 0.0] {
        assert_near(colour(&mut show), [encoded(light), 0, 0], 1, "fading out");
    }
    assert_eq!(after(&mut show, Command::next(), 2), "bb");
    assert_eq!(place(&show), "4 -");
    show.send(Command::standby("2")).unwrap();
    assert_eq!(after(&mut show, Command::next(), 4), "bbbw");
}

#[test]
fn a_cue_follows_its_clips_end_and_cancel_calls_off_a_wait() {
    let folder = ShowFolder::new();
    let mut show = folder.play_second(
        "clips = { red.source = 'red.png', blue = { source = 'blue.png', duration = 0.5 } }
         cues = [{ clip = 'blue', at = 0.2, follow = 'End' }, { clip = 'red' }, { clip = 'blue', wait = 0.5 }]",
    );
    assert_eq!(after(&mut show, Command::next(), 5), "bbbrr");
    assert_eq!(after(&mut show, Command::next(), 2), "rr");
    assert_eq!(after(&mut show, Command::cancel(), 6), "rrrrrr");
    assert_eq!(place(&show), "2 3");
}

#[test]
fn a_follow_fires_its_own_next_cue_also_when_a_link_leaves_the_clip_and_go_calls_it_off() {
    let folder = ShowFolder::new();
    let body = "links = [{ from = 'blue', to = 'gauge', when = 'time >= 0.3' }]
        cues = [{ clip = 'blue', follow = 'end' }, { clip = 'white' }, { clip = 'red' }, { clip = 'black' }]";
    let mut show = play(&folder, body);
    assert_eq!(after(&mut show, Command::next(), 1), "b");
    assert_eq!(after(&mut show, Command::standby("4"), 4), "bbww");
    assert_eq!(place(&show), "2 4");
    let mut show = play(&folder, body);
    assert_eq!(after(&mut show, Command::next(), 1), "b");
    assert_eq!(after(&mut show, Command::go("red"), 4), "rrrr");
}

#[test]
fn a_show_resumes_within_a_follow_and_at_the_lists_end() {
    let folder = ShowFolder::new();
    let path = folder.second(&format!("{CLIPS}cues = [{{ clip = 'blue', follow = 0.2 }}, {{ clip = 'white' }}]"));
    for (saved, expected) in
        [(r#""clip": "blue", "cue": "1", "standby": "2""#, "bbww"), (r#""clip": "white", "cue": "2""#, "wwww")]
    {
        let mut source = framefan_show::open(&path).unwrap();
        Resume::restore(folder.write("resume.json", &format!(r#"{{ "framefan_resume": 1, {saved} }}"#)), &mut source)
            .unwrap();
        let mut show = Renderer::new(&GPU, source, tenths()).unwrap();
        assert_eq!(clips(&mut show, 4), expected);
        assert_eq!(place(&show), "2 -");
    }
}

#[test]
fn a_double_press_counts_once() {
    let folder = ShowFolder::new();
    let mut show = play(&folder, "cues = [{ clip = 'blue' }, { clip = 'white' }]");
    assert_eq!(after(&mut show, Command::next(), 1), "b");
    assert_eq!(after(&mut show, Command::next(), 2), "bb");
    assert_eq!(after(&mut show, Command::next(), 1), "w");
}

#[test]
fn go_takes_over_a_running_fade_from_the_picture_as_it_is() {
    let folder = ShowFolder::new();
    for first in ["blue", "gauge"] {
        let mut show = play(&folder, "fade = 1");
        assert_eq!(after(&mut show, Command::go(first), 5).len(), 5);
        let mut before = colour(&mut show);
        assert_near([before[0]], [encoded(0.5)], 1, first);
        for clip in ["white", "red", "blue"] {
            show.send(Command::go(clip)).unwrap();
            // The gauge's green moves on with its time.
            assert_near(colour(&mut show), before, if first == "blue" { 1 } else { 5 }, clip);
            let moved = colour(&mut show);
            assert_ne!(moved, before);
            before = moved;
        }
        assert_eq!(clips(&mut show, 9), "BBBBBBBBb");
        assert_eq!(colour(&mut show), [0, 0, 255]);
    }
    let mut show = play(&folder, "fade = 1");
    assert!(show.send(Command::go("green")).unwrap_err().to_string().contains("blue"));
    assert_eq!(after(&mut show, Command::go("White").over(Duration::ZERO, Default::default()), 1), "w");
}

#[test]
fn previous_restores_the_clip_and_state_as_that_cue_was_left() {
    let folder = ShowFolder::new();
    let mut show = play(
        &folder,
        "state.size = 1
         cues = [{ clip = 'gauge', state.level = 0.25 }, { state = { level = 1, size = 3 } }, { clip = 'blue' }]",
    );
    let mut press = |command| {
        after(&mut show, command, 4);
        let [red, _, blue] = colour(&mut show);
        (red, blue, value(&show, "size"), place(&show))
    };
    assert_eq!(press(Command::next()), (encoded(0.25), 0, 1.0, "1 2".into()));
    assert_eq!(press(Command::set("level", 0.6)).0, encoded(0.6));
    assert_eq!(press(Command::next()), (255, 0, 3.0, "2 3".into()));
    assert_eq!(press(Command::next()), (0, 255, 3.0, "3 -".into()));
    assert_eq!(press(Command::previous()), (255, 0, 3.0, "2 3".into()));
    assert_eq!(press(Command::previous()), (encoded(0.6), 0, 1.0, "1 2".into()));
    assert_eq!(press(Command::previous()), (255, 0, 1.0, "- 1".into()));
    assert_eq!(press(Command::previous()), (255, 0, 1.0, "- 1".into()));
}

#[test]
fn a_clip_keeps_its_parameters_if_it_says_so() {
    let folder = ShowFolder::new();
    for (keep, expected) in [(false, 0), (true, 255)] {
        let mut show = folder.play_second(&format!(
            "clips = {{ gauge = {{ source = 'gauge.wgsl', keep = {keep} }}, red.source = 'red.png' }}"
        ));
        for command in [Command::set("level", 1), Command::go("red"), Command::go("gauge")] {
            after(&mut show, command, 2);
        }
        assert_eq!(colour(&mut show)[0], expected);
    }
}

#[test]
fn an_edit_keeps_the_place_in_the_list_by_name() {
    let folder = ShowFolder::new();
    let cues = |names: &[&str]| {
        let cues: Vec<_> = names.iter().map(|name| format!("{{ name = '{name}', clip = '{name}' }}")).collect();
        folder.second(&format!("{CLIPS}cues = [{}]", cues.join(", ")))
    };
    let (engine, _colours) = files::watch(&GPU, cues(&["blue", "red"]));
    let stands_by =
        |name: &str| eventually(|| engine.state().timeline.and_then(|at| at.standby).as_deref() == Some(name));
    engine.send(Command::next()).unwrap();
    stands_by("red");
    cues(&["gauge", "blue", "white", "red"]);
    stands_by("white");
    assert_eq!(engine.state().timeline.unwrap().clip, "blue");
}

/// A render's calendar starts at noon on Saturday 1 January 2000.
#[test]
fn a_show_starts_in_the_clip_that_is_due_and_follows_the_schedules() {
    let folder = ShowFolder::new();
    let path = folder.second(
        "[clips]
         red.source = 'red.png'
         blue = { source = 'blue.png', schedule = 'sat 11:00-12:01' }
         white = { source = 'white.png', schedule = '12:02-12:03 2000-01-01..' }
         gauge = { source = 'gauge.wgsl', schedule = 'sun-fri' }",
    );
    let mut show = renderer(path, Settings::new().fps(Rate::new(1, 1)));
    assert_eq!(clips(&mut show, 200), ["b".repeat(60), "r".repeat(60), "w".repeat(60), "r".repeat(20)].concat());
}

#[test]
fn links_pass_over_a_clip_that_is_not_due() {
    let folder = ShowFolder::new();
    let mut show = folder.play_second(
        "links = [{ from = 'red', to = 'blue' }, { from = 'red', to = 'white' }]
         [clips]
         red = { source = 'red.png', duration = 0.2 }
         blue = { source = 'blue.png', schedule = 'mon' }
         white.source = 'white.png'",
    );
    assert_eq!(clips(&mut show, 4), "rrww");
}

#[test]
fn a_show_resumes_its_clip_standby_state_and_blackout() {
    let folder = ShowFolder::new();
    let path = folder.second(&format!("{CLIPS}state.title = 'a'\ncues = [{{ clip = 'gauge' }}, {{ clip = 'blue' }}]"));
    let file = folder.0.path().join("续 resume.json");
    let start = || {
        let mut source = framefan_show::open(&path).unwrap();
        let resume = Resume::restore(&file, &mut source).unwrap();
        let engine = std::sync::Arc::new(framefan::Engine::start(&GPU, source, tenths()).unwrap());
        engine.start_clock();
        (resume.keep(&engine).unwrap(), engine)
    };
    let is_there = |engine: &framefan::Engine| {
        let state = engine.state();
        let has = |name: &str, is: &dyn Fn(&framefan::Parameter) -> bool| {
            state.parameters.iter().any(|parameter| parameter.name == name && parameter.is_set && is(parameter))
        };
        state.blackout
            && has("level", &|level| level.value == [0.5])
            && has("title", &|title| title.text.as_deref() == Some("幕, \"2\""))
            && state.timeline.as_ref().is_some_and(|at| at.clip == "gauge" && at.standby.as_deref() == Some("2"))
    };
    let (resume, engine) = start();
    engine.send(Command::next()).unwrap();
    eventually(|| engine.send(Command::set("level", 0.5)).is_ok());
    engine.send(Command::set("title", "幕, \"2\"")).unwrap();
    engine.send(Command::blackout(true)).unwrap();
    eventually(|| is_there(&engine));
    drop((resume, engine));

    let (resume, engine) = start();

    eventually(|| is_there(&engine));
    drop((resume, engine));

    let text = std::fs::read_to_string(&path).unwrap();
    let error = Resume::restore(&path, &mut framefan_show::open(&path).unwrap()).unwrap_err();
    assert!(error.to_string().contains("another kind of file"), "{error}");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    let folder = ShowFolder::new();
    for (body, words) in [
        ("cues = [{ clip = 'rde' }]", "no clip 'rde'"),
        ("cues = [{ name = 'a' }, { name = 'a' }]", "another cue"),
        ("cues = [{ fade = 1 }]", "with a `clip`"),
        ("cues = [{ clip = 'red', follow = 'soon' }]", "follow is seconds"),
        ("cues = [{ clip = 'red', wait = -1 }]", "seconds"),
        ("cues = [{ clip = 'red', state.level = 1 }]", "level"),
    ] {
        let error = refusal(folder.second(&format!("{CLIPS}{body}")));
        assert!(error.contains(words) && error.contains("show.toml:4"), "{body}: {error}");
    }
    for (keys, words) in [
        ("source = 'red.png', schedule = 'noon'", "mon-fri"),
        ("source = 'red.png', each = 2", "a folder"),
        ("source = 'nebula', in = 2", "a video"),
        ("source = '.', each = 0", "from 0.1"),
    ] {
        let error = refusal(folder.second(&format!("clips.a = {{ {keys} }}")));
        assert!(error.contains(words), "{keys}: {error}");
    }
}
