//! The first channel of a microphone or a line input.

use crate::{base::spawn, media::ffmpeg::ChildProcess};
use framefan::{Result, Sound};
use parking_lot::Mutex;
use std::{
    io::Read,
    sync::{Arc, Weak},
    time::Duration,
};

const RETRY_AFTER: Duration = Duration::from_secs(1);
const PIECE: usize = 256;

/// It keeps its device open until it is dropped.
pub(crate) struct Capture(Arc<Mutex<Option<String>>>);

impl Capture {
    /// `name` is as in `framefan list`, or `default`. `take` is called on another thread, with samples at [`Sound::RATE`].
    pub(crate) fn start(name: &str, mut take: impl FnMut(&[f32]) + Send + 'static) -> Result<Self> {
        let failure = Arc::new(Mutex::new(None));
        let (shared, name) = (Arc::downgrade(&failure), name.to_owned());
        spawn("framefan-capture", move || {
            while shared.strong_count() > 0 {
                let cause = listen(&name, &shared, &mut take).err().unwrap_or_else(|| "it has gone".to_owned());
                let cause = || format!("the sound device '{name:.200}' cannot be captured: {cause}");
                shared.upgrade().inspect(|failure| _ = failure.lock().get_or_insert_with(cause));
                std::thread::sleep(RETRY_AFTER);
            }
        })?;
        Ok(Self(failure))
    }

    pub(crate) fn failure(&self) -> Option<String> {
        self.0.lock().clone()
    }
}

fn listen(name: &str, failure: &Weak<Mutex<Option<String>>>, take: &mut impl FnMut(&[f32])) -> Result<(), String> {
    let mut command = ChildProcess::command("ffmpeg");
    command.args(["-probesize", "32", "-analyzeduration", "0"]);
    match std::env::consts::OS {
        "windows" => command.args(["-f", "dshow", "-audio_buffer_size", "20", "-i", &format!("audio={name}")]),
        "macos" => command.args(["-f", "avfoundation", "-i", &format!(":{name}")]),
        _ => command.args(["-f", "pulse", "-fragment_size", "1024", "-i", name]),
    };
    command.args([
        "-af",
        "pan=mono|c0=c0",
        "-ar",
        &Sound::RATE.to_string(),
        "-flush_packets",
        "1",
        "-f",
        "f32le",
        "pipe:1",
    ]);
    let mut process = ChildProcess::start(command, drop)?;
    let (mut pipe, mut bytes) = (process.take_stdout(), [[0; 4]; PIECE]);
    while pipe.read_exact(bytes.as_flattened_mut()).is_ok() {
        let Some(failure) = failure.upgrade() else { return Ok(()) };
        *failure.lock() = None;
        take(&bytes.map(f32::from_le_bytes));
    }
    process.finish()
}
