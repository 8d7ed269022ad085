//! Nothing that a user has is lost, and no failure passes for success.

use super::{process::run, shows::write_show, xvfb::Xvfb, *};
use rustix::process::Signal;
use std::{fs, process::Command};

#[test]
fn an_input_is_never_written_over_under_any_name() {
    let folder = folder();
    let folder = folder.path();
    let clip = fs::read(video(folder, 1)).unwrap();
    write_show(folder, "clips = { a.source = 'clock', b.source = 'a.glsl' }\noutputs = [{ source = 'red.png' }]");
    fs::write(
        folder.join("a.glsl"),
        "#iChannel0 \"clip.mp4\"\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }",
    )
    .unwrap();
    fs::write(folder.join("logo.svg"), "<svg xmlns='http://www.w3.org/2000/svg'><image href='red.png'/></svg>")
        .unwrap();
    fs::hard_link(folder.join("clip.mp4"), folder.join("same.mp4")).unwrap();
    for call in [
        "render clip.mp4 --out ./clip.mp4",
        "render clip.mp4 --out same.mp4",
        "render show.toml --frames 1 --out clip.mp4",
        "render a.glsl --set iChannel0=blue.png --out blue.png",
        "render logo.svg --out red.png",
        "send clip.mp4 --name a --stats clip.mp4",
        "send show.toml --name a --play-log show.toml",
        "check show.toml --graph red.png",
    ] {
        assert!(run(folder, call, 2).contains("would be lost"), "{call}");
    }
    assert!(run(folder, "send clock --name a --play-log clip.mp4", 1).contains("holds something else"));
    assert_eq!(fs::read(folder.join("clip.mp4")).unwrap(), clip);
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let folder = folder();
    for (name, frames) in [("old.mkv", 3), ("old.mp4", 60), ("old.png", 1)] {
        fs::write(folder.path().join(name), "precious").unwrap();
        let line = format!(
            "trap '' XFSZ; exec prlimit --fsize=4000 \"$0\" render nebula --canvas 320x180 --frames {frames} --out {name}"
        );
        let mut limited = Command::new("sh");
        limited
            .args(["-c", &line, env!("CARGO_BIN_EXE_framefan")])
            .current_dir(folder.path())
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        assert!(Running::start(&mut limited).ends_with(1).contains("cannot write"));
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"precious");
    }
}

#[test]
fn a_render_fails_on_a_damaged_clip_and_on_an_input_that_is_cut_short_meanwhile() {
    let folder = folder();
    let folder = folder.path();
    fs::write(folder.join("junk.mp4"), "junk").unwrap();
    write_show(
        folder,
        "clips = { a = { source = 'red.png', duration = 0.1 }, b.source = 'junk.mp4' }\nlinks = [{ from = 'a', to = 'b' }]",
    );
    assert!(run(folder, "render show.toml --frames 20 --out out.mkv", 1).contains("junk.mp4"));

    let clip = video(folder, 20);
    let render = Running::start(&mut framefan(folder, "render clip.mp4 --canvas 64x36 --out out.mkv"));
    eventually(|| render.children().len() == 2);
    render.signal(Signal::STOP);
    fs::File::options().write(true).open(&clip).unwrap().set_len(clip.metadata().unwrap().len() / 10).unwrap();
    render.signal(Signal::CONT);
    assert!(render.ends_with(1).contains("cut short"));
    assert!(!folder.join("out.mkv").exists());
}

#[test]
fn the_draft_of_a_killed_run_is_cleared_by_the_next_and_that_of_a_running_one_is_not() {
    let folder = folder();
    let files = || folder.path().read_dir().unwrap().count();
    let render =
        Running::start(&mut framefan(folder.path(), "render clock --canvas 64x8 --frames 9999999 --out a.mkv"));
    eventually(|| files() == 1);
    run(folder.path(), "render clock --out b.png", 0);
    assert_eq!(files(), 2);
    render.signal(Signal::KILL);
    drop(render);
    run(folder.path(), "render clock --out b.png", 0);
    assert_eq!(files(), 1);
}

#[test]
fn the_statistics_are_written_after_two_signals_at_once_and_when_the_display_ends() {
    let x = Xvfb::start();
    for status in [0, 1] {
        let show = x.framefan("show clock --canvas 320x40 --warmup 0 --stats stats.json");
        keeps_moving(|| x.look(x.window("window 1")));
        match status {
            0 => [Signal::TERM, Signal::INT].into_iter().for_each(|signal| show.signal(signal)),
            _ => x.server.signal(Signal::TERM),
        }
        show.ends_with(status);
        assert!(read_stats(x.path()).overall.pictures > 0);
        fs::remove_file(x.path().join("stats.json")).unwrap();
    }
}

#[test]
fn a_packed_show_plays_without_where_it_came_from_and_keeps_its_text() {
    let [origin, target] = [folder(), folder()];
    let [home, far] = ["show", "别处"].map(|name| origin.path().join(name));
    for (place, colour) in [(&home, 50), (&far, 100), (&far.join("deep"), 150)] {
        fs::create_dir(place).unwrap();
        ["a.png", "f1.png", "f2.png"]
            .iter()
            .for_each(|name| RgbImage::from_pixel(4, 4, [colour; 3].into()).save(place.join(name)).unwrap());
    }
    fs::write(
        far.join("deep/s.glsl"),
        "#iChannel0 \"../a.png\"\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }",
    )
    .unwrap();
    fs::write(far.join("inner.toml"), "version = 1\ncanvas = '4x4'\nclips.a.source = '../show/a.png'").unwrap();
    let full = far.join("deep/a.png").display().to_string();
    let sources = ["a.png", &full, "../别处/deep/s.glsl", "../别处/inner.toml", "../别处/f%d.png"];
    let clips: String = sources
        .iter()
        .enumerate()
        .map(|(number, source)| format!("clips.c{number} = {{ source = '{source}', duration = 0.1 }} # 注\r\n"))
        .collect();
    let links: String = (1..5).map(|to| format!("{{ from = 'c{}', to = 'c{to}' }},", to - 1)).collect();
    fs::write(home.join("show.toml"), format!("\u{feff}version = 1\r\ncanvas = '4x4'\r\n{clips}links = [{links}]"))
        .unwrap();

    let pack = |status| Running::start(framefan(&home, "pack show.toml --out").arg(target.path())).ends_with(status);
    run(&home, "render show.toml --fps 10 --frames 5 --out ../before.mkv", 0);
    let before = fs::read(origin.path().join("before.mkv")).unwrap();
    fs::create_dir_all(target.path().join(".framefan-pack/left")).unwrap();
    pack(0);
    assert!(!target.path().join("left").exists());
    assert!(pack(2).contains("has files in it"));
    fs::remove_file(home.join("a.png")).unwrap();
    assert!(
        run(&home, "pack show.toml --out ../second", 1).contains("no such file")
            && !origin.path().join("second").exists()
    );
    drop(origin);
    let packed = fs::read_to_string(target.path().join("show.toml")).unwrap();
    assert!(packed.contains("{ source = 'a.png', duration = 0.1 } # 注\r\n"), "{packed}");
    run(target.path(), "render show.toml --fps 10 --frames 5 --out after.mkv", 0);
    assert_eq!(fs::read(target.path().join("after.mkv")).unwrap(), before);
}
