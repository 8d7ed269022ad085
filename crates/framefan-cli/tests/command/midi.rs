//! MIDI through a named pipe, timecode, and OSC that goes out.

use super::{
    process::run,
    remote::{announced, client::Client},
    sound::{SoundServer, ffmpeg},
    *,
};
use rosc::{OscPacket, OscType};
use serde_json::json;
use std::{fs::File, io::Write, net::UdpSocket};

const CLIPS: &str = "clips = { a.source = 'color:#ff0000', b.layers = [{ name = 'logo', source = 'color:#0000ff' }] }";

fn start(folder: &Path, body: &str, arguments: &str) -> (Running, Client) {
    std::fs::write(folder.join("show.toml"), format!("version = 2\ncanvas = '16x8'\nfps = 30\n{CLIPS}\n{body}"))
        .unwrap();
    let show =
        Running::start(&mut framefan(folder, &format!("show show.toml --windows 0 --web 127.0.0.1:0 {arguments}")));
    let client = Client(announced(&show, "http://"));
    (show, client)
}

fn plug(folder: &Path) -> File {
    assert!(std::process::Command::new("mkfifo").arg(folder.join("port")).status().unwrap().success());
    File::options().read(true).write(true).open(folder.join("port")).unwrap()
}

#[test]
fn notes_and_controllers_fire_cues_and_set_state_which_goes_out_over_osc() {
    let folder = folder();
    let [desk, buttons] = [0, 0].map(|port| UdpSocket::bind(("127.0.0.1", port)).unwrap());
    let [desk_at, buttons_at] = [&desk, &buttons].map(|socket| socket.local_addr().unwrap());
    let body = format!(
        "cues = [{{ name = '幕', clip = 'b', osc = [{{ to = '{desk_at}', address = '/cue/fire', values = [12, 0.5, 'x'] }}] }}]
         midi = [{{ note = 60, channel = 2, fires = 'next' }}, {{ controller = 1, set = 'logo.rotate' }},
            {{ controller = 2, fires = 'blackout' }}, {{ controller = 7, set = 'volume', range = [0.25, 0.5] }}]"
    );
    let (show, client) = start(folder.path(), &body, &format!("--midi ./port --osc-out {buttons_at}"));
    let hears = |socket: &UdpSocket, address: &str, expected: &[OscType]| {
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        let (started, mut bytes) = (Instant::now(), [0; 2048]);
        loop {
            let length = socket.recv(&mut bytes).unwrap();
            let packet = rosc::decoder::decode_udp(&bytes[..length]).unwrap().1;
            if matches!(packet, OscPacket::Message(message) if message.addr == address && message.args == expected) {
                return;
            }
            assert!(started.elapsed() < PATIENCE, "no {address} {expected:?}");
        }
    };
    eventually(|| show.printed().contains("there is no MIDI"));
    hears(&buttons, "/framefan/go/a", &[OscType::Float(1.0)]);
    let mut port = plug(folder.path());
    // The wrong channel, then a controller with running status and a clock's tick within it.
    port.write_all(&[0x90, 60, 100, 0xb0, 7, 0, 7, 0xf8, 127]).unwrap();
    hears(&buttons, "/framefan/volume", &[OscType::Float(0.5)]);
    assert_eq!(client.state()["timeline"]["standby"], "幕");
    port.write_all(&[0x91, 60, 100, 60, 0]).unwrap();
    hears(&desk, "/cue/fire", &[OscType::Int(12), OscType::Float(0.5), "x".into()]);
    hears(&buttons, "/framefan/state/cue", &["幕".into()]);
    port.write_all(&[0xb5, 2, 100, 2, 127, 1, 0]).unwrap();
    hears(&buttons, "/framefan/set/logo.rotate", &[OscType::Float(-360.0)]);
    assert_eq!(client.state()["blackout"], true);
    show.interrupt();
}

const TIMED: &str = "timecode_start = '01:00:00'\nlinks = [{ from = 'a', to = 'b', when = 'time >= 60' }]";

fn reaches(client: &Client, clip: &str, seconds: std::ops::Range<f64>) -> bool {
    let state = client.state();
    state["timeline"]["clip"] == clip && seconds.contains(&state["time"].as_f64().unwrap())
}

#[test]
fn a_show_chases_midi_timecode_and_stops_with_it() {
    let folder = folder();
    let mut port = plug(folder.path());
    let (show, client) = start(folder.path(), &format!("timecode = 'MIDI'\nmidi_input = './port'\n{TIMED}"), "");
    assert!(reaches(&client, "a", 0.0..0.001));
    assert!(client.command(json!({ "command": "seek", "value": 3 })).status >= 400);
    // 01:01:30:00 at 25 frames a second.
    let pieces = [0, 0, 14, 1, 1, 0, 1, 2].into_iter().zip(0..).flat_map(|(value, piece)| [0xf1, piece << 4 | value]);
    port.write_all(&Vec::from_iter(pieces)).unwrap();
    eventually(|| reaches(&client, "b", 90.5..100.0));
    eventually(|| client.state()["time"] == client.state()["time"]);
    port.write_all(&[0xf0, 0x7f, 0x7f, 1, 1, 0x21, 0, 20, 5, 0xf7]).unwrap();
    eventually(|| reaches(&client, "a", 20.199..20.201));
    show.interrupt();
}

#[test]
fn a_show_chases_linear_timecode_from_a_sound_input() {
    let folder = folder();
    let folder = folder.path();
    // 01:02:00:00 and the 24 frames after it, with 12 samples to half a bit.
    let word = |frame: u128| (frame % 10) | ((frame / 10) << 8) | 2 << 32 | 1 << 48 | 0xbffc << 64;
    let changes = (0..25).map(word).flat_map(|word| (0..80).flat_map(move |bit| [1, (word >> bit & 1) as u8]));
    let levels = changes.scan(0, |side, change| {
        *side ^= change;
        Some([80 + 96 * *side; 12])
    });
    std::fs::write(folder.join("code.raw"), Vec::from_iter(levels.flatten())).unwrap();
    ffmpeg(folder, "-f u8 -ar 48000 -i code.raw code.wav");
    let _server = SoundServer::start(folder);
    let (show, client) = start(folder, TIMED, "--timecode ltc:hall.monitor");
    let _player = Running::start(&mut framefan(folder, "show code.wav --windows 0 --web 127.0.0.1:0"));
    eventually(|| reaches(&client, "b", 120.0..121.1));
    show.interrupt();
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    let folder = folder();
    for (line, words) in [
        ("midi = [{ note = 200, fires = 'next' }]", "0 to 127"),
        ("midi = [{ note = 1, fires = 'nxet' }]", "nxet"),
        ("midi = [{ note = 1, channel = 0, set = 'x' }]", "1 to 16"),
        ("timecode = 'smpte'", "ltc:NAME"),
        ("timecode_start = '1h'", "01:00:00"),
        ("cues = [{ osc = [{ to = 'desk', address = '/a' }] }]", "IP address"),
    ] {
        std::fs::write(folder.path().join("show.toml"), format!("version = 2\n{CLIPS}\n{line}")).unwrap();
        let printed = run(folder.path(), "check show.toml", 1);
        assert!(printed.contains(words) && printed.contains("show.toml:3"), "{printed}");
    }
}
