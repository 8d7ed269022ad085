//! The server's side of the two viewers.

mod draw;
mod feeds;
mod janitor;
mod page;
mod stream;

pub(crate) use {draw::draw, stream::stream};

use crate::{Remote, lock, traffic::Traffic};
use draw::Cueing;
use feeds::Feeds;
use framefan::{Engine, Result, Size};
use framefan_show::page::Drawable;
use janitor::Janitor;
use std::{
    sync::{Arc, Mutex, atomic::AtomicU64},
    thread::JoinHandle,
    time::{Duration, Instant},
};
use tokio::sync::{Semaphore, watch};

/// With the streams' outputs, it leaves the engine room for its windows.
const MOST_PAGES: usize = 128;
const CANVAS_KEPT: Duration = Duration::from_millis(500);

/// What all pages share.
pub(crate) struct Audience {
    pub feeds: Feeds,
    engine: Arc<Engine>,
    janitor: Janitor,
    seats: Arc<Semaphore>,
    ever_listed: AtomicU64,
    canvas: Mutex<(Instant, Size)>,
    /// Asynchronous, so that pages wait their turn without a thread each.
    drawable: Arc<tokio::sync::Mutex<Drawable>>,
    cueing: Mutex<std::sync::Weak<watch::Sender<Cueing>>>,
}

impl Audience {
    pub(crate) fn new(remote: &Remote, engine: &Arc<Engine>, traffic: &Arc<Traffic>) -> Result<(Self, JoinHandle<()>)> {
        let (janitor, thread) = Janitor::start(engine.clone())?;
        let audience = Self {
            feeds: Feeds::new(engine.clone(), janitor.clone(), traffic.clone()),
            engine: engine.clone(),
            janitor,
            seats: Arc::new(Semaphore::new(MOST_PAGES)),
            ever_listed: 0.into(),
            canvas: Mutex::new((Instant::now(), engine.stats().canvas)),
            drawable: Arc::new(Drawable::new(&remote.source, remote.settings.clone()).into()),
            cueing: Mutex::default(),
        };
        Ok((audience, thread))
    }

    /// Kept a while, since it comes with all the statistics.
    fn canvas(&self) -> Size {
        let mut canvas = lock(&self.canvas);
        if canvas.0.elapsed() > CANVAS_KEPT {
            *canvas = (Instant::now(), self.engine.stats().canvas);
        }
        canvas.1
    }
}

/// The size of the canvas fitted into `window`.
fn fitted(canvas: Size, window: Size) -> Size {
    let ratio = |to: u32, from: u32| f64::from(to) / f64::from(from.max(1));
    let scale = ratio(window.width, canvas.width).min(ratio(window.height, canvas.height));
    let side = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    Size::new(side(canvas.width), side(canvas.height))
}
