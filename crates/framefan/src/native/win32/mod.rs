//! Windows: bitmaps through GDI, and timing from each window's monitor.

#![allow(unsafe_code, reason = "calls Win32")]

mod refresh;
mod vblank;

pub use refresh::monitor_refresh;

use super::NativeWindow;
use crate::{
    Result,
    bitmap::Bitmap,
    geometry::Rect,
    output::{BitmapSink, Courier, Link, Receipt, Window},
};
use std::{sync::Arc, time::Duration};
use windows_sys::Win32::{
    Foundation::HWND,
    Graphics::Gdi,
    System::{Performance, Power},
    UI::HiDpi,
};

enum Job {
    Show(Arc<Bitmap>, Receipt),
    KeepAwake(bool),
}

struct Win32Window {
    /// GDI calls wait for a busy window, and the execution state belongs to a thread.
    courier: Courier<Job>,
    link: Arc<Link>,
    window: isize,
    blanks: Option<Arc<vblank::MonitorClock>>,
}

pub(super) fn attach(window: isize, owner: Arc<dyn Window>, link: Arc<Link>) -> Result<Box<dyn NativeWindow>> {
    let courier = Courier::new("framefan-gdi", move |job| {
        let _alive = &owner;
        match job {
            Job::Show(bitmap, receipt) => {
                if blit(window as HWND, &bitmap) {
                    receipt.estimate(now());
                }
            }
            Job::KeepAwake(awake) => {
                let needs = if awake { Power::ES_DISPLAY_REQUIRED | Power::ES_SYSTEM_REQUIRED } else { 0 };
                // SAFETY: takes flags only.
                unsafe { Power::SetThreadExecutionState(Power::ES_CONTINUOUS | needs) };
            }
        }
    })?;
    Ok(Box::new(Win32Window { courier, link, window, blanks: None }))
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

impl BitmapSink for Win32Window {
    fn show(&mut self, bitmap: &Arc<Bitmap>, _damage: Rect, receipt: Receipt) {
        self.courier.send(Job::Show(bitmap.clone(), receipt));
    }
}

impl NativeWindow for Win32Window {
    fn request_vblank(&mut self) {
        // SAFETY: a stale window gives the nearest monitor.
        let monitor = unsafe { Gdi::MonitorFromWindow(self.window as HWND, Gdi::MONITOR_DEFAULTTONEAREST) } as isize;
        self.blanks =
            self.blanks.take().filter(|clock| clock.monitor == monitor).or_else(|| vblank::MonitorClock::of(monitor));
        if let Some(at) = self.blanks.as_ref().and_then(|clock| clock.latest()) {
            self.link.report_vblank(at);
        }
    }

    fn keep_awake(&mut self, awake: bool) {
        self.courier.send(Job::KeepAwake(awake));
    }
}

pub(crate) fn now() -> Duration {
    let mut counter = 0;
    // SAFETY: writes one integer.
    unsafe { Performance::QueryPerformanceCounter(&mut counter) };
    from_counter(counter as u64)
}

fn from_counter(counter: u64) -> Duration {
    let mut frequency = 1;
    // SAFETY: writes one integer.
    unsafe { Performance::QueryPerformanceFrequency(&mut frequency) };
    Duration::from_nanos((u128::from(counter) * 1_000_000_000 / frequency as u128) as u64)
}
