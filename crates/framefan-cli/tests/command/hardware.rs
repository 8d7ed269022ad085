//! The code for hardware adapters, on the test adapter and under the validation layer.

use super::{
    remote::{announced, client::Client, ends_well},
    xvfb::Xvfb,
    *,
};
use framefan_test_adapter::{Adapter, Call, Fault};

const RENDER_THREAD: &str = "framefan-render";

struct Machine {
    x: Xvfb,
    adapter: Adapter,
}

impl Machine {
    fn new() -> Self {
        let x = Xvfb::start();
        Self { adapter: Adapter::new(x.path()), x }
    }

    /// On the GPU route, unless the arguments name another.
    fn show(&self, arguments: &str) -> Running {
        let route = if arguments.contains("--route") { "" } else { "--route gpu" };
        let web = if arguments.contains("--web") { "" } else { "--web 127.0.0.1:0" };
        let show =
            Running::start(self.x.command(&format!("show {arguments} {route} {web}")).envs(self.adapter.environment()));
        eventually(|| show.printed().contains("drawing"));
        assert!(show.printed().contains(framefan_test_adapter::NAME), "{}", show.printed());
        show
    }

    fn windows<const COUNT: usize>(&self) -> [u32; COUNT] {
        let windows = std::array::from_fn(|index| self.x.window(&format!("window {}", index + 1)));
        self.all_move(&windows);
        windows
    }

    #[track_caller]
    fn all_move(&self, windows: &[u32]) {
        windows.iter().for_each(|&window| keeps_moving(|| self.x.look(window)));
    }

    fn calls(&self, name: &str) -> Vec<Call> {
        self.adapter.calls().into_iter().filter(|call| call.name == name).collect()
    }

    /// Waits for so many more presents.
    fn play(&self, presents: usize) {
        let before = self.calls("present").len();
        eventually(|| self.calls("present").len() >= before + presents);
    }

    /// Gives a window a width by which a fault can name it.
    fn widen(&self, window: u32, width: u32) {
        self.x.run(&format!("xdotool windowsize {window} {width} 40"));
        eventually(|| self.calls("present").iter().any(|call| call.widths.contains(&width)));
    }

    #[track_caller]
    fn assert_render_thread_is_free(&self) {
        let forbidden = ["wait", "idle", "compile", "swapchain", "present"];
        let mut calls = self.adapter.calls();
        calls.retain(|call| call.thread == RENDER_THREAD && forbidden.contains(&&*call.name));
        assert!(calls.is_empty(), "{calls:?}");
    }
}

/// Both ways of presenting: from a device of its own, and through wgpu where images cannot be shared.
fn both_presenters() -> impl Iterator<Item = Machine> {
    [false, true].into_iter().map(|is_portable| {
        let machine = Machine::new();
        is_portable.then(|| machine.adapter.begin(Fault::NoExport));
        machine
    })
}

const PULSE: &str = "void mainImage(out vec4 colour, in vec2 place) { colour = vec4(fract(iTime)); }";
const CLOCKS: &str = "clock --canvas 320x40 --size 320x40";

#[test]
fn pixels_are_exact_by_every_way_to_a_window() {
    for (fault, route) in
        [(None, "gpu"), (Some(Fault::NoExport), "gpu"), (Some(Fault::NoImport), "gpu"), (None, "bitmap")]
    {
        let machine = Machine::new();
        fault.inspect(|&fault| machine.adapter.begin(fault));
        let board = checkerboard(machine.x.path(), 151, 101);
        let show = machine.show(&format!("board.png --windows 2 --route {route}"));
        let [plain, doubled] = ["window 1", "window 2"].map(|name| machine.x.window(name));
        machine.x.run(&format!("xdotool windowsize {doubled} 302 202"));
        let enlarged = image::imageops::resize(&board, 302, 202, image::imageops::FilterType::Nearest);
        eventually(|| machine.x.look(plain) == board && machine.x.look(doubled) == enlarged);
        machine.assert_render_thread_is_free();
        if let Some(Fault::NoExport) = fault {
            assert!(machine.calls("export").is_empty() && machine.calls("device").len() == 1);
        }
        ends_well(show);
    }
}

#[test]
fn a_video_goes_to_all_windows_in_one_call_with_nothing_allocated_or_read_back() {
    let machine = Machine::new();
    let encode = "-v error -f lavfi -i testsrc2=s=1280x720:r=30:d=2 -preset ultrafast -pix_fmt yuv444p10le clip.mp4";
    let encoder = std::process::Command::new("ffmpeg").args(encode.split(' ')).current_dir(machine.x.path()).status();
    assert!(encoder.unwrap().success());
    let show = machine.show("clip.mp4 --canvas 320x180 --windows 6 --size 160x90");
    machine.windows::<6>();
    eventually(|| machine.calls("present").iter().any(|call| call.widths.len() == 6));
    // Its rings grow to the most that is ever in use, which a busy machine reaches late.
    eventually(|| {
        let allocated = || machine.calls("allocate").len() + machine.calls("export").len();
        let before = allocated();
        machine.play(12);
        allocated() == before
    });
    assert!(machine.calls("read-back").is_empty());
    machine.assert_render_thread_is_free();
    ends_well(show);
}

#[test]
fn cuts_fades_pages_and_receivers_make_the_render_thread_neither_wait_nor_compile() {
    for smoothing in ["off", "auto"] {
        let machine = Machine::new();
        video(machine.x.path(), 1);
        checkerboard(machine.x.path(), 90, 70);
        std::fs::write(machine.x.path().join("a.glsl"), PULSE).unwrap();
        let clips = [("a", "a.glsl"), ("b", "clip.mp4"), ("c", "board.png"), ("d", "testcard")];
        let mut file = "version = 1\ncanvas = '160x90'\n".to_owned();
        for (index, (name, source)) in clips.iter().enumerate() {
            let next = clips[(index + 1) % clips.len()].0;
            let fade = 0.2 * (index % 2) as f64;
            file += &format!("[clips.{name}]\nsource = '{source}'\nduration = 0.6\n");
            file += &format!("[[links]]\nfrom = '{name}'\nto = '{next}'\nfade = {fade}\n");
        }
        file += "[[outputs]]\nname = 'turned'\nsize = '90x160'\nrotate = 90\n[[outputs]]\nshare = 'wall'\ntransport = 'shm'\n";
        std::fs::write(machine.x.path().join("show.toml"), file).unwrap();
        let show = machine.show(&format!("show.toml --smooth {smoothing} --web 127.0.0.1:0"));
        let receiver = machine.x.framefan("show share:wall");
        let client = Client(announced(&show, "http://"));
        let mut preview = client.page("stream?preview=true", 64, 36);
        assert_eq!(preview.frame().len(), 64 * 36 * 4);
        let mut seen = std::collections::BTreeSet::new();
        eventually(|| {
            seen.insert(client.state()["timeline"]["clip"].to_string());
            seen.len() == clips.len()
        });
        eventually(|| {
            [64, 160].iter().all(|&width| machine.calls("read-back").iter().any(|call| call.widths == [width]))
        });
        machine.assert_render_thread_is_free();
        receiver.interrupt();
        ends_well(show);
    }
}

#[test]
fn main_frames_stay_on_the_gpu_or_else_cross_through_memory() {
    for fault in [None, Some(Fault::NoExport), Some(Fault::NoImport)] {
        let machine = Machine::new();
        fault.inspect(|&fault| machine.adapter.begin(fault));
        let show = machine.show(&format!("{CLOCKS} --smooth auto"));
        machine.windows::<1>();
        assert_eq!(machine.calls("read-back").is_empty(), fault.is_none());
        machine.assert_render_thread_is_free();
        ends_well(show);
    }
}

#[test]
fn a_window_with_no_image_holds_up_no_other_and_comes_back() {
    for machine in both_presenters() {
        let show = machine.show(&format!("{CLOCKS} --windows 3"));
        let [hidden, others @ ..] = machine.windows::<3>();
        machine.widen(hidden, 300);
        machine.adapter.begin(Fault::Hidden(300));
        machine.play(12);
        let last = machine.x.look(hidden);
        machine.all_move(&others);
        assert_eq!(machine.x.look(hidden), last);
        machine.adapter.end(Fault::Hidden(300));
        machine.all_move(&[hidden]);
        ends_well(show);
    }
}

#[test]
fn a_window_whose_presents_block_is_moved_away_from_the_others() {
    let machine = Machine::new();
    let show = machine.show(&format!("{CLOCKS} --windows 3"));
    let windows = machine.windows::<3>();
    machine.widen(windows[1], 300);
    machine.adapter.begin(Fault::SlowPresent(300));
    eventually(|| show.printed().contains("presented apart"));
    let apart = machine.calls("present").len();
    eventually(|| machine.calls("present")[apart..].iter().any(|call| call.widths == [320, 320]));
    machine.all_move(&windows);
    assert!(machine.calls("present")[apart..].iter().all(|call| call.widths == [300] || !call.widths.contains(&300)));
    assert!(machine.calls("device").len() >= 3);
    ends_well(show);
}

#[test]
fn while_a_present_hangs_the_windows_go_on_with_bitmaps() {
    let machine = Machine::new();
    let show = machine.show(&format!("{CLOCKS} --windows 3"));
    let windows = machine.windows::<3>();
    machine.widen(windows[0], 300);
    machine.adapter.begin(Fault::HungPresent(300));
    eventually(|| !machine.calls("read-back").is_empty());
    machine.all_move(&windows);
    machine.adapter.end(Fault::HungPresent(300));
    machine.play(20);
    eventually(|| {
        let before = machine.calls("read-back").len();
        machine.all_move(&windows[1..]);
        machine.calls("read-back").len() == before
    });
    ends_well(show);
}

#[test]
fn resizing_or_closing_many_windows_idles_the_device_once() {
    use x11rb::{
        connection::Connection,
        protocol::xproto::{ConfigureWindowAux, ConnectionExt},
    };
    let machine = Machine::new();
    let save = |windows: usize| {
        let output = |number| format!("[[outputs]]\nname = 'window {number}'\nsize = '160x20'\n");
        let outputs = String::from_iter((1..=windows).map(output));
        let file = format!("version = 1\ncanvas = '160x20'\n[clips.a]\nsource = 'clock'\n{outputs}");
        std::fs::write(machine.x.path().join("show.toml"), file).unwrap();
    };
    save(20);
    let show = machine.show("show.toml");
    let windows: Vec<_> = (1..=20).map(|number| machine.x.window(&format!("window {number}"))).collect();
    let all_have = |width| machine.calls("present").iter().any(|call| call.widths == [width; 20]);
    eventually(|| all_have(160));
    // It hears of all of them at once.
    show.signal(rustix::process::Signal::STOP);
    let idles = || machine.calls("idle").iter().filter(|call| call.thread == "framefan-presen").count();
    let before = idles();
    for &window in &windows {
        machine.x.connection.configure_window(window, &ConfigureWindowAux::new().width(150)).unwrap();
    }
    machine.x.connection.flush().unwrap();
    eventually(|| machine.x.area(windows[19]).2 == 150);
    show.signal(rustix::process::Signal::CONT);
    eventually(|| all_have(150));
    // A presenter may act on the first before the last has reached it.
    let resized = idles();
    assert!(resized - before <= 3, "{}", resized - before);

    save(5);
    eventually(|| !machine.x.has_window("window 20"));
    machine.play(2);
    assert_eq!(idles() - resized, 1);
    assert_eq!(machine.calls("swapchain").iter().filter(|call| call.widths == [150]).count(), 20);

    ends_well(show);
    assert_eq!(idles() - resized, 3, "once more for the last five, and once as the device ends");
}

#[test]
fn a_failed_swapchain_is_reported_and_tried_again() {
    for machine in both_presenters() {
        machine.adapter.begin(Fault::NoSwapchain);
        let show = machine.show(&format!("{CLOCKS} --stats stats.json --warmup 0"));
        eventually(|| show.printed().contains("it gets no swapchain"));
        machine.adapter.end(Fault::NoSwapchain);
        machine.windows::<1>();
        assert_eq!(ends_well(show).matches("it gets no swapchain").count(), 1);
        let counted = read_stats(machine.x.path()).overall.pictures;
        let presented = machine.calls("present").len();
        assert!((1..=presented as u64).contains(&counted), "{counted} were counted, and {presented} presented");
    }
}

#[test]
fn a_suboptimal_swapchain_is_replaced_once() {
    for machine in both_presenters() {
        let show = machine.show(CLOCKS);
        machine.windows::<1>();
        let before = machine.calls("swapchain").len();
        machine.adapter.begin(Fault::Suboptimal);
        eventually(|| machine.calls("swapchain").len() > before);
        machine.play(40);
        assert_eq!(machine.calls("swapchain").len(), before + 1);
        ends_well(show);
    }
}

#[test]
fn windows_come_back_once_all_has_let_go_of_a_lost_device() {
    for (machine, source) in both_presenters().chain([Machine::new()]).zip(["show.toml", CLOCKS, "share:wall"]) {
        std::fs::write(machine.x.path().join("a.glsl"), PULSE).unwrap();
        let outputs =
            "[[outputs]]\nname = 'window 1'\nsize = '800x450'\n[[outputs]]\nshare = 'wall'\ntransport = 'gpu'\n";
        let file = format!("version = 1\ncanvas = '64x36'\n[clips.a]\nsource = 'a.glsl'\n{outputs}");
        std::fs::write(machine.x.path().join("show.toml"), file).unwrap();
        let peer = match source {
            "show.toml" => Some("show share:wall --windows 0 --web 127.0.0.1:0"),
            "share:wall" => Some("send clock --canvas 320x40 --name wall --transport gpu"),
            _ => None,
        };
        let peer = peer.map(|arguments| machine.x.framefan(arguments));
        let smoothing = if source == "share:wall" { "off" } else { "auto" };
        let hud = if source == "show.toml" { "--hud" } else { "" };
        let show = machine.show(&format!("{source} --smooth {smoothing} {hud}"));
        let window = machine.windows::<1>();
        for losses in 1..=2 {
            machine.adapter.begin(Fault::LostDevice);
            eventually(|| show.printed().matches("a new one has taken over").count() >= losses);
            machine.play(20);
            machine.all_move(&window);
        }
        // wgpu's own errors about the lost device may be in the log, but none of the layer's.
        assert!(!show.printed().contains("VUID"), "{}", show.printed());
        drop(peer);
    }
}
