//! Peers written from `docs/sharing-protocol.md` alone, some of them faulty.

use super::{sharing::send, *};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use rustix::{
    fs::{MemfdFlags, SealFlags},
    net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags},
};
use serde_json::{Value, json};
use std::{
    fs::File,
    io::{IoSlice, Read, Write},
    os::{
        fd::AsFd,
        unix::{
            fs::DirBuilderExt,
            net::{UnixListener, UnixStream},
        },
    },
};

/// The FNV-1a hash of "a".
const ADDRESS: &str = "senders/af63dc4c8601ec8c.address";

fn say(stream: &UnixStream, message: &Value, file: Option<&File>) {
    let text = message.to_string();
    let files = Vec::from_iter(file.map(File::as_fd));
    let mut space = [std::mem::MaybeUninit::uninit(); 64];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&files));
    let length = (text.len() as u32).to_le_bytes();
    rustix::net::sendmsg(
        stream,
        &[IoSlice::new(&length), IoSlice::new(text.as_bytes())],
        &mut attached,
        SendFlags::NOSIGNAL,
    )
    .ok();
}

fn hear(mut stream: &UnixStream) -> Option<Value> {
    let mut length = [0; 4];
    stream.read_exact(&mut length).ok()?;
    serde_json::from_reader(stream.take(u32::from_le_bytes(length).into())).ok()
}

struct Mock {
    welcome: Value,
    frame: Value,
    memory: Vec<u8>,
    sealed: bool,
}

/// Renders from a sender of one orange pixel, after `spoil` has had its way with it.
fn receive_from_mock(spoil: impl FnOnce(&mut Mock), statuses: &[i32]) -> (String, tempfile::TempDir) {
    let size = json!({"width": 1, "height": 1});
    let folder = folder();
    let mut mock = Mock {
        welcome: json!({"type": "welcome", "version": 1, "name": "a", "process": 1, "canvas": size, "rate": "60", "receivers": 0, "offered": "shm", "transport": "shm", "added_later": 1}),
        frame: json!({"type": "frame", "number": 1, "slot": 2, "sequence": 2, "display_at": u64::MAX, "written_at": 0, "size": size, "colour": "srgb", "alpha": "premultiplied"}),
        memory: vec![0; 4096 + 12],
        sealed: true,
    };
    mock.memory[..20].copy_from_slice(b"FRAMEFAN\x01\0\0\0\x01\0\0\0\x01\0\0\0");
    mock.memory[192] = 2;
    mock.memory[4104..].copy_from_slice(&[0, 128, 255, 255]);
    spoil(&mut mock);

    let mut file =
        File::from(rustix::fs::memfd_create("mock", MemfdFlags::ALLOW_SEALING | MemfdFlags::CLOEXEC).unwrap());
    file.write_all(&mock.memory).unwrap();
    rustix::fs::fcntl_add_seals(&file, if mock.sealed { SealFlags::SHRINK } else { SealFlags::empty() }).unwrap();
    std::fs::DirBuilder::new().mode(0o700).create(folder.path().join("senders")).unwrap();
    let listener = UnixListener::bind(folder.path().join(ADDRESS)).unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            hear(&stream).inspect(|_| say(&stream, &mock.welcome, None));
            hear(&stream).inspect(|_| say(&stream, &json!({"type": "pool"}), Some(&file)));
            say(&stream, &mock.frame, None);
            hear(&stream);
        }
    });
    (Running::start(&mut framefan(folder.path(), "render share:a --out a.png")).ends_with_any(statuses), folder)
}

#[test]
fn a_sender_that_follows_the_document_is_received() {
    let (_, folder) = receive_from_mock(|_| (), &[0]);
    assert_eq!(image::open(folder.path().join("a.png")).unwrap().into_rgb8().into_raw(), [255, 128, 0]);
}

#[test]
fn what_is_damaged_newer_or_cut_short_is_an_error() {
    let refuses = |words: &str, spoil: fn(&mut Mock)| {
        let (printed, _) = receive_from_mock(spoil, &[1]);
        assert!(printed.contains(words), "{words}: {printed}");
    };
    refuses("version 2", |mock| mock.welcome = json!({"type": "hi", "version": 2}));
    refuses("welcome is damaged", |mock| mock.welcome = json!([1, 2]));
    refuses("past the limit", |mock| mock.welcome = json!("x".repeat(20_000)));
    refuses("version 7", |mock| mock.memory[8] = 7);
    refuses("header", |mock| mock.memory[0] = 0);
    refuses("header", |mock| mock.memory[12..20].fill(255));
    refuses("cut short", |mock| mock.memory.truncate(4100));
    refuses("cut short", |mock| mock.memory.clear());
    refuses("not sealed", |mock| mock.sealed = false);
    refuses("does not match", |mock| mock.frame["slot"] = json!(3));
    refuses("not supported", |mock| mock.frame["colour"] = json!("pq"));
}

#[test]
fn a_receiver_on_another_gpu_gets_memory_and_the_reason_and_nonsense_harms_nothing() {
    let folder = folder();
    let sender = send(folder.path(), "clock --canvas 64x8 --name a --transport gpu");
    let connect = || UnixStream::connect(folder.path().join(ADDRESS)).unwrap();
    connect().write_all(&[255; 64]).unwrap();

    let stream = connect();
    say(&stream, &json!({"type": "hello", "version": 9, "gpu": "vulkan:another"}), None);
    let welcome = hear(&stream).unwrap();
    assert!(welcome["transport"] == "shm" && welcome["fallback"].to_string().contains("different GPUs"), "{welcome}");
    eventually(|| {
        say(&stream, &json!({"type": "next", "view": {"width": u32::MAX, "height": 1}}), None);
        hear(&stream).unwrap()["type"] == "pool"
    });
    assert_eq!(hear(&stream).unwrap()["size"], json!({"width": 64, "height": 8}));
    sender.interrupt();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn fuzz_the_sharing_messages(is_frame: bool, field: Index, value: Index) {
        let huge = json!({"width": u32::MAX, "height": u32::MAX});
        let values = json!([null, 0, 2, -1, u64::MAX, 1e300, "", "1/0", "gpu", "thumbnail", [], huge, {"width": 0, "height": 0}]);
        let spoil = |mock: &mut Mock| {
            let fields = if is_frame { &mut mock.frame } else { &mut mock.welcome }.as_object_mut().unwrap();
            let place = field.index(fields.len());
            *fields.values_mut().nth(place).unwrap() = value.get(values.as_array().unwrap()).clone();
        };
        let (printed, folder) = receive_from_mock(spoil, &[0, 1]);
        prop_assert!(printed.contains("error: ") != folder.path().join("a.png").exists(), "{}", printed);
    }
}
