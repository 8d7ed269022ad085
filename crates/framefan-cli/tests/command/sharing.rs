use super::{process::run, xvfb::Xvfb, *};
use rustix::process::Signal;

pub(crate) const NOTICE: [u8; 3] = [170, 20, 30];

pub(crate) fn send(folder: &Path, arguments: &str) -> Running {
    let sender = Running::start(&mut framefan(folder, &format!("send {arguments}")));
    eventually(|| sender.printed().contains("sending"));
    sender
}

#[test]
fn a_picture_with_alpha_crosses_processes_byte_for_byte() {
    let folder = folder();
    let folder = folder.path();
    image::RgbaImage::from_fn(333, 77, |x, y| [x as u8, y as u8, (x * y) as u8, (x + y) as u8].into())
        .save(folder.join("a.png"))
        .unwrap();
    run(folder, "render a.png --out direct.png", 0);
    for transport in ["shm", "GPU"] {
        let sender = send(folder, &format!("a.png --name Wall --transport {transport}"));
        // The second finds a still picture that was sent before it came.
        for _ in 0..2 {
            let printed = run(folder, "render share:wall --out shared.png", 0);
            assert!(
                printed.contains(&format!("through {}\n", transport.to_lowercase())) && !printed.contains("WARN"),
                "{printed}"
            );
            assert_eq!(
                std::fs::read(folder.join("shared.png")).unwrap(),
                std::fs::read(folder.join("direct.png")).unwrap()
            );
        }
        sender.interrupt();
    }
}

#[test]
fn a_receiver_starts_first_outlives_its_sender_and_takes_it_back_at_another_size() {
    for transport in ["shm", "gpu", "thumbnail"] {
        let x = Xvfb::start();
        let receiver = x.framefan("show share:wall --size 400x200 --fit 1:1");
        let window = x.window("window 1");
        let corner = || x.look(window).get_pixel_checked(1, 1).map(|pixel| pixel.0);
        eventually(|| corner() == Some(NOTICE));

        let board = checkerboard(x.path(), 400, 200);
        let sender = send(x.path(), &format!("board.png --name wall --transport {transport}"));
        eventually(|| x.look(window) == board);
        assert!(run(x.path(), "list", 0).contains(&format!("share:wall, 400x200 at 60.00 fps, {transport}")));
        assert!(run(x.path(), "send clock --name WALL", 1).contains("in use"));

        sender.signal(Signal::STOP);
        eventually(|| corner() == Some(NOTICE));
        sender.signal(Signal::CONT);
        eventually(|| x.look(window) == board);

        sender.signal(Signal::KILL);
        eventually(|| corner() == Some(NOTICE));
        assert_eq!(x.look(window).get_pixel(300, 150), board.get_pixel(300, 150));
        assert!(!run(x.path(), "list", 0).contains("share:wall"));
        assert_eq!(std::fs::read_dir(x.path().join("senders")).unwrap().count(), 1, "only the folder's lock is left");

        let small = checkerboard(x.path(), 100, 50);
        let _sender = send(x.path(), &format!("board.png --name wall --transport {transport}"));
        eventually(|| {
            corner() == Some([0; 3]) && image::imageops::crop_imm(&x.look(window), 150, 75, 100, 50).to_image() == small
        });
        receiver.interrupt();
    }
}

#[test]
fn stopped_and_killed_receivers_hold_up_nobody_and_leave_nothing_open() {
    for transport in ["shm", "gpu"] {
        let x = Xvfb::start();
        let sender = send(
            x.path(),
            &format!("clock --canvas 320x40 --name a --transport {transport} --stats stats.json --warmup 0"),
        );
        let watched = x.framefan("show share:a --size 320x40");
        let window = x.window("window 1");
        x.run(&format!("xdotool windowmove {window} 800 500"));
        keeps_moving(|| x.look(window));
        let open_sockets = sender.open_sockets();

        let others = [(); 4].map(|()| x.framefan("show share:a --size 320x40"));
        eventually(|| run(x.path(), "list", 0).contains("receivers: 5"));
        for other in &others {
            other.signal(Signal::STOP);
            keeps_moving(|| x.look(window));
        }
        others.iter().for_each(|other| other.signal(Signal::KILL));
        keeps_moving(|| x.look(window));
        eventually(|| sender.open_sockets() <= open_sockets);
        assert!(watched.interrupt().contains("latency from the sender"));
        sender.interrupt();
    }
}

#[test]
fn a_folder_that_others_can_enter_is_refused() {
    let folder = folder();
    std::fs::create_dir(folder.path().join("senders")).unwrap();
    std::fs::set_permissions(folder.path().join("senders"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    assert!(run(folder.path(), "send clock --name a", 1).contains("others cannot enter"));
}
