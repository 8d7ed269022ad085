//! X11, over a connection of our own so that the application's is never touched or waited for.
//!
//! The render thread only queues requests. One thread writes them, and another reads events.

mod events;
mod writer;

use super::{NativeWindow, Window};
use crate::{
    core::{Bitmap, Error, Rect, Result, WorkerThread, spawn},
    sink::{InFlightFrame, OutputTracker, Screen},
};
use parking_lot::Mutex;
use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Weak},
    time::Duration,
};
use x11rb::{
    connection::{Connection, RequestConnection},
    protocol::xproto::{self, ConnectionExt},
    rust_connection::RustConnection,
};

type Fallible<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
pub(super) struct Shared(Mutex<Weak<Display>>);

struct Display {
    server: Arc<Server>,
    round: Mutex<Vec<Put>>,
    writer: WorkerThread<Request>,
    has_gpu_access: bool,
}

struct Server {
    connection: RustConnection,
    /// Receives our own messages, which mark how far the server has come.
    mailbox: u32,
    trackers: Mutex<HashMap<u32, Weak<OutputTracker>>>,
    /// Rounds that the server is working on, with the time that each was sent.
    rounds: Mutex<VecDeque<(Duration, Vec<Put>)>>,
    copy_time: Mutex<Duration>,
}

#[derive(Clone, Copy)]
struct Drawable {
    window: u32,
    context: u32,
    depth: u8,
}

struct Put {
    to: Drawable,
    bitmap: Arc<Bitmap>,
    damage: Rect,
    in_flight: InFlightFrame,
}

enum Request {
    Round(Vec<Put>),
    Vblank(u32),
    KeepAwake(bool),
    Detach(Drawable),
}

struct X11Window {
    display: Arc<Display>,
    drawable: Drawable,
    awake: bool,
    _owner: Arc<dyn Window>,
}

impl Shared {
    pub(super) fn attach(
        &self,
        window: u32,
        owner: Arc<dyn Window>,
        tracker: Arc<OutputTracker>,
    ) -> Result<Box<dyn NativeWindow>> {
        let open = self.display().map_or_else(Display::open, Ok);
        let display = open.map_err(Error::display)?;
        *self.0.lock() = Arc::downgrade(&display);
        let drawable = display.server.adopt(window).map_err(Error::display)?;
        display.server.trackers.lock().insert(window, Arc::downgrade(&tracker));
        Ok(Box::new(X11Window { display, drawable, awake: false, _owner: owner }))
    }

    fn display(&self) -> Option<Arc<Display>> {
        self.0.lock().upgrade()
    }

    pub(super) fn flush(&self) {
        let Some(display) = self.display() else { return };
        let round = std::mem::take(&mut *display.round.lock());
        if !round.is_empty() {
            display.writer.send(Request::Round(round));
        }
    }

    pub(super) fn copy_time(&self) -> Duration {
        self.display().map(|display| *display.server.copy_time.lock()).unwrap_or_default()
    }
}

impl Display {
    fn open() -> Fallible<Arc<Self>> {
        let (connection, screen) = RustConnection::connect(None)?;
        let mailbox = connection.generate_id()?;
        let root = connection.setup().roots[screen].root;
        connection.create_window(
            0,
            mailbox,
            root,
            0,
            0,
            1,
            1,
            0,
            xproto::WindowClass::INPUT_ONLY,
            0,
            &Default::default(),
        )?;
        // Drivers hand GPU buffers to the server through one of these. Xvfb and VNC have neither.
        let has_gpu_access =
            ["DRI3", "NV-GLX"].iter().any(|name| matches!(connection.extension_information(name), Ok(Some(_))));
        let server = Arc::new(Server {
            connection,
            mailbox,
            trackers: Default::default(),
            rounds: Default::default(),
            copy_time: Default::default(),
        });

        let mut writer = writer::Writer::new(server.clone());
        let reader = server.clone();
        spawn("framefan-x11-in", move || events::read(&reader))?;
        let writer = WorkerThread::new("framefan-x11-out", move |request| writer.carry_out(request))?;
        Ok(Arc::new(Self { server, round: Mutex::default(), writer, has_gpu_access }))
    }
}

impl Server {
    fn adopt(&self, window: u32) -> Fallible<Drawable> {
        let connection = &self.connection;
        let attributes = connection.get_window_attributes(window)?.reply();
        let visual =
            attributes.map_err(|_| format!("there is no window {window:#x} on the display that DISPLAY names"))?.visual;
        let depth = (connection.setup().roots.iter().flat_map(|screen| &screen.allowed_depths))
            .find(|depth| depth.visuals.iter().any(|known| known.visual_id == visual && known.red_mask == 0xff_0000))
            .filter(|_| connection.setup().image_byte_order == xproto::ImageOrder::LSB_FIRST)
            .ok_or("it is not in 24-bit colour; start the X server with a depth of 24")?
            .depth;
        let context = connection.generate_id()?;
        connection.create_gc(context, window, &xproto::CreateGCAux::new().graphics_exposures(0))?;
        let events = xproto::EventMask::EXPOSURE | xproto::EventMask::STRUCTURE_NOTIFY;
        connection.change_window_attributes(window, &xproto::ChangeWindowAttributesAux::new().event_mask(events))?;
        Ok(Drawable { window, context, depth })
    }
}

impl Screen for X11Window {
    fn request_vblank(&mut self) {
        self.display.writer.send(Request::Vblank(self.drawable.window));
    }

    fn keep_awake(&mut self, awake: bool) {
        if std::mem::replace(&mut self.awake, awake) != awake {
            self.display.writer.send(Request::KeepAwake(awake));
        }
    }
}

impl NativeWindow for X11Window {
    fn show(&mut self, bitmap: &Arc<Bitmap>, damage: Rect, in_flight: InFlightFrame) {
        self.display.round.lock().push(Put { to: self.drawable, bitmap: bitmap.clone(), damage, in_flight });
    }

    fn accepts_gpu_pictures(&self) -> bool {
        self.display.has_gpu_access
    }

    fn mixes_routes(&self) -> bool {
        true
    }
}

impl Drop for X11Window {
    fn drop(&mut self) {
        self.keep_awake(false);
        self.display.server.trackers.lock().remove(&self.drawable.window);
        self.display.writer.send(Request::Detach(self.drawable));
    }
}
