//! Sound through a real sound server, whose null sinks are listened to.

use super::{
    process::run,
    remote::{announced, client::Client},
    xvfb::Xvfb,
    *,
};
use serde_json::json;
use std::{
    io::Read,
    process::{Child, Command, Stdio},
};

/// It serves the processes whose runtime folder is `folder`.
pub(crate) struct SoundServer<'a> {
    folder: &'a Path,
    _process: Running,
}

/// Hears a sink's four channels.
struct Listener(Child);

impl<'a> SoundServer<'a> {
    /// Its default sink is `hall`.
    pub(crate) fn start(folder: &'a Path) -> Self {
        let mut command =
            client(folder, "pulseaudio -n --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no");
        command.args(["-L", "module-native-protocol-unix auth-anonymous=1"]);
        let server = Self { folder, _process: Running::start(&mut command) };
        eventually(|| client(folder, "pactl info").output().unwrap().status.success());
        server.plug("hall");
        server
    }

    /// Gives the command that unplugs it.
    fn plug(&self, name: &str) -> Command {
        let line = format!(
            "pactl load-module module-null-sink sink_name={name} format=float32le rate=48000 channels=4 \
            channel_map=front-left,front-right,rear-left,rear-right"
        );
        let module = client(self.folder, &line).output().unwrap().stdout;
        client(self.folder, &format!("pactl unload-module {}", String::from_utf8(module).unwrap()))
    }

    fn listen(&self, name: &str) -> Listener {
        let line = format!(
            "parec -d {name}.monitor --format=float32le --rate=48000 --channels=4 --no-remap --no-remix --latency-msec=5"
        );
        Listener(client(self.folder, &line).stdout(Stdio::piped()).spawn().unwrap())
    }
}

fn client(folder: &Path, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words).env("XDG_RUNTIME_DIR", folder).env("HOME", folder);
    for name in ["PULSE_SERVER", "PULSE_RUNTIME_PATH", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_CONFIG_HOME"] {
        command.env_remove(name);
    }
    command
}

impl Listener {
    /// The next 2.5 ms, in hundredths.
    fn next(&mut self) -> Vec<[i32; 4]> {
        let mut bytes = [[[0; 4]; 4]; 120];
        self.0.stdout.as_mut().unwrap().read_exact(bytes.as_flattened_mut().as_flattened_mut()).unwrap();
        bytes.iter().map(|sample| sample.map(|value| (100.0 * f32::from_le_bytes(value)).round() as i32)).collect()
    }

    /// Waits until `levels` have lasted for `span` without a break.
    #[track_caller]
    fn hears(&mut self, levels: [i32; 4], span: Duration) {
        let (started, mut lasted) = (Instant::now(), Duration::ZERO);
        while lasted < span {
            let samples = self.next();
            assert!(started.elapsed() < PATIENCE, "{:?}, not {levels:?}", samples[0]);
            lasted = if samples.iter().all(|sample| *sample == levels) {
                lasted + Duration::from_micros(2500)
            } else {
                Duration::ZERO
            };
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

const MOMENT: Duration = Duration::from_millis(100);

pub(crate) fn ffmpeg(folder: &Path, arguments: &str) -> Vec<u8> {
    let output =
        Command::new("ffmpeg").current_dir(folder).args(["-v", "error"]).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// A second of 0.5 on the left and 0.2 on the right.
fn level_film(folder: &Path) {
    ffmpeg(
        folder,
        "-f lavfi -i testsrc2=s=64x48:r=30:d=1 -f lavfi -i aevalsrc=0.5|0.2:s=48000:d=1 -c:a pcm_f32le a.mov",
    );
}

fn serve(folder: &Path, arguments: &str) -> (Running, Client) {
    let show = Running::start(&mut framefan(folder, &format!("show {arguments} --windows 0 --web 127.0.0.1:0")));
    let client = Client(announced(&show, "http://"));
    (show, client)
}

#[test]
fn sound_comes_and_goes_with_its_device_and_obeys_volume_pause_and_blackout() {
    let folder = folder();
    let folder = folder.path();
    level_film(folder);
    let (show, client) = serve(folder, "a.mov --audio-device STAGE --audio-channels 4,3 --blackout-fade 0.1");
    let warnings = || show.printed().matches("there is no sound").count();
    eventually(|| warnings() == 1);
    assert_eq!(client.get("/health").status, 200);

    let server = SoundServer::start(folder);
    let mut unplug = server.plug("stage");
    let mut stage = server.listen("stage");
    stage.hears([0, 0, 20, 50], MOMENT);
    assert_eq!(warnings(), 1);
    let listed = run(folder, "list", 0);
    assert!(listed.contains("stage (Null Output), 4 channels") && listed.contains("hall.monitor"), "{listed}");
    for (command, value, levels) in [
        ("volume", json!(0.5), [0, 0, 10, 25]),
        ("pause", json!(true), [0; 4]),
        ("pause", json!(false), [0, 0, 10, 25]),
        ("blackout", json!(true), [0; 4]),
        ("blackout", json!(false), [0, 0, 10, 25]),
    ] {
        assert_eq!(client.outcome(json!({ "command": command, "value": value })), "applied: ");
        stage.hears(levels, MOMENT);
    }
    assert!(unplug.status().unwrap().success());
    eventually(|| warnings() == 2);
    server.plug("stage");
    server.listen("stage").hears([0, 0, 10, 25], MOMENT);
    show.interrupt();
}

#[test]
fn a_file_of_version_1_is_silent_until_it_is_asked_and_a_slow_picture_leaves_no_gap() {
    let folder = folder();
    let folder = folder.path();
    level_film(folder);
    std::fs::write(folder.join("old.toml"), "version = 1\nfps = 1\nclips.a.source = 'a.mov'").unwrap();
    let server = SoundServer::start(folder);
    let (show, client) = serve(folder, "old.toml");
    assert_eq!(client.state()["volume"], 0.0);
    client.command(json!({ "command": "volume", "value": 1 }));
    server.listen("hall").hears([50, 20, 0, 0], Duration::from_millis(1500));
    show.interrupt();
}

#[test]
fn a_decoder_that_is_killed_is_started_again_and_one_that_cannot_work_is_told_of_once() {
    let folder = folder();
    let folder = folder.path();
    ffmpeg(folder, "-f lavfi -i aevalsrc=0.5|0.2:s=48000:d=130 a.flac");
    let server = SoundServer::start(folder);
    let (show, _) = serve(folder, "a.flac");
    server.listen("hall").hears([50, 20, 0, 0], MOMENT);
    let [decoder] = &show.children()[..] else { panic!("{:?}", show.children()) };
    super::process::signal_child(decoder, rustix::process::Signal::KILL).unwrap();
    eventually(|| show.children().iter().any(|child| child != decoder));
    server.listen("hall").hears([50, 20, 0, 0], MOMENT * 5);
    show.interrupt();

    ffmpeg(folder, "-f lavfi -i testsrc2=s=64x48:d=1 -i a.flac -shortest -c:a flac b.mkv");
    let mut bytes = std::fs::read(folder.join("b.mkv")).unwrap();
    let codec = bytes.windows(6).position(|name| name == b"A_FLAC").unwrap();
    bytes[codec + 2] = b'X';
    std::fs::write(folder.join("b.mkv"), bytes).unwrap();
    let printed = run(folder, "render b.mkv --out c.mkv", 0);
    assert!(printed.matches("cannot be decoded").count() == 1 && printed.contains("25 frames"), "{printed}");
}

/// A second with two flashes, each with its beep.
fn flash_film(folder: &Path) {
    let flash = "color=black:s=64x48:r=30:d=1,geq=if(lt(mod(N\\,15)\\,6)\\,235\\,16):128:128";
    let beep = "aevalsrc=lt(mod(t\\,0.5)\\,0.2)/2|lt(mod(t\\,0.5)\\,0.2)/2:s=48000:d=1";
    ffmpeg(folder, &format!("-f lavfi -i {flash} -f lavfi -i {beep} -c:a pcm_f32le a.mov"));
}

#[test]
fn a_flash_and_its_beep_come_within_40_ms() {
    let x = Xvfb::start();
    flash_film(x.path());
    assert_in_step(&x, "a.mov");
}

pub(crate) fn send_flashes(folder: &Path, to: &str) -> Running {
    flash_film(folder);
    let line =
        format!("-nostdin -v error -re -stream_loop -1 -i a.mov -c:v libx264 -tune zerolatency -g 15 -c:a aac {to}");
    Running::start(Command::new("ffmpeg").current_dir(folder).args(line.split(' ')))
}

#[test]
fn a_live_stream_sounds_in_step_too() {
    let (x, url) = (Xvfb::start(), super::streams::udp());
    let _sender = send_flashes(x.path(), &format!("-f mpegts {url}?pkt_size=1316"));
    std::fs::write(
        x.path().join("a.toml"),
        format!("version = 2\ncanvas = '64x48'\nfps = 60\nclips.a.source = '{url}'"),
    )
    .unwrap();
    assert_in_step(&x, "a.toml");
}

/// Milliseconds, less whole times the 500 from one flash to the next.
fn nearest_to_zero(millis: i64) -> i64 {
    (millis + 250).rem_euclid(500) - 250
}

/// The milliseconds after `started` at which a flash or a beep begins, give or take whole periods. A busy machine
/// only delays an onset, or adds one after a dropout, so the earliest of five periods counts.
fn earliest_onset(started: Instant, mut is_on: impl FnMut() -> bool) -> Option<i64> {
    let (mut onsets, mut was_on) = (Vec::new(), true);
    while started.elapsed() < Duration::from_millis(2500) {
        if !std::mem::replace(&mut was_on, is_on()) && was_on {
            onsets.push(started.elapsed().as_millis() as i64);
        }
    }
    let first = *onsets.first().filter(|_| onsets.len() >= 3)?;
    onsets.iter().map(|onset| first + nearest_to_zero(onset - first)).min()
}

pub(crate) fn assert_in_step(x: &Xvfb, source: &str) {
    let server = SoundServer::start(x.path());
    let show = x.framefan(&format!("show {source} --size 64x48"));
    let window = x.window("window 1");
    let mut hall = server.listen("hall");
    hall.hears([50, 50, 0, 0], MOMENT / 2);
    eventually(|| {
        let started = Instant::now();
        let (heard, seen) = std::thread::scope(|scope| {
            let heard = scope.spawn(|| earliest_onset(started, || hall.next()[119][0] > 25));
            let seen = earliest_onset(started, || {
                std::thread::sleep(Duration::from_millis(2));
                x.look(window).get_pixel_checked(9, 9).is_some_and(|pixel| pixel[0] > 128)
            });
            (heard.join().unwrap(), seen)
        });
        let Some(early) = seen.zip(heard).map(|(seen, heard)| nearest_to_zero(seen - heard)) else { return false };
        println!("the sound is {early} ms early");
        early.abs() <= 40
    });
    show.interrupt();
}

#[test]
fn a_shader_hears_a_capture_device_and_feels_the_keys() {
    let x = Xvfb::start();
    level_film(x.path());
    let _server = SoundServer::start(x.path());
    let (film, _) = serve(x.path(), "a.mov");
    let code = "#iChannel0 \"sound:hall.monitor\"\n#iChannel1 \"keyboard:\"\nvoid mainImage(out vec4 colour, vec2 at) {
        colour = vec4(texelFetch(iChannel0, ivec2(9, 1), 0).x, texelFetch(iChannel1, ivec2(81, 2), 0).x, texelFetch(iChannel1, ivec2(37, 0), 0).x, 1.0); }";
    std::fs::write(x.path().join("a.glsl"), code).unwrap();
    let show = x.framefan("show a.glsl --canvas 64x48");
    let window = x.window("window 1");
    let shows = |rest: [u8; 2]| {
        let is_it = |pixel: &image::Rgb<u8>| pixel[0] > 150 && pixel.0[1..] == rest;
        eventually(|| x.look(window).get_pixel_checked(9, 9).is_some_and(is_it))
    };
    shows([0, 0]);
    x.press(window, "q");
    shows([255, 0]);
    x.run("xdotool keydown Left");
    shows([255, 255]);
    x.run("xdotool keyup Left");
    shows([255, 0]);
    show.interrupt();
    film.interrupt();
}

#[test]
fn render_writes_the_mix_exactly_and_the_same_on_every_run() {
    let folder = folder();
    let folder = folder.path();
    ffmpeg(
        folder,
        "-f lavfi -i testsrc2=s=64x48:r=30000/1001:d=1.001 -f lavfi -i aevalsrc=sin(999*t)|t/2:s=48000:d=1.001 -c:a pcm_f32le a.mov",
    );
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    for name in ["1.mkv", "2.mkv", "1.mp4", "2.mp4", "1.gif", "muted.mkv --mute"] {
        run(folder, &format!("render a.mov --out {name}"), 0);
    }
    assert!(read("1.mkv") == read("2.mkv") && read("1.mp4") == read("2.mp4"));
    let samples = |name: &str| ffmpeg(folder, &format!("-i {name} -f f32le -"));
    assert!(samples("1.mkv") == samples("a.mov") && samples("1.mkv").len() == 48_048 * 8);
    assert!(samples("1.mp4").len() >= 48_048 * 8);
    assert!(!String::from_utf8_lossy(&read("muted.mkv")).contains("A_PCM"));
    assert!(run(folder, "render a.mov --out 3.mkv --volume 80", 2).contains("from 0 to 1"));
    assert_eq!(
        folder.read_dir().unwrap().flatten().filter(|entry| entry.file_name().as_encoded_bytes()[0] == b'.').count(),
        0
    );
}

#[test]
fn keys_seek_step_and_change_the_rate_and_the_volume() {
    let x = Xvfb::start();
    level_film(x.path());
    let (show, client) = super::remote::show(&x, "a.mov");
    let window = x.window("window 1");
    let after = |key: &str, field: &str, range: std::ops::Range<f64>| {
        x.press(window, key);
        eventually(|| client.state()[field].as_f64().is_some_and(|value| range.contains(&value)));
    };
    after("Up", "time", 60.0..100.0);
    x.press(window, "space");
    eventually(|| client.state()["paused"] == true);
    after("Home", "time", 0.0..0.001);
    after("period", "time", 1.0 / 30.0..2.0 / 30.0);
    after("Right", "time", 5.03..5.07);
    after("bracketright", "rate", 1.09..1.11);
    after("slash", "volume", 0.94..0.96);
    after("m", "volume", 0.0..0.001);
    show.interrupt();
}
