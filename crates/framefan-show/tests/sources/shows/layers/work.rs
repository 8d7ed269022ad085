//! Which sources are opened and advanced, and at what time and size.

use super::*;
use crate::video::{COUNTING, ffmpeg, numbers};
use framefan::{Picture, Result, Source, SourceInfo, Step};
use std::sync::{Arc, Mutex};

/// Each step's tenths of a second and shown width.
type Log = Vec<(u128, u32)>;

/// For each instance that has been opened.
#[derive(Clone, Default)]
struct Steps(Arc<Mutex<Vec<Log>>>);

struct Spy(Steps, usize);

impl Source for Spy {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((640, 320)).keeps_state(true)
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        self.0.0.lock().unwrap()[self.1].push((step.time().as_millis() / 100, step.shown_size().unwrap().width));
        Pixels::from_rgba((2, 1), RED.repeat(2))?.standing_for((640, 320)).map(Picture::Pixels)
    }
}

impl Steps {
    fn layer(&self) -> Layer {
        let steps = self.clone();
        Layer::from_fn(move || {
            let mut all = steps.0.lock().unwrap();
            all.push(Vec::new());
            Ok(Spy(steps.clone(), all.len() - 1))
        })
    }

    fn all(&self) -> Vec<Log> {
        self.0.lock().unwrap().clone()
    }
}

fn play(layers: impl IntoIterator<Item = Layer>) -> Renderer {
    Renderer::new(&GPU, Show::new().canvas((64, 32)).clip("a", Clip::from_layers(layers)).play().unwrap(), tenths())
        .unwrap()
}

#[test]
fn a_source_in_several_layers_is_one_and_is_told_its_largest_size() {
    let steps = Steps::default();
    let layer = steps.layer();
    let mut renderer = play([layer.clone().rect([0.0, 0.0, 32.0, 16.0]), layer.rect([40.0, 0.0, 8.0, 4.0])]);
    (0..2).for_each(|_| assert_eq!(next(&mut renderer, [(1, 1), (41, 1)]), [RED; 2]));
    assert!(matches!(&steps.all()[..], [only] if only[..] == [(0, 8), (0, 32), (1, 32)]), "{:?}", steps.all());
}

#[test]
fn what_is_hidden_covered_or_outside_is_not_advanced() {
    let steps = Steps::default();
    let half = |left| Layer::new("color:#00ff00").rect([left, 0.0, 32.0, 32.0]);
    let mut renderer = play([steps.layer().name("spy"), half(0.0), half(32.0).name("right")]);
    let mut is_advanced = |name: &str, value: &str| {
        renderer.send(Command::set(name, value)).unwrap();
        let before = steps.all()[0].len();
        renderer.next_frame().unwrap();
        steps.all()[0].len() > before
    };
    assert!(!is_advanced("right.opacity", "1"));
    assert!(is_advanced("right.opacity", "0.99"));
    assert!(!is_advanced("spy.opacity", "0"));
    assert!(is_advanced("spy.opacity", "0.1"));
    assert!(!is_advanced("spy.rect", "64,0,9,9"));
}

#[test]
fn a_video_goes_on_across_cuts_unless_it_restarts_and_a_late_start_agrees() {
    let folder = ShowFolder::new();
    ffmpeg(
        folder.0.path(),
        "film.mkv",
        &format!("-f lavfi -i {} -t 2.5 -c:v ffv1", COUNTING.replace("64x48:r=25", "64x32:r=10")),
    );
    let show = "start = 'a'
        clips.a = { source = 'film.mkv', duration = 0.3 }
        clips.b = { layers = [{ source = 'film.mkv' }], duration = 0.3 }
        clips.c = { layers = [{ source = 'film.mkv' }], duration = 0.4 }
        clips.d = { layers = [{ source = 'film.mkv', restart = true }], duration = 0.2 }
        links = [{ from = 'a', to = 'b' }, { from = 'b', to = 'c', fade = 0.2 }, { from = 'c', to = 'd' }, { from = 'd', to = 'a' }]";
    assert_eq!(numbers(&mut folder.play_second(show), 16), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 0, 1, 2, 3]);
    let mut late = folder.play_second(show);
    late.seek(Duration::from_millis(1200 * 100_000 + 700));
    assert_eq!(numbers(&mut late, 2), [7, 8]);
}

#[test]
fn a_clip_ends_with_its_lowest_video_which_holds_through_the_fade() {
    let folder = ShowFolder::new();
    ffmpeg(
        folder.0.path(),
        "film.mkv",
        &format!("-f lavfi -i {} -t 0.4 -c:v ffv1", COUNTING.replace("64x48:r=25", "64x32:r=10")),
    );
    let mut renderer = folder.play_second(
        "clips.a.layers = [{ source = 'film.mkv' }, { text = '.' }]
         clips.b.source = 'color:#1e1e1e'
         links = [{ from = 'a', to = 'b', fade = 0.3 }]",
    );
    assert_eq!(numbers(&mut renderer, 8), [0, 1, 2, 3, 3, 3, 3, 3]);
    assert_eq!(renderer.state().timeline.unwrap().clip, "b");
}

#[test]
fn an_edit_and_a_saved_text_change_only_their_own_layer() {
    let folder = ShowFolder::new();
    let save = |colour: &str| {
        folder.second(&format!(
            "clips.a.layers = [{{ name = 'lamp', source = 'color:#ff0000' }}, {{ source = 'color:{colour}', rect = [32, 0, 32, 32] }},
                               {{ text_file = 'news.txt', font = 'monospace', size = 40, rect = [16, 0, 16, 32] }}]"
        ))
    };
    folder.write("news.txt", "");
    let engine = framefan::Engine::start(&GPU, framefan_show::open(save("#0000ff")).unwrap(), Settings::new()).unwrap();
    engine.send(Command::set("lamp.opacity", 0.5)).unwrap();
    let (sender, frames) = std::sync::mpsc::channel();
    let look = move |picture: Pixels| sender.send([2, 24, 48].map(|x| pixel(&picture, x, 16))).unwrap_or(());
    engine.add(framefan::Output::callback((64, 32), look)).unwrap();
    let until = |is_done: fn([u8; 4], [u8; 4]) -> bool| loop {
        let [lamp, text, right] = frames.recv_timeout(Duration::from_secs(20)).unwrap();
        assert!(lamp[3].abs_diff(128) <= 1 && [BLUE, GREEN].contains(&right), "{lamp:?} {right:?}");
        if is_done(text, right) {
            break;
        }
    };
    until(|_, right| right == BLUE);
    save("#00ff00");
    until(|_, right| right == GREEN);
    folder.write("news.txt", "█");
    until(|text, _| text == WHITE);
}

#[test]
fn a_link_with_a_time_of_its_own_is_obeyed_and_a_closed_tile_keeps_its_length() {
    let folder = ShowFolder::new();
    ffmpeg(
        folder.0.path(),
        "film.mkv",
        &format!("-f lavfi -i {} -t 2.5 -c:v ffv1", COUNTING.replace("64x48:r=25", "64x32:r=10")),
    );
    let clips = "start = 'a'\nclips.b.layers = [{ source = 'film.mkv' }]";
    let show = format!(
        "{clips}\nclips.a.source = 'film.mkv'\nlinks = [{{ from = 'a', to = 'b', when = 'time >= 0.2', at = 1.5 }}]"
    );
    assert_eq!(numbers(&mut folder.play_second(&show), 4), [0, 1, 15, 16]);

    let tiles =
        framefan_show::Multiviewer::new([folder.0.path().join("film.mkv"), "clock".into()]).grid("1x1".parse().ok());
    let mut source = framefan_show::Options::new().open_tiles(&tiles.canvas(Size::new(64, 32))).unwrap();
    for seconds in [0, 11, 19] {
        source
            .advance(&mut Step::new(seconds, Duration::from_secs(seconds), Duration::from_secs(1)).offline())
            .unwrap();
    }
    assert_eq!(source.info().duration, Some(Duration::from_millis(2500)));
}

#[test]
fn a_source_that_an_edit_has_replaced_leaves_the_picture_though_its_successor_fails() {
    let folder = ShowFolder::new();
    folder.write("broken.png", "no picture");
    let save =
        |top: &str| folder.second(&format!("clips.a.layers = [{{ source = 'blue.png' }}, {{ source = '{top}' }}]"));
    let (_engine, colours) = files::watch(&GPU, save("red.png"));
    assert_eq!(colours.recv_timeout(files::PATIENCE), Ok(RED));
    save("broken.png");
    assert_eq!(colours.recv_timeout(files::PATIENCE), Ok(BLUE));
}
