//! Pages, drawn by the installed Chromium.

use super::{
    process::{run, signal_child},
    remote::served,
    *,
};
use serde_json::json;
use std::{
    io::{Read, Write},
    net::TcpListener,
    sync::{Arc, Mutex},
};

const BOX: &str = "<body style='margin:0'><div id=box style='width:20px;height:10px;background:#ff000080'></div>";
/// Green is the length of the text `note`. At certain values of `level` it hangs or shows a dialog.
const LISTENING: &str = "<body style='margin:0;height:100vh;background:#00f'><script>
    addEventListener('framefan', ({ detail: { state, clip } }) => {
        document.body.style.background = `rgb(${state.level} ${state.note.length} ${clip == 'a' ? 9 : 0})`;
        if (state.level == 1) alert('hello');
        if (state.level == 2) for (;;);
    })</script>";

#[test]
fn a_page_is_drawn_at_its_layers_size_with_its_zoom_and_its_transparency() {
    let folder = folder();
    std::fs::write(folder.path().join("a #1.HTML"), BOX).unwrap();
    let layers = "{ source = 'a #1.HTML', rect = [10, 10, 60, 30], set = { zoom = 2 } }, \
        { source = 'a #1.HTML', rect = [80, 0, 40, 20], set = { transparent = false } }";
    std::fs::write(
        folder.path().join("a.toml"),
        format!("version = 2\ncanvas = '128x64'\nclips.a.layers = [{layers}]"),
    )
    .unwrap();
    run(folder.path(), "render a.toml --out a.png", 0);
    let picture = image::open(folder.path().join("a.png")).unwrap().into_rgba8();
    for (x, y, colour) in [
        (10, 10, [255, 0, 0, 128]),
        (49, 29, [255, 0, 0, 128]),
        (50, 29, [0; 4]),
        (99, 9, [255, 127, 127, 255]),
        (100, 9, [255; 4]),
    ] {
        assert!(
            picture.get_pixel(x, y).0.iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 1),
            "{x},{y}: {:?}",
            picture.get_pixel(x, y)
        );
    }
    assert!(run(folder.path(), "render web:example --out a.png", 1).contains("begins with https://"));
    assert!(run(folder.path(), "render web:file:///a --set zoom=0 --out a.png", 2).contains("from 0.1 to 10"));
    let without =
        Running::start(framefan(folder.path(), "render web:file:///a --out a.png").env("PATH", "/none")).ends_with(1);
    assert!(without.contains("Install Chromium, Chrome or Edge"), "{without}");
}

#[test]
fn a_page_gets_the_state_and_comes_back_after_a_hang_or_the_browsers_end_while_the_rest_goes_on() {
    let folder = folder();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("a.html", LISTENING);
    write("b.html", "<body style='background:#0f0'>");
    let layers = "{ source = 'a.html', rect = [0, 0, 32, 32] }, { source = 'b.html', rect = [32, 0, 32, 32] }";
    write(
        "a.toml",
        &format!("version = 2\ncanvas = '64x32'\nstate = {{ level = 200, note = 'abc' }}\nclips.a.layers = [{layers}]"),
    );
    let (show, client) = served(framefan(folder.path(), "show a.toml --windows 0").env("TMPDIR", folder.path()));
    let set = |name: &str, value| client.command(json!({ "command": "set", "name": name, "value": value }));
    client.shows((9, 9), [200, 3, 9]);
    client.shows((40, 9), [0, 255, 0]);
    assert_eq!((show.children().len(), show.bound_addresses().len()), (1, 1));
    let rendered = client.stats().frames_rendered;
    let time = client.state()["time"].as_f64().unwrap();
    eventually(|| client.state()["time"].as_f64().unwrap() > time + 1.0);
    assert!(client.stats().frames_rendered <= rendered + 4, "a still page is not drawn again");

    let awkward = "\"); for(;;); //</script>\\\n'";
    set("note", json!(awkward));
    set("level", json!(1));
    client.shows((9, 9), [1, awkward.len() as u8, 9]);
    set("level", json!(2));
    write("b.html", "<body style='background:#ff0'>");
    client.shows((40, 9), [255, 255, 0]);
    eventually(|| show.printed().contains("it has hung"));
    set("level", json!(100));
    client.shows((9, 9), [100, awkward.len() as u8, 9]);

    let group = show.children()[0].file_name().unwrap().to_str().unwrap().parse().unwrap();
    rustix::process::kill_process_group(rustix::process::Pid::from_raw(group).unwrap(), rustix::process::Signal::KILL)
        .unwrap();
    set("level", json!(50));
    client.shows((9, 9), [50, awkward.len() as u8, 9]);
    client.recovers();

    let profiles = || {
        folder
            .path()
            .read_dir()
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("framefan-browser"))
            .count()
    };
    signal_child(Path::new(&format!("/proc/{}", show.id())), rustix::process::Signal::KILL).unwrap();
    eventually(|| profiles() == 0);
}

#[test]
fn a_site_is_reloaded_keeps_its_login_in_a_profile_and_is_down_while_its_server_fails() {
    let (folder, listener) = (folder(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    let answer = Arc::new(Mutex::new((200, "red")));
    let ours = answer.clone();
    let serve = move |mut stream: std::net::TcpStream, (status, colour)| {
        let mut request = [0; 4096];
        let length = stream.read(&mut request).unwrap_or(0);
        let is_known = String::from_utf8_lossy(&request[..length]).contains("Cookie: me=1");
        let body = format!("<body style='background:{}'>", if is_known { colour } else { "white" });
        let head = "Content-Type: text/html\r\nSet-Cookie: me=1; Max-Age=999\r\nConnection: close";
        write!(stream, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}").ok();
    };
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let answer = ours.clone();
            std::thread::spawn(move || {
                stream.peek(&mut [0]).ok();
                serve(stream, *answer.lock().unwrap())
            });
        }
    });
    let site = format!("web:http://{address}/#top --canvas 32x32 --set profile=logins");
    let (show, client) = served(&mut framefan(folder.path(), &format!("show {site} --set reload=1 --windows 0")));
    client.shows((9, 9), [255, 0, 0]);
    *answer.lock().unwrap() = (503, "lime");
    client.fails_with("status 503");
    client.shows((9, 9), [255, 0, 0]);
    *answer.lock().unwrap() = (200, "blue");
    client.shows((9, 9), [0, 0, 255]);
    client.recovers();
    show.interrupt();
    eventually(|| folder.path().join("logins/SingletonLock").symlink_metadata().is_err());
    run(folder.path(), &format!("render {site} --out a.png"), 0);
    assert_eq!(image::open(folder.path().join("a.png")).unwrap().into_rgb8().get_pixel(9, 9).0, [0, 0, 255]);
}
