use super::{xvfb::Xvfb, *};
use image::imageops::crop_imm;
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{ConfigureWindowAux, ConnectionExt, CreateWindowAux, EventMask, WindowClass},
    },
};

const ROUTES: [&str; 2] = ["bitmap", "gpu"];
const BACKGROUND: [u8; 3] = [0x20, 0x80, 0x40];

/// A window of the test's own, at the screen's top left.
pub(super) fn host(x: &Xvfb, width: u16, height: u16) -> u32 {
    let window = x.connection.generate_id().unwrap();
    let events = EventMask::BUTTON_PRESS | EventMask::KEY_PRESS;
    let attributes = CreateWindowAux::new().background_pixel(0x20_8040).event_mask(events);
    let class = WindowClass::INPUT_OUTPUT;
    x.connection.create_window(0, window, x.root(), 0, 0, width, height, 0, class, 0, &attributes).unwrap();
    x.connection.map_window(window).unwrap().check().unwrap();
    window
}

fn resize(x: &Xvfb, window: u32, width: u32, height: u32) {
    let size = ConfigureWindowAux::new().width(width).height(height);
    x.connection.configure_window(window, &size).unwrap().check().unwrap();
}

#[test]
fn it_fills_its_parent_follows_its_size_and_ends_with_it() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 301, 201);
    for route in ROUTES {
        let parent = host(&x, 301, 201);
        let handle = if route == "gpu" { format!("{parent:#X}") } else { parent.to_string() };
        let show = x.framefan(&format!("show board.png --parent {handle} --route {route} --stats stats.json"));
        eventually(|| x.look(parent) == board);

        resize(&x, parent, 602, 402);
        eventually(|| x.look(parent) == RgbImage::from_fn(602, 402, |x, y| *board.get_pixel(x / 2, y / 2)));
        x.run(&format!("xdotool windowunmap --sync {parent} windowsize {parent} 301 201 windowmap --sync {parent}"));
        eventually(|| x.look(parent) == board);

        x.connection.destroy_window(parent).unwrap().check().unwrap();
        show.ends_with(0);
        assert_eq!(read_stats(x.path()).outputs.len(), 1);
    }
}

#[test]
fn resizing_shows_no_black_and_never_takes_the_picture_away() {
    let x = Xvfb::start();
    let colour = image::Rgb([250, 120, 10]);
    RgbImage::from_pixel(64, 64, colour).save(x.path().join("plain.png")).unwrap();
    for route in ROUTES {
        let parent = host(&x, 208, 200);
        let show = x.framefan(&format!("show plain.png --fit stretch --parent {parent} --route {route}"));
        let is_filled = || x.look(parent).pixels().all(|&pixel| pixel == colour);
        eventually(is_filled);
        // Each step grows one side, so that a full picture proves that the view has followed.
        // Mesa's software swapchain also paints the padding of its rows, so these widths have none.
        for (width, height) in [(400, 300), (128, 330), (640, 100), (112, 110), (512, 500)] {
            resize(&x, parent, width, height);
            eventually(|| {
                let picture = x.look(parent);
                let stray = picture.enumerate_pixels().find(|(.., pixel)| ![colour.0, BACKGROUND].contains(&pixel.0));
                assert_eq!(stray, None, "{route} at {width}x{height}");
                assert_eq!(*picture.get_pixel(99, 99), colour, "{route}");
                picture.pixels().all(|&pixel| pixel == colour)
            });
        }
        show.interrupt();
    }
}

#[test]
fn a_size_is_kept_and_input_goes_to_the_parent() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 301, 201);
    let parent = host(&x, 303, 203);
    let show = x.framefan(&format!("show board.png --parent {parent} --size 301x201"));
    eventually(|| crop_imm(&x.look(parent), 0, 0, 301, 201).to_image() == board);
    assert_eq!(x.look(parent).get_pixel(301, 201).0, BACKGROUND);

    x.run("xdotool mousemove 50 60 click 1 key a");
    let mut heard = Vec::new();
    eventually(|| {
        match x.connection.poll_for_event().unwrap() {
            Some(Event::ButtonPress(click)) => heard.push((click.event, click.child, click.event_x, click.event_y)),
            Some(Event::KeyPress(key)) => heard.push((key.event, key.child, key.event_x, key.event_y)),
            _ => {}
        }
        heard.len() == 2
    });
    assert_eq!(heard, [(parent, x11rb::NONE, 50, 60); 2]);
    show.interrupt();
    eventually(|| x.look(parent).pixels().all(|pixel| pixel.0 == BACKGROUND));
}

#[test]
fn it_takes_the_refresh_of_its_monitor() {
    let x = Xvfb::start();
    let parent = host(&x, 200, 100);
    let refresh = || {
        x.framefan(&format!("show clock --parent {parent} --duration 0.3 --stats stats.json")).ends_with(0);
        read_stats(x.path()).outputs[0].refresh_hz
    };
    assert_eq!(refresh(), None);
    x.run("xrandr --newmode fifty 100 1600 1700 1800 2000 900 910 920 1000");
    x.run("xrandr --addmode screen fifty");
    x.run("xrandr --output screen --mode fifty");
    assert_eq!(refresh(), Some(50.0));
}

#[test]
fn a_wrong_parent_is_an_error() {
    let x = Xvfb::start();
    for handle in ["0", "window", "0x", "0x10000000000000000", "12 --windows 2"] {
        assert!(x.framefan(&format!("show clock --parent {handle}")).ends_with(2).contains("--parent"));
    }
    for handle in ["0x7777777", "0x55d0c0ffee00"] {
        let printed = x.framefan(&format!("show clock --parent {handle}")).ends_with(1);
        assert!(printed.contains(&format!("there is no window {handle}")), "{printed}");
    }
    assert!(process::run(x.path(), "show clock --parent 5", 1).contains("no X11 display"));
}
