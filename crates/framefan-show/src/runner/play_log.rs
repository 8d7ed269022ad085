use crate::base::{spawn, without_secrets};
use framefan::{Engine, Error, ErrorKind, HealthEntry, OnAir, Result, Subject};
use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::mpsc::{Sender, TryRecvError, channel},
    thread::JoinHandle,
    time::{Duration, SystemTime},
};

const HEADER: &str = "start,end,seconds,clip,state";
const POLL: Duration = Duration::from_millis(50);

/// Adds a line to a CSV file for each thing that has been on air. Dropping it writes the last.
#[derive(Debug)]
pub struct PlayLog(Option<(Sender<()>, JoinHandle<()>)>);

impl PlayLog {
    /// `source` names what has no clips. A file that is there is added to, if it is a play log.
    pub fn start(engine: &Engine, path: impl AsRef<Path>, source: &str) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let explain = move |cause: io::Error| format!("cannot write the play log {name}: {cause}");
        let mut file = open(path.as_ref()).map_err(|cause| Error::new(ErrorKind::System, explain(cause)))?;
        let changes = engine.on_air();
        let reporter = engine.reporter();
        let source = without_secrets(source);
        let (stop, stopped) = channel();
        let write = move || {
            let mut playing: Option<OnAir> = None;
            // Kept while the disk is full.
            let mut unwritten = Vec::new();
            loop {
                let is_last = stopped.try_recv() != Err(TryRecvError::Empty);
                let mut add = |ended: Option<OnAir>, end| {
                    unwritten.extend(ended.iter().flat_map(|ended| line(ended, end, &source)))
                };
                for next in changes.try_iter() {
                    let end = next.since;
                    add(playing.replace(next), end);
                }
                add(playing.take_if(|_| is_last), SystemTime::now());
                if !unwritten.is_empty() {
                    let failure = file.write(&unwritten).map(|count| drop(unwritten.drain(..count))).err();
                    reporter.set(vec![HealthEntry::new(Subject::Output, "play log").warning(failure.map(&explain))]);
                }
                if is_last {
                    return;
                }
                stopped.recv_timeout(POLL).ok();
            }
        };
        Ok(Self(Some((stop, spawn("framefan-playlog", write)?))))
    }
}

impl Drop for PlayLog {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is a folder or a device"));
    }
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    let mut start = Vec::new();
    (&file).take(64).read_to_end(&mut start)?;
    if start.is_empty() {
        // The mark has spreadsheets read it as UTF-8.
        return file.write_all(format!("\u{feff}{HEADER}\n").as_bytes()).map(|()| file);
    }
    if !String::from_utf8_lossy(&start).trim_start_matches('\u{feff}').starts_with(HEADER) {
        return Err(io::Error::other("it holds something else. Choose another name"));
    }
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last))?;
    file.write_all(if last == *b"\n" { b"" } else { b"\n" }).map(|()| file)
}

fn line(on_air: &OnAir, end: SystemTime, source: &str) -> Vec<u8> {
    let local = |time| {
        jiff::Zoned::try_from(time)
            .map(|time| time.strftime("%Y-%m-%dT%H:%M:%S%.3f%:z").to_string())
            .unwrap_or_default()
    };
    let seconds = format!("{:.3}", end.duration_since(on_air.since).unwrap_or_default().as_secs_f64());
    let name = on_air.clip.as_deref().unwrap_or(source);
    // A spreadsheet would take these for a formula.
    let name = if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.to_owned() };
    let states = [(on_air.is_black, "black"), (on_air.is_failing, "failed"), (on_air.is_held, "held")];
    let state = states.into_iter().find_map(|(applies, state)| applies.then_some(state)).unwrap_or("played");
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record([&local(on_air.since), &local(end), &seconds, &name, state]).ok();
    writer.into_inner().unwrap_or_default()
}
