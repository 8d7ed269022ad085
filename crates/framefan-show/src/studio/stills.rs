//! Single pictures of clips and files that are not on air.

use super::{editor::Editor, folder::invalid};
use crate::{
    base::{Chain, spawn},
    media::listing,
    sources::{Options, table::OPENERS},
    timeline::{ShowFile, file, problems::Weight},
};
use framefan::{AnySource, Error, ErrorKind, Gpu, Pixels, Renderer, Result, Settings, Size};
use std::{
    ffi::OsString,
    sync::{
        Arc,
        mpsc::{RecvTimeoutError, Sender, channel},
    },
    time::{Duration, SystemTime},
};

/// Many sources begin in black.
const INTO: Duration = Duration::from_secs(1);
/// On Direct3D 12, a device that is kept would keep the engine from replacing a lost one.
const KEEP_DEVICE: Duration = Duration::from_secs(10);

/// What a still is of.
pub enum Subject {
    /// A cue of the show that plays, by name, and the clip on air.
    Cue(ShowFile, String, String),
    /// An item of the playlist at this path, by name.
    Item(OsString, String),
    /// A clip as it is saved.
    Clip(Arc<Editor>, String),
    /// A file in the show's folder.
    File(Arc<Editor>, String),
}

type Job = (Subject, Size, Box<dyn FnOnce(Result<Pixels>) + Send>);

/// Draws one at a time, on a device and a thread of its own that yield to the show's.
pub struct Stills(Sender<Job>);

impl Stills {
    /// The thread ends when this is dropped.
    pub fn start() -> Result<Self> {
        let (jobs, waiting) = channel::<Job>();
        let mut gpu = None;
        let work = move || {
            #[cfg(target_os = "linux")]
            rustix::process::nice(10).ok();
            loop {
                match waiting.recv_timeout(KEEP_DEVICE) {
                    Ok((subject, room, done)) => {
                        done(
                            Error::catch_panic(ErrorKind::Source, "drawing it panicked", || {
                                draw(&mut gpu, &subject, room)
                            })
                            .flatten(),
                        );
                    }
                    Err(RecvTimeoutError::Timeout) => gpu = None,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        spawn("framefan-stills", work).map(|_| Self(jobs))
    }

    /// `done` gets a picture that fits into `room`, on the thread that has drawn it.
    pub fn draw(&self, subject: Subject, room: Size, done: impl FnOnce(Result<Pixels>) + Send + 'static) {
        self.0.send((subject, room, Box::new(done))).ok();
    }
}

fn draw(gpu: &mut Option<Gpu>, subject: &Subject, room: Size) -> Result<Pixels> {
    let (source, from) = subject.open()?;
    let info = source.info();
    let scale =
        (f64::from(room.width) / f64::from(info.size.width)).min(f64::from(room.height) / f64::from(info.size.height));
    let side = |side: u32| ((f64::from(side) * scale.min(1.0)).round() as u32).max(1);
    let at = from + info.duration.map_or(INTO, |length| INTO.min(length / 2));
    let settings =
        Settings::new().canvas(Size::new(side(info.size.width), side(info.size.height))).epoch(SystemTime::now() - at);
    let device = gpu.take().map_or_else(Gpu::open, Ok)?;
    let mut renderer = Renderer::new(&device, source, settings)?;
    renderer.seek(at);
    let pixels = renderer.next_frame()?;
    *gpu = Some(device);
    Ok(pixels)
}

impl Subject {
    /// With the time that it is entered at.
    fn open(&self) -> Result<(AnySource, Duration)> {
        let lacking = |name: &str| invalid(format!("there is no '{name:.200}'"));
        let source = match self {
            Self::Cue(show_file, name, on_air) => {
                return show_file.plan().play_cue(name, on_air).ok_or_else(|| lacking(name));
            }
            Self::Item(playlist, name) => {
                let items =
                    listing::is_playlist(playlist.as_ref()).then(|| listing::items(playlist.as_ref())).transpose()?;
                Options::new().open(
                    items.into_iter().flatten().find(|item| item.name == *name).ok_or_else(|| lacking(name))?.source,
                )?
            }
            Self::Clip(editor, name) => {
                let mut reading = file::read(&editor.path)?;
                let plan = reading.plan(OPENERS);
                reading.refuse(|problem| problem.weight == Weight::Error)?;
                Chain::here().enter(&editor.path)?.around(|| plan?.play_clip(name)).ok_or_else(|| lacking(name))?
            }
            Self::File(editor, name) => {
                let path = editor.folder.place(name)?;
                editor.folder.confinement()?.file(&path).map_err(invalid)?;
                Options::new().open(path)?
            }
        };
        Ok((source, Duration::ZERO))
    }
}
