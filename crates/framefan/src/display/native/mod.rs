//! What wgpu does not offer: showing bitmaps, the display's timing, and keeping the screen awake.

#[cfg(target_os = "linux")]
mod wayland;
#[cfg(windows)]
pub(crate) mod win32;
#[cfg(target_os = "linux")]
mod x11;

use crate::{
    core::{Bitmap, Error, Rect, Result},
    sink::{InFlightFrame, OutputTracker, Screen, SharedInFlight},
};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use std::{sync::Arc, time::Duration};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}
impl<W: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for W {}

/// One window, seen through its window system. No method blocks.
pub(crate) trait NativeWindow: Screen + Send {
    /// Starts showing `bitmap`, of which `damage` differs from what is there.
    fn show(&mut self, bitmap: &Arc<Bitmap>, damage: Rect, in_flight: InFlightFrame);

    /// False where a swapchain would have to go through memory, window by window.
    fn accepts_gpu_pictures(&self) -> bool {
        true
    }

    /// Whether a bitmap may be shown while the window has a swapchain.
    fn mixes_routes(&self) -> bool {
        false
    }

    /// What follows its swapchain's pictures, if the display reports on them.
    fn feedback(&self) -> Option<Box<dyn PresentFeedback>> {
        None
    }
}

/// Has the display report on a window's pictures.
pub(crate) trait PresentFeedback: Send + Sync {
    /// Call it just before the picture is presented.
    fn follow(&self, in_flight: SharedInFlight);
}

/// The connections that windows share, each open for as long as a window uses it.
#[derive(Default)]
pub(crate) struct Displays {
    #[cfg(target_os = "linux")]
    x11: x11::Shared,
    #[cfg(target_os = "linux")]
    wayland: wayland::Shared,
}

impl Displays {
    pub(crate) fn attach(
        &self,
        window: &Arc<dyn Window>,
        tracker: &Arc<OutputTracker>,
    ) -> Result<Box<dyn NativeWindow>> {
        let display = window.display_handle().map_err(Error::display)?.as_raw();
        let handle = window.window_handle().map_err(Error::display)?.as_raw();
        let owner = window.clone();
        let tracker = tracker.clone();
        match (display, handle) {
            #[cfg(target_os = "linux")]
            (_, RawWindowHandle::Xlib(handle)) => self.x11.attach(handle.window as u32, owner, tracker),
            #[cfg(target_os = "linux")]
            (_, RawWindowHandle::Xcb(handle)) => self.x11.attach(handle.window.get(), owner, tracker),
            #[cfg(target_os = "linux")]
            (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(handle)) => {
                self.wayland.attach(display, handle, owner, tracker)
            }
            #[cfg(windows)]
            (RawDisplayHandle::Windows(_), RawWindowHandle::Win32(handle)) => {
                win32::attach(handle.hwnd.get(), owner, tracker)
            }
            (RawDisplayHandle::AppKit(_), RawWindowHandle::AppKit(_)) => {
                drop((owner, tracker));
                Err(Error::display("macOS windows take pictures only from the GPU"))
            }
            (_, handle) => Err(Error::display(format!("bitmaps cannot be shown in {handle:?}"))),
        }
    }

    /// Sends off the pictures that were shown since the last call.
    pub(crate) fn flush(&self) {
        #[cfg(target_os = "linux")]
        {
            self.x11.flush();
            self.wayland.flush();
        }
    }

    /// How long the display server took to copy the latest round of bitmaps to all windows.
    pub(crate) fn copy_time(&self) -> Duration {
        #[cfg(target_os = "linux")]
        return self.x11.copy_time();
        #[cfg(not(target_os = "linux"))]
        Duration::ZERO
    }
}
