//! Faults brought on a running show. `scripts/test-faults` adds the slow ones.

use super::{
    process::signal_child,
    remote::{announced, client::Client, ends_well},
    xvfb::Xvfb,
    *,
};
use rustix::process::Signal;
use std::{
    io::Write,
    net::TcpListener,
    os::fd::OwnedFd,
    process::Command,
    sync::{Arc, Mutex},
};
use x11rb::{
    protocol::xproto::{ConfigureWindowAux, ConnectionExt},
    wrapper::ConnectionExt as _,
};

/// `source` in one window, beside a window with a clock of its own.
fn write_show(x: &Xvfb, source: &str, more_outputs: &str) {
    let text = format!(
        "version = 1\ncanvas = '320x180'\nclips.a.source = '{source}'\nfallback = 'board.png'
         outputs = [{{ name = 'main', position = [0, 0] }},
                    {{ name = 'other', source = 'clock', size = '320x32', position = [1200, 800] }}, {more_outputs}]"
    );
    std::fs::write(x.path().join("show.toml"), text).unwrap();
}

fn start(source: &str, flags: &str) -> (Xvfb, Running) {
    let x = Xvfb::start();
    checkerboard(x.path(), 320, 180);
    // A short one would loop from memory.
    source.ends_with(".mp4").then(|| video(x.path(), 10));
    write_show(&x, source, "");
    let show = x.framefan(&format!("show show.toml {flags} --web 127.0.0.1:0"));
    (x, show)
}

#[track_caller]
fn all_move(x: &Xvfb) {
    ["main", "other"].iter().for_each(|name| keeps_moving(|| x.look(x.window(name))));
}

#[test]
fn a_killed_ffmpeg_is_started_again() {
    let (x, show) = start("clip.mp4", "");
    for _ in 0..2 {
        all_move(&x);
        let children = show.children();
        children.iter().for_each(|child| signal_child(child, Signal::KILL).unwrap_or(()));
        eventually(|| show.children().iter().any(|child| !children.contains(child)));
    }
    all_move(&x);
    ends_well(show);
}

#[test]
fn a_stream_that_drops_gives_way_to_the_fallback_and_returns() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    // `None` while the server is down, and hangs up on everyone.
    let encoders = Arc::new(Mutex::new(Some(Vec::new())));
    let shared = Arc::downgrade(&encoders);
    std::thread::spawn(move || {
        for (client, encoders) in listener.incoming().flatten().map_while(|client| Some((client, shared.upgrade()?))) {
            let stream = "-nostdin -v quiet -re -f lavfi -i testsrc2=s=160x90:r=25 -g 5 -f mpegts -";
            if let Some(encoders) = &mut *encoders.lock().unwrap() {
                let mut ffmpeg = Command::new("ffmpeg");
                encoders.push(ffmpeg.args(stream.split(' ')).stdout(OwnedFd::from(client)).spawn().unwrap());
            }
        }
    });
    let go_down = || {
        for mut encoder in encoders.lock().unwrap().take().unwrap() {
            encoder.kill().and_then(|()| encoder.wait()).unwrap();
        }
    };
    let (x, show) = start(&format!("tcp://{address}"), "");
    all_move(&x);
    go_down();
    let board = checkerboard(x.path(), 320, 180);
    eventually(|| x.look(x.window("main")) == board);
    Client(announced(&show, "http://")).fails_with("is replaced by its fallback");
    keeps_moving(|| x.look(x.window("other")));
    *encoders.lock().unwrap() = Some(Vec::new());
    all_move(&x);
    ends_well(show);
    go_down();
}

#[test]
fn a_window_whose_surface_is_destroyed_comes_back() {
    for route in ["bitmap", "gpu"] {
        let (x, show) = start("testcard", &format!("--route {route}"));
        all_move(&x);
        let window = x.window("main");
        x.connection.destroy_window(window).unwrap().check().unwrap();
        assert_ne!(x.window("main"), window);
        all_move(&x);
        ends_well(show);
    }
}

#[test]
fn one_of_ten_windows_is_resized_500_times_down_to_one_pixel() {
    let x = Xvfb::start();
    for route in ["bitmap", "gpu"] {
        let show = x.framefan(&format!("show clock --windows 10 --size 320x40 --route {route} --web 127.0.0.1:0"));
        let [watched, resized] = [1, 10].map(|number| x.window(&format!("window {number}")));
        keeps_moving(|| x.look(resized));
        let resize = |width, height| {
            x.connection.configure_window(resized, &ConfigureWindowAux::new().width(width).height(height)).unwrap();
            x.connection.sync().unwrap();
        };
        for side in (1..=500).rev() {
            resize(side, 1 + side * 37 % 200 * u32::from(side > 1));
            std::thread::sleep(Duration::from_millis(2));
        }
        keeps_moving(|| x.look(watched));
        resize(300, 50);
        keeps_moving(|| x.look(resized));
        ends_well(show);
    }
}

#[test]
fn two_hundred_windows_open_and_close_and_leave_nothing_behind() {
    let (x, show) = start("testcard", "");
    let round = || {
        write_show(&x, "testcard", "{ name = 'many', grid = '10x5', size = '32x32', position = [400, 0] }");
        eventually(|| x.look(x.window("many 1,1")).iter().any(|&value| value > 0) && x.has_window("many 10,5"));
        write_show(&x, "testcard", "");
        eventually(|| !x.has_window("many 10,5"));
        all_move(&x);
    };
    all_move(&x);
    round();
    let [files, threads] = show.resources();
    (0..3).for_each(|_| round());
    println!("files and threads: {:?}, then {:?}", [files, threads], show.resources());
    // On a busy display the two windows that stay hold a few more bitmaps. A leak would be 150.
    eventually(|| show.resources()[0] <= files + 8 && show.resources()[1] <= threads);
    ends_well(show);
}

#[test]
#[ignore = "takes a minute; scripts/test-faults runs it"]
fn a_show_that_was_suspended_for_a_minute_goes_on_and_so_does_its_receiver() {
    let (x, show) = start("clip.mp4", "--smooth auto");
    write_show(&x, "clip.mp4", "{ share = 'feed' }");
    let _receiver = x.framefan("show share:feed --size 160x90");
    let window = x.window("window 1");
    x.run(&format!("xdotool windowmove {window} 800 400"));
    keeps_moving(|| x.look(window));
    show.signal(Signal::STOP);
    let has_notice = || x.look(window).get_pixel(1, 1).0 == super::sharing::NOTICE;
    eventually(has_notice);
    std::thread::sleep(Duration::from_secs(60));
    assert!(has_notice());
    show.signal(Signal::CONT);
    all_move(&x);
    eventually(|| !has_notice());
    keeps_moving(|| x.look(window));
    ends_well(show);
}

#[test]
#[ignore = "needs a small disk of its own; scripts/test-faults runs it"]
fn a_full_disk_stops_no_show_and_harms_no_file() {
    let disk = PathBuf::from(std::env::var_os("FRAMEFAN_TEST_DISK").expect("a small file system"));
    let x = Xvfb::start();
    checkerboard(x.path(), 320, 180);
    video(x.path(), 3);
    write_show(&x, "clip.mp4", "{ share = 'feed' }");
    let stats = disk.join("stats.json");
    let film = disk.join("film.mkv");
    [&stats, &film].iter().for_each(|path| std::fs::write(path, "precious").unwrap());
    let on_disk = |arguments: &str, path: &Path| {
        let mut command = x.command(arguments);
        command.arg(path).env("TMPDIR", &disk).env("FRAMEFAN_SHARE_DIR", disk.join("senders"));
        command
    };
    let log = std::fs::File::create(disk.join("log")).unwrap();
    let show = Running::start_logging_to(&mut on_disk("show show.toml --web 127.0.0.1:0 --stats", &stats), log);
    all_move(&x);

    let mut filler = std::fs::File::create(disk.join("filler")).unwrap();
    assert!((0..16_384).any(|_| filler.write_all(&[1; 4096]).is_err()), "the disk has more than 64 MiB");
    // Enough complaints to outgrow the log's last block.
    let keys: String = (0..99).map(|number| format!("unknown_key_number_{number} = 1\n")).collect();
    std::fs::write(x.path().join("show.toml"), keys).unwrap();
    eventually(|| show.printed().len() >= 4096);
    write_show(&x, "testcard", "{ name = 'new', position = [400, 0] }");
    keeps_moving(|| x.look(x.window("new")));
    all_move(&x);
    Client(announced(&show, "http://")).recovers();
    show.signal(Signal::INT);
    show.ends_with(1);

    let printed = Running::start(&mut on_disk("render clip.mp4 --out", &film)).ends_with(1);
    assert!(printed.contains("No space left"), "{printed}");
    assert!([stats, film].iter().all(|path| std::fs::read(path).unwrap() == b"precious"));
}

#[test]
fn shared_memory_that_the_x_server_refused_is_tried_again() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let x = Xvfb::start();
    let show = x.framefan("show clock --canvas 320x40 --web 127.0.0.1:0");
    let window = x.window("window 1");
    keeps_moving(|| x.look(window));
    // With no room for a descriptor, the server gets none for the bitmaps of the new size.
    let usual = rustix::process::getrlimit(Resource::Nofile);
    prlimit(Some(x.server.id()), Resource::Nofile, Rlimit { current: Some(3), ..usual }).unwrap();
    x.connection.configure_window(window, &ConfigureWindowAux::new().width(300)).unwrap().check().unwrap();
    eventually(|| show.printed().contains("pictures go over its socket"));
    keeps_moving(|| x.look(window));
    prlimit(Some(x.server.id()), Resource::Nofile, usual).unwrap();
    eventually(|| show.printed().contains("shares memory with us again"));
    keeps_moving(|| x.look(window));
    ends_well(show);
}

#[test]
fn a_window_that_gives_its_handle_only_on_its_own_thread_outlives_a_lost_device() {
    use framefan::raw_window_handle::{self as handles, HandleError};
    /// As winit's are on Windows and macOS.
    struct Window(x11rb::xcb_ffi::XCBConnection, u32, std::thread::ThreadId);
    impl handles::HasWindowHandle for Window {
        #[allow(unsafe_code, reason = "makes a handle")]
        fn window_handle(&self) -> Result<handles::WindowHandle<'_>, HandleError> {
            (std::thread::current().id() == self.2).then_some(()).ok_or(HandleError::Unavailable)?;
            // SAFETY: the window lives as long as its server, which outlives the engine.
            Ok(unsafe {
                handles::WindowHandle::borrow_raw(handles::XcbWindowHandle::new(self.1.try_into().unwrap()).into())
            })
        }
    }
    impl handles::HasDisplayHandle for Window {
        #[allow(unsafe_code, reason = "makes a handle")]
        fn display_handle(&self) -> Result<handles::DisplayHandle<'_>, HandleError> {
            let connection = std::ptr::NonNull::new(self.0.get_raw_xcb_connection());
            // SAFETY: `self` owns the connection.
            Ok(unsafe { handles::DisplayHandle::borrow_raw(handles::XcbDisplayHandle::new(connection, 0).into()) })
        }
    }

    let x = Xvfb::start();
    let id = super::parent::host(&x, 320, 40);
    let connection =
        x11rb::xcb_ffi::XCBConnection::connect(Some(&std::ffi::CString::new(&*x.name).unwrap())).unwrap().0;
    let window = Window(connection, id, std::thread::current().id());
    let gpu = framefan::Gpu::open().unwrap();
    let settings = framefan::Settings::new().canvas(framefan::Size::new(320, 40));
    let engine = framefan::Engine::start(&gpu, framefan_show::open("clock").unwrap(), settings).unwrap();
    engine.add(framefan::Output::window(window, (320, 40)).route(framefan::Route::Gpu)).unwrap();
    keeps_moving(|| x.look(id));
    gpu.device().destroy();
    eventually(|| engine.state().errors.iter().any(|error| error.message.contains("a new one has taken over")));
    keeps_moving(|| x.look(id));
    eventually(|| engine.health().failure().is_none());
}
