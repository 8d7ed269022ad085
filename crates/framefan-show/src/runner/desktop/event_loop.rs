//! The process's one winit event loop, and the way to it from other threads.

use super::events::Desktop;
use crate::base::{handle_panic, spawn};
use framefan::{Error, ErrorKind, Result};
use parking_lot::Mutex;
use std::{
    cell::RefCell,
    sync::mpsc::{TryRecvError, channel},
    time::Duration,
};
use winit::{
    application::ApplicationHandler,
    error::EventLoopError,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, DeviceEvents, EventLoop, EventLoopProxy},
    platform::pump_events::{EventLoopExtPumpEvents, PumpStatus},
    window::WindowId,
};

/// macOS allows windows on the main thread only, so there the loop runs inside the calls that wait.
const HAS_OWN_THREAD: bool = !cfg!(target_os = "macos");
const CALL_SLICE: Duration = Duration::from_millis(5);

type Job = Box<dyn FnOnce(Result<(&mut Desktop, &ActiveEventLoop)>) + Send>;

enum Queue {
    Unused,
    /// With the way to wake the loop, once that runs.
    Open(Vec<Job>, Option<EventLoopProxy<()>>),
    /// winit makes one loop in a process's life.
    Failed(Error),
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue::Unused);

thread_local! {
    static RUNNING: RefCell<Option<(EventLoop<()>, Handler)>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Handler(Desktop);

pub(super) fn is_in_use() -> bool {
    !matches!(*QUEUE.lock(), Queue::Unused)
}

fn has_failed() -> bool {
    matches!(*QUEUE.lock(), Queue::Failed(_))
}

/// Has `job` run in the loop, or be told why there is none. It does not wait.
pub(super) fn post(job: impl FnOnce(Result<(&mut Desktop, &ActiveEventLoop)>) + Send + 'static) {
    let mut queue = QUEUE.lock();
    match &mut *queue {
        Queue::Open(jobs, proxy) => {
            jobs.push(Box::new(job));
            proxy.iter().for_each(|proxy| proxy.send_event(()).unwrap_or(()));
        }
        Queue::Unused => {
            *queue = Queue::Open(vec![Box::new(job)], None);
            drop(queue);
            if HAS_OWN_THREAD && let Err(error) = spawn("framefan-windows", || while serve(None) {}) {
                fail(&error);
            }
        }
        Queue::Failed(error) => {
            let error = error.clone();
            drop(queue);
            job(Err(error));
        }
    }
}

/// Runs `job` in the loop, and waits for it.
pub(super) fn call<T: Send + 'static>(
    job: impl FnOnce(&mut Desktop, &ActiveEventLoop) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (answer, answered) = channel();
    post(move |desktop| drop(answer.send(desktop.and_then(|(desktop, event_loop)| job(desktop, event_loop)))));
    loop {
        match answered.try_recv() {
            Ok(outcome) => return outcome,
            Err(TryRecvError::Empty) if serve_here(CALL_SLICE) => {}
            // The main thread may be busy for good, or waiting for this one.
            Err(TryRecvError::Empty) if !HAS_OWN_THREAD && !has_failed() => {
                return Err(Error::new(ErrorKind::Display, "on macOS, windows belong to the main thread"));
            }
            Err(_) => return answered.recv().unwrap_or_else(|_| Err(display_gone())),
        }
    }
}

/// Runs the loop for up to `span`, if that is the calling thread's to do. Returns whether it was.
pub(crate) fn serve_here(span: Duration) -> bool {
    let is_ours = || match *QUEUE.lock() {
        Queue::Open(_, None) => true,
        Queue::Open(..) => RUNNING.with_borrow(Option::is_some),
        Queue::Unused | Queue::Failed(_) => false,
    };
    !HAS_OWN_THREAD && is_ours() && serve(Some(span))
}

/// Returns false once there is no loop any more.
fn serve(timeout: Option<Duration>) -> bool {
    RUNNING.with_borrow_mut(|running| {
        let mut pump = || {
            let (event_loop, handler) = match running {
                Some(running) => running,
                None => running.insert((connect()?, Handler::default())),
            };
            let status = Error::catch_panic(ErrorKind::Display, "the window system failed", || {
                event_loop.pump_app_events(timeout, handler)
            })?;
            if matches!(status, PumpStatus::Continue) { Ok(()) } else { Err(display_gone()) }
        };
        let Err(error) = pump() else { return true };
        fail(&error);
        running.iter_mut().for_each(|(_, Handler(desktop))| desktop.fail(&error));
        false
    })
}

fn fail(error: &Error) {
    let before = std::mem::replace(&mut *QUEUE.lock(), Queue::Failed(error.clone()));
    if let Queue::Open(jobs, _) = before {
        jobs.into_iter().for_each(|job| job(Err(error.clone())));
    }
}

fn connect() -> Result<EventLoop<()>> {
    const NO_LIBRARY: &str = "cannot use the display: a window system library is missing; on Debian and Ubuntu, \
        `apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1`";
    const NO_DISPLAY: &str = "no display was found. Set DISPLAY or WAYLAND_DISPLAY to a running one, run under \
        `xvfb-run`, or use `framefan render`, which needs none";
    const HAS_LOOP: &str = "the program has a winit event loop of its own, so it has to open the windows itself";

    let mut builder = EventLoop::builder();
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    // winit panics when one of its X11 libraries is missing, and off macOS's main thread.
    let cause = match handle_panic(ErrorKind::Display, "cannot use the display", || builder.build()) {
        Ok(Ok(event_loop)) => {
            event_loop.listen_device_events(DeviceEvents::Never);
            let proxy = event_loop.create_proxy();
            proxy.send_event(()).ok();
            if let Queue::Open(_, place) = &mut *QUEUE.lock() {
                *place = Some(proxy);
            }
            return Ok(event_loop);
        }
        Err(error) if !cfg!(target_os = "linux") => return Err(error),
        Err(_) => NO_LIBRARY,
        Ok(Err(EventLoopError::RecreationAttempt)) => HAS_LOOP,
        Ok(Err(cause)) if cause.to_string().to_lowercase().contains("librar") => NO_LIBRARY,
        Ok(Err(_)) => NO_DISPLAY,
    };
    Err(Error::new(ErrorKind::Display, cause))
}

fn display_gone() -> Error {
    Error::new(ErrorKind::Display, "the display went away")
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        let jobs = if let Queue::Open(jobs, _) = &mut *QUEUE.lock() { std::mem::take(jobs) } else { Vec::new() };
        jobs.into_iter().for_each(|job| job(Ok((&mut self.0, event_loop))));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.0.window_event(event_loop, id, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.0.watch_monitors(event_loop);
    }
}
