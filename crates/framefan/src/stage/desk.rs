use super::{Panel, Slot};
use crate::{
    Adapter, Error, ErrorKind, Fit, Gpu, Mapping, Output, OutputId, OutputStats, Pixels, Rate, Result, Route, Size,
    Stats, clock, lock,
    native::Displays,
    output::{Link, Place, Port, Window},
    smooth::SmoothingLedger,
};
use framefan_time::{Histogram, Tally};
use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering::SeqCst},
        mpsc::{Receiver, Sender, channel},
    },
    time::Duration,
};

/// How long a caller waits for a thread that is stuck in a source or a driver.
const PATIENCE: Duration = Duration::from_secs(2);

/// The caller's side of a stage. It opens and checks outputs on the caller's thread, turns
/// requests into [`Change`]s for the stage, and reads statistics without disturbing it.
pub(crate) struct Desk {
    pub(super) graphics: Arc<Mutex<Graphics>>,
    pub(super) displays: Arc<Displays>,
    pub(crate) ledger: Arc<Mutex<Ledger>>,
    book: Mutex<Book>,
}

/// The device in use.
pub(super) struct Graphics {
    /// Absent from the loss of one until the next is open.
    pub gpu: Option<Gpu>,
    adapter: Adapter,
    max_side: u32,
}

impl Graphics {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { gpu: Some(gpu.clone()), adapter: gpu.adapter().clone(), max_side: gpu.max_side() }
    }
}

/// What the stage itself did in the sampling window.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub canvas: Size,
    pub smoothing: Option<SmoothingLedger>,
    frames: u64,
    render_micros: Histogram,
    latency_micros: Option<Histogram>,
}

#[derive(Default)]
struct Book {
    since: Duration,
    ever_added: u64,
    entries: BTreeMap<OutputId, Entry>,
    removed: Tally,
}

/// An output on its way out. It holds the window, which some platforms want dropped on the caller's thread.
pub(crate) struct Removal {
    _entry: Entry,
    let_go: Receiver<()>,
}

impl Removal {
    /// Waits until the other threads have let go of the window.
    pub(crate) fn finish(self) {
        self.let_go.recv_timeout(PATIENCE).ok();
    }
}

struct Entry {
    name: String,
    size: Size,
    route: Route,
    link: Arc<Link>,
    is_listed: bool,
    /// What it has while it has no label.
    panel: Panel,
    _window: Option<Arc<dyn Window>>,
}

pub(crate) enum Change {
    Add(OutputId, Box<Slot>),
    /// The sender is dropped once all threads have let go of the window.
    Remove(OutputId, Sender<()>),
    Adjust(OutputId, Adjustment),
    Overlay(Option<Pixels>),
    Pointer(OutputId, [f64; 2], bool),
}

pub(crate) enum Adjustment {
    Mapping(Fit, Mapping),
    Label(Panel, Option<Pixels>),
    Size(Size),
    Refresh(Option<Rate>),
    KeepAwake(bool),
}

impl Ledger {
    pub(crate) fn record_latency(&mut self, latency: Duration) {
        self.latency_micros.get_or_insert_default().add(latency.as_micros() as u64, 1);
    }
    pub(crate) fn record_frame(&mut self, took: Duration) {
        self.frames += 1;
        self.render_micros.add(took.as_micros() as u64, 1);
    }
}

impl Desk {
    pub(crate) fn new(gpu: &Gpu, canvas: Size) -> Self {
        let book = Mutex::new(Book { since: clock::now(), ..Book::default() });
        let ledger = Arc::new(Mutex::new(Ledger { canvas, ..Ledger::default() }));
        Self { graphics: Arc::new(Graphics::new(gpu).into()), displays: Arc::default(), ledger, book }
    }

    /// It waits a little while a lost device is being replaced.
    pub(crate) fn gpu(&self) -> Result<Gpu> {
        let until = clock::now() + PATIENCE;
        loop {
            let gpu = lock(&self.graphics).gpu.clone();
            if gpu.is_some() || clock::now() > until {
                return gpu.ok_or_else(super::no_device);
            }
            std::thread::sleep(PATIENCE / 200);
        }
    }

    pub(crate) fn add(&self, output: Output) -> Result<(OutputId, Change)> {
        let Output { place, size, fit, mapping, name, refresh, route, is_listed } = output;
        self.check_size(size).and(mapping.check())?;
        let (canvas, gpu) = (mapping.size(lock(&self.ledger).canvas), self.gpu());
        let mut book = self.book_with_room()?;
        let window = if let Place::Window(window) = &place { Some(window.clone()) } else { None };
        let panel = if is_listed && !matches!(place, Place::Share(..)) { Panel::Overlay } else { Panel::None };
        let link = Link::new(refresh);
        let port = Port::open(place, route, (gpu, canvas), &self.displays, &link)?;

        let id = OutputId(unique());
        book.ever_added += u64::from(is_listed);
        let (name, route) = (name.unwrap_or_else(|| format!("output {}", book.ever_added)), port.route());
        book.entries.insert(id, Entry { name, size, route, link: link.clone(), is_listed, panel, _window: window });
        Ok((id, Change::Add(id, Box::new(Slot::new(port, link, size, (fit, mapping), panel, refresh)))))
    }

    pub(crate) fn add_viewer(&self, name: String, size: Size) -> Result<(OutputId, Arc<Link>)> {
        let (id, link, route, panel) = (OutputId(unique()), Link::new(None), Route::Bitmap, Panel::None);
        let entry = Entry { name, size, route, link: link.clone(), is_listed: true, panel, _window: None };
        self.book_with_room()?.entries.insert(id, entry);
        Ok((id, link))
    }

    fn book_with_room(&self) -> Result<MutexGuard<'_, Book>> {
        let full = || Error::invalid(format!("there are {} outputs already, which is the limit", Output::MAX_COUNT));
        Some(lock(&self.book)).filter(|book| book.entries.len() < Output::MAX_COUNT).ok_or_else(full)
    }

    pub(crate) fn remove(&self, id: OutputId) -> Result<(Removal, Change)> {
        let mut book = lock(&self.book);
        let entry = book.entries.remove(&id).ok_or_else(unknown_output)?;
        if entry.is_listed {
            book.removed.merge(&lock(&entry.link.meter).tally(clock::now()).close());
        }
        let (done, let_go) = channel();
        Ok((Removal { _entry: entry, let_go }, Change::Remove(id, done)))
    }

    pub(crate) fn resize(&self, id: OutputId, size: Size) -> Result<Change> {
        self.check_size(size)?;
        self.adjust(id, Adjustment::Size(size), |entry| entry.size = size)
    }

    pub(crate) fn set_refresh(&self, id: OutputId, rate: Option<Rate>) -> Result<Change> {
        self.adjust(id, Adjustment::Refresh(rate), |entry| lock(&entry.link.meter).set_refresh(rate))
    }

    pub(crate) fn map(&self, id: OutputId, fit: Fit, mapping: Mapping) -> Result<Change> {
        mapping.check()?;
        self.adjust(id, Adjustment::Mapping(fit, mapping), |_| ())
    }

    pub(crate) fn label(&self, id: OutputId, label: Option<Pixels>) -> Result<Change> {
        label.iter().try_for_each(|label| self.check_size(label.size))?;
        let usual = lock(&self.book).entries.get(&id).ok_or_else(unknown_output)?.panel;
        Ok(Change::Adjust(id, Adjustment::Label(label.as_ref().map_or(usual, |_| Panel::Label(unique())), label)))
    }

    pub(crate) fn keep_awake(&self, id: OutputId, awake: bool) -> Result<Change> {
        self.adjust(id, Adjustment::KeepAwake(awake), |_| ())
    }

    pub(crate) fn point(&self, id: OutputId, position: [f64; 2], pressed: bool) -> Result<Change> {
        lock(&self.book).entries.get(&id).map(|_| Change::Pointer(id, position, pressed)).ok_or_else(unknown_output)
    }

    pub(crate) fn repaint(&self, id: OutputId) -> Result<()> {
        lock(&self.book).entries.get(&id).ok_or_else(unknown_output)?.link.exposed.store(true, SeqCst);
        Ok(())
    }

    pub(crate) fn overlay(&self, panel: Option<Pixels>) -> Result<Change> {
        panel.iter().try_for_each(|panel| self.check_size(panel.size))?;
        Ok(Change::Overlay(panel))
    }

    fn adjust(&self, id: OutputId, adjustment: Adjustment, note: impl FnOnce(&mut Entry)) -> Result<Change> {
        note(lock(&self.book).entries.get_mut(&id).ok_or_else(unknown_output)?);
        Ok(Change::Adjust(id, adjustment))
    }

    fn check_size(&self, size: Size) -> Result<()> {
        // Minimised windows report an empty size.
        if size.is_empty() { Ok(()) } else { size.within(lock(&self.graphics).max_side).map(drop) }
    }

    pub(crate) fn restart_stats(&self) {
        let mut book = lock(&self.book);
        (book.since, book.removed) = (clock::now(), Tally::default());
        book.entries.values().for_each(|entry| lock(&entry.link.meter).restart(book.since));
        let mut ledger = lock(&self.ledger);
        *ledger = Ledger { canvas: ledger.canvas, ..Ledger::default() };
    }

    pub(crate) fn stats(&self) -> Stats {
        self.joint_stats([].into_iter())
    }

    pub(crate) fn joint_stats<'a>(&'a self, others: impl Iterator<Item = &'a Self>) -> Stats {
        let (ledger, adapter) = (lock(&self.ledger).clone(), lock(&self.graphics).adapter.clone());
        let gpu_objects = crate::gpu::census::gpu_objects();
        let books: Vec<_> = [self].into_iter().chain(others).map(|desk| lock(&desk.book)).collect();
        let (now, mut overall) = (clock::now(), Tally::default());
        books.iter().for_each(|book| overall.merge(&book.removed));
        let entries = books.iter().flat_map(|book| book.entries.values());
        let outputs = entries.filter(|entry| entry.is_listed).map(|entry| {
            let meter = lock(&entry.link.meter).clone();
            let tally = meter.tally(now);
            overall.merge(&tally);
            let (size, route) = lock(&entry.link.chosen).unwrap_or((entry.size, entry.route));
            OutputStats {
                name: entry.name.clone(),
                size,
                refresh_hz: meter.refresh().map(Rate::hz),
                route,
                measured: entry.link.measured.load(SeqCst),
                recent_intervals_ms: meter.recent_ms(),
                figures: tally.figures(),
            }
        });
        Stats {
            outputs: outputs.collect(),
            version: 1,
            adapter,
            canvas: ledger.canvas,
            seconds: (now - books[0].since).as_millis() as f64 / 1000.0,
            frames_rendered: ledger.frames,
            render_ms: ledger.render_micros.spread(),
            smoothing: ledger.smoothing.as_ref().map(SmoothingLedger::stats),
            latency_ms: ledger.latency_micros.as_ref().map(Histogram::spread),
            gpu_objects,
            overall: overall.figures(),
        }
    }
}

fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, SeqCst)
}

fn unknown_output() -> Error {
    Error::new(ErrorKind::UnknownOutput, "there is no such output; it was removed, or added somewhere else")
}
