//! Wraps raw frames and samples in Matroska, so that one pipe takes both to FFmpeg.

use framefan::{Rate, Size, Sound};
use std::{
    io::{self, Write},
    time::Duration,
};

pub(super) const PICTURE: u8 = 1;
pub(super) const SOUND: u8 = 2;

/// An element's id, and its length in eight bytes.
fn head(id: u32, length: u64) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(length | 1 << 56).to_be_bytes()].concat()
}

fn element(id: u32, content: impl AsRef<[u8]>) -> Vec<u8> {
    [&head(id, content.as_ref().len() as u64), content.as_ref()].concat()
}

fn number(id: u32, value: impl Into<u64>) -> Vec<u8> {
    element(id, value.into().to_be_bytes())
}

/// All that comes before the first block. `layout` is the frames' FourCC.
pub(super) fn header(size: Size, rate: Rate, layout: [u8; 4]) -> Vec<u8> {
    const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;
    let track = |own: u8, codec: &str, rest: Vec<u8>| {
        // Its number, its type and its codec.
        element(0xae, [number(0xd7, own), number(0x83, own), element(0x86, codec), rest].concat())
    };
    let video =
        element(0xe0, [number(0xb0, size.width), number(0xba, size.height), element(0x2e_b524, layout)].concat());
    let frame_length = number(0x23_e383, rate.period().as_nanos() as u64);
    let audio = [element(0xb5, f64::from(Sound::RATE).to_be_bytes()), number(0x9f, 2u8), number(0x6264, 32u8)];
    let tracks = [
        track(PICTURE, "V_UNCOMPRESSED", [frame_length, video].concat()),
        track(SOUND, "A_PCM/FLOAT/IEEE", element(0xe1, audio.concat())),
    ];
    let in_microseconds = element(0x1549_a966, number(0x2a_d7b1, 1000u32));
    [
        element(0x1a45_dfa3, element(0x4282, "matroska")),
        head(0x1853_8067, UNKNOWN_LENGTH),
        in_microseconds,
        element(0x1654_ae6b, tracks.concat()),
    ]
    .concat()
}

/// A cluster with one key frame.
pub(super) fn write_block(out: &mut impl Write, track: u8, time: Duration, bytes: &[u8]) -> io::Result<()> {
    let start =
        [number(0xe7, time.as_micros() as u64), head(0xa3, 4 + bytes.len() as u64), vec![0x80 | track, 0, 0, 0x80]]
            .concat();
    out.write_all(&[head(0x1f43_b675, (start.len() + bytes.len()) as u64), start].concat())?;
    out.write_all(bytes)
}
