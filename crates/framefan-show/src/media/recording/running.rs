//! The thread that starts and stops a recording as commands say, and starts it again after a failure.

use super::{
    encoder::{Encoder, Format},
    settings::{Codec, Recording, SIDES},
    slots::Slots,
    take::{Pictures, STUCK, Take},
};
use crate::base::{Look, spawn};
use framefan::{
    CanvasId, Engine, ErrorKind, HealthEntry, Output, OutputId, Pixels, Rate, RecorderHandle, Reporter, Result, Size,
    Subject,
};
use framefan_time::Backoff;
use parking_lot::Mutex;
use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::JoinHandle,
    time::Duration,
};

const INTERVAL: Duration = Duration::from_millis(10);
const USUAL_FPS: u32 = 30;
/// The wait before a stream is tried again, and a file, of which each try leaves another.
const RETRY: [(Duration, Duration); 2] =
    [(Duration::from_millis(500), Duration::from_secs(3)), (Duration::from_secs(1), Duration::from_secs(60))];
/// After a failure, it counts as well again once FFmpeg has taken this much.
const PROVEN: Duration = Duration::from_secs(2);
/// The pictures of this span may wait for the encoder, if they fit into so many bytes.
const QUEUE: (f64, usize) = (1.0, 256 << 20);
/// A stream that is this far behind begins anew at the present, and so does a file, which loses that much.
const MOST_LAG: [Duration; 2] = [STUCK, Duration::from_secs(300)];
const WARNED_FOR: Duration = Duration::from_secs(5);

/// A [`Recording`] on an engine. Dropping it completes its file, and waits for that.
pub struct RunningRecording {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    engine: Arc<Engine>,
    recording: Recording,
    handle: RecorderHandle,
    /// What it shows, and its output while it has one.
    view: Mutex<((CanvasId, Look), Option<OutputId>)>,
    is_dropped: AtomicBool,
    /// Of its latest stop.
    failure: Mutex<Option<String>>,
}

impl Recording {
    /// Adds it to an engine's outputs. What goes wrong later is in the engine's health, and is tried again.
    pub fn start(&self, engine: &Arc<Engine>) -> Result<RunningRecording> {
        self.start_with(engine, (CanvasId::MAIN, Look::default()))
    }

    pub(crate) fn start_with(&self, engine: &Arc<Engine>, view: (CanvasId, Look)) -> Result<RunningRecording> {
        self.check().map_err(|(_, cause)| self.error(ErrorKind::Invalid, &cause))?;
        self.place.check_folder().map_err(|cause| self.error(ErrorKind::System, &cause))?;
        let handle = engine.add_recorder(&self.name, self.is_stream(), !self.is_armed)?;
        let view = Mutex::new((view, None));
        let shared = Arc::new(Shared {
            engine: engine.clone(),
            recording: self.clone(),
            handle,
            view,
            is_dropped: false.into(),
            failure: Mutex::default(),
        });
        let (ours, reporter) = (shared.clone(), engine.reporter());
        Ok(RunningRecording { shared, thread: Some(spawn("framefan-record", move || ours.supervise(&reporter))?) })
    }
}

impl RunningRecording {
    /// Completes the file. It fails if that was not being written, or its end could not be.
    pub fn finish(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        self.shared.is_dropped.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
        self.shared
            .failure
            .lock()
            .take()
            .map_or(Ok(()), |cause| Err(self.shared.recording.error(ErrorKind::System, &cause)))
    }

    /// Whether it is meant to be running, if it goes to the same place as `other`.
    pub(crate) fn is_on_at(&self, other: &Recording) -> Option<bool> {
        self.shared.recording.has_same_place(other).then(|| self.shared.handle.is_on())
    }

    /// It goes on in the same file.
    pub(crate) fn set_view(&self, view: (CanvasId, Look)) -> Result<()> {
        let (known, output) = &mut *self.shared.view.lock();
        let engine = &self.shared.engine;
        let changed = output.filter(|_| *known != view);
        let (_, old) = std::mem::replace(known, view);
        changed.map_or(Ok(()), |id| engine.set_canvas(id, known.0).and(known.1.replace(&old, engine, id)))
    }
}

impl Shared {
    fn is_wanted(&self) -> bool {
        !self.is_dropped.load(Relaxed) && self.handle.is_on()
    }

    fn supervise(&self, reporter: &Reporter) {
        while !self.is_dropped.load(Relaxed) {
            if self.is_wanted() {
                let outcome = self.run(reporter);
                self.view.lock().1.take().map(|id| self.engine.remove(id));
                self.report(reporter, outcome.as_ref().err(), false);
                *self.failure.lock() = outcome.err();
            }
            std::thread::sleep(INTERVAL);
        }
    }

    fn report(&self, reporter: &Reporter, failure: Option<&String>, is_slow: bool) {
        let Recording { name, place, .. } = &self.recording;
        let failure = failure.map(|cause| self.recording.error(ErrorKind::System, &place.scrub(cause)));
        let slow = is_slow
            .then(|| format!("output '{name}': its encoder, disk or network does not keep up, so frames are repeated"));
        let entry = HealthEntry::new(Subject::Output, name);
        reporter.set(match failure {
            Some(error) => vec![entry.failing(Some(format!("output '{name}': {error}")))],
            None => Vec::from_iter(slow.map(|slow| entry.warning(Some(slow)))),
        });
    }

    fn size(&self) -> Result<Size> {
        let (canvas, Look { mapping, .. }) = self.view.lock().0;
        let size = self.recording.size.map_or_else(|| self.engine.part_size(canvas, mapping), Ok)?;
        let side =
            |side: u32| side.clamp(*SIDES.start(), *SIDES.end()) & !u32::from(self.recording.codec != Codec::Lossless);
        Ok(Size::new(side(size.width), side(size.height)))
    }

    /// Gives the engine an output, whose pictures wait for their slots.
    fn connect(&self) -> Result<(Format, Pictures)> {
        let Recording { name, codec, fps, .. } = &self.recording;
        let size = self.size()?;
        let ((canvas, look), output) = &mut *self.view.lock();

        let is_lossless = *codec == Codec::Lossless;

        let rate = fps.or(Rate::new(USUAL_FPS, 1)).unwrap_or(Rate::DEFAULT);
        let format = Format { size, rate, codec: *codec };
        let bytes = format.size.width as usize * format.size.height as usize * if is_lossless { 8 } else { 3 } / 2;
        let capacity = ((QUEUE.0 * rate.hz()) as usize).min(QUEUE.1 / bytes).max(2) + 4;
        let pictures = Arc::new(Mutex::new(Slots::new(rate.period(), capacity)));
        let (ours, mut buffers) = (pictures.clone(), Vec::<Arc<Vec<u8>>>::new());
        let take = move |time, pixels: &Pixels| {
            let free = buffers.iter().rposition(|buffer| Arc::strong_count(buffer) == 1);
            let mut buffer = free.and_then(|index| Arc::into_inner(buffers.remove(index))).unwrap_or_default();
            match pixels.as_bgra().filter(|_| is_lossless) {
                Some(bytes) => bytes.clone_into(&mut buffer),
                None => pixels.write_yuv420(&mut buffer),
            }
            ours.lock().push(time, buffers.push_mut(Arc::new(buffer)).clone());
        };
        *output = Some(self.engine.add(look.onto(Output::timed(format.size, rate, take).name(name), *canvas))?);
        Ok((format, pictures))
    }

    /// From a start to its stop. It fails if that could not be written to its end.
    fn run(&self, reporter: &Reporter) -> Result<(), String> {
        let (format, pictures) =
            self.connect().map_err(|error| error.to_string()).inspect_err(|_| std::thread::sleep(RETRY[0].0))?;
        let mut encoder = Encoder::choose(&self.recording, format);
        let (least, most) = RETRY[usize::from(!self.recording.is_stream())];
        let most_lag = MOST_LAG[usize::from(!self.recording.is_stream())];
        let mut backoff = Backoff::new(least, most);
        let (mut take, mut failure) = (None::<Take>, None);
        while self.is_wanted() {
            let now = self.handle.now();
            let outcome = match &mut take {
                Some(take) => {
                    take.advance(now);
                    let is_stuck = take.lag(now) > most_lag;
                    take.failure()
                        .or(is_stuck.then(|| format!("it has fallen {} s behind", most_lag.as_secs())))
                        .map_or(Ok(()), Err)
                }
                // A source that starts slowly has its size only now.
                None if self.size().is_ok_and(|size| size != format.size) => return Ok(()),
                None if now >= backoff.due() => self.begin((format, encoder), &pictures).map(|begun| take = begun),
                None => Ok(()),
            };
            let is_proven = take.as_ref().is_some_and(|take| take.length() > PROVEN);
            if let Err(cause) = outcome {
                if encoder != Encoder::default() {
                    encoder = Encoder::choose(&self.recording, format);
                }
                (take, failure) = (None, Some(cause));
                backoff.fail(now);
            } else if is_proven {
                failure = None;
                backoff.succeed();
            }
            let is_behind = take.as_ref().is_some_and(|take| take.lag(now) > STUCK / 4);
            let is_slow =
                is_behind || (is_proven && pictures.lock().dropped_at.is_some_and(|at| now < at + WARNED_FOR));
            self.report(reporter, failure.as_ref(), is_slow);
            std::thread::sleep(INTERVAL);
        }
        let finished = take.map_or(failure.map_or(Ok(()), Err), |take| take.finish(self.handle.now()));
        finished.or_else(|cause| if self.recording.is_stream() { Ok(()) } else { Err(cause) })
    }

    /// `None` until there is a picture.
    fn begin(&self, (format, encoder): (Format, Encoder), pictures: &Pictures) -> Result<Option<Take>, String> {
        let Some(origin) = pictures.lock().restart(self.handle.now()) else { return Ok(None) };
        let tap = self.handle.sound().map_err(|error| error.to_string())?;
        let take = Take::start(&self.recording, (format, encoder), pictures.clone(), tap, origin)?;
        let how = format!("{} at {} fps, by {}", format.size, format.rate, encoder.name(format.codec));
        match &take.file {
            Some(file) => {
                self.handle.set_file(&file.file_name().unwrap_or_default().to_string_lossy());
                tracing::info!("recording to {}: {how}", file.display());
            }
            None => tracing::debug!("streaming to {}: {how}", self.recording.place),
        }
        Ok(Some(take))
    }
}

impl Drop for RunningRecording {
    fn drop(&mut self) {
        self.end().unwrap_or_else(|error| tracing::error!("{error}"));
    }
}

impl fmt::Debug for RunningRecording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RunningRecording").field(&self.shared.recording).finish()
    }
}
