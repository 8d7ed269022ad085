//! The multiviewer, in a real window.

use super::{
    process::{run, signal_child},
    remote::show,
    streams::{send_udp, udp},
    xvfb::Xvfb,
    *,
};
use image::imageops::crop_imm;
use rustix::process::Signal;
use serde_json::json;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

#[test]
fn a_click_a_digit_and_a_command_enlarge_a_tile() {
    let x = Xvfb::start();
    let (show, client) = show(&x, "color:#ff0000 color:#00ff00 color:#0000ff --labels --size 640x360");
    let window = x.window("window 1");
    let shows = |expected: [[u8; 3]; 3]| {
        eventually(|| {
            let picture = x.look(window);
            [(200, 40), (500, 40), (200, 220)].map(|(x, y)| picture.get_pixel_checked(x, y).map(|pixel| pixel.0))
                == expected.map(Some)
        })
    };
    let click = || x.run(&format!("xdotool mousemove --window {window} 500 40 click 1"));
    shows([RED, GREEN, BLUE]);
    eventually(|| x.look(window).get_pixel(0, 178).0[0] < 128);
    click();
    shows([GREEN; 3]);
    click();
    shows([RED, GREEN, BLUE]);
    x.press(window, "3");
    shows([BLUE; 3]);
    x.press(window, "0");
    shows([RED, GREEN, BLUE]);
    client.command(json!({ "command": "focus", "name": "color:#ff0000" }));
    shows([RED; 3]);
    show.interrupt();
}

#[test]
fn a_feed_that_freezes_says_so_on_its_tile_while_the_other_moves_and_then_comes_back() {
    let x = Xvfb::start();
    let url = udp();
    let sender = send_udp(&url, "320x180", 12);
    let (show, client) = show(&x, &format!("{url} clock --grid 2x1 --canvas 640x180 --size 640x180"));
    let tile = |left| crop_imm(&x.look(x.window("window 1")), left, 0, 320, 180).to_image();
    let is_bright = || tile(0).pixels().filter(|pixel| pixel.0.iter().any(|&level| level > 200)).count() > 320 * 90;
    eventually(is_bright);
    keeps_moving(|| tile(0));
    sender.signal(Signal::STOP);
    client.fails_with(&url);
    eventually(|| !is_bright() && tile(0).pixels().any(|pixel| matches!(pixel.0, [240..=255, 170..=210, ..=90])));
    keeps_moving(|| tile(320));
    sender.signal(Signal::CONT);
    eventually(is_bright);
    client.recovers();
    show.interrupt();
}

#[test]
fn a_small_video_is_decoded_roughly_until_it_is_enlarged_and_a_hung_one_holds_up_no_other() {
    let x = Xvfb::start();
    x.run_here("ffmpeg -v error -f lavfi -i testsrc2=s=1280x720:r=10:d=6 -preset ultrafast a.mp4");
    std::fs::copy(x.path().join("a.mp4"), x.path().join("b.mp4")).unwrap();
    let (show, client) = show(&x, "a.mp4 b.mp4 --grid 3x3 --canvas 960x540 --size 960x540");
    let decoders = |file: &str, is_rough: bool| {
        let is_it = |line: String| line.contains(file) && line.contains("skip_loop_filter") == is_rough;
        Vec::from_iter(
            show.children().into_iter().filter(|child| std::fs::read_to_string(child.join("cmdline")).is_ok_and(is_it)),
        )
    };
    let tile = |left| crop_imm(&x.look(x.window("window 1")), left, 0, 320, 180).to_image();
    keeps_moving(|| tile(0));
    eventually(|| decoders("a.mp4", false).is_empty() && !decoders("a.mp4", true).is_empty());
    decoders("b.mp4", true).iter().for_each(|child| _ = signal_child(child, Signal::STOP));
    keeps_moving(|| tile(0));
    client.command(json!({ "command": "focus", "name": "a.mp4" }));
    eventually(|| !decoders("a.mp4", false).is_empty());
    eventually(|| decoders("b.mp4", true).is_empty());
    client.command(json!({ "command": "focus" }));
    eventually(|| !decoders("b.mp4", true).is_empty());
    keeps_moving(|| tile(320));
    show.interrupt();
}

#[test]
fn tiles_and_effects_are_rendered_sent_and_smoothed() {
    let folder = folder();
    let swap = "void mainImage(out vec4 colour, vec2 at) { colour = texture(iChannel0, at / iResolution.xy).bgra; }";
    std::fs::write(folder.path().join("swap.glsl"), swap).unwrap();
    let tiles = "color:#ff0000 color:#00ff00 --canvas 64x18";
    let sender = Running::start(&mut framefan(folder.path(), &format!("send {tiles} --name wall")));
    for (source, left) in [
        (&*format!("{tiles} --smooth flow --main-every 2"), RED),
        ("share:wall --effect swap.glsl --canvas 64x18", BLUE),
    ] {
        run(folder.path(), &format!("render {source} --out wall.png"), 0);
        let picture = image::open(folder.path().join("wall.png")).unwrap().to_rgb8();
        assert_eq!([16, 48].map(|x| picture.get_pixel(x, 9).0), [left, GREEN], "{source}");
    }
    sender.interrupt();
    assert!(run(folder.path(), "render clock wall.png --out wall.png", 2).contains("it is the input"));
}
