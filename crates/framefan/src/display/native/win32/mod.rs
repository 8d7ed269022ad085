//! Windows: bitmaps through GDI, and timing from each window's monitor.

#![allow(unsafe_code, reason = "calls Win32")]

mod refresh;
mod vblank;

pub use refresh::monitor_refresh;

use super::{NativeWindow, Window};
use crate::{
    core::{Bitmap, Rect, Result, WorkerThread},
    sink::{InFlightFrame, OutputTracker, Screen},
};
use std::sync::Arc;
use windows_sys::Win32::{Foundation::HWND, Graphics::Gdi, System::Power, UI::HiDpi};

enum Job {
    Show(Arc<Bitmap>, InFlightFrame),
    KeepAwake(bool),
}

struct Win32Window {
    /// GDI calls wait for a busy window, and the execution state belongs to a thread.
    worker: WorkerThread<Job>,
    tracker: Arc<OutputTracker>,
    window: isize,
    blanks: Option<Arc<vblank::MonitorClock>>,
}

pub(super) fn attach(
    window: isize,
    owner: Arc<dyn Window>,
    tracker: Arc<OutputTracker>,
) -> Result<Box<dyn NativeWindow>> {
    let worker = WorkerThread::new("framefan-gdi", move |job| {
        let _alive = &owner;
        match job {
            Job::Show(bitmap, in_flight) => {
                if blit(window as HWND, &bitmap) {
                    in_flight.estimate(crate::core::clock::now());
                }
            }
            Job::KeepAwake(awake) => {
                let needs = if awake { Power::ES_DISPLAY_REQUIRED | Power::ES_SYSTEM_REQUIRED } else { 0 };
                // SAFETY: takes flags only.
                unsafe { Power::SetThreadExecutionState(Power::ES_CONTINUOUS | needs) };
            }
        }
    })?;
    Ok(Box::new(Win32Window { worker, tracker, window, blanks: None }))
}

/// Makes the calling thread count pixels as `window` does, whatever the process's default is.
pub(crate) fn adopt_scaling_of(window: HWND) {
    // SAFETY: a stale window gives a null context, which is refused.
    unsafe { HiDpi::SetThreadDpiAwarenessContext(HiDpi::GetWindowDpiAwarenessContext(window)) };
}

fn blit(window: HWND, bitmap: &Bitmap) -> bool {
    adopt_scaling_of(window);
    let (width, height) = (bitmap.size.width, bitmap.size.height);
    let header = Gdi::BITMAPINFOHEADER {
        biSize: size_of::<Gdi::BITMAPINFOHEADER>() as u32,
        biWidth: width as i32,
        // Negative for rows from the top.
        biHeight: -(height as i32),
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let info = Gdi::BITMAPINFO { bmiHeader: header, ..Default::default() };
    // SAFETY: a stale window gives a null context. The bytes match `info` and outlive the call,
    // and the context is released on the thread that got it.
    unsafe {
        let context = Gdi::GetDC(window);
        if context.is_null() {
            return false;
        }
        let bytes = bitmap.bytes().as_ptr().cast();
        let rows =
            Gdi::SetDIBitsToDevice(context, 0, 0, width, height, 0, 0, 0, height, bytes, &info, Gdi::DIB_RGB_COLORS);
        Gdi::ReleaseDC(window, context);
        rows > 0
    }
}

impl Screen for Win32Window {
    fn request_vblank(&mut self) {
        // SAFETY: a stale window gives the nearest monitor.
        let monitor = unsafe { Gdi::MonitorFromWindow(self.window as HWND, Gdi::MONITOR_DEFAULTTONEAREST) } as isize;
        self.blanks =
            self.blanks.take().filter(|clock| clock.monitor == monitor).or_else(|| vblank::MonitorClock::of(monitor));
        if let Some(at) = self.blanks.as_ref().and_then(|clock| clock.latest()) {
            self.tracker.report_vblank(at);
        }
    }

    fn keep_awake(&mut self, awake: bool) {
        self.worker.send(Job::KeepAwake(awake));
    }
}

impl NativeWindow for Win32Window {
    fn show(&mut self, bitmap: &Arc<Bitmap>, _damage: Rect, in_flight: InFlightFrame) {
        self.worker.send(Job::Show(bitmap.clone(), in_flight));
    }
}
