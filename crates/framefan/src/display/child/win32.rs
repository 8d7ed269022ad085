//! Child windows on Windows. Each has a thread of its own, which answers its messages whatever the
//! host is doing. The host waits for that thread only to attach and detach, and answers it meanwhile.

#![allow(unsafe_code, reason = "calls Win32")]

use super::{
    Parent,
    watch::{MONITOR_INTERVAL, Watch},
};
use crate::{
    core::{Error, Rate, Result, Size, spawn},
    display::native::win32::{adopt_scaling_of, monitor_refresh},
};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, Win32WindowHandle, WindowHandle,
};
use std::{
    cell::OnceCell,
    num::NonZeroIsize,
    ptr::{null, null_mut},
    sync::{
        Arc, Once,
        mpsc::{Receiver, Sender, TryRecvError, channel},
    },
    time::{Duration, Instant},
};
use windows_sys::{
    Win32::{
        Foundation::{HINSTANCE, HWND, LPARAM, LRESULT, RECT, WPARAM},
        Graphics::Gdi,
        System::LibraryLoader::GetModuleHandleW,
        UI::WindowsAndMessaging as Ui,
    },
    core::{PCWSTR, w},
};

const CLASS: PCWSTR = w!("FramefanView");
/// A child is not told when its parent is resized, so it looks this often, in milliseconds.
const FOLLOW_INTERVAL: u32 = 10;
const OPEN_PATIENCE: Duration = Duration::from_secs(10);
const CLOSE_PATIENCE: Duration = Duration::from_secs(1);

thread_local! {
    /// Of the one window that this thread has.
    static WATCH: OnceCell<Arc<Watch>> = const { OnceCell::new() };
}

pub(crate) struct ChildWindow {
    window: NonZeroIsize,
    /// Dropping it ends the thread, which destroys the window.
    sizes: Sender<Option<Size>>,
}

impl ChildWindow {
    pub(crate) fn open(parent: Parent, size: Option<Size>, watch: Arc<Watch>) -> Result<Self> {
        let (sizes, inbox) = channel();
        let (report, created) = channel();
        spawn("framefan-child", move || {
            WATCH.with(|own| own.set(watch.clone()).ok());
            let window = create(parent, size, &watch);
            report.send(window.clone()).ok();
            if let Ok(window) = window {
                serve(window.get() as HWND, parent.0 as HWND, size, &inbox, &watch);
            }
        })?;
        Ok(Self { window: wait_for(&created)?, sizes })
    }

    pub(crate) fn resize(&self, size: Option<Size>) {
        self.sizes.send(size).ok();
    }

    /// Waits until the window is gone. Hosts destroy the parent next, and Wine hangs if the two overlap.
    pub(crate) fn close(&self, watch: &Watch) {
        let window = self.window.get() as HWND;
        let started = Instant::now();
        watch.destroyed();
        // SAFETY: takes numbers only.
        while unsafe { Ui::IsWindow(window) } != 0 && started.elapsed() < CLOSE_PATIENCE {
            answer_sent_messages();
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Creating a child may send messages to the parent's thread, which is usually the caller's.
fn wait_for(created: &Receiver<Result<NonZeroIsize>>) -> Result<NonZeroIsize> {
    let started = Instant::now();
    while started.elapsed() < OPEN_PATIENCE {
        if let Ok(window) = created.recv_timeout(Duration::from_millis(1)) {
            return window;
        }
        answer_sent_messages();
    }
    Err(Error::display("its thread does not answer"))
}

fn answer_sent_messages() {
    // SAFETY: writes one message. These flags deliver sent messages only, and no input.
    unsafe { Ui::PeekMessageW(&mut Ui::MSG::default(), null_mut(), 0, 0, Ui::PM_NOREMOVE | Ui::PM_QS_SENDMESSAGE) };
}

fn create(handle: Parent, fixed_size: Option<Size>, watch: &Watch) -> Result<NonZeroIsize> {
    static REGISTER: Once = Once::new();
    let parent = handle.0 as HWND;
    adopt_scaling_of(parent);
    let parent_size = client_size(parent).ok_or_else(|| Error::display(format!("there is no window {handle}")))?;
    let size = fixed_size.unwrap_or(parent_size);
    // A disabled child leaves mouse and focus to its parent.
    let style = Ui::WS_CHILD | Ui::WS_VISIBLE | Ui::WS_DISABLED | Ui::WS_CLIPSIBLINGS;
    let class =
        Ui::WNDCLASSW { lpfnWndProc: Some(answer), hInstance: module(), lpszClassName: CLASS, ..Default::default() };
    // SAFETY: the class name is static and ends in zero, and a stale parent makes the call fail.
    let window = unsafe {
        REGISTER.call_once(|| _ = Ui::RegisterClassW(&class));
        let width = size.width as i32;
        let height = size.height as i32;
        let quiet = Ui::WS_EX_NOPARENTNOTIFY;
        Ui::CreateWindowExW(quiet, CLASS, null(), style, 0, 0, width, height, parent, null_mut(), module(), null())
    };
    let refused = || Error::display(format!("{handle} cannot hold a child: {}", std::io::Error::last_os_error()));
    let created = NonZeroIsize::new(window as isize).ok_or_else(refused)?;
    watch.resized(size);
    watch.found_refresh(refresh(window));
    Ok(created)
}

/// Answers the window's messages and keeps it at its size, until it or its owner is gone.
fn serve(window: HWND, parent: HWND, mut fixed_size: Option<Size>, sizes: &Receiver<Option<Size>>, watch: &Watch) {
    let mut monitor_due = Instant::now() + MONITOR_INTERVAL;
    // A parent whose thread has ended goes without a message to its children.
    while let Some((own_size, parent_size)) = watch.size().zip(client_size(parent)) {
        match sizes.try_iter().last().map_or_else(|| sizes.try_recv(), Ok) {
            Ok(size) => fixed_size = size,
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => break,
        }
        let size = fixed_size.unwrap_or(parent_size);
        if size != own_size {
            let flags = Ui::SWP_NOMOVE | Ui::SWP_NOZORDER | Ui::SWP_NOACTIVATE | Ui::SWP_DEFERERASE;
            // SAFETY: takes numbers only.
            unsafe { Ui::SetWindowPos(window, null_mut(), 0, 0, size.width as i32, size.height as i32, flags) };
            watch.resized(size);
        }
        if Instant::now() >= monitor_due {
            monitor_due = Instant::now() + MONITOR_INTERVAL;
            watch.found_refresh(refresh(window));
        }
        answer_waiting_messages();
    }
    watch.destroyed();
    // SAFETY: it fails unless the window is this thread's, so a reused handle comes to no harm.
    unsafe { Ui::DestroyWindow(window) };
}

fn answer_waiting_messages() {
    let mut message = Ui::MSG::default();
    // SAFETY: no handles are waited for, and `message` is writable.
    unsafe {
        Ui::MsgWaitForMultipleObjects(0, null(), 0, FOLLOW_INTERVAL, Ui::QS_ALLINPUT);
        while Ui::PeekMessageW(&mut message, null_mut(), 0, 0, Ui::PM_REMOVE) != 0 {
            Ui::DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn answer(window: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    let tell = |event: fn(&Watch)| WATCH.try_with(|watch| watch.get().map(|watch| event(watch))).ok();
    // SAFETY: these are the system's own arguments, passed back to it.
    let usual = unsafe { Ui::DefWindowProcW(window, message, word, long) };
    match message {
        Ui::WM_PAINT => tell(Watch::exposed),
        // At WM_DESTROY the parent's thread is still at work, and this one must keep answering it.
        Ui::WM_NCDESTROY => tell(Watch::destroyed),
        // The class has no brush, so the old picture has stayed.
        Ui::WM_ERASEBKGND => return 1,
        _ => None,
    };
    usual
}

fn module() -> HINSTANCE {
    // SAFETY: null asks for the program itself.
    unsafe { GetModuleHandleW(null()) }
}

fn client_size(window: HWND) -> Option<Size> {
    let mut area = RECT::default();
    // SAFETY: writes one rectangle, or fails for a stale window.
    let exists = unsafe { Ui::GetClientRect(window, &mut area) } != 0;
    exists.then(|| Size::new(area.right.max(0) as u32, area.bottom.max(0) as u32))
}

/// Of the monitor that holds most of the window.
fn refresh(window: HWND) -> Option<Rate> {
    // SAFETY: a stale window gives the nearest monitor.
    monitor_refresh(unsafe { Gdi::MonitorFromWindow(window, Gdi::MONITOR_DEFAULTTONEAREST) } as isize)
}

impl HasWindowHandle for ChildWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let mut handle = Win32WindowHandle::new(self.window);
        handle.hinstance = NonZeroIsize::new(module() as isize);
        // SAFETY: an HWND points to no memory. Once it is stale, calls on it fail.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

impl HasDisplayHandle for ChildWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}
