//! Seeking, stepping, the rate, and in and out points.

use super::*;
use crate::video::{COUNTING, ffmpeg, numbers};
use framefan::{Engine, Output};
use std::time::Duration;

/// One second of H.264 with B-frames and a single key frame.
fn with_video() -> (ShowFolder, PathBuf) {
    let folder = ShowFolder::new();
    let path = ffmpeg(folder.0.path(), "v.mp4", &format!("-f lavfi -i {COUNTING} -frames 25 -pix_fmt yuv420p -crf 1"));
    (folder, path)
}

fn play(folder: &ShowFolder, body: &str) -> Renderer {
    let path = folder.write("show.toml", &format!("version = 2\ncanvas = '64x48'\nfps = 25\n{body}"));
    renderer(path, Settings::new().fps(Rate::new(25, 1)))
}

fn frame(number: u64) -> Duration {
    Duration::from_millis(40 * number)
}

#[test]
fn a_seek_is_exact_to_the_frame_in_a_video_a_clip_and_a_layer() {
    let (folder, path) = with_video();
    let shows = ["clips.a.source = 'v.mp4'", "clips.a.layers = [{ source = 'v.mp4' }]"].map(|body| play(&folder, body));
    for mut show in shows.into_iter().chain([renderer(path, Settings::new())]) {
        assert_eq!(numbers(&mut show, 2), [0, 1]);
        for number in [17, 3, 4, 23, 0, 11] {
            show.send(Command::seek(frame(number))).unwrap();
            assert_eq!(numbers(&mut show, 2), [number as u8, number as u8 + 1]);
        }
    }
}

#[test]
fn a_seek_moves_a_clips_links_with_it() {
    let (folder, _) = with_video();
    let mut show =
        play(&folder, "clips = { a.source = 'v.mp4', b.source = 'red.png' }\nlinks = [{ from = 'a', to = 'b' }]");
    assert_eq!(clips(&mut show, 1), "a");
    show.send(Command::seek(frame(22))).unwrap();
    assert_eq!(clips(&mut show, 5), "aaabb");
}

#[test]
fn a_clip_or_a_layer_plays_from_in_to_out_and_then_loops_holds_or_clears() {
    let (folder, _) = with_video();
    for (end, expected) in
        [("loop", [5, 6, 7, 5, 6, 7, 5]), ("Hold", [5, 6, 7, 7, 7, 7, 7]), ("clear", [5, 6, 7, 0, 0, 0, 0])]
    {
        let keys = format!("source = 'v.mp4', in = 0.2, out = 0.32, end = '{end}'");
        for body in [format!("clips.a = {{ {keys} }}"), format!("clips.a.layers = [{{ {keys} }}]")] {
            let mut show = play(&folder, &body);
            assert_eq!(numbers(&mut show, 7), expected, "{body}");
            show.send(Command::seek(frame(1))).unwrap();
            assert_eq!(numbers(&mut show, 1), [6], "{body}");
        }
    }
    let links =
        "clips = { a = { source = 'v.mp4', in = 0.88 }, b.source = 'red.png' }\nlinks = [{ from = 'a', to = 'b' }]";
    assert_eq!(clips(&mut play(&folder, links), 5), "aaabb");
    assert!(refusal(folder.second("clips.a = { source = 'v.mp4', in = 2, out = 1 }")).contains("out is in seconds"));
}

#[test]
fn points_are_set_while_it_plays() {
    let (_folder, path) = with_video();
    let mut show = renderer(path, Settings::new());
    assert_eq!(numbers(&mut show, 1), [0]);
    for command in [Command::set("play.in", 0.88), Command::set("play.end", "hold"), Command::seek(frame(0))] {
        show.send(command).unwrap();
    }
    assert_eq!(numbers(&mut show, 5), [22, 23, 24, 24, 24]);
}

#[test]
fn a_paused_engine_seeks_and_steps_with_no_other_picture_between() {
    let (folder, path) = with_video();
    let in_show = folder.write("show.toml", "version = 2\ncanvas = '64x48'\nclips.a.source = 'v.mp4'");
    for path in [path, in_show] {
        let engine = Engine::start(&GPU, framefan_show::open(path).unwrap(), Settings::new()).unwrap();
        let (sender, frames) = std::sync::mpsc::channel();
        let tell = move |picture| sender.send((pixel(&picture, 5, 5)[1] + 5) / 10).unwrap_or(());
        engine.add(Output::callback((64, 48), tell)).unwrap();
        let mut frames = std::iter::repeat_with(|| frames.recv_timeout(files::PATIENCE).unwrap());
        frames.next();
        engine.send(Command::pause(true)).unwrap();
        engine.send(Command::seek(frame(20))).unwrap();
        let mut shown = frames.find(|&number| number == 20).unwrap();
        for (command, expected) in
            [(Command::step(1), 21), (Command::step(-3), 18), (Command::seek(frame(7)), 7), (Command::step(-1), 6)]
        {
            engine.send(command).unwrap();
            shown = frames.find(|&number| number != shown).unwrap();
            assert_eq!(shown, expected);
        }
        assert!(engine.state().paused);

        assert!([0.09, 4.1, f64::NAN].into_iter().all(|rate| engine.send(Command::rate(rate)).is_err()));
        engine.send(Command::rate(0.25)).unwrap();
        engine.send(Command::pause(false)).unwrap();
        eventually(|| engine.state().rate == Some(0.25));
        assert!(frames.any(|number| number > 6));
    }
}
