//! MIDI and timecode, as ways to run a show.

mod chase;
#[cfg_attr(target_os = "linux", path = "raw_midi.rs")]
#[cfg_attr(not(target_os = "linux"), path = "system_midi.rs")]
mod device;
mod midi;

use crate::{
    base::{
        spawn,
        timecode::{LinearReader, parse_source, parse_start},
    },
    media::Capture,
    timeline::ShowFile,
};
use chase::Chase;
use framefan::{Engine, Error, ErrorKind, HealthEntry, Result, Subject};
use midi::MidiReader;
use std::{
    sync::{
        Arc,
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(100);
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// The names of the MIDI devices that can be listened to.
pub fn midi_inputs() -> Vec<String> {
    device::names()
}

/// The MIDI device and the timecode that a show listens to. What is given here comes before a show file's own.
#[derive(Clone, Default)]
pub struct Controls {
    show_file: Option<ShowFile>,
    midi: Option<String>,
    timecode: Option<String>,
    timecode_start: Option<String>,
}

/// [`Controls`] that are listened to, until this is dropped.
#[derive(Debug)]
pub struct RunningControls(Sender<Event>);

enum Event {
    Midi(Vec<u8>),
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux tells"))]
    MidiFailed(String),
    Timecode(Duration),
    Stop,
}

impl Controls {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The file whose `[[midi]]` says what notes and controllers do. Its saves are followed.
    pub fn show_file(self, show_file: impl Into<Option<ShowFile>>) -> Self {
        Self { show_file: show_file.into(), ..self }
    }

    /// A part of a name in [`midi_inputs`]. The default is the first, if one is needed.
    pub fn midi(self, name: impl Into<Option<String>>) -> Self {
        Self { midi: name.into(), ..self }
    }

    /// Has the show's time chase `midi`, `ltc` from the default sound input, or `ltc:NAME`.
    pub fn timecode(self, source: impl Into<Option<String>>) -> Self {
        Self { timecode: source.into(), ..self }
    }

    /// The timecode at which the show starts, such as `01:00:00`.
    pub fn timecode_start(self, start: impl Into<Option<String>>) -> Self {
        Self { timecode_start: start.into(), ..self }
    }

    /// A device that is missing is a warning in the engine's health, and is taken when it comes.
    pub fn start(self, engine: &Arc<Engine>) -> Result<RunningControls> {
        let invalid = |message: String| Error::new(ErrorKind::Invalid, message);
        let [midi, timecode, start] = self.show_file.as_ref().map(ShowFile::controls).unwrap_or_default();
        let start =
            self.timecode_start.or(start).map_or(Ok(Duration::ZERO), |text| parse_start(&text)).map_err(invalid)?;
        let timecode = self.timecode.or(timecode);
        let linear = timecode.as_deref().map(parse_source).transpose().map_err(invalid)?;
        let mut chase = linear.is_some().then(|| Chase::new(engine, start)).transpose()?;
        let (events, arrivals) = channel();
        let running = RunningControls(events.clone());
        if self.show_file.is_none() && chase.is_none() {
            return Ok(running);
        }
        let (times, mut decoder) = (events.clone(), LinearReader::default());
        let decode = move |samples: &[f32]| {
            samples
                .iter()
                .filter_map(|&sample| decoder.read(sample))
                .for_each(|time| _ = times.send(Event::Timecode(time)))
        };
        let capture = linear.flatten().map(|name| Capture::start(name, decode)).transpose()?;
        let chases_midi = linear == Some(None);
        let (name, show_file) = (self.midi.or(midi).unwrap_or_default(), self.show_file);
        let (reporter, engine) = (engine.reporter(), Arc::downgrade(engine));
        let (mut reader, mut port, mut failure) = (MidiReader::default(), None, None::<(String, Instant)>);
        let listen = move || loop {
            let is_wanted = chases_midi || show_file.as_ref().is_some_and(|file| !file.midi().is_empty());
            if is_wanted && port.is_none() && failure.as_ref().is_none_or(|(_, at)| at.elapsed() > RETRY_AFTER) {
                let opened = device::open(&name, events.clone());
                failure = opened.as_ref().err().map(|cause| (cause.clone(), Instant::now()));
                port = opened.ok();
            }
            let event = arrivals.recv_timeout(POLL);
            let Some(engine) = engine.upgrade() else { return };
            match event {
                Ok(Event::Midi(bytes)) => {
                    let times = reader.read(&bytes, &engine, show_file.as_ref());
                    chase
                        .iter_mut()
                        .filter(|_| chases_midi)
                        .zip(times)
                        .for_each(|(chase, (time, runs))| chase.hear(&engine, time, runs));
                }
                Ok(Event::MidiFailed(cause)) => (port, failure) = (None, Some((cause, Instant::now()))),
                Ok(Event::Timecode(time)) => chase.iter_mut().for_each(|chase| chase.hear(&engine, time, true)),
                Ok(Event::Stop) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            chase.iter_mut().for_each(|chase| chase.watch(&engine));
            port.take_if(|port| !port.is_there());
            let lack = failure.as_ref().filter(|_| is_wanted).map(|(cause, _)| format!("there is no MIDI: {cause}"));
            let problems = [("MIDI", lack), ("timecode", capture.as_ref().and_then(Capture::failure))];
            let open = problems.into_iter().filter(|(_, cause)| cause.is_some());
            reporter.set(open.map(|(name, cause)| HealthEntry::new(Subject::Source, name).warning(cause)).collect());
        };
        spawn("framefan-controls", listen).map(|_| running)
    }
}

impl Drop for RunningControls {
    fn drop(&mut self) {
        self.0.send(Event::Stop).ok();
    }
}

fn choose<T>(devices: Vec<(String, T)>, name: &str) -> std::result::Result<T, String> {
    let found = devices.into_iter().find(|(own, _)| own.to_lowercase().contains(&name.to_lowercase()));
    found.map(|(_, device)| device).ok_or_else(|| match name {
        "" => "no device is connected".to_owned(),
        _ => format!("there is no device '{name:.200}'; `framefan list` has their names"),
    })
}
