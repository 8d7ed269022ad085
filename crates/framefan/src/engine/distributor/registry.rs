use super::{
    Change, RenderCounters,
    device::{Graphics, no_device},
    output_state::{OutputChange, OutputState},
    scaled::Panel,
};
use crate::{
    core::{Adjustable, Alignment, Error, ErrorKind, HealthEntry, Pixels, Rate, Result, Size, Subject, clock::Clock},
    display::{Displays, Presenters, Window},
    engine::{CanvasId, Output, OutputId, OutputStats, Stats, ids::unique, output::SinkContext},
    gpu::Gpu,
    sink::{OutputTracker, Role, Route},
    smooth::SmoothingCounters,
    source::Canvas,
};
use framefan_time::{Histogram, Tally};
use parking_lot::{Mutex, MutexGuard};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Arc,
        atomic::Ordering::SeqCst,
        mpsc::{Receiver, channel},
    },
    time::Duration,
};

/// How long a caller waits for a thread that is stuck in a source or a driver.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);
/// Each output may have its own, beside the main one, and as many again while they are replaced.
pub(crate) const MAX_CANVASES: usize = 2 * Output::MAX_COUNT + 1;

/// The caller's side of a distributor. It opens and checks outputs on the caller's thread, turns
/// requests into [`Change`]s for the distributor, and reads statistics without disturbing it.
pub(crate) struct OutputRegistry {
    pub(super) graphics: Arc<Mutex<Graphics>>,
    pub(super) displays: Arc<Displays>,
    pub(super) presenters: Presenters,
    pub(super) canvas_sizes: Arc<Mutex<BTreeMap<CanvasId, Size>>>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) counters: Arc<Mutex<RenderCounters>>,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    since: Duration,
    ever_added: u64,
    entries: BTreeMap<OutputId, Entry>,
    removed: Tally,
}

/// Outputs on their way out. It holds their windows, which some platforms want dropped on the caller's thread.
pub(crate) struct Removal {
    _entries: Vec<Entry>,
    let_go: Receiver<()>,
}

impl Removal {
    /// Waits until the other threads have let go of the windows.
    pub(crate) fn finish(self) {
        self.let_go.recv_timeout(PATIENCE).ok();
    }
}

struct Entry {
    name: String,
    canvas: CanvasId,
    size: Size,
    alignment: Alignment,
    route: Route,
    tracker: Arc<OutputTracker>,
    is_listed: bool,
    /// Whether it gets its pictures some other way.
    is_viewer: bool,
    /// What it has while it has no label.
    panel: Panel,
    window: Option<Arc<dyn Window>>,
}

impl OutputRegistry {
    pub(crate) fn new(gpu: &Gpu, clock: Arc<dyn Clock>) -> Self {
        Self {
            graphics: Arc::new(Graphics::new(gpu).into()),
            displays: Arc::default(),
            presenters: Presenters::default(),
            canvas_sizes: Arc::default(),
            counters: Arc::default(),
            entries: Mutex::new(Entries { since: clock.now(), ..Entries::default() }),
            clock,
        }
    }

    /// It waits a little while a lost device is being replaced.
    pub(crate) fn gpu(&self) -> Result<Gpu> {
        const LOOKS: u32 = 200;
        let look = |_| {
            let gpu = self.graphics.lock().gpu.clone();
            gpu.or_else(|| {
                std::thread::sleep(PATIENCE / LOOKS);
                None
            })
        };
        (0..LOOKS).find_map(look).ok_or_else(no_device)
    }

    pub(crate) fn add_canvas(&self, id: CanvasId, canvas: Canvas) -> Result<Change> {
        let mut sizes = self.canvas_sizes.lock();
        if sizes.len() >= MAX_CANVASES {
            return Err(Error::invalid(format!("there are {MAX_CANVASES} canvases already, which is the limit")));
        }
        sizes.insert(id, canvas.size());
        Ok(Change::AddCanvas(id, Box::new(canvas)))
    }

    pub(crate) fn remove_canvas(&self, id: CanvasId) -> Result<Change> {
        let entries = self.entries.lock();
        if id == CanvasId::MAIN {
            return Err(Error::invalid("the main canvas cannot be removed"));
        }
        if let Some(entry) = entries.entries.values().find(|entry| entry.canvas == id) {
            return Err(Error::invalid(format!(
                "'{}' still shows the canvas; remove it or give it another",
                entry.name
            )));
        }
        self.canvas_sizes.lock().remove(&id).map(|_| Change::RemoveCanvas(id)).ok_or_else(unknown_canvas)
    }

    pub(crate) fn canvas_size(&self, id: CanvasId) -> Result<Size> {
        self.canvas_sizes.lock().get(&id).copied().ok_or_else(unknown_canvas)
    }

    pub(crate) fn add(&self, output: Output) -> Result<(OutputId, Change)> {
        let Output { open, window, canvas, size, fit, alignment, name, refresh, route, is_listed, is_timed, mirrors } =
            output;
        self.check_size(size).and(alignment.check())?;
        let gpu = self.gpu();
        let mut entries = self.entries_with_room()?;
        let tracker = OutputTracker::new(&self.clock, refresh);
        let sink = open(SinkContext {
            gpu,
            route,
            canvas: alignment.mapping.size(self.canvas_size(canvas)?),
            displays: &self.displays,
            presenters: &self.presenters,
            tracker: &tracker,
        })?;

        let id = OutputId(unique());
        entries.ever_added += u64::from(is_listed);
        let name = name.unwrap_or_else(|| format!("output {}", entries.ever_added));
        let panel = if is_listed && !is_timed && sink.role() != Role::Sender { Panel::Overlay } else { Panel::None };
        let route = sink.intake().route();
        entries.entries.insert(
            id,
            Entry {
                name: name.clone(),
                canvas,
                size,
                alignment: alignment.clone(),
                route,
                tracker: tracker.clone(),
                is_listed,
                is_viewer: false,
                panel,
                window,
            },
        );
        Ok((
            id,
            Change::Add(
                id,
                Box::new(
                    OutputState::new(
                        sink,
                        tracker,
                        (if is_listed { name } else { String::new() }, canvas, size),
                        (fit, alignment),
                        panel,
                        refresh,
                    )
                    .following(mirrors, !is_timed),
                ),
            ),
        ))
    }

    pub(crate) fn add_viewer(&self, name: String, size: Size) -> Result<(OutputId, Arc<OutputTracker>)> {
        let id = OutputId(unique());
        let tracker = OutputTracker::new(&self.clock, None);
        let route = Route::Bitmap;
        let panel = Panel::None;
        let entry = Entry {
            name,
            canvas: CanvasId::MAIN,
            size,
            alignment: Alignment::default(),
            route,
            tracker: tracker.clone(),
            is_listed: true,
            is_viewer: true,
            panel,
            window: None,
        };
        self.entries_with_room()?.entries.insert(id, entry);
        Ok((id, tracker))
    }

    fn entries_with_room(&self) -> Result<MutexGuard<'_, Entries>> {
        let full = || Error::invalid(format!("there are {} outputs already, which is the limit", Output::MAX_COUNT));
        Some(self.entries.lock()).filter(|entries| entries.entries.len() < Output::MAX_COUNT).ok_or_else(full)
    }

    pub(crate) fn remove(&self, ids: BTreeSet<OutputId>) -> Result<(Removal, Change)> {
        let mut entries = self.entries.lock();
        if !ids.iter().all(|id| entries.entries.contains_key(id)) {
            return Err(unknown_output());
        }
        let removed = Vec::from_iter(ids.iter().filter_map(|id| entries.entries.remove(id)));
        for entry in removed.iter().filter(|entry| entry.is_listed) {
            entries.removed.merge(&entry.tracker.meter.lock().tally(self.clock.now()).close());
        }
        let (done, let_go) = channel();
        Ok((Removal { _entries: removed, let_go }, Change::Remove(ids, done)))
    }

    pub(crate) fn resize(&self, id: OutputId, size: Size) -> Result<Change> {
        self.check_size(size)?;
        self.adjust(id, OutputChange::Size(size), |entry| entry.size = size)
    }

    pub(crate) fn set_refresh(&self, id: OutputId, rate: Option<Rate>) -> Result<Change> {
        self.adjust(id, OutputChange::Refresh(rate), |entry| entry.tracker.meter.lock().set_refresh(rate))
    }

    /// Gives the output's name, and its new alignment.
    pub(crate) fn realign(&self, id: OutputId, edit: impl FnOnce(&mut Alignment)) -> Result<(String, Alignment)> {
        let mut entries = self.entries.lock();
        let entry = entries.entries.get_mut(&id).ok_or_else(unknown_output)?;
        let mut new = entry.alignment.clone();
        edit(&mut new);
        new.check()?;
        entry.alignment = new.clone();
        Ok((entry.name.clone(), new))
    }

    pub(crate) fn adjustable(&self) -> Vec<Adjustable> {
        let of = |entry: &Entry| {
            let canvas = self.canvas_size(entry.canvas).ok().filter(|size| !size.is_empty())?;
            Some(Adjustable { name: entry.name.clone(), canvas, alignment: entry.alignment.clone() })
        };
        self.entries
            .lock()
            .entries
            .values()
            .filter(|entry| entry.is_listed && !entry.is_viewer)
            .filter_map(of)
            .collect()
    }

    pub(crate) fn set_canvas(&self, id: OutputId, canvas: CanvasId) -> Result<Change> {
        let mut entries = self.entries.lock();
        self.canvas_size(canvas)?;
        entries.entries.get_mut(&id).ok_or_else(unknown_output)?.canvas = canvas;
        Ok(Change::Adjust(id, OutputChange::Canvas(canvas)))
    }

    pub(crate) fn label(&self, id: OutputId, label: Option<Pixels>) -> Result<Change> {
        label.iter().try_for_each(|label| self.check_size(label.size))?;
        let usual = self.entries.lock().entries.get(&id).ok_or_else(unknown_output)?.panel;
        Ok(Change::Adjust(id, OutputChange::Label(label.as_ref().map_or(usual, |_| Panel::Label(unique())), label)))
    }

    pub(crate) fn keep_awake(&self, id: OutputId, awake: bool) -> Result<Change> {
        self.adjust(id, OutputChange::KeepAwake(awake), |_| ())
    }

    pub(crate) fn point(&self, id: OutputId, position: [f64; 2], pressed: bool) -> Result<Change> {
        self.entries.lock().entries.get(&id).map(|_| Change::Pointer(id, position, pressed)).ok_or_else(unknown_output)
    }

    pub(crate) fn repaint(&self, id: OutputId) -> Result<()> {
        self.entries.lock().entries.get(&id).ok_or_else(unknown_output)?.tracker.exposed.store(true, SeqCst);
        Ok(())
    }

    pub(crate) fn overlay(&self, canvas: CanvasId, panel: Option<Pixels>) -> Result<Change> {
        panel.iter().try_for_each(|panel| self.check_size(panel.size))?;
        Ok(Change::Overlay(canvas, panel))
    }

    fn adjust(&self, id: OutputId, adjustment: OutputChange, note: impl FnOnce(&mut Entry)) -> Result<Change> {
        note(self.entries.lock().entries.get_mut(&id).ok_or_else(unknown_output)?);
        Ok(Change::Adjust(id, adjustment))
    }

    fn check_size(&self, size: Size) -> Result<()> {
        // Minimised windows report an empty size.
        if size.is_empty() { Ok(()) } else { size.within(self.graphics.lock().max_side).map(drop) }
    }

    /// By its name in any letter case, with its size. A sender that nobody receives counts as its canvas.
    pub(crate) fn find(&self, name: &str) -> Result<(OutputId, Size)> {
        let entries = self.entries.lock();
        let mut shown = entries.entries.iter().filter(|(_, entry)| entry.is_listed && !entry.is_viewer);
        let exact = shown.clone().find(|(_, entry)| entry.name == name);
        let found = exact.or_else(|| shown.find(|(_, entry)| entry.name.to_lowercase() == name.to_lowercase()));
        let (&id, entry) =
            found.ok_or_else(|| Error::new(ErrorKind::UnknownOutput, format!("there is no output '{name:.80}'")))?;
        let size = entry.tracker.chosen.lock().map_or(entry.size, |(size, _)| size);
        Ok((id, if size.is_empty() { self.canvas_size(entry.canvas)? } else { size }))
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.entries.lock().entries.values().filter(|entry| entry.is_listed).map(|entry| entry.name.clone()).collect()
    }

    /// Each output's, with its canvas. `None` while one is being opened, which may hang with its display.
    pub(crate) fn health(&self) -> Option<Vec<(CanvasId, HealthEntry)>> {
        let of = |entry: &Entry| {
            let named = |cause: &str| format!("output '{}': {cause}", entry.name);
            let is_minimised = entry.window.is_some() && entry.size.is_empty();
            let health = HealthEntry::new(Subject::Output, &entry.name)
                .failing(entry.tracker.failure().map(|cause| named(&cause)));
            (entry.canvas, health.warning(is_minimised.then(|| named("its window is minimised"))))
        };
        Some(self.entries.try_lock()?.entries.values().filter(|entry| entry.is_listed).map(of).collect())
    }

    pub(crate) fn restart_stats(&self) {
        let mut entries = self.entries.lock();
        entries.since = self.clock.now();
        entries.removed = Tally::default();
        entries.entries.values().for_each(|entry| entry.tracker.meter.lock().restart(entries.since));
        *self.counters.lock() = RenderCounters::default();
    }

    /// Leaves the time for which the pictures are meant to stand still out of the statistics.
    pub(crate) fn rest_meters(&self, rests: bool) {
        self.entries.lock().entries.values().for_each(|entry| entry.tracker.meter.lock().rest(self.clock.now(), rests));
    }

    pub(crate) fn stats(&self) -> Stats {
        let counters = self.counters.lock().clone();
        let adapter = self.graphics.lock().adapter.clone();
        let gpu_objects = crate::gpu::census::gpu_objects();
        let entries = self.entries.lock();
        let now = self.clock.now();
        let mut overall = entries.removed.clone();
        let outputs = entries.entries.values().filter(|entry| entry.is_listed).map(|entry| {
            let meter = entry.tracker.meter.lock().clone();
            let tally = meter.tally(now);
            overall.merge(&tally);
            let (size, route) = entry.tracker.chosen.lock().unwrap_or((entry.size, entry.route));
            OutputStats {
                name: entry.name.clone(),
                size,
                refresh_hz: meter.refresh().map(Rate::hz),
                route,
                measured: entry.tracker.measured.load(SeqCst),
                recent_intervals_ms: meter.recent_ms(),
                figures: tally.figures(),
            }
        });
        Stats {
            outputs: outputs.collect(),
            version: 1,
            adapter,
            canvas: self.canvas_size(CanvasId::MAIN).unwrap_or_default(),
            seconds: (now - entries.since).as_millis() as f64 / 1000.0,
            frames_rendered: counters.frames,
            render_ms: counters.render_micros.spread(),
            smoothing: counters.smoothing.as_ref().map(SmoothingCounters::stats),
            latency_ms: counters.latency_micros.as_ref().map(Histogram::spread),
            gpu_objects,
            overall: overall.figures(),
        }
    }
}

fn unknown_output() -> Error {
    Error::new(ErrorKind::UnknownOutput, "there is no such output; it was removed, or added somewhere else")
}

fn unknown_canvas() -> Error {
    Error::invalid("there is no such canvas; it was removed, or added to another engine")
}
