//! Streams through MediaMTX, whose path is in `MEDIAMTX`.

use super::*;

/// Its place among the URLs.
const SRT: usize = 2;

struct Server {
    process: Running,
    ports: [u16; 4],
}

impl Server {
    fn start(folder: &Path, transports: &str) -> Self {
        let ports @ [rtsp, rtmp, srt, hls] = [(); 4].map(|()| free_port());
        let rtp = free_port() & !1;
        let addresses = [("rtsp", rtsp), ("rtmp", rtmp), ("srt", srt), ("hls", hls), ("rtp", rtp), ("rtcp", rtp + 1)];
        let addresses = addresses.map(|(name, port)| format!("{name}Address: 127.0.0.1:{port}\n")).concat();
        let settings = format!("{addresses}rtspTransports: [{transports}]\nwebrtc: no\npaths:\n  all_others:\n");
        std::fs::write(folder.join("mediamtx.yml"), settings).unwrap();
        let program = std::env::var_os("MEDIAMTX").expect("MEDIAMTX");
        let process = Running::start(Command::new(program).arg("mediamtx.yml").current_dir(folder));
        eventually(|| process.printed().contains("[SRT]"));
        Self { process, ports }
    }

    fn publish(&self, size: &str, gop: u32) -> Running {
        let published = || self.process.printed().matches("is publishing").count();
        let before = published();
        let sender = send(size, gop, &format!("-f rtsp -rtsp_transport tcp {}", self.urls()[0]));
        eventually(|| published() > before);
        sender
    }

    fn urls(&self) -> [String; 4] {
        let [rtsp, rtmp, srt, hls] = self.ports.map(|port| format!("127.0.0.1:{port}"));
        [
            format!("rtsp://{rtsp}/a"),
            format!("rtmp://{rtmp}/a"),
            format!("srt://{srt}?streamid=read:a"),
            format!("http://{hls}/a/index.m3u8"),
        ]
    }
}

#[test]
#[ignore = "needs MediaMTX; run scripts/test-streams"]
fn every_protocol_plays_and_returns_in_another_size() {
    for protocol in (0..4).filter(|&protocol| protocol != SRT || has_srt()) {
        let x = Xvfb::start();
        let server = Server::start(x.path(), "udp, tcp");
        let sender = server.publish("320x180", 25);
        let (show, client) = show(&x, &format!("{} --size 320x180", server.urls()[protocol]));
        let is_live = || client.state()["streams"][0]["state"] == "live";
        eventually(is_live);
        keeps_moving(|| x.look(x.window("window 1")));
        drop(sender);
        eventually(|| has_notice(&x, "window 1"));
        let _square = server.publish("200x200", 25);
        eventually(is_live);
        keeps_moving(|| x.look(x.window("window 1")));
        assert_eq!(x.look(x.window("window 1")).get_pixel(5, 170).0, [0; 3], "{protocol}");
        show.interrupt();
    }
}

#[test]
#[ignore = "needs MediaMTX; run scripts/test-streams"]
fn a_long_gop_is_joined_with_one_connection_and_rtsp_falls_back_to_tcp() {
    for (transports, protocol, words) in
        [("udp, tcp", 0, "with UDP"), ("tcp", 0, "with TCP"), ("tcp", 1, "[RTMP]"), ("tcp", SRT, "[SRT]")]
    {
        if protocol == SRT && !has_srt() {
            continue;
        }
        let x = Xvfb::start();
        let server = Server::start(x.path(), transports);
        let _sender = server.publish("320x180", 250);
        // So that the key frame has gone by.
        std::thread::sleep(Duration::from_secs(1));
        let (show, client) = show(&x, &server.urls()[protocol]);
        eventually(|| client.state()["streams"][0]["state"] == "live");
        keeps_moving(|| x.look(x.window("window 1")));
        let log = server.process.printed();
        let readers: Vec<_> = log.lines().filter(|line| line.contains("is reading")).collect();
        assert!(matches!(readers[..], [only] if only.contains(words)), "{log}");
        show.interrupt();
    }
}

#[test]
#[ignore = "needs a web server; run scripts/test-streams"]
fn hls_takes_the_variant_that_suits_the_size_shown() {
    let x = Xvfb::start();
    let inputs = "-re -f lavfi -i color=red:s=320x180 -re -f lavfi -i color=blue:s=1280x720 -map 0 -map 1";
    let line = format!(
        "-nostdin -v error {inputs} {H264} -b:v 200k -g 25 -hls_time 1 -master_pl_name all.m3u8 -var_stream_map"
    );
    let _sender = Running::start(
        Command::new("ffmpeg").args(line.split(' ')).args(["v:0 v:1", "v%v.m3u8"]).current_dir(x.path()),
    );
    eventually(|| x.path().join("v12.ts").exists());
    let port = free_port().to_string();
    let _server = Running::start(
        Command::new("python3").args(["-m", "http.server", "--bind", "127.0.0.1", &port]).current_dir(x.path()),
    );
    let (show, _) = show(&x, &format!("http://127.0.0.1:{port}/all.m3u8 --size 320x180"));
    let window = x.window("window 1");
    for (size, channel) in [("320 180", 0), ("1000 560", 2)] {
        x.run(&format!("xdotool windowsize {window} {size}"));
        eventually(|| x.look(window).get_pixel_checked(160, 120).is_some_and(|pixel| pixel[channel] > 240));
    }
    show.interrupt();
}

#[test]
#[ignore = "needs MediaMTX; run scripts/test-streams"]
fn every_protocol_sounds_in_step() {
    for protocol in (0..4).filter(|&protocol| protocol != SRT || has_srt()) {
        let x = Xvfb::start();
        let server = Server::start(x.path(), "udp, tcp");
        let _sender = crate::sound::send_flashes(x.path(), &format!("-f flv {}", server.urls()[1]));
        eventually(|| server.process.printed().contains("is publishing"));
        println!("{}", server.urls()[protocol]);
        crate::sound::assert_in_step(&x, &server.urls()[protocol]);
    }
}

#[test]
#[ignore = "needs MediaMTX; run scripts/test-streams"]
fn a_show_is_streamed_by_every_protocol_with_its_sound() {
    let folder = folder();
    let server = Server::start(folder.path(), "tcp");
    let [rtsp, rtmp, srt, _] = server.urls();
    let targets = [rtsp.clone(), rtmp, srt.replace("read:", "publish:")];
    for (number, url) in targets.iter().enumerate().filter(|&(number, _)| number != SRT || has_srt()) {
        let show = Running::start(&mut framefan(
            folder.path(),
            &format!("show color:#20c0f0 --canvas 320x180 --windows 0 --stream {url}"),
        ));
        eventually(|| server.process.printed().matches("2 tracks (H264, MPEG-4 Audio)").count() > 2 * number);
        let line = format!("-v error -y -rtsp_transport tcp -i {rtsp} -t 3 -c copy a.mkv");
        Running::start(Command::new("ffmpeg").current_dir(folder.path()).args(line.split(' '))).ends_with(0);
        let found = recording::colours(folder.path(), "a.mkv");
        assert!(found.len() > 20 && recording::is_near(found[10], [0x20, 0xc0, 0xf0]), "{url}: {found:?}");
        show.interrupt();
    }
}
