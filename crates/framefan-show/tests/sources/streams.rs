use super::{
    video::{COUNTING, ffmpeg, numbers},
    *,
};

#[test]
fn a_stream_plays_and_a_dead_one_is_refused_without_its_password() {
    use std::io::{Read, Write};
    let folder = folder();
    let clip = std::fs::read(ffmpeg(
        folder.path(),
        "a.ts",
        &format!("-f lavfi -i {COUNTING} -frames 50 -pix_fmt yuv420p -c:v libx264"),
    ))
    .unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let mut request = [0; 2000];
            let live = client.read(&mut request).is_ok() && request.starts_with(b"GET /live");
            let answer = if live {
                [&b"HTTP/1.0 200 OK\r\n\r\n"[..], &clip].concat()
            } else {
                b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec()
            };
            client.write_all(&answer).ok();
        }
    });
    // The server hangs up after 50 frames, so this also covers a reconnection.
    let mut renderer = renderer(format!("http://{address}/live"), Settings::new());
    assert_eq!(numbers(&mut renderer, 60), Vec::from_iter((0..60).map(|number| number % 25)));
    let message = refusal(format!("http://user:secret@{address}/gone"));
    assert!(message.contains("404") && !message.contains("secret"), "{message}");
}

#[test]
fn a_video_whose_server_breaks_off_fails_and_does_not_seem_to_end() {
    use std::io::{Read, Write};
    let folder = folder();
    let clip =
        std::fs::read(ffmpeg(folder.path(), "a.mp4", "-f lavfi -i testsrc2=s=160x90:d=8 -movflags faststart")).unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let head = format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", clip.len());
            client
                .read(&mut [0; 2000])
                .and_then(|_| client.write_all(&[head.as_bytes(), &clip[..clip.len() / 2]].concat()))
                .ok();
        }
    });
    let mut renderer = renderer(format!("http://{address}/a.mp4"), Settings::new());
    assert!((0..190).any(|_| renderer.next_frame().is_err()) && !renderer.is_past_end());
}
