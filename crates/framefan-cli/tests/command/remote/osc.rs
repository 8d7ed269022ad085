use super::*;
use framefan::Settings;
use framefan_web::Remote;
use rosc::{OscBundle, OscMessage, OscPacket, OscType};
use std::{net::UdpSocket, time::SystemTime};

fn message(address: &str, args: Vec<OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.to_owned(), args })
}

fn bundle(at: SystemTime, packet: OscPacket) -> OscPacket {
    OscPacket::Bundle(OscBundle { timetag: at.try_into().unwrap(), content: vec![packet] })
}

fn encode(packet: &OscPacket) -> Vec<u8> {
    rosc::encoder::encode(packet).unwrap()
}

fn send(served: &Served, datagram: &[u8]) {
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(datagram, served.server.osc_address().unwrap()).unwrap();
}

#[test]
fn a_value_and_a_cue_reach_the_next_frame() {
    let served = Served::start();
    send(&served, &encode(&message("/framefan/cue/go", vec![])));
    send(&served, &encode(&message("/framefan/set/level", vec![OscType::Float(12.5)])));
    eventually(|| served.client.metric("osc_accepted_total") == 2.0);
    assert_eq!(served.next_level(), 12.5);
    assert_eq!(served.record().cues[0].0, "go");
}

#[test]
fn engines_under_one_epoch_take_a_timed_cue_at_the_same_show_time() {
    let epoch = SystemTime::now() - Duration::from_secs(3600);
    let machines = [(); 2].map(|()| Served::with(Remote::new(), Settings::new().epoch(epoch)));
    let at = SystemTime::now() + Duration::from_secs(3);
    for served in &machines {
        send(served, &encode(&bundle(at, message("/framefan/cue/go", vec![]))));
        // The packets do not arrive together.
        std::thread::sleep(Duration::from_millis(200));
    }
    let due = at.duration_since(epoch).unwrap();
    for served in &machines {
        eventually(|| served.record().steps.last().is_some_and(|&(_, _, cues)| cues == 1));
        // The engine reads two clocks one after the other, and its show time follows them smoothly.
        let record = served.record();
        let slack = Duration::from_millis(4);
        assert!(record.cues[0].1.abs_diff(due) < slack, "{:?} for {due:?}", record.cues);
        for &(time, _, cues) in record.steps.iter().filter(|(time, ..)| time.abs_diff(due) > slack) {
            assert_eq!(cues == 1, time > due, "{time:?} for {due:?}");
        }
    }
}

#[test]
fn malformed_packets_are_refused_and_the_operator_is_told() {
    let served = Served::start();
    let set = || message("/framefan/set/level", vec![OscType::Int(9)]);
    let refused = [
        encode(&message("/framefan/cue/stop", vec![])),
        Vec::new(),
        vec![0xff; 60_000],
        encode(&set()).split_last_chunk::<2>().unwrap().0.to_vec(),
        encode(&(0..9).fold(set(), |inner, _| bundle(SystemTime::now(), inner))),
        encode(&bundle(SystemTime::now() + Duration::from_secs(25 * 3600), set())),
        encode(&message("/framefan/set/level", vec![OscType::Float(f32::INFINITY)])),
    ];
    for (count, datagram) in (1..).zip(refused) {
        send(&served, &datagram);
        eventually(|| served.client.metric("osc_refused_total") == f64::from(count));
    }
    assert!(served.client.state()["errors"][0]["message"].as_str().unwrap().contains("no cue 'stop'"));
    assert_eq!(served.next_level(), 0.0);
    send(&served, &encode(&set()));
    eventually(|| served.record().level == 9.0);
}
