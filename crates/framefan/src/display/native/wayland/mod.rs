//! Wayland, on the application's connection but with an event queue and a thread of our own.

#![allow(unsafe_code, reason = "adopts the application's wl_display and wl_surface")]

mod events;

use super::{NativeWindow, PresentFeedback, Window};
use crate::{
    core::{Bitmap, BitmapId, Error, Rect, Result, spawn},
    sink::{InFlightFrame, OutputTracker, Screen, SharedInFlight},
};
use events::{Awaited, Held, Listener};
use parking_lot::Mutex;
use raw_window_handle::{WaylandDisplayHandle, WaylandWindowHandle};
use std::{
    os::fd::AsFd,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::JoinHandle,
};
use wayland_client::{
    Connection, Proxy, QueueHandle,
    backend::{Backend, ObjectId},
    globals::registry_queue_init,
    protocol::{wl_buffer::WlBuffer, wl_shm, wl_surface::WlSurface},
};
use wayland_protocols::wp::{
    idle_inhibit::zv1::client::{
        zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1, zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1,
    },
    presentation_time::client::wp_presentation::WpPresentation,
};

#[derive(Default)]
pub(super) struct Shared(Mutex<Vec<Weak<Display>>>);

struct Display {
    address: usize,
    connection: Connection,
    queue: QueueHandle<Listener>,
    shm: wl_shm::WlShm,
    presentation: Option<WpPresentation>,
    idle_inhibit: Option<ZwpIdleInhibitManagerV1>,
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

struct WaylandWindow {
    /// A buffer of its own for each bitmap: a release is undefined for one shared by surfaces.
    buffers: Vec<(BitmapId, WlBuffer, Held)>,
    inhibitor: Option<ZwpIdleInhibitorV1>,
    target: Target,
}

#[derive(Clone)]
struct Target {
    surface: WlSurface,
    tracker: Arc<OutputTracker>,
    display: Arc<Display>,
    /// Last, so that the application's connection outlives the fields that use it.
    _owner: Arc<dyn Window>,
}

impl Shared {
    pub(super) fn attach(
        &self,
        display: WaylandDisplayHandle,
        window: WaylandWindowHandle,
        owner: Arc<dyn Window>,
        tracker: Arc<OutputTracker>,
    ) -> Result<Box<dyn NativeWindow>> {
        let known = self.displays().into_iter().find(|known| known.address == display.display.as_ptr() as usize);
        let display = match known {
            Some(known) => known,
            None => Display::open(display).inspect(|new| self.0.lock().push(Arc::downgrade(new)))?,
        };
        // SAFETY: the pointer is a live wl_surface for as long as `owner` lives, and the window
        // made here holds `owner`.
        let id = unsafe { ObjectId::from_ptr(WlSurface::interface(), window.surface.as_ptr().cast()) };
        let surface = id.and_then(|id| WlSurface::from_id(&display.connection, id)).map_err(Error::display)?;
        Ok(Box::new(WaylandWindow {
            buffers: Vec::new(),
            inhibitor: None,
            target: Target { surface, tracker, display, _owner: owner },
        }))
    }

    fn displays(&self) -> Vec<Arc<Display>> {
        let mut displays = self.0.lock();
        displays.retain(|display| display.strong_count() > 0);
        displays.iter().filter_map(Weak::upgrade).collect()
    }

    pub(super) fn flush(&self) {
        // What does not fit into the socket now goes with the event thread's next flush.
        self.displays().iter().for_each(|display| drop(display.connection.flush()));
    }
}

impl Display {
    fn open(handle: WaylandDisplayHandle) -> Result<Arc<Self>> {
        // SAFETY: the wl_display lives as long as any of its windows. The caller holds one now,
        // and only a `Target`, which holds one too, keeps a `Display` beyond a call.
        let connection =
            Connection::from_backend(unsafe { Backend::from_foreign_display(handle.display.as_ptr().cast()) });
        let (globals, events) = registry_queue_init::<Listener>(&connection).map_err(Error::display)?;
        let queue = events.handle();
        let shm = globals.bind(&queue, 1..=1, ()).map_err(Error::display)?;
        let presentation = globals.bind(&queue, 1..=1, ()).ok();
        let idle_inhibit = globals.bind(&queue, 1..=1, ()).ok();
        let stop = Arc::<AtomicBool>::default();
        let stopped = stop.clone();
        let thread = Some(spawn("framefan-wayland", move || events::read(events, &stopped))?);
        let address = handle.display.as_ptr() as usize;
        Ok(Arc::new(Self { address, connection, queue, shm, presentation, idle_inhibit, stop, thread }))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.stop.store(true, SeqCst);
        self.thread.take().map(JoinHandle::join);
    }
}

impl WaylandWindow {
    fn buffer_for(&mut self, bitmap: &Bitmap) -> (WlBuffer, Held) {
        self.buffers.extract_if(.., |(id, ..)| id.is_gone()).for_each(|(_, buffer, _)| buffer.destroy());
        if let Some((_, buffer, held)) = self.buffers.iter().find(|(id, ..)| *id == bitmap.id()) {
            return (buffer.clone(), held.clone());
        }
        let Display { shm, queue, .. } = &*self.target.display;
        let width = bitmap.size.width as i32;
        let height = bitmap.size.height as i32;
        let held = Held::default();
        let pool = shm.create_pool(bitmap.file.as_fd(), bitmap.bytes().len() as i32, queue, ());
        let buffer = pool.create_buffer(0, width, height, width * 4, wl_shm::Format::Xrgb8888, queue, held.clone());
        pool.destroy();
        self.buffers.push((bitmap.id(), buffer.clone(), held.clone()));
        (buffer, held)
    }
}

impl PresentFeedback for Target {
    fn follow(&self, in_flight: SharedInFlight) {
        let Display { presentation, queue, .. } = &*self.display;
        let awaited = Awaited { in_flight, tracker: self.tracker.clone() };
        match presentation {
            Some(presentation) => drop(presentation.feedback(&self.surface, queue, awaited)),
            None => drop(self.surface.frame(queue, awaited)),
        }
    }
}

impl Screen for WaylandWindow {
    /// Presentation feedback tells of them unasked.
    fn request_vblank(&mut self) {}

    fn keep_awake(&mut self, awake: bool) {
        if let Some(inhibitor) = self.inhibitor.take() {
            inhibitor.destroy();
        }
        let Display { idle_inhibit, queue, .. } = &*self.target.display;
        self.inhibitor = idle_inhibit
            .as_ref()
            .filter(|_| awake)
            .map(|manager| manager.create_inhibitor(&self.target.surface, queue, ()));
    }
}

impl NativeWindow for WaylandWindow {
    fn show(&mut self, bitmap: &Arc<Bitmap>, damage: Rect, in_flight: InFlightFrame) {
        let (buffer, held) = self.buffer_for(bitmap);
        *held.lock() = Some(bitmap.clone());
        self.target.surface.attach(Some(&buffer), 0, 0);
        match self.target.surface.version() {
            4.. => self.target.surface.damage_buffer(
                damage.x as i32,
                damage.y as i32,
                damage.size.width as i32,
                damage.size.height as i32,
            ),
            _ => self.target.surface.damage(0, 0, i32::MAX, i32::MAX),
        }
        self.target.follow(SharedInFlight::new(in_flight));
        self.target.surface.commit();
    }

    fn feedback(&self) -> Option<Box<dyn PresentFeedback>> {
        Some(Box::new(self.target.clone()))
    }
}

impl Drop for WaylandWindow {
    fn drop(&mut self) {
        self.keep_awake(false);
        self.buffers.drain(..).for_each(|(_, buffer, _)| buffer.destroy());
        self.target.display.connection.flush().ok();
    }
}
