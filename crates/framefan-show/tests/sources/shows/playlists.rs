//! Folders and `.m3u` files.

use super::*;
use crate::video::{COUNTING, ffmpeg, numbers};
use framefan::HealthState;
use framefan_show::Options;
use std::time::Duration;

impl ShowFolder {
    /// Copies pictures into the folder `sign`, each given as its colour and its name there.
    fn sign(&self, items: &[(&str, &str)]) -> PathBuf {
        let sign = self.0.path().join("sign");
        std::fs::create_dir_all(&sign).unwrap();
        for (colour, name) in items {
            std::fs::copy(self.0.path().join(format!("{colour}.png")), sign.join(name)).unwrap();
        }
        sign
    }
}

fn open(path: &std::path::Path, settings: &[(&str, &str)]) -> framefan::AnySource {
    let options = Options::new().set("canvas", "16x8").set("each", "0.2");
    settings.iter().fold(options, |options, (name, value)| options.set(*name, value)).open(path).unwrap()
}

fn play(path: &std::path::Path, settings: &[(&str, &str)]) -> Renderer {
    Renderer::new(&GPU, open(path, settings), tenths()).unwrap()
}

/// The first letter of each frame's colour: `k` for black and `?` for a mix.
fn colours(show: &mut Renderer, frames: usize) -> String {
    let letter = |found| COLOURS.iter().position(|(_, known)| *known == found).map_or('?', |at| b"kwrb"[at].into());
    (0..frames).map(|_| letter(colour(show))).collect()
}

fn warnings(state: &framefan::State) -> Vec<String> {
    let open = state.health.entries.iter().filter(|entry| entry.state != HealthState::Ok);
    open.filter_map(|entry| entry.cause.clone()).collect()
}

#[test]
fn a_folder_plays_in_natural_order_and_skips_what_is_broken_or_no_media() {
    let folder = ShowFolder::new();
    let sign =
        folder.sign(&[("blue", "Slide 10.PNG"), ("red", "slide 2.png"), ("white", "幕.png"), ("black", "._a.png")]);
    for name in ["Thumbs.db", ".DS_Store", "notes.txt", "slide 3.jpg"] {
        std::fs::write(sign.join(name), "not a picture").unwrap();
    }
    let mut show = play(&sign, &[]);
    assert_eq!(colours(&mut show, 14), "rrbbwwrrbbwwrr");
    let warnings = warnings(&show.state());
    assert!(matches!(&warnings[..], [only] if only.contains("slide 3.jpg")), "{warnings:?}");
    show.seek(Duration::from_millis(400));
    assert_eq!(colours(&mut show, 3), "wwr");
}

#[test]
fn items_fade_in_linear_light_or_by_a_transition() {
    let folder = ShowFolder::new();
    folder.sign(&[("red", "1.png"), ("blue", "2.png")]);
    let mut show = folder.play_second("clips.a = { source = 'sign', each = 1, fade = 0.4 }");
    assert_eq!(colours(&mut show, 11), "rrrrrrrrrrr");
    assert_near(colour(&mut show), [encoded(0.75), 0, encoded(0.25)], 1, "a quarter in");
    assert_eq!(colours(&mut show, 4), "??bb");

    folder.write("flash.glsl", "vec4 transition(vec2 at) { return progress < 0.5 ? vec4(1.0) : getToColor(at); }");
    let layer = "clips.a.layers = [{ source = 'sign', each = 0.6, fade = 0.4, transition = 'flash.glsl' }]";
    assert_eq!(colours(&mut folder.play_second(layer), 15), "rrrrrrwwbbbbwwr");
}

#[test]
fn a_video_plays_whole_between_stills() {
    let folder = ShowFolder::new();
    let sign = folder.sign(&[("white", "1.png")]);
    ffmpeg(&sign, "2.mkv", &format!("-f lavfi -i {COUNTING} -frames 4 -c:v ffv1"));
    let source = open(&sign, &[("each", "0.12"), ("canvas", "64x48")]);
    let mut show = Renderer::new(&GPU, source, Settings::new().fps(Rate::new(25, 1))).unwrap();
    let frames: Vec<_> =
        (0..12).map(|_| pixel(&show.next_frame().unwrap(), 32, 24)[1].saturating_add(5) / 10).collect();
    assert_eq!(frames, [25, 25, 25, 0, 1, 2, 3, 25, 25, 25, 0, 1]);
    show.send(Command::seek(Duration::from_millis(40))).unwrap();
    assert_eq!(numbers(&mut show, 2), [1, 2]);
}

#[test]
fn a_shuffle_plays_each_item_once_a_round_and_none_twice_in_a_row() {
    let folder = ShowFolder::new();
    let sign = folder.sign(&[("red", "1.png"), ("blue", "2.png"), ("white", "3.png"), ("black", "4.png")]);
    let order = || colours(&mut play(&sign, &[("shuffle", "true"), ("each", "0.1")]), 48).into_bytes();
    let played = order();
    assert_eq!(played, order());
    assert!(played.windows(2).all(|pair| pair[0] != pair[1]), "{played:?}");
    assert!(played.chunks(4).all(|round| b"kwrb".iter().all(|item| round.contains(item))), "{played:?}");
    assert!(played.chunks(4).any(|round| round != &played[..4]));
}

#[test]
fn an_m3u_file_gives_order_lengths_and_schedules_as_players_save_it() {
    let folder = ShowFolder::new();
    folder.sign(&[("blue", "a b.png"), ("black", "sale [when Mon-Fri].png")]);
    let list = "\u{feff}#EXTM3U\r\n#EXTINF:0.3,Title\r\nsign\\a b.png\r\n\r\ngone.png\r\nred.png\r\n\
        #WHEN: sun\r\nblack.png\r\nsign/sale [when Mon-Fri].png\r\n#when: sat 11:00-13:00\r\ncolor:#ffffff\r\nred.png\r\n";
    let mut show = play(&folder.write("LIST.M3U", list), &[]);
    assert_eq!(colours(&mut show, 12), "bbbrrwwrrbbb");
    assert_eq!(warnings(&show.state()).len(), 1);

    let path = folder.0.path().join("old.m3u");
    std::fs::write(&path, b"gr\xfcn.png").unwrap();
    assert!(refusal(path).contains("UTF-8"));
    let mut show = play(&folder.write("self.m3u", "red.png\rself.m3u\rblue.png"), &[]);
    assert_eq!(colours(&mut show, 6), "rrbbrr");
}

#[test]
fn next_previous_and_go_choose_items_also_inside_a_show() {
    let folder = ShowFolder::new();
    let sign = folder.sign(&[("red", "1.png"), ("blue", "2.png"), ("white", "3.png")]);
    let after = |show: &mut Renderer, commands: Vec<Command>| {
        let each = |command| show.send(command).map(|()| colours(show, 2)).unwrap();
        commands.into_iter().map(each).collect::<String>()
    };
    let inside = folder.play_second("clips.a = { source = 'sign', each = 9 }");
    for mut show in [play(&sign, &[("each", "9")]), inside] {
        assert_eq!(colours(&mut show, 1), "r");
        assert_eq!(after(&mut show, vec![Command::next(), Command::previous(), Command::previous()]), "bbrrww");
    }
    let mut show = play(&sign, &[("each", "9")]);
    assert_eq!(colours(&mut show, 1), "r");
    assert_eq!(after(&mut show, vec![Command::go("3.PNG"), Command::go("none.png"), Command::next()]), "wwwwrr");
}

#[test]
fn removing_the_line_on_air_skips_no_other_and_a_broken_item_brings_no_repeat() {
    let folder = ShowFolder::new();
    let mut show = play(&folder.write("list.m3u", "red.png\nblue.png\nwhite.png"), &[]);
    assert_eq!(colours(&mut show, 3), "rrb");
    folder.write("list.m3u", "red.png\nwhite.png");
    assert_eq!(colours(&mut show, 4), "bwwr");
    let list = folder.write("list.m3u", "red.png\nblue.png\ngone.png");
    let played = colours(&mut play(&list, &[("shuffle", "true"), ("each", "0.1")]), 30);
    assert!(!played.contains("rr") && !played.contains("bb"), "{played}");
}

#[test]
fn files_come_and_go_while_it_plays_and_an_empty_folder_shows_the_fallback() {
    let folder = ShowFolder::new();
    let sign = folder.sign(&[]);
    let path = folder.second("fallback = 'white.png'\nclips.a = { source = 'sign', each = 0.2, fade = 0.1 }");
    let (engine, pictures) = files::watch(&GPU, path);
    let turns = |[red, green, blue]: [u8; 3]| {
        let mut pictures = std::iter::repeat_with(|| pictures.recv_timeout(files::PATIENCE).unwrap());
        pictures.find(|found| {
            assert!(found[..3].iter().any(|&part| part > 180), "a dark frame: {found:?}");
            *found == [red, green, blue, 255]
        });
    };
    let says_why = || warnings(&engine.state()).iter().any(|cause| cause.contains("no pictures or videos"));
    turns([255; 3]);
    eventually(says_why);
    folder.sign(&[("red", "1.png")]);
    turns([255, 0, 0]);
    eventually(|| !says_why());
    folder.sign(&[("blue", "1.png")]);
    turns([0, 0, 255]);
    folder.sign(&[("red", "2.png")]);
    turns([255, 0, 0]);
    for name in ["1.png", "2.png"] {
        std::fs::remove_file(sign.join(name)).unwrap();
    }
    turns([255; 3]);
    eventually(says_why);
}

#[test]
fn of_ten_thousand_items_only_those_that_play_are_opened() {
    let folder = ShowFolder::new();
    let sign = folder.sign(&[("red", "1.png"), ("blue", "2.png"), ("white", "3.png")]);
    (4..=10_000).for_each(|number| std::fs::write(sign.join(format!("{number}.png")), "broken").unwrap());
    let mut show = play(&sign, &[]);
    assert_eq!(colours(&mut show, 5), "rrbbw");
    assert_eq!(warnings(&show.state()), [""; 0]);
}
