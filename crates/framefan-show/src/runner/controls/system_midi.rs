//! MIDI on Windows and macOS.

use super::{Event, choose};
use midir::{Ignore, MidiInput, MidiInputConnection, MidiInputPort};
use std::{
    sync::mpsc::Sender,
    time::{Duration, Instant},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Port {
    _connection: MidiInputConnection<()>,
    name: String,
    seen_at: Instant,
}

impl Port {
    /// The system does not tell when a device is unplugged.
    pub(super) fn is_there(&mut self) -> bool {
        if self.seen_at.elapsed() < LOOK_EVERY {
            return true;
        }
        self.seen_at = Instant::now();
        names().contains(&self.name)
    }
}

fn all(input: &MidiInput) -> Vec<(String, MidiInputPort)> {
    input.ports().into_iter().filter_map(|port| Some((input.port_name(&port).ok()?, port))).collect()
}

pub(super) fn names() -> Vec<String> {
    MidiInput::new("Framefan").iter().flat_map(all).map(|(name, _)| name).collect()
}

pub(super) fn open(name: &str, events: Sender<Event>) -> Result<Port, String> {
    let mut input = MidiInput::new("Framefan").map_err(|cause| cause.to_string())?;
    input.ignore(Ignore::ActiveSense);
    let port = choose(all(&input), name)?;
    let name = input.port_name(&port).map_err(|cause| cause.to_string())?;
    let take = move |_, bytes: &[u8], (): &mut ()| events.send(Event::Midi(bytes.to_vec())).unwrap_or(());
    let connection = input.connect(&port, "Framefan", take, ()).map_err(|cause| cause.to_string())?;
    Ok(Port { _connection: connection, name, seen_at: Instant::now() })
}
