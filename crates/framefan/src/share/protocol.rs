//! The messages between a receiver and a sender: JSON, with handles attached.

use super::{
    SenderInfo, Transport,
    os::{Handle, Stream, damaged},
};
use crate::core::Size;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{io, time::Duration};

pub(super) const VERSION: u32 = 1;
/// A sender with no new frame answers after this long, to show that it lives.
pub(super) const HEARTBEAT: Duration = Duration::from_millis(200);
pub(super) const COLOUR: &str = "srgb";
pub(super) const ALPHA: &str = "premultiplied";

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Request {
    Hello {
        version: u32,
        gpu: Option<String>,
    },
    /// Lets go of the last frame and asks for a newer one, or `again` for the newest.
    Next {
        view: Option<Size>,
        #[serde(default)]
        again: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Reply {
    Welcome(Welcome),
    Refused {
        reason: String,
    },
    /// Comes with the memory and, on the `gpu` transport, three textures. A frame follows.
    Pool,
    /// May come with a fence.
    Frame(FrameNote),
    Idle,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Welcome {
    pub version: u32,
    pub name: String,
    pub process: u32,
    pub canvas: Size,
    pub rate: String,
    pub receivers: usize,
    pub offered: Transport,
    pub transport: Transport,
    /// Why the transport is not `gpu`, if it could have been.
    pub fallback: Option<String>,
}

/// Times are nanoseconds of the system's monotonic clock.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FrameNote {
    pub number: u64,
    pub slot: usize,
    pub sequence: u64,
    pub display_at: u64,
    pub written_at: u64,
    pub size: Size,
    pub colour: String,
    pub alpha: String,
}

impl Welcome {
    pub(super) fn info(self) -> Option<SenderInfo> {
        Some(SenderInfo {
            name: self.name.replace(char::is_control, " "),
            size: self.canvas.within(Size::MAX_SIDE).ok()?,
            rate: self.rate.parse().ok()?,
            transport: self.offered,
            process: self.process,
            receivers: self.receivers,
        })
    }
}

pub(super) fn send(stream: &mut Stream, message: &impl Serialize, handles: &[&Handle]) -> io::Result<()> {
    stream.send(&serde_json::to_vec(message)?, handles)
}

pub(super) fn receive<T: DeserializeOwned>(stream: &mut Stream) -> io::Result<(T, Vec<Handle>)> {
    let (bytes, handles) = stream.receive()?;
    Ok((serde_json::from_slice(&bytes).map_err(|cause| damaged(format!("a message is damaged ({cause})")))?, handles))
}

pub(super) fn check_version(version: u32) -> io::Result<()> {
    match version {
        VERSION => Ok(()),
        _ => Err(damaged(format!(
            "it uses version {version} of the protocol, and this Framefan knows {VERSION}. Update it"
        ))),
    }
}
