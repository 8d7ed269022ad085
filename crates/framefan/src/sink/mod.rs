//! Where pictures go.

mod delivery;
mod tracker;

pub use delivery::Route;
pub(crate) use {
    delivery::{Delivery, Handoff, Intake, Payload},
    tracker::{InFlightFrame, OutputTracker, SharedInFlight},
};

use crate::core::{Result, Size};
use std::{sync::mpsc, time::Duration};

/// Whatever takes pictures: a window, a texture, a callback or a sender. The render thread calls
/// it, so no method may wait. It tells its [`OutputTracker`] what became of each picture.
pub(crate) trait Sink: Send {
    fn role(&self) -> Role;

    fn intake(&self) -> Intake;

    /// Whether it has room for another picture. If not, it skips its turn.
    fn is_ready(&self) -> bool;

    fn show(&mut self, delivery: Delivery<'_>);

    /// The size that its next picture must have, given the size that it was told. Empty for none.
    fn size(&self, told: Size) -> Size {
        told
    }

    /// Called on every tick. Returns true if it needs the picture again, though that has not changed.
    fn maintain(&mut self, _conditions: Conditions) -> Result<bool> {
        Ok(false)
    }

    /// Pictures cannot be exported, so it has to ask for a handoff that does not cross.
    fn stop_crossing(&mut self) {}

    /// Its window, if the window system can be asked about that.
    fn screen(&mut self) -> Option<&mut dyn Screen> {
        None
    }

    /// Lets go of all that is on the lost device.
    fn leave_device(&mut self) {}

    /// Called before it is dropped. A thread that still has its window holds a clone of `done`.
    fn close(&mut self, _done: &mpsc::Sender<()>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Somebody is watching, so it is served first, and a frame is not done without it.
    Window,
    /// The program itself takes the picture.
    Reader,
    /// It passes the canvas on whole, at a size of its own choosing and without the overlay.
    Sender,
}

/// What a sink works under on one tick.
#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    /// The size that the application last gave it.
    pub told_size: Size,
    /// The size of its part of the canvas.
    pub canvas: Size,
    /// The time between its turns if frames cost nothing.
    pub period: Duration,
    pub now: Duration,
}

/// What a window system does for a window besides showing pictures. No method waits.
pub(crate) trait Screen {
    /// Asks for the time of a vertical blank to be left in the window's [`OutputTracker`].
    fn request_vblank(&mut self);

    /// Holds the screensaver off, or lets it be.
    fn keep_awake(&mut self, awake: bool);
}
