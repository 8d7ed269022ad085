//! Connections and shared memory, as each system has them.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub(super) use crate::gpu::external::Handle;
#[cfg(unix)]
pub(super) use unix::*;
#[cfg(windows)]
pub(super) use windows::*;

use std::io::{self, Read};

const LONGEST_MESSAGE: usize = 16 << 10;

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

fn read_message(length: [u8; 4], from: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = u32::from_le_bytes(length) as usize;
    if length > LONGEST_MESSAGE {
        return Err(damaged(format!("a message of {length} bytes is past the limit of {LONGEST_MESSAGE}")));
    }
    let mut message = vec![0; length];
    from.read_exact(&mut message)?;
    Ok(message)
}

fn cut_short() -> io::Error {
    damaged("its shared memory is cut short")
}

/// The peer is there, but what it sends cannot be used.
pub(super) fn damaged(cause: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.into())
}
