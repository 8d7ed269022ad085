//! Frames between processes of one user on one machine.
//!
//! [`Output::share`](crate::Output::share) sends, a [`Receiver`] is a source, and [`senders`]
//! lists who is sending. `docs/sharing-protocol.md` describes what goes between them.

mod directory;
mod hub;
mod os;
mod pool;
mod protocol;
mod receiver;
mod sender;
mod session;
mod slots;
mod subscription;

pub(crate) use sender::Sender;
pub use {crate::source::Timing, directory::check_name, receiver::Receiver};

use crate::core::{Error, ErrorKind, Rate, Result, Size, spawn};
use protocol::{Reply, Request};
use serde::{Deserialize, Serialize};
use std::{fmt, path::PathBuf, str::FromStr, time::Duration};

/// How long a sender gets to describe itself. Only a stopped one needs longer.
const INTRODUCTION: Duration = Duration::from_millis(500);

/// How pixels get from a sender to its receivers. It parses from, and displays as, its name in
/// lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Transport {
    /// [`Gpu`](Self::Gpu) for receivers on the same hardware adapter, else [`Shm`](Self::Shm).
    #[default]
    Auto,
    /// Shared textures. A receiver that cannot use them gets shared memory, and logs why.
    Gpu,
    /// Shared memory, at full size.
    Shm,
    /// Shared memory, shrunk to the largest size that a receiver displays.
    Thumbnail,
}

/// A live sender.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SenderInfo {
    /// The name to receive it by.
    pub name: String,
    /// Its canvas.
    pub size: Size,
    /// The rate that it aims for.
    pub rate: Rate,
    /// The transport that it was started with.
    pub transport: Transport,
    /// Its process id.
    pub process: u32,
    /// How many receivers it has.
    pub receivers: usize,
}

/// This user's live senders, by name. It also clears away the files of dead ones.
pub fn senders() -> Result<Vec<SenderInfo>> {
    let mut senders = introductions(directory::live_addresses()?);
    senders.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(senders)
}

/// Asks all at once, and leaves out those that do not answer in time.
fn introductions(addresses: Vec<PathBuf>) -> Vec<SenderInfo> {
    let (answers, inbox) = std::sync::mpsc::channel();
    for (address, answers) in addresses.into_iter().zip(std::iter::repeat(answers)) {
        let ask = move || {
            let mut stream = os::Stream::connect(&address).ok()?;
            protocol::send(&mut stream, &Request::Hello { version: protocol::VERSION, gpu: None }, &[]).ok()?;
            let (Reply::Welcome(welcome), _) = protocol::receive(&mut stream).ok()? else { return None };
            answers.send(welcome.info()?).ok()
        };
        spawn("framefan-ask", ask).ok();
    }
    std::iter::from_fn(|| inbox.recv_timeout(INTRODUCTION).ok()).collect()
}

fn failure(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Sharing, cause)
}

const TRANSPORTS: [(Transport, &str); 4] =
    [(Transport::Auto, "auto"), (Transport::Gpu, "gpu"), (Transport::Shm, "shm"), (Transport::Thumbnail, "thumbnail")];

impl FromStr for Transport {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = TRANSPORTS.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        let unknown = || Error::invalid(format!("'{text}' is not a transport; choose auto, gpu, shm or thumbnail"));
        found.map(|(transport, _)| transport).ok_or_else(unknown)
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        TRANSPORTS.iter().filter(|(transport, _)| transport == self).try_for_each(|(_, name)| name.fmt(f))
    }
}
