//! MIDI on Linux, from ALSA's raw devices.

use super::{Event, choose};
use crate::base::spawn;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::{
    fs::File,
    io::{ErrorKind, Read},
    os::unix::fs::{FileTypeExt, OpenOptionsExt},
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    time::Duration,
};

const WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Its thread reads for as long as this is there.
pub(super) struct Port(Arc<()>);

impl Port {
    pub(super) fn is_there(&mut self) -> bool {
        Arc::weak_count(&self.0) > 0
    }
}

fn all() -> Vec<(String, PathBuf)> {
    let describe = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (card, device) = name.strip_prefix("midiC")?.split_once('D')?;
        let about = std::fs::read_to_string(format!("/proc/asound/card{card}/midi{device}")).unwrap_or_default();
        Some((format!("{} ({name})", about.lines().next().unwrap_or_default()), entry.path()))
    };
    let mut all: Vec<_> = std::fs::read_dir("/dev/snd").into_iter().flatten().flatten().filter_map(describe).collect();
    all.sort_by(|a, b| a.1.cmp(&b.1));
    all
}

pub(super) fn names() -> Vec<String> {
    all().into_iter().map(|(name, _)| name).collect()
}

/// A name with a slash is the path of a device or a named pipe.
pub(super) fn open(name: &str, events: Sender<Event>) -> Result<Port, String> {
    let path = if name.contains('/') { name.into() } else { choose(all(), name)? };
    let fail = move |path: &PathBuf, cause: std::io::Error| format!("{} cannot be read: {cause}", path.display());
    let mut file =
        File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&path).map_err(|cause| fail(&path, cause))?;
    if !file.metadata().is_ok_and(|found| found.file_type().is_char_device() || found.file_type().is_fifo()) {
        return Err(format!("{} is no device", path.display()));
    }
    let port = Port(Arc::new(()));
    let wanted = Arc::downgrade(&port.0);
    let read = move || {
        let mut bytes = [0; 256];
        while wanted.strong_count() > 0 {
            poll(&mut [PollFd::new(&file, PollFlags::IN)], Some(&WAIT)).ok();
            match file.read(&mut bytes) {
                // A pipe that has no writer.
                Ok(0) => std::thread::sleep(Duration::from_millis(10)),
                Ok(count) => drop(events.send(Event::Midi(bytes[..count].to_vec()))),
                Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(cause) => return events.send(Event::MidiFailed(fail(&path, cause))).unwrap_or(()),
            }
        }
    };
    spawn("framefan-midi", read).map(|_| port).map_err(|error| error.to_string())
}
