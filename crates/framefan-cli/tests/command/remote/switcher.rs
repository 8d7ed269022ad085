//! A served source that keeps a record of what reached it, and when.

use super::*;
use framefan::{
    Engine, Error, ErrorKind, Gpu, Output, Parameter, ParameterKind, Picture, Pixels, Result, Settings, Source,
    SourceInfo, Step, Timeline,
};
use framefan_web::{Remote, Server, parse_address};
use std::sync::{Arc, Mutex, MutexGuard};

/// A cue's name, with all that markup and metrics have to escape.
pub(super) const AWKWARD: &str = "<b>\"幕\"\\\n";

#[derive(Default)]
pub(super) struct Record {
    /// The red of its flat picture, from 0 to 255.
    pub level: f64,
    /// Each cue starts the clip of its name.
    pub cues: Vec<(String, Duration)>,
    /// Each step's time, its level, and how many cues had come.
    pub steps: Vec<(Duration, f64, usize)>,
    pub is_broken: bool,
}

struct Switcher(Arc<Mutex<Record>>);

pub(super) struct Served {
    pub server: Server,
    pub client: Client,
    record: Arc<Mutex<Record>>,
}

impl Served {
    pub(super) fn start() -> Self {
        Self::with(Remote::new(), Settings::new())
    }

    pub(super) fn with(remote: Remote, settings: Settings) -> Self {
        let record = Arc::<Mutex<Record>>::default();
        let any_port = parse_address("0").unwrap();
        let engine = Arc::new(Engine::start(&Gpu::open().unwrap(), Switcher(record.clone()), settings).unwrap());
        // The show's time starts with its first output.
        engine.add(Output::callback((0, 0), drop).unlisted()).unwrap();
        let server = remote.web(any_port).osc(any_port).start(&engine).unwrap();
        Self { client: Client(server.web_address().unwrap()), server, record }
    }

    pub(super) fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }

    /// The level of the first frame that the engine begins from now on.
    pub(super) fn next_level(&self) -> f64 {
        // One step may be under way already.
        let next = self.record().steps.len() + 1;
        eventually(|| self.record().steps.len() > next);
        self.record().steps[next].1
    }
}

impl Source for Switcher {
    type Resources = ();

    fn info(&self) -> SourceInfo {
        SourceInfo::new((64, 36))
    }

    fn prepare(&self, _: &Gpu) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<Picture> {
        let mut record = self.0.lock().unwrap();
        if record.is_broken {
            return Err(Error::new(ErrorKind::Source, "the lamp is out"));
        }
        let noted = (step.time(), record.level, record.cues.len());
        record.steps.push(noted);
        Pixels::from_rgba((64, 36), [record.level as u8, 100, 200, 255].repeat(64 * 36)).map(Picture::Pixels)
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![Parameter::new("level", ParameterKind::Number, [self.0.lock().unwrap().level])]
    }

    fn set(&mut self, _: &str, value: &[f64]) {
        self.0.lock().unwrap().level = value[0];
    }

    fn timeline(&self) -> Option<Timeline> {
        let mut timeline = Timeline::default();
        timeline.clip = self.0.lock().unwrap().cues.last().map_or("idle", |(name, _)| name).to_owned();
        Arc::make_mut(&mut timeline.graph).cues = vec!["go".to_owned(), AWKWARD.to_owned()];
        Some(timeline)
    }

    fn cue(&mut self, name: &str, time: Duration) {
        self.0.lock().unwrap().cues.push((name.to_owned(), time));
    }
}
