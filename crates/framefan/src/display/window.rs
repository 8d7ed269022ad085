//! A window as a sink, on either route.

use super::{
    native::{Displays, NativeWindow, Window},
    present::{Presenters, Swapchain},
};
use crate::{
    core::{Result, Size},
    gpu::Gpu,
    sink::{Conditions, Delivery, Intake, OutputTracker, Payload, Role, Route, Screen, Sink},
};
use std::sync::{Arc, mpsc};

/// The display copies one bitmap while the next waits in its queue.
const BITMAPS_IN_FLIGHT: u32 = 2;

/// It has a native window, a swapchain, or both.
pub(crate) struct WindowSink {
    swapchain: Option<Swapchain>,
    native: Option<Box<dyn NativeWindow>>,
    tracker: Arc<OutputTracker>,
}

impl WindowSink {
    /// With no `route`, it takes the GPU's wherever a hardware adapter can present to the display.
    pub(crate) fn open(
        window: &Arc<dyn Window>,
        route: Option<Route>,
        gpu: &Gpu,
        displays: &Displays,
        presenters: &Presenters,
        tracker: &Arc<OutputTracker>,
    ) -> Result<Self> {
        let native = displays.attach(window, tracker);
        let feedback = native.as_ref().ok().and_then(|native| native.feedback());
        let swapchain = || Swapchain::new(gpu, presenters, window.clone(), tracker, feedback);
        let swapchain = match (&native, route) {
            (Err(error), Some(Route::Bitmap)) => return Err(error.clone()),
            (Ok(_), Some(Route::Bitmap)) => None,
            (_, Some(Route::Gpu)) => Some(swapchain()?),
            (Ok(native), None) if gpu.adapter().software || !native.accepts_gpu_pictures() => None,
            (Ok(_), None) => swapchain().ok(),
            (Err(error), None) => Some(swapchain().map_err(|_| error.clone())?),
        };
        Ok(Self { swapchain, native: native.ok(), tracker: tracker.clone() })
    }

    /// The swapchain that takes the pictures. While its presenter is blocked, the window goes on
    /// with bitmaps where it can.
    fn swapchain_in_use(&self) -> Option<&Swapchain> {
        let mixes_routes = || self.native.as_ref().is_some_and(|native| native.mixes_routes());
        self.swapchain.as_ref().filter(|swapchain| !(swapchain.is_held_up() && mixes_routes()))
    }
}

impl Sink for WindowSink {
    fn role(&self) -> Role {
        Role::Window
    }

    fn intake(&self) -> Intake {
        self.swapchain_in_use().map_or(Intake::Bitmap, |swapchain| Intake::Handoff { crosses: swapchain.crosses() })
    }

    fn is_ready(&self) -> bool {
        self.swapchain_in_use().map_or(self.tracker.in_flight() < BITMAPS_IN_FLIGHT, Swapchain::is_ready)
    }

    fn show(&mut self, Delivery { payload, new_picture, .. }: Delivery<'_>) {
        match (payload, &self.swapchain, &mut self.native) {
            (Payload::Handoff(picture), Some(swapchain), _) => swapchain.offer(picture, new_picture),
            (Payload::Bitmap(bitmap, damage), _, Some(native)) => {
                native.show(bitmap, damage, self.tracker.begin(new_picture))
            }
            _ => {}
        }
    }

    fn size(&self, told: Size) -> Size {
        self.swapchain_in_use().map_or(told, Swapchain::size)
    }

    fn maintain(&mut self, Conditions { told_size, now, .. }: Conditions) -> Result<bool> {
        self.swapchain.as_mut().map_or(Ok(false), |swapchain| swapchain.maintain(told_size, now))
    }

    fn stop_crossing(&mut self) {
        self.swapchain.iter_mut().for_each(Swapchain::stop_crossing);
    }

    fn screen(&mut self) -> Option<&mut dyn Screen> {
        Some(self.native.as_deref_mut()?)
    }

    fn close(&mut self, done: &mpsc::Sender<()>) {
        self.swapchain.iter_mut().for_each(|swapchain| swapchain.close(done.clone()));
    }
}
