//! Shows pictures in windows' swapchains, on threads other than the render thread.

mod backend;
mod chooser;
mod entry;
mod portable;
mod presenter;
mod swapchain;
mod thread;
#[cfg(target_os = "linux")]
mod vulkan;
mod window;

pub(crate) use {presenter::Presenters, swapchain::Swapchain};

use crate::sink::{Handoff, OutputTracker};
use std::{
    sync::{Arc, atomic::Ordering::SeqCst},
    time::Duration,
};

/// The ticks that rounds come on.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// The time between them if frames cost nothing.
    pub period: Duration,
    pub lead: Option<framefan_time::LeadMonitor>,
}

/// A picture for one window. If it is dropped, it counts as skipped.
struct Offer {
    picture: Handoff,
    tracker: Arc<OutputTracker>,
    /// The window's usual time between pictures, if this one is new rather than a repaint.
    new_picture: Option<Duration>,
    /// Its clones count the window's offers.
    _ticket: Arc<()>,
}

impl Offer {
    /// It will not be shown, and no other has come in its place.
    fn give_up(self) {
        self.tracker.exposed.store(true, SeqCst);
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        if self.new_picture.is_some() {
            self.tracker.meter.lock().skipped(1);
        }
    }
}
