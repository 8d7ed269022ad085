use crate::base::{WholeFile, spawn};
use framefan::{AnySource, Command, Engine, Error, ErrorKind, HealthEntry, Navigation, Result, State, Subject};
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    thread::JoinHandle,
    time::Duration,
};

const VERSION: u32 = 1;
const LARGEST_FILE: u64 = 16 << 20;
const POLL: Duration = Duration::from_millis(500);

/// Lets a show go on after a restart or a power cut: in its clip, with its standby cue, what had been set, and its blackout.
///
/// [`restore`](Self::restore) the source, start the engine with it, and then [`keep`](Self::keep) the file up to date.
#[derive(Debug)]
pub struct Resume {
    path: PathBuf,
    saved: Saved,
    writer: Option<(Sender<()>, JoinHandle<()>)>,
}

/// Fields may be added within a version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    /// The version, under a name that tells the file from others.
    framefan_resume: u32,
    clip: Option<String>,
    cue: Option<String>,
    standby: Option<String>,
    /// As text for `set`.
    state: BTreeMap<String, String>,
    blackout: bool,
}

impl Resume {
    /// Reads the file, if it is there, and takes `source` back to where that says. What the show no longer has is left out.
    /// It fails if the file is another kind of file, which would be lost.
    pub fn restore(path: impl AsRef<Path>, source: &mut AnySource) -> Result<Self> {
        let path = path.as_ref();
        let fail =
            |cause: &str| Error::new(ErrorKind::Invalid, format!("cannot resume from {}: {cause}", path.display()));
        let saved = match path.metadata() {
            Ok(found) if !found.is_file() || found.len() > LARGEST_FILE => {
                return Err(fail("it is not a plain file of 16 MiB or less"));
            }
            Ok(found) if found.len() > 0 => {
                let text = std::fs::read_to_string(path).map_err(|cause| fail(&cause.to_string()))?;
                let saved = serde_json::from_str(text.trim_start_matches('\u{feff}'))
                    .ok()
                    .filter(|saved: &Saved| saved.framefan_resume > 0);
                saved.ok_or_else(|| fail("it is another kind of file. Name a new one"))?
            }
            _ => Saved::default(),
        };
        if saved.framefan_resume > VERSION {
            return Err(fail("it needs a newer Framefan"));
        }
        WholeFile::create(path)?;
        if let Some(cue) = saved.cue.clone() {
            source.navigate(&Navigation::After(cue), Duration::ZERO, Default::default())?;
        }
        let places = saved.clip.iter().map(Command::go).chain(saved.standby.iter().map(Command::standby));
        for command in places.chain(saved.state.iter().map(|(name, value)| Command::set(name, value))) {
            source
                .send(&command, Duration::ZERO)
                .unwrap_or_else(|error| tracing::warn!("resuming leaves something out: {error}"));
        }
        Ok(Self { path: path.to_owned(), saved, writer: None })
    }

    /// Restores the blackout, and from now on writes each change within half a second, until this is dropped.
    pub fn keep(mut self, engine: &Arc<Engine>) -> Result<Self> {
        if self.saved.blackout {
            engine.send(Command::blackout(true))?;
        }
        let (reporter, engine, path, mut known) =
            (engine.reporter(), Arc::downgrade(engine), self.path.clone(), self.saved.clone());
        let (stop, stopped) = channel();
        let write = move || loop {
            let is_last = stopped.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout);
            let Some(now) = engine.upgrade().map(|engine| Saved::of(&engine.state())) else { return };
            if now != known {
                let text = serde_json::to_string_pretty(&now).unwrap_or_default() + "\n";
                let failure = WholeFile::create(&path).and_then(|file| file.write(text)).map(|()| known = now).err();
                reporter.set(vec![HealthEntry::new(Subject::Output, "resume file").warning(failure)]);
            }
            if is_last {
                return;
            }
        };
        self.writer = Some((stop, spawn("framefan-resume", write)?));
        Ok(self)
    }
}

impl Saved {
    fn of(state: &State) -> Self {
        let text = |value: &[f64]| value.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        let set = state.parameters.iter().filter(|parameter| parameter.is_set && !parameter.is_event);
        // A playlist's items are not the clips of a graph.
        let timeline = state.timeline.as_ref().filter(|timeline| !timeline.graph.clips.is_empty());
        Self {
            framefan_resume: VERSION,
            clip: timeline.map(|timeline| timeline.clip.clone()),
            cue: timeline.and_then(|timeline| timeline.cue.clone()),
            // One that waits has yet to fire.
            standby: timeline.and_then(|timeline| {
                let waiting = timeline.waiting.iter().find(|cue| !timeline.graph.cues.contains(cue));
                waiting.or(timeline.standby.as_ref()).cloned()
            }),
            state: set.map(|own| (own.name.clone(), own.text.clone().unwrap_or_else(|| text(&own.value)))).collect(),
            blackout: state.blackout,
        }
    }
}

impl Drop for Resume {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.writer.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
