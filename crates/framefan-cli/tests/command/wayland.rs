use super::{xvfb::Xvfb, *};
use std::process::Command;
use x11rb::protocol::xproto::ConnectionExt;

const NIGHT: [u8; 3] = [10, 16, 31];

/// A private compositor that fills an X server, which gives it a pointer and lets us see it.
struct Weston {
    server: Running,
    x: Xvfb,
}

impl Weston {
    fn start(scale: u32) -> Self {
        let x = Xvfb::start();
        // Or the compositor would draw it over the windows.
        x.run("xdotool mousemove 1599 899");
        let settings = "[core]\nidle-time=0\n[shell]\nnum-workspaces=2\npanel-position=none\nanimation=none\nstartup-animation=none\n";
        std::fs::write(x.path().join("weston.ini"), settings).unwrap();
        let arguments =
            format!("--backend=x11-backend.so --use-pixman --socket=test --width=800 --height=450 --scale={scale}");
        let mut command = Command::new("weston");
        command.args(arguments.split(' ')).envs([("XDG_RUNTIME_DIR", x.path()), ("XDG_CONFIG_HOME", x.path())]);
        let server = Running::start(command.env("DISPLAY", &x.name));
        eventually(|| std::os::unix::net::UnixStream::connect(x.path().join("test")).is_ok());
        eventually(|| server.printed().contains("weston-desktop-shell"));
        Self { server, x }
    }

    fn framefan(&self, arguments: &str) -> Running {
        Running::start(framefan(self.x.path(), arguments).env("WAYLAND_DISPLAY", "test"))
    }

    fn look(&self) -> RgbImage {
        let windows = self.x.connection.query_tree(self.x.root()).unwrap().reply().unwrap().children;
        self.x.look(windows.into_iter().max_by_key(|&window| self.x.area(window).2).unwrap())
    }
}

fn contains(screen: &RgbImage, picture: &RgbImage) -> bool {
    let corner = screen.enumerate_pixels().find(|(_, _, pixel)| *pixel == picture.get_pixel(0, 0));
    corner.is_some_and(|(x, y, _)| {
        image::imageops::crop_imm(screen, x, y, picture.width(), picture.height()).to_image() == *picture
    })
}

#[test]
fn a_checkerboard_is_exact_at_single_and_double_scale_on_both_routes() {
    for scale in [1, 2] {
        let weston = Weston::start(scale);
        let board = checkerboard(weston.x.path(), 300, 200);
        for route in ["bitmap", "gpu"] {
            let show = weston.framefan(&format!("show board.png --route {route}"));
            eventually(|| contains(&weston.look(), &board));
            show.interrupt();
            eventually(|| !contains(&weston.look(), &board));
        }
    }
}

#[test]
fn a_window_on_another_workspace_does_not_stall_the_one_in_view() {
    for route in ["bitmap", "gpu"] {
        let weston = Weston::start(1);
        let show = weston
            .framefan(&format!("show clock --canvas 240x40 --windows 2 --route {route} --stats stats.json --warmup 0"));
        eventually(|| weston.look().pixels().any(|pixel| pixel.0.iter().zip(NIGHT).all(|(a, b)| a.abs_diff(b) <= 1)));
        keeps_moving(|| weston.look());
        // This goes to the next workspace, and takes only the focused window along.
        weston.x.run("xdotool mousemove 799 449 sleep 0.2 key super+shift+Down sleep 1");
        (0..4).for_each(|_| keeps_moving(|| weston.look()));
        show.interrupt();
        let stats = read_stats(weston.x.path());
        assert!(stats.outputs[0].figures.pictures.abs_diff(stats.outputs[1].figures.pictures) >= 30, "{stats:?}");
        assert!(stats.outputs.iter().any(|output| output.measured && output.refresh_hz == Some(60.0)));
    }
}

#[test]
fn a_compositor_that_stops_for_a_while_gets_pictures_again() {
    use rustix::process::Signal;
    let weston = Weston::start(1);
    let show = weston.framefan("show clock --windows 2");
    keeps_moving(|| weston.look());
    weston.server.signal(Signal::STOP);
    std::thread::sleep(Duration::from_secs(1));
    weston.server.signal(Signal::CONT);
    keeps_moving(|| weston.look());
    show.interrupt();
}
