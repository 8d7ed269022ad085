use super::{xvfb::Xvfb, *};
use framefan::Route;

const ROUTES: [(&str, Route); 2] = [("bitmap", Route::Bitmap), ("gpu", Route::Gpu)];

#[test]
fn a_checkerboard_is_exact_at_every_scaling_on_both_routes() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 301, 201);
    for (route, _) in ROUTES {
        for scale in ["1", "1.5", "2"] {
            let mut command = x.command(&format!("show board.png --windows 2 --route {route}"));
            let show = Running::start(command.env("WINIT_X11_SCALE_FACTOR", scale));
            eventually(|| ["window 1", "window 2"].iter().all(|name| x.look(x.window(name)) == board));
            show.interrupt();
        }
    }
}

#[test]
fn a_still_picture_comes_back_after_being_hidden() {
    let x = Xvfb::start();
    let board = checkerboard(x.path(), 200, 100);
    for (route, _) in ROUTES {
        let show = x.framefan(&format!("show board.png --route {route} --warmup 0 --stats stats.json"));
        let window = x.window("window 1");
        eventually(|| x.look(window) == board);
        x.run(&format!("xdotool windowunmap --sync {window} windowmap --sync {window}"));
        eventually(|| x.look(window) == board);
        show.interrupt();
        assert_eq!(read_stats(x.path()).overall.pictures, 1, "it counts once, with no warm-up");
    }
}

#[test]
fn a_window_that_is_hidden_resized_or_destroyed_stops_no_other() {
    let x = Xvfb::start();
    for (route, _) in ROUTES {
        let show = x.framefan(&format!("show clock --windows 4 --size 320x40 --route {route}"));
        let [watched, hidden, resized, destroyed] = [1, 2, 3, 4].map(|number| x.window(&format!("window {number}")));
        keeps_moving(|| x.look(destroyed));
        x.run(&format!("xdotool windowunmap {hidden} windowclose {destroyed}"));
        for size in ["1 1", "500 300", "7 400", "400 50"] {
            x.run(&format!("xdotool windowsize {resized} {size}"));
        }
        keeps_moving(|| x.look(watched));
        keeps_moving(|| image::imageops::crop_imm(&x.look(resized), 330, 0, 70, 50).to_image());
        show.interrupt();
    }
}

#[test]
fn a_hundred_windows_tile_the_screen_and_all_move() {
    let x = Xvfb::start();
    let show = x.framefan("show testcard --canvas 320x180 --windows 100 --stats stats.json --warmup 0");
    let windows: Vec<_> = (1..=100).map(|number| x.window(&format!("window {number}"))).collect();
    keeps_moving(|| x.look(windows[99]));
    let corners: std::collections::HashSet<_> = windows.iter().map(|&window| x.area(window)).collect();
    assert_eq!(corners.len(), 100);
    assert!(windows.iter().all(|&window| x.look(window).iter().any(|&value| value > 200)));
    show.interrupt();
    let stats = read_stats(x.path());
    assert!(stats.outputs.len() == 100 && stats.outputs.iter().all(|output| output.figures.pictures >= 5));
}

#[test]
fn the_route_is_reported_and_a_duration_ends_the_show() {
    let x = Xvfb::start();
    // No GPU can present to Xvfb, so `auto` has to choose bitmaps.
    for (flag, route) in ROUTES.into_iter().chain([("auto", Route::Bitmap)]) {
        let printed = x.framefan(&format!("show clock --duration 1 --stats stats.json --route {flag}")).ends_with(0);
        let output = &read_stats(x.path()).outputs[0];
        assert_eq!((output.route, output.measured), (route, route == Route::Bitmap));
        assert!(
            printed.contains("worst 10%") && printed.contains("as bitmaps") == (route == Route::Bitmap),
            "{printed}"
        );
    }
}

#[test]
fn keys_pause_show_the_hud_fill_the_monitor_and_quit() {
    let x = Xvfb::start();
    let manager = x.spawn("openbox --startup echo");
    eventually(|| manager.printed().lines().any(str::is_empty));
    let show = x.framefan("show testcard --canvas 640x360");
    let window = x.window("window 1");
    keeps_moving(|| x.look(window));

    x.press(window, "space");
    let mut paused = RgbImage::default();
    eventually(|| {
        std::thread::sleep(Duration::from_millis(300));
        std::mem::replace(&mut paused, x.look(window)) == paused
    });
    x.press(window, "h");
    eventually(|| x.look(window).get_pixel(2, 2).0 == [12, 14, 22]);
    x.press(window, "H");
    eventually(|| x.look(window) == paused);

    x.press(window, "f");
    eventually(|| x.area(window) == (0, 0, 1600, 900));
    x.press(window, "F11");
    eventually(|| x.look(window) == paused);
    x.press(window, "q");
    show.ends_with(0);
}

#[test]
fn fullscreen_takes_monitors_by_name_or_index_and_hides_the_cursor() {
    use x11rb::protocol::xfixes::ConnectionExt;
    let x = Xvfb::start();
    x.run("xrandr --setmonitor Left 800/200x900/200+0+0 screen");
    x.run("xrandr --setmonitor Right 800/200x450/100+800+0 none");
    let listed = x.framefan("list").ends_with(0);
    assert!(listed.contains("0: Left, 800x900 at 0,0") && listed.contains("1: Right, 800x450 at 800,0"), "{listed}");
    assert!(x.framefan("show clock --fullscreen middle").ends_with(1).contains("0: Left, 1: Right"));

    let show = x.framefan("show clock --fullscreen RIGHT --fullscreen 0");
    assert_eq!(["Left", "Right"].map(|name| x.area(x.window(name))), [(0, 0, 800, 900), (800, 0, 800, 450)]);
    keeps_moving(|| x.look(x.window("Right")));
    x.run("xdotool mousemove 900 100");
    x.connection.xfixes_query_version(4, 0).unwrap().reply().unwrap();
    eventually(|| {
        x.connection.xfixes_get_cursor_image().unwrap().reply().unwrap().cursor_image.iter().all(|&pixel| pixel == 0)
    });
    show.interrupt();
}

#[test]
fn ctrl_c_writes_the_statistics_and_leaves_no_child() {
    let x = Xvfb::start();
    video(x.path(), 20);
    let show = x.framefan("show clip.mp4 --stats stats.json --warmup 0");
    keeps_moving(|| x.look(x.window("window 1")));
    let children = show.children();
    show.interrupt();
    assert!(!children.is_empty() && children.iter().all(|child| !child.exists()), "{children:?}");
    assert!(read_stats(x.path()).overall.pictures >= 5);
}
