mod message;
mod render_loop;
mod status;
mod viewer;

pub use viewer::Viewer;

use crate::{
    AnySource, Command, Error, Fit, Gpu, Mapping, Output, OutputId, Pixels, Rate, Result, Settings, Size, State, Stats,
    lock,
    stage::{Change, Desk, Stage},
};
use message::Message;
use render_loop::RenderLoop;
use status::Status;
use std::{
    sync::{
        Arc, Mutex,
        mpsc::{Sender, channel},
    },
    thread::JoinHandle,
};

/// Plays a source on a render thread of its own, and hands each picture to every output.
///
/// Its methods may be called from any thread, except that on Windows and macOS a window is added
/// from the thread that owns it. Only [`remove`](Self::remove) and dropping the engine wait for
/// the render thread, and [`add`](Self::add) while a lost device is being replaced. The show's time starts when the first output is added.
///
/// If a device that Framefan opened is lost, the engine opens another and the show goes on. On
/// Direct3D 12 that works only once the program has dropped its own clones of the [`Gpu`].
pub struct Engine {
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
    status: Arc<Mutex<Status>>,
    desk: Desk,
}

impl Engine {
    /// Prepares the source on `gpu` and starts the render thread.
    pub fn start(gpu: &Gpu, source: impl Into<AnySource>, settings: Settings) -> Result<Self> {
        settings.check()?;
        let mut source = crate::smooth::wrap(gpu, source.into(), &settings, true)?;
        let desk = Desk::new(gpu, settings.canvas.unwrap_or(source.info().size));
        let (messages, inbox) = channel();
        let mut stage = Stage::new(gpu, &desk, Message::waker(&messages, || Message::Deliver))?;
        stage.canvas.follows_source = settings.canvas.is_none();
        source.prepare(gpu)?;

        let status = Arc::<Mutex<Status>>::default();
        let shared = (desk.ledger.clone(), status.clone());
        let render_loop = RenderLoop::new(stage, source, &settings, (messages.clone(), inbox), shared);
        let thread = Some(crate::spawn("framefan-render", move || render_loop.run())?);
        Ok(Self { messages, thread, status, desk })
    }

    /// Adds an output, which shows the picture from the next frame on.
    pub fn add(&self, output: Output) -> Result<OutputId> {
        let (id, change) = self.desk.add(output)?;
        self.change(change);
        Ok(id)
    }

    /// Removes an output. It waits, a frame at most, until the engine has let go of the window.
    pub fn remove(&self, id: OutputId) -> Result<()> {
        let (removal, change) = self.desk.remove(id)?;
        self.change(change);
        removal.finish();
        Ok(())
    }

    /// Gives a window's new size in physical pixels. An empty size suspends the output.
    pub fn resize(&self, id: OutputId, size: impl Into<Size>) -> Result<()> {
        self.desk.resize(id, size.into()).map(|change| self.change(change))
    }

    /// Gives the refresh rate of the monitor that a window has moved to.
    pub fn set_refresh(&self, id: OutputId, rate: impl Into<Option<Rate>>) -> Result<()> {
        self.desk.set_refresh(id, rate.into()).map(|change| self.change(change))
    }

    /// Shows the current picture again. Call it when the window system asks for a redraw.
    pub fn repaint(&self, id: OutputId) -> Result<()> {
        self.desk.repaint(id)
    }

    /// Tells the source where the mouse is, in an output's pixels, and whether its main button is down.
    pub fn set_pointer(&self, id: OutputId, position: impl Into<[f64; 2]>, pressed: bool) -> Result<()> {
        self.desk.point(id, position.into(), pressed).map(|change| self.change(change))
    }

    /// Holds the screensaver off for a window's sake, on X11, Wayland and Windows.
    pub fn keep_awake(&self, id: OutputId, awake: bool) -> Result<()> {
        self.desk.keep_awake(id, awake).map(|change| self.change(change))
    }

    /// Copies an opaque panel, unscaled, into every output's top left corner. `None` takes it away.
    pub fn set_overlay(&self, panel: Option<Pixels>) -> Result<()> {
        self.desk.overlay(panel).map(|change| self.change(change))
    }

    /// Gives one output a panel of its own, in place of the overlay. `None` takes it away.
    pub fn set_label(&self, id: OutputId, panel: Option<Pixels>) -> Result<()> {
        self.desk.label(id, panel).map(|change| self.change(change))
    }

    /// Changes how the picture is laid into an output.
    pub fn set_mapping(&self, id: OutputId, fit: Fit, mapping: Mapping) -> Result<()> {
        self.desk.map(id, fit, mapping).map(|change| self.change(change))
    }

    /// Carries out `command` by the next frame drawn. An unknown name or a bad value fails at once.
    pub fn send(&self, command: Command) -> Result<()> {
        lock(&self.status).accept(&command)
    }

    /// The show's time, parameters, timeline and recent errors.
    pub fn state(&self) -> State {
        lock(&self.status).snapshot()
    }

    /// Why no new pictures are being made, until one is made again.
    pub fn error(&self) -> Option<Error> {
        lock(&self.status).error.clone()
    }

    /// What has been displayed in the sampling window.
    pub fn stats(&self) -> Stats {
        self.desk.stats()
    }

    /// Forgets the statistics and opens a new sampling window, as after a warm-up.
    pub fn restart_stats(&self) {
        self.desk.restart_stats();
    }

    /// The statistics of several engines as one's, with the first one's canvas and costs.
    #[doc(hidden)]
    pub fn joint_stats<'a>(&'a self, others: impl IntoIterator<Item = &'a Self>) -> Stats {
        self.desk.joint_stats(others.into_iter().map(|other| &other.desk))
    }

    /// The device that it draws on now.
    #[doc(hidden)]
    pub fn gpu(&self) -> Result<Gpu> {
        self.desk.gpu()
    }

    /// Counts a place in the statistics that gets its pictures some other way.
    #[doc(hidden)]
    pub fn add_viewer(&self, name: impl Into<String>, size: Size) -> Result<Viewer> {
        self.desk.add_viewer(name.into(), size).map(|(id, link)| Viewer { id, link })
    }

    fn change(&self, change: Change) {
        self.messages.send(Message::Change(change)).ok();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.messages.send(Message::Stop).ok();
        self.thread.take().map(JoinHandle::join);
    }
}
