use super::{
    CanvasId, Output, OutputId, Settings, Stats, Viewer,
    distributor::{Change, OutputChange, OutputRegistry, PATIENCE},
    ids::unique,
    message::{Inbox, Message},
    monitor::{Monitor, Reporter, errors},
    render_loop::RenderLoop,
    status::{CanvasStatus, Note, Status},
};
use crate::{
    core::{
        Alignment, Calibration, Command, CommandHandle, Error, Fit, Health, Mapping, OnAir, Pixels, Rate, Result, Size,
        State,
        clock::{Clock, SystemClock},
        spawn, unix_time,
    },
    gpu::Gpu,
    source::{AnySource, Canvas},
};
use parking_lot::Mutex;
use std::{
    fmt,
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    thread::JoinHandle,
};

/// Plays sources on a render thread of its own, each into its canvas, and hands each picture to
/// the outputs that name that canvas. All canvases go by one clock. Methods that name no canvas
/// mean the [main](CanvasId::MAIN) one.
///
/// Its methods may be called from any thread, except that on Windows and macOS a window is added
/// from the thread that owns it. Only removing something and dropping the engine wait for the render
/// thread, and adding something while a lost device is being replaced. The show's time starts when
/// the first output is added.
///
/// If a device that Framefan opened is lost, the engine opens another and the show goes on. On
/// Direct3D 12 that works only once the program has dropped its own clones of the [`Gpu`].
pub struct Engine {
    pub(super) messages: Sender<Message>,
    /// The render thread, and the monitor's.
    threads: Vec<JoinHandle<()>>,
    monitor: Arc<Monitor>,
    pub(super) status: Arc<Mutex<Status>>,
    pub(super) registry: Arc<OutputRegistry>,
    pub(super) settings: Settings,
}

/// One of an [`Engine`]'s canvases, from [`Engine::canvas`]. Its methods work as the engine's do.
#[derive(Clone, Copy)]
pub struct CanvasHandle<'a> {
    engine: &'a Engine,
    id: CanvasId,
}

impl Engine {
    /// The most canvases that an engine has.
    pub const MAX_CANVASES: usize = super::distributor::MAX_CANVASES;

    /// Prepares the source on `gpu` and starts the render thread.
    pub fn start(gpu: &Gpu, source: impl Into<AnySource>, settings: Settings) -> Result<Self> {
        let (notes, to_log) = channel();
        let (mut engine, mut render_loop) =
            Self::with_clock(gpu, source.into(), settings, Arc::new(SystemClock), notes)?;
        let monitor = engine.monitor.clone();
        engine.threads.push(spawn("framefan-render", move || while render_loop.turn().is_continue() {})?);
        engine.threads.push(spawn("framefan-health", move || monitor.run(&to_log))?);
        Ok(engine)
    }

    /// The caller turns the loop.
    pub(super) fn with_clock(
        gpu: &Gpu,
        source: AnySource,
        settings: Settings,
        clock: Arc<dyn Clock>,
        notes: Sender<Note>,
    ) -> Result<(Self, RenderLoop)> {
        let gpu = &settings.device_for(gpu, &source)?;
        let inbox = Inbox::new();
        let registry = Arc::new(OutputRegistry::new(gpu, clock));
        let status = Arc::new(Mutex::new(Status::new(notes)));
        status.lock().has_epoch = settings.epoch.is_some();
        status.lock().show.volume = if settings.sound.is_muted { 0.0 } else { settings.sound.volume };
        let monitor = Arc::new(Monitor::new(status.clone(), registry.clone()));
        let engine = Self { messages: inbox.sender.clone(), threads: Vec::new(), monitor, status, registry, settings };
        let render_loop = RenderLoop::new(gpu, &engine.registry, &engine.settings, inbox, engine.status.clone())?;
        engine.play(CanvasId::MAIN, source, engine.settings.canvas)?;
        Ok((engine, render_loop))
    }

    /// Plays another source, at `size` or else at its own, with the engine's settings and at the
    /// show's time. The source is prepared on the caller's thread.
    pub fn add_canvas(&self, source: impl Into<AnySource>, size: impl Into<Option<Size>>) -> Result<CanvasId> {
        let id = CanvasId(unique());
        self.play(id, source.into(), size.into()).map(|()| id)
    }

    fn play(&self, id: CanvasId, source: AnySource, size: Option<Size>) -> Result<()> {
        let gpu = self.registry.gpu()?;
        size.map(|size| size.within(Size::MAX_SIDE)).transpose()?;
        let mut source = crate::smooth::wrap(&gpu, source, size, &self.settings.smoothing, true)?;
        let mut canvas = Canvas::new(&gpu, size.unwrap_or(source.info().size))?;
        canvas.follows_source = size.is_none();
        canvas.follows_pixels = true;
        source.prepare(&gpu)?;
        self.change(self.registry.add_canvas(id, canvas)?);
        let status =
            CanvasStatus { parameters: source.parameters(), timeline: source.timeline(), ..CanvasStatus::default() };
        self.status.lock().canvases.insert(id, status);
        self.messages.send(Message::Play(id, Box::new(source))).ok();
        Ok(())
    }

    /// Removes a canvas that was added and that no output shows. Its source is dropped on the caller's thread.
    pub fn remove_canvas(&self, id: CanvasId) -> Result<()> {
        self.change(self.registry.remove_canvas(id)?);
        self.status.lock().canvases.remove(&id);
        let (taker, source) = channel();
        self.messages.send(Message::Release(id, taker)).ok();
        drop(source.recv_timeout(PATIENCE));
        Ok(())
    }

    /// One canvas, to read or to command.
    pub fn canvas(&self, id: CanvasId) -> Result<CanvasHandle<'_>> {
        self.registry.canvas_size(id).map(|_| CanvasHandle { engine: self, id })
    }

    /// All canvases, the main one first.
    pub fn canvases(&self) -> Vec<CanvasHandle<'_>> {
        self.status.lock().canvases.keys().map(|&id| CanvasHandle { engine: self, id }).collect()
    }

    /// Starts the show's time, though there may be no output yet.
    pub fn start_clock(&self) {
        self.messages.send(Message::StartClock).ok();
    }

    /// Adds an output, which shows the picture from the next frame on.
    pub fn add(&self, output: Output) -> Result<OutputId> {
        let named = output.name.clone().filter(|_| output.is_listed).map(|name| (name, output.alignment.clone()));
        let (id, change) = self.registry.add(output)?;
        named.inspect(|(name, alignment)| self.status.lock().realign(name, alignment));
        self.change(change);
        Ok(id)
    }

    /// Removes an output. It waits, a frame at most, until the engine has let go of the window.
    pub fn remove(&self, id: OutputId) -> Result<()> {
        self.remove_many([id])
    }

    /// Removes outputs on the same frame, with one wait for all. If one is unknown, none is removed.
    pub fn remove_many(&self, ids: impl IntoIterator<Item = OutputId>) -> Result<()> {
        let (removal, change) = self.registry.remove(ids.into_iter().collect())?;
        self.change(change);
        removal.finish();
        Ok(())
    }

    /// Gives a window's new size in physical pixels. An empty size suspends the output.
    pub fn resize(&self, id: OutputId, size: impl Into<Size>) -> Result<()> {
        self.registry.resize(id, size.into()).map(|change| self.change(change))
    }

    /// Gives the refresh rate of the monitor that a window has moved to.
    pub fn set_refresh(&self, id: OutputId, rate: impl Into<Option<Rate>>) -> Result<()> {
        self.registry.set_refresh(id, rate.into()).map(|change| self.change(change))
    }

    /// Shows the current picture again. Call it when the window system asks for a redraw.
    pub fn repaint(&self, id: OutputId) -> Result<()> {
        self.registry.repaint(id)
    }

    /// Tells the source where the mouse is, in an output's pixels, and whether its main button is down.
    pub fn set_pointer(&self, id: OutputId, position: impl Into<[f64; 2]>, pressed: bool) -> Result<()> {
        self.registry.point(id, position.into(), pressed).map(|change| self.change(change))
    }

    /// Holds the screensaver off for a window's sake, on X11, Wayland and Windows.
    pub fn keep_awake(&self, id: OutputId, awake: bool) -> Result<()> {
        self.registry.keep_awake(id, awake).map(|change| self.change(change))
    }

    /// Copies an opaque panel, unscaled, into every output's top left corner. `None` takes it away.
    pub fn set_overlay(&self, panel: Option<Pixels>) -> Result<()> {
        self.main().set_overlay(panel)
    }

    /// Gives one output a panel of its own, in place of the overlay. `None` takes it away.
    pub fn set_label(&self, id: OutputId, panel: Option<Pixels>) -> Result<()> {
        self.registry.label(id, panel).map(|change| self.change(change))
    }

    /// Makes an output show another canvas. It keeps its picture until that has one.
    pub fn set_canvas(&self, id: OutputId, canvas: CanvasId) -> Result<()> {
        self.registry.set_canvas(id, canvas).map(|change| self.change(change))
    }

    /// Changes how the picture is laid into an output.
    pub fn set_mapping(&self, id: OutputId, fit: Fit, mapping: Mapping) -> Result<()> {
        self.realign(id, Some(fit), |alignment| alignment.mapping = mapping)
    }

    /// Changes how an output is lined up. Here and in its mapping, a value that changes takes the
    /// place of what [`Command::adjust`] has made of it.
    pub fn set_calibration(&self, id: OutputId, calibration: Calibration) -> Result<()> {
        self.realign(id, None, |alignment| alignment.calibration = calibration)
    }

    fn realign(&self, id: OutputId, fit: Option<Fit>, edit: impl FnOnce(&mut Alignment)) -> Result<()> {
        let (name, new) = self.registry.realign(id, edit)?;
        self.status.lock().realign(&name, &new);
        self.change(Change::Adjust(id, OutputChange::Alignment(fit, new.into())));
        Ok(())
    }

    /// Carries out `command` by the next frame drawn. An unknown name or a bad value fails at once.
    pub fn send(&self, command: Command) -> Result<()> {
        self.main().send(command)
    }

    /// As [`send`](Self::send), with a handle that tells whether it is applied, waits or is refused.
    pub fn submit(&self, command: Command) -> Result<CommandHandle> {
        self.main().submit(command)
    }

    /// The handle of one of the latest 4,096 commands, by its [`id`](crate::Outcome::id).
    pub fn submitted(&self, id: u64) -> Option<CommandHandle> {
        self.status.lock().submitted(id)
    }

    /// How each source, output and edit is doing. It answers even if the render thread hangs.
    pub fn health(&self) -> Health {
        self.monitor.look()
    }

    /// Stops the show's time until the result is dropped, which speeds up adding or removing many
    /// windows. Unlike a pause, it is in no state or log.
    pub fn hold_time(&self) -> impl Drop + use<> {
        struct TimeHold(Arc<Mutex<Status>>);
        impl Drop for TimeHold {
            fn drop(&mut self) {
                self.0.lock().time_holds -= 1;
            }
        }
        self.status.lock().time_holds += 1;
        TimeHold(self.status.clone())
    }

    /// Says that an outside clock, such as timecode, now reads `time`. From the first call on, the show's time
    /// follows that: it jumps to what is far off, and else is slewed. It fails under an [epoch](Settings::epoch).
    pub fn chase(&self, time: std::time::Duration, is_running: bool) -> Result<()> {
        if self.settings.epoch.is_some() || self.status.lock().relay.is_some() {
            return Err(Error::invalid("a show follows an epoch or timecode, and not both"));
        }
        let mut chased = crate::core::Playhead::new(self.registry.clock.now(), time);
        chased.set_rate(is_running.into());
        self.status.lock().chased = Some(chased);
        Ok(())
    }

    /// Lists an output that records or streams, so that commands can start and stop it.
    #[doc(hidden)]
    pub fn add_recorder(&self, name: &str, is_stream: bool, is_on: bool) -> Result<super::RecorderHandle> {
        let state = crate::core::RecorderState { name: name.to_owned(), is_stream, is_on, file: None };
        super::RecorderHandle::new(state, self.status.clone(), self.registry.clock.clone(), self.settings.sound.clone())
    }

    /// The output of this name, to [mirror](Output::mirror), with the size of its picture.
    #[doc(hidden)]
    pub fn find_output(&self, name: &str) -> Result<(OutputId, Size)> {
        self.registry.find(name)
    }

    /// The size of the part of a canvas that an output shows.
    #[doc(hidden)]
    pub fn part_size(&self, canvas: CanvasId, mapping: Mapping) -> Result<Size> {
        self.registry.canvas_size(canvas).map(|size| mapping.size(size))
    }

    /// A way to add to its [`health`](Self::health).
    pub fn reporter(&self) -> Reporter {
        self.monitor.reporter()
    }

    /// What the main canvas shows now, and then each change of that.
    pub fn on_air(&self) -> Receiver<OnAir> {
        self.status.lock().watch_air()
    }

    /// The show's time, parameters, timeline, health and errors.
    pub fn state(&self) -> State {
        self.main().state()
    }

    /// Why no new pictures are being made, until one is made again.
    pub fn error(&self) -> Option<Error> {
        self.main().error()
    }

    /// What has been displayed in the sampling window.
    pub fn stats(&self) -> Stats {
        self.registry.stats()
    }

    /// Forgets the statistics and opens a new sampling window, as after a warm-up.
    pub fn restart_stats(&self) {
        self.registry.restart_stats();
    }

    /// Counts a place in the statistics that gets its pictures some other way.
    pub fn add_viewer(&self, name: impl Into<String>, size: Size) -> Result<Viewer> {
        self.registry.add_viewer(name.into(), size).map(|(id, tracker)| Viewer { id, tracker })
    }

    fn main(&self) -> CanvasHandle<'_> {
        CanvasHandle { engine: self, id: CanvasId::MAIN }
    }

    fn change(&self, change: Change) {
        self.messages.send(Message::Change(change)).ok();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.messages.send(Message::Stop).ok();
        let mut threads = self.threads.drain(..);
        threads.next().map(JoinHandle::join);
        self.status.lock().note(Note::Stop);
        threads.next().map(JoinHandle::join);
    }
}

impl CanvasHandle<'_> {
    /// What outputs name it by.
    pub fn id(&self) -> CanvasId {
        self.id
    }

    /// The size that its source is drawn at. Empty once it has been removed.
    pub fn size(&self) -> Size {
        self.engine.registry.canvas_size(self.id).unwrap_or_default()
    }

    /// See [`Engine::send`]. Pause, blackout, freeze and reload hold for all canvases.
    pub fn send(&self, command: Command) -> Result<()> {
        self.submit(command).map(drop)
    }

    /// See [`Engine::submit`].
    pub fn submit(&self, command: Command) -> Result<CommandHandle> {
        let outputs = command.output.as_ref().map(|_| self.engine.registry.names()).unwrap_or_default();
        let adjustable = if command.adjusts() { self.engine.registry.adjustable() } else { Vec::new() };
        self.engine.status.lock().accept(self.id, &command, (outputs, adjustable), self.engine.registry.clock.wall())
    }

    /// See [`Engine::state`]. The parameters and the timeline are this canvas's.
    pub fn state(&self) -> State {
        let clock = &self.engine.registry.clock;
        let health = self.engine.health();
        let state = self.engine.status.lock().snapshot(self.id, clock.now());
        State { errors: errors(state.errors, &health, unix_time(clock.wall())), health, ..state }
    }

    /// See [`Engine::error`].
    pub fn error(&self) -> Option<Error> {
        self.engine.status.lock().canvases.get(&self.id)?.error.clone()
    }

    /// See [`Engine::set_overlay`]. It covers this canvas's outputs.
    pub fn set_overlay(&self, panel: Option<Pixels>) -> Result<()> {
        self.engine.registry.overlay(self.id, panel).map(|change| self.engine.change(change))
    }
}

impl fmt::Debug for CanvasHandle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CanvasHandle").field("id", &self.id).finish_non_exhaustive()
    }
}
