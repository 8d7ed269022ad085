#![allow(unsafe_code, reason = "keeps a window's raw handles")]

use super::backend::Surface;
use crate::{
    core::{Error, Result, Size},
    display::native::{PresentFeedback, Window},
    gpu::Gpu,
    sink::OutputTracker,
};
use parking_lot::Mutex;
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, WindowHandle,
};
use std::sync::Arc;

/// What the render thread and a presenter share about one window.
pub(super) struct SharedWindow {
    pub tracker: Arc<OutputTracker>,
    pub state: Mutex<WindowState>,
    pub feedback: Option<Box<dyn PresentFeedback>>,
    surface: Mutex<SurfaceSlot>,
    handles: Arc<Handles>,
}

#[derive(Default)]
pub(super) struct WindowState {
    /// The size that the application last gave.
    pub wanted: Size,
    /// The swapchain's, which trails the window's during a resize. Empty while there is none.
    pub configured: Size,
    /// Set by a presenter that has let go of it.
    pub moves: Option<Move>,
}

/// Why a window needs another presenter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Move {
    /// Its presents held up the others.
    Blocks,
    /// It cannot be served from a device of the presenter's own.
    Unsuited,
}

enum SurfaceSlot {
    /// With the instance's device, if there is one to use again.
    Free(Option<(u64, Surface)>),
    /// A window has one swapchain at a time, so the next presenter waits for the last to let go.
    Taken,
}

/// They are asked for once, on the window's own thread: winit refuses them on others.
struct Handles {
    display: RawDisplayHandle,
    window: RawWindowHandle,
    _owner: Arc<dyn Window>,
}

// SAFETY: the handles only name the window, which is `Send` and `Sync` and outlives them.
unsafe impl Send for Handles {}
// SAFETY: as above.
unsafe impl Sync for Handles {}

impl HasDisplayHandle for Handles {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: it is valid while the owner lives, which `self` holds.
        Ok(unsafe { DisplayHandle::borrow_raw(self.display) })
    }
}

impl HasWindowHandle for Handles {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: as above.
        Ok(unsafe { WindowHandle::borrow_raw(self.window) })
    }
}

impl SharedWindow {
    /// Call it on the thread that owns the window. It fails if the adapter cannot present there.
    pub(super) fn new(
        gpu: &Gpu,
        owner: Arc<dyn Window>,
        tracker: Arc<OutputTracker>,
        feedback: Option<Box<dyn PresentFeedback>>,
    ) -> Result<Self> {
        let display = owner.display_handle().map_err(Error::display)?.as_raw();
        let window = owner.window_handle().map_err(Error::display)?.as_raw();
        let handles = Arc::new(Handles { display, window, _owner: owner });
        let surface = SurfaceSlot::Taken.into();
        let shared = Self { tracker, state: Mutex::default(), feedback, surface, handles };
        let surface = shared.new_surface(gpu)?;
        if !gpu.raw_adapter.is_surface_supported(&surface) {
            return Err(Error::display(format!("{} cannot present to it", gpu.adapter().name)));
        }
        *shared.surface.lock() = SurfaceSlot::Free(Some((gpu.id, surface)));
        Ok(shared)
    }

    pub(super) fn new_surface(&self, gpu: &Gpu) -> Result<Surface> {
        gpu.instance.create_surface(self.handles.clone()).map(Arc::new).map_err(Error::display)
    }

    /// `None` while another presenter has the window. Inside is its surface, if one is left for `gpu`.
    pub(super) fn take(&self, gpu: &Gpu) -> Option<Option<Surface>> {
        let SurfaceSlot::Free(left) = std::mem::replace(&mut *self.surface.lock(), SurfaceSlot::Taken) else {
            return None;
        };
        Some(left.filter(|&(device, _)| device == gpu.id || KEEPS_SURFACE).map(|(_, surface)| surface))
    }

    pub(super) fn give_back(&self, gpu: &Gpu, surface: Option<Surface>) {
        let kept = surface.filter(|_| KEEPS_SURFACE).map(|surface| (gpu.id, surface));
        *self.surface.lock() = SurfaceSlot::Free(kept);
    }
}

/// macOS makes surfaces only on the main thread. Elsewhere a surface that is kept keeps its device.
pub(super) const KEEPS_SURFACE: bool = cfg!(target_os = "macos");
