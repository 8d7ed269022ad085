use super::{process::run, xvfb::Xvfb, *};

pub(crate) const RED: [u8; 3] = [255, 0, 0];
pub(crate) const BLUE: [u8; 3] = [0, 0, 255];
pub(crate) const CLIPS: &str = "clips = { red.source = 'red.png', blue.source = 'blue.png' }";

pub(crate) fn write_show(folder: &Path, body: &str) {
    for (name, colour) in [("red.png", RED), ("blue.png", BLUE)] {
        RgbImage::from_pixel(32, 18, colour.into()).save(folder.join(name)).unwrap();
    }
    std::fs::write(folder.join("show.toml"), format!("version = 1\ncanvas = '320x180'\n{body}")).unwrap();
}

#[track_caller]
pub(crate) fn turns(x: &Xvfb, name: &str, colour: [u8; 3]) {
    eventually(|| {
        let picture = x.look(x.window(name));
        picture.get_pixel_checked(picture.width() / 2, picture.height() / 2).is_some_and(|pixel| pixel.0 == colour)
    });
}

#[test]
fn outputs_show_the_timeline_or_their_own_source_and_keys_fire_cues_and_show_names() {
    let x = Xvfb::start();
    write_show(
        x.path(),
        &format!(
            "{CLIPS}\nlinks = [{{ from = 'red', to = 'blue', cue = 'take', fade = 0.2 }}]\nkeys.Right = 'take'
             outputs = [{{ name = 'program', position = [40, 50] }}, {{ name = 'preview', source = 'blue', rotate = 90, size = '90x160', position = [400, 0] }},
                        {{ share = 'feed' }}]"
        ),
    );
    let show = x.framefan("show show.toml --stats stats.json");
    let _receiver = x.framefan("show share:feed --size 64x36");
    [("program", RED), ("preview", BLUE), ("window 1", RED)].iter().for_each(|&(name, colour)| turns(&x, name, colour));
    let program = x.window("program");
    let preview = x.window("preview");
    assert_eq!([program, preview].map(|window| x.area(window)), [(40, 50, 320, 180), (400, 0, 90, 160)]);
    x.press(program, "Right");
    ["program", "window 1"].iter().for_each(|name| turns(&x, name, BLUE));

    let has_name = |window| x.look(window).pixels().any(|pixel| pixel[1] > 200);
    x.press(program, "n");
    eventually(|| has_name(program) && has_name(preview));
    x.press(program, "n");
    eventually(|| !has_name(program) && !has_name(preview));
    show.interrupt();
    let mut names: Vec<_> = read_stats(x.path()).outputs.into_iter().map(|output| output.name).collect();
    names.sort();
    assert_eq!(names, ["feed", "preview", "program"]);
}

#[test]
fn asking_for_windows_or_rendering_takes_only_the_picture() {
    let x = Xvfb::start();
    write_show(x.path(), &format!("{CLIPS}\noutputs = [{{ name = 'own', source = 'blue' }}]"));
    let show = x.framefan("show show.toml --windows 2");
    turns(&x, "window 2", RED);
    assert!(!x.has_window("own"));
    show.interrupt();
    run(x.path(), "render show.toml --out a.png", 0);
    assert_eq!(image::open(x.path().join("a.png")).unwrap().to_rgb8(), RgbImage::from_pixel(320, 180, RED.into()));
}

#[test]
fn an_output_leaves_with_its_monitor_and_returns_with_it() {
    let x = Xvfb::start();
    let plug_in = || x.run("xrandr --setmonitor Wall 800/200x450/100+800+0 none");
    x.run("xrandr --setmonitor Desk 800/200x900/200+0+0 screen");
    write_show(x.path(), "clips.a.source = 'testcard'\noutputs = [{ name = 'operator' }, { monitor = 'wall' }]");
    let show = x.framefan("show show.toml");
    keeps_moving(|| x.look(x.window("operator")));
    for _ in 0..2 {
        assert!(!x.has_window("wall"));
        plug_in();
        keeps_moving(|| x.look(x.window("wall")));
        assert_eq!(x.area(x.window("wall")), (800, 0, 800, 450));
        x.run("xrandr --delmonitor Wall");
        eventually(|| !x.has_window("wall"));
        keeps_moving(|| x.look(x.window("operator")));
    }
    assert!(show.interrupt().contains("waits for its monitor"));
}

#[test]
fn an_edit_changes_the_outputs_and_keeps_the_windows_that_stay() {
    let x = Xvfb::start();
    write_show(x.path(), &format!("{CLIPS}\noutputs = [{{ name = 'stays' }}, {{ name = 'goes' }}]"));
    let show = x.framefan("show show.toml");
    turns(&x, "goes", RED);
    let kept = x.window("stays");
    write_show(
        x.path(),
        &format!("{CLIPS}\noutputs = [{{ name = 'stays', source = 'blue' }}, {{ grid = '2x1', name = 'new' }}]"),
    );
    turns(&x, "stays", BLUE);
    turns(&x, "new 2,1", RED);
    assert!(x.window("stays") == kept && !x.has_window("goes"));
    write_show(x.path(), "outputs = 3");
    eventually(|| show.printed().contains("the edit is not taken"));
    turns(&x, "new 1,1", RED);
    show.interrupt();
}

#[test]
fn a_show_that_began_with_no_window_opens_one_after_an_edit_and_outlives_it() {
    let x = Xvfb::start();
    let sender = "{ share = 'feed' }";
    write_show(x.path(), &format!("{CLIPS}\noutputs = [{sender}]"));
    let show = x.framefan("show show.toml");
    eventually(|| run(x.path(), "list", 0).contains("share:feed"));
    for _ in 0..2 {
        write_show(x.path(), &format!("{CLIPS}\noutputs = [{sender}, {{ name = 'late', source = 'blue' }}]"));
        turns(&x, "late", BLUE);
        write_show(x.path(), &format!("{CLIPS}\noutputs = [{sender}]"));
        eventually(|| !x.has_window("late"));
    }
    show.interrupt();
}

#[test]
fn an_output_with_its_own_source_is_in_step_with_the_timeline_even_if_it_comes_late() {
    let x = Xvfb::start();
    let write = |more: &str| {
        write_show(
            x.path(),
            &format!("clips.a.source = 'clock'\noutputs = [{{ name = 'main', position = [0, 0] }}{more}]"),
        )
    };
    write("");
    let show = x.framefan("show show.toml");
    keeps_moving(|| x.look(x.window("main")));
    write(", { name = 'own', source = 'clock', crop = [0, 0, 320, 180], position = [400, 0] }");
    keeps_moving(|| x.look(x.window("own")));
    x.press(x.window("main"), "space");
    eventually(|| x.look(x.window("own")) == x.look(x.window("main")));
    show.interrupt();
}

#[test]
fn under_an_epoch_a_late_starter_joins_the_clip_that_is_due() {
    let x = Xvfb::start();
    let links = "links = [{ from = 'red', to = 'blue', when = 'time >= 600' }, { from = 'blue', to = 'red', when = 'time >= 600' }]";
    write_show(x.path(), &format!("{CLIPS}\n{links}"));
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for (ago, colour) in [(1200 * 9000 + 100, RED), (1200 * 9000 + 700, BLUE)] {
        let show = x.framefan(&format!("show show.toml --epoch {}", now - ago));
        turns(&x, "window 1", colour);
        show.interrupt();
    }
}

#[test]
fn check_draws_the_links_with_names_as_text() {
    let folder = folder();
    let clips = "clips = { 'a \"b\" \\N'.source = 'clock', z.source = 'clock' }";
    write_show(folder.path(), &format!("{clips}\nlinks = [{{ from = '*', to = 'z', cue = 'go' }}]"));
    assert!(run(folder.path(), "check show.toml --graph links.SVG", 0).contains("2 clips, 1 link, 1 cue"));
    let drawing = std::fs::read_to_string(folder.path().join("links.SVG")).unwrap();
    assert!(drawing.contains(">a &quot;b&quot; \\N</text>") && drawing.contains("go</text>"), "{drawing}");
    run(folder.path(), "check show.toml --graph links.doc", 2);
}
