//! The server's side of the two viewers and of the console, and snapshots.

mod console;
mod draw;
mod encoders;
mod page;
mod remover;
mod snapshot;
mod stream;

pub(crate) use {console::console, draw::draw, encoders::to_jpeg, snapshot::snapshot, stream::stream};

use crate::{base::unix_time, remote::Remote, traffic::Traffic};
use draw::Cueing;
use encoders::Encoders;
use framefan::{CanvasId, Engine, OutputId, Result, Size};
use framefan_show::{page::Drawable, studio::Editor};
use parking_lot::Mutex;
use remover::OutputRemover;
use std::{
    ffi::OsString,
    path::Path,
    sync::{Arc, atomic::AtomicU64},
    thread::JoinHandle,
};
use tokio::sync::{Semaphore, watch};

/// With the streams' outputs, it leaves the engine room for its windows.
const MOST_PAGES: usize = 128;

const UPLOAD_LIMIT: u64 = 8_000_000_000;

/// What all pages share.
pub(crate) struct Audience {
    pub encoders: Encoders,
    /// What the engine plays, and its name with no folder and no password.
    pub source: OsString,
    pub title: String,
    /// Present if editing is on.
    pub editor: Option<Arc<Editor>>,
    pub upload_limit: u64,
    /// In seconds since 1970. It tells a page of a restart.
    started: f64,
    engine: Arc<Engine>,
    traffic: Arc<Traffic>,
    remover: OutputRemover,
    seats: Arc<Semaphore>,
    snapshots: Semaphore,
    ever_listed: AtomicU64,

    /// Asynchronous, so that pages wait their turn without a thread each.
    drawable: Arc<tokio::sync::Mutex<Drawable>>,
    cueing: Mutex<std::sync::Weak<watch::Sender<Cueing>>>,
}

impl Audience {
    pub(crate) fn new(remote: &Remote, engine: &Arc<Engine>, traffic: &Arc<Traffic>) -> Result<(Self, JoinHandle<()>)> {
        let title = match remote.source.to_string_lossy().split_once("://") {
            Some((scheme, _)) => format!("{scheme} stream"),
            None => Path::new(&remote.source).file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        let editor = remote.edits.then(|| Editor::new(remote.source.as_ref()).map(Arc::new)).transpose()?;
        let (remover, thread) = OutputRemover::start(engine.clone())?;
        let audience = Self {
            encoders: Encoders::new(engine.clone(), remover.clone(), traffic.clone()),
            source: remote.source.clone(),
            title,
            editor,
            upload_limit: remote.upload_limit.unwrap_or(UPLOAD_LIMIT),
            started: unix_time(),
            engine: engine.clone(),
            traffic: traffic.clone(),
            remover,
            seats: Arc::new(Semaphore::new(MOST_PAGES)),
            snapshots: Semaphore::new(snapshot::MOST_AT_ONCE),
            ever_listed: 0.into(),

            drawable: Arc::new(Drawable::new(&remote.source, remote.options.clone()).into()),
            cueing: Mutex::default(),
        };
        Ok((audience, thread))
    }

    /// The output of this name and its size, or with none the canvas's size.
    fn find(&self, output: Option<&str>) -> Result<(Option<OutputId>, Size)> {
        output
            .map_or(Ok((None, self.canvas())), |name| self.engine.find_output(name).map(|(id, size)| (Some(id), size)))
    }

    fn canvas(&self) -> Size {
        self.engine.canvas(CanvasId::MAIN).map(|canvas| canvas.size()).unwrap_or_default()
    }
}

/// The size of the canvas fitted into `window`.
fn fitted(canvas: Size, window: Size) -> Size {
    let ratio = |to: u32, from: u32| f64::from(to) / f64::from(from.max(1));
    let scale = ratio(window.width, canvas.width).min(ratio(window.height, canvas.height));
    let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(side(canvas.width), side(canvas.height))
}
