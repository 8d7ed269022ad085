use super::{
    child::{Child, Fallible},
    refresh,
};
use crate::{
    core::{Size, spawn},
    display::child::watch::MONITOR_INTERVAL,
};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        mpsc::{RecvTimeoutError::Timeout, Sender, channel},
    },
};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{self, ConnectionExt},
    },
    xcb_ffi::XCBConnection,
};

/// The connection that all child windows share, with its threads. They end with the last child.
pub(super) struct Display {
    pub server: Arc<Server>,
    _keep_watching_monitors: Sender<()>,
}

pub(super) struct Server {
    /// Through libxcb, because that is what a swapchain takes.
    pub connection: XCBConnection,
    pub children: Mutex<HashMap<u32, Child>>,
    /// Destroying it stops the event thread.
    sentinel: u32,
}

impl Display {
    pub(super) fn shared() -> Fallible<Arc<Self>> {
        static SHARED: Mutex<Weak<Display>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock();
        let display = shared.upgrade().map_or_else(Self::open, Ok)?;
        *shared = Arc::downgrade(&display);
        Ok(display)
    }

    fn open() -> Fallible<Arc<Self>> {
        x11rb::xcb_ffi::load_libxcb().map_err(|_| "libxcb is missing; on Debian and Ubuntu, `apt install libxcb1`")?;
        let (connection, screen) = XCBConnection::connect(None).map_err(
            |_| "no X11 display was found. Set DISPLAY to the parent's; a Wayland host has to run on XWayland",
        )?;
        let sentinel = connection.generate_id()?;
        let root = connection.setup().roots[screen].root;
        let events = xproto::CreateWindowAux::new().event_mask(xproto::EventMask::STRUCTURE_NOTIFY);
        connection.create_window(0, sentinel, root, 0, 0, 1, 1, 0, xproto::WindowClass::INPUT_ONLY, 0, &events)?;

        let (keep_watching, stop) = channel();
        let server = Arc::new(Server { connection, children: Mutex::default(), sentinel });
        let display = Self { server: server.clone(), _keep_watching_monitors: keep_watching };
        let reader = server.clone();
        spawn("framefan-child", move || reader.read_events())?;
        spawn("framefan-monitor", move || {
            while stop.recv_timeout(MONITOR_INTERVAL) == Err(Timeout) {
                refresh::tell_all(&server.connection, &server.children.lock());
            }
        })?;
        Ok(Arc::new(display))
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.server.connection.destroy_window(self.server.sentinel).ok();
        self.server.connection.flush().ok();
    }
}

impl Server {
    /// Asks for the size that the child should have. The engine is told once the server has obeyed.
    pub(super) fn fit(&self, id: u32, child: &Child) {
        let Size { width, height } = child.size();
        self.connection.configure_window(id, &xproto::ConfigureWindowAux::new().width(width).height(height)).ok();
        self.connection.flush().ok();
    }

    fn read_events(&self) {
        while let Ok(event) = self.connection.wait_for_event() {
            let mut children = self.children.lock();
            match event {
                Event::ConfigureNotify(event) => {
                    let size = Size::new(event.width.into(), event.height.into());
                    for (&id, child) in children.iter_mut() {
                        if id == event.window {
                            child.watch.resized(size);
                        } else if child.parent == event.window && child.parent_size != size {
                            child.parent_size = size;
                            self.fit(id, child);
                        }
                    }
                }
                Event::DestroyNotify(event) if event.window == self.sentinel => return,
                Event::DestroyNotify(event) => {
                    children.remove(&event.window).into_iter().for_each(|child| child.watch.destroyed())
                }
                // Errors come from parents that were destroyed while a request was on its way.
                _ => {}
            }
        }
        self.children.lock().drain().for_each(|(_, child)| child.watch.destroyed());
    }
}
