//! Reads the NUT container that FFmpeg writes to its pipe: raw frames and perhaps sound, with their times.

use std::io::{self, BufRead, Read};

const SIGNATURE: &[u8] = b"nut/multimedia container\0";
const MAIN_HEADER: u64 = 0x4e4d_7a56_1f5f_04ad;
const STREAM_HEADER: u64 = 0x4e53_1140_5bf2_f9db;
const SYNCPOINT: u64 = 0x4e4b_e4ad_eeca_4569;
/// Every start code begins with it, and no frame does.
const START: u8 = b'N';
const LARGEST_HEADER: u64 = 1 << 24;

const CODED_PTS: u64 = 8;
const STREAM_ID: u64 = 16;
const SIZE_MSB: u64 = 32;
const CHECKSUM: u64 = 64;
const RESERVED: u64 = 128;
const HEADER_INDEX: u64 = 1024;
const MATCH_TIME: u64 = 2048;
const CODED_FLAGS: u64 = 4096;

/// What a frame's first byte stands for.
#[derive(Clone, Copy, Default)]
struct FrameCode {
    flags: u64,
    stream: u64,
    pts_delta: i64,
    size_multiplier: u64,
    size: u64,
    reserved: u64,
    prefix: u64,
}

#[derive(Default)]
pub(super) struct NutReader {
    codes: Vec<FrameCode>,
    /// Bytes that small frames leave out at their start. The first is empty.
    prefixes: Vec<Vec<u8>>,
    time_bases: Vec<TimeBase>,
    streams: Vec<Stream>,
}

/// Seconds a tick, as a fraction.
type TimeBase = [u64; 2];

#[derive(Clone, Copy, Default)]
struct Stream {
    time_base: TimeBase,
    pts_bits: u64,
    pts: i64,
}

/// Rounded down.
fn rescale(ticks: i64, from: TimeBase, to: TimeBase) -> i64 {
    let numerator = i128::from(ticks).saturating_mul(from[0].into()).saturating_mul(to[1].into());
    numerator.div_euclid(i128::from(from[1]).saturating_mul(to[0].into()).max(1)) as i64
}

/// A frame, whose bytes are its `prefix` and then the input's next.
pub(super) struct Packet<'a> {
    pub is_sound: bool,
    pub micros: i64,
    pub length: usize,
    pub prefix: &'a [u8],
}

impl NutReader {
    /// Reads up to the next frame's bytes.
    pub(super) fn next(&mut self, input: &mut impl BufRead) -> io::Result<Packet<'_>> {
        if self.codes.is_empty() && bytes::<{ SIGNATURE.len() }>(input)? != SIGNATURE {
            return Err(damaged());
        }
        loop {
            let [first] = bytes(input)?;
            if first != START {
                return self.frame(first, input);
            }
            let kind = bytes::<7>(input)?.into_iter().fold(u64::from(first), |kind, byte| kind << 8 | u64::from(byte));
            let length = Some(unsigned(input)?).filter(|&length| length <= LARGEST_HEADER).ok_or_else(damaged)?;
            if length > 4096 {
                bytes::<4>(input)?;
            }
            let mut content = vec![0; length as usize];
            input.read_exact(&mut content)?;
            let content = &mut &content[..];
            match kind {
                MAIN_HEADER => self.read_main_header(content)?,
                STREAM_HEADER => self.read_stream_header(content)?,
                SYNCPOINT => {
                    let (time, count) = (unsigned(content)?, self.time_bases.len().max(1) as u64);
                    let base = *self.time_bases.get((time % count) as usize).ok_or_else(damaged)?;
                    self.streams
                        .iter_mut()
                        .for_each(|own| own.pts = rescale((time / count).cast_signed(), base, own.time_base));
                }
                _ => {}
            }
        }
    }

    fn read_main_header(&mut self, input: &mut &[u8]) -> io::Result<()> {
        let [version, streams, _distance, time_bases] = numbers(input)?;
        if !matches!([version, streams, time_bases], [3, 1..=2, 1..=2]) {
            return Err(damaged());
        }
        self.time_bases = (0..time_bases).map(|_| numbers(input)).collect::<io::Result<_>>()?;
        self.streams.resize(streams as usize, Stream::default());
        self.codes.clear();
        let mut code = FrameCode { size_multiplier: 1, ..FrameCode::default() };
        while self.codes.len() < 256 {
            let [flags, count] = numbers(input)?;
            let fields = (0..count).map(|_| unsigned(input)).collect::<io::Result<Vec<_>>>()?;
            let field = |index: usize| fields.get(index).copied();
            code = FrameCode {
                flags,
                pts_delta: field(0).map_or(code.pts_delta, signed),
                size_multiplier: field(1).unwrap_or(code.size_multiplier),
                stream: field(2).unwrap_or(code.stream),
                size: field(3).unwrap_or(0),
                reserved: field(4).unwrap_or(0),
                prefix: field(7).unwrap_or(code.prefix),
            };
            for step in 0..field(5).unwrap_or(code.size_multiplier.saturating_sub(code.size)).min(256) {
                self.codes.extend((self.codes.len() == usize::from(START)).then(FrameCode::default));
                self.codes.push(FrameCode { size: code.size.saturating_add(step), ..code });
            }
        }
        self.prefixes = vec![Vec::new()];
        for _ in 0..unsigned(input)? {
            let length = unsigned(input)? as usize;
            self.prefixes.push(input.split_off(..length).ok_or_else(damaged)?.to_vec());
        }
        Ok(())
    }

    fn read_stream_header(&mut self, input: &mut &[u8]) -> io::Result<()> {
        let [id, _class, tag_length] = numbers(input)?;
        input.split_off(..tag_length as usize).ok_or_else(damaged)?;
        let [time_base, pts_bits] = numbers(input)?;
        let stream = self.streams.get_mut(id as usize).ok_or_else(damaged)?;
        stream.time_base = *self.time_bases.get(time_base as usize).ok_or_else(damaged)?;
        stream.pts_bits = pts_bits.min(48);
        Ok(())
    }

    fn frame(&mut self, first: u8, input: &mut impl BufRead) -> io::Result<Packet<'_>> {
        let code = *self.codes.get(usize::from(first)).ok_or_else(damaged)?;
        let flags = code.flags ^ if code.flags & CODED_FLAGS == 0 { 0 } else { unsigned(input)? };
        let mut field = |flag| (flags & flag != 0).then(|| unsigned(input)).transpose();
        let number = field(STREAM_ID)?.unwrap_or(code.stream);
        let stream = self.streams.get_mut(number as usize).ok_or_else(damaged)?;
        let span = 1i64 << stream.pts_bits;
        stream.pts = match field(CODED_PTS)?.map(u64::cast_signed) {
            None => stream.pts.wrapping_add(code.pts_delta),
            Some(whole) if whole >= span => whole - span,
            Some(low_bits) => {
                let least = stream.pts.wrapping_sub((span - 1) / 2);
                least.wrapping_add(low_bits.wrapping_sub(least) & (span - 1))
            }
        };
        let length =
            field(SIZE_MSB)?.unwrap_or(0).saturating_mul(code.size_multiplier).saturating_add(code.size) as usize;
        field(MATCH_TIME)?;
        let prefix = field(HEADER_INDEX)?.unwrap_or(code.prefix);
        for _ in 0..field(RESERVED)?.unwrap_or(code.reserved) {
            unsigned(input)?;
        }
        if flags & CHECKSUM != 0 {
            bytes::<4>(input)?;
        }
        let prefix = self.prefixes.get(if length > 4096 { 0 } else { prefix as usize }).ok_or_else(damaged)?;
        let micros = rescale(stream.pts, stream.time_base, [1, 1_000_000]);
        Ok(Packet { is_sound: number > 0, micros, length, prefix })
    }
}

fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// Seven bits to a byte, with the top bit set on all but the last.
fn unsigned(input: &mut impl Read) -> io::Result<u64> {
    let mut value = 0u64;
    loop {
        let [byte] = bytes(input)?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Ok(value);
        }
    }
}

fn numbers<const N: usize>(input: &mut impl Read) -> io::Result<[u64; N]> {
    let mut numbers = [0; N];
    numbers.iter_mut().try_for_each(|number| unsigned(input).map(|value| *number = value))?;
    Ok(numbers)
}

/// 0, 1, -1, 2, -2 and so on.
fn signed(value: u64) -> i64 {
    let size = value.div_ceil(2).cast_signed();
    if value % 2 == 1 { size } else { size.wrapping_neg() }
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "its frames come in a form that is not understood")
}
