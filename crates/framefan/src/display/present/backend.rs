use super::Handoff;
use crate::{
    core::{Error, Result, Size},
    gpu::Gpu,
};
use std::{sync::Arc, time::Duration};

pub(super) type Surface = Arc<wgpu::Surface<'static>>;

/// A way of getting pictures into swapchains. It lives on one presenter's thread.
pub(super) trait Backend: Sized {
    type Chain;

    /// Whether it takes [`Handoff::Crossing`], and not [`Handoff::Local`].
    const HAS_OWN_DEVICE: bool;

    fn open(gpu: &Gpu) -> Result<Self>;

    /// Whether the swapchain can be replaced at this moment.
    fn may_configure(&mut self, _chain: &mut Self::Chain) -> bool {
        true
    }

    /// Makes a swapchain in the place of `old`. Its size is `size` unless the window dictates another.
    fn configure(
        &mut self,
        surface: &Surface,
        size: Size,
        old: Option<Self::Chain>,
    ) -> Result<(Self::Chain, Size), Refusal>;

    /// The swapchain goes at the next [`clean_up`](Self::clean_up) at the latest.
    fn retire(&mut self, chain: Self::Chain);

    /// Destroys all swapchains that were replaced or retired, for which it idles the device once.
    fn clean_up(&mut self) {}

    /// Moves towards having an image that can be written at once. It does not block.
    fn acquire(&mut self, chain: &mut Self::Chain) -> Status;

    /// Waits `patience` at most for the display to give an image back. Gives the time at which it last
    /// did so, once, and whether it has another to give.
    fn await_flip(&mut self, _chain: &mut Self::Chain, _patience: Duration) -> (Option<Duration>, bool) {
        (None, false)
    }

    /// Copies each picture into its swapchain's image, with one submit for all.
    fn copy(&mut self, batch: &mut [(&mut Self::Chain, Handoff)]) -> Result<()>;

    /// Presents what has been copied, with as few calls as it can.
    fn present(&mut self, batch: &mut [(&mut Self::Chain, Handoff)]) -> Vec<Status>;

    /// Whether copies are under way on a device of its own.
    fn is_copying(&self) -> bool {
        false
    }

    /// Waits for the oldest copies for `patience` at most. If they are done, gives how long they took.
    fn finish_copies(&mut self, _patience: Duration) -> Option<Duration> {
        None
    }
}

/// The outcome of acquiring or presenting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Good,
    /// It works, but a new swapchain would work better.
    Suboptimal,
    /// An image is on its way.
    SharedInFlight,
    /// The driver has no image to give.
    Busy,
    Outdated,
    /// The surface has to be made again.
    Lost,
}

impl Status {
    /// Whether the call did its work.
    pub(super) fn is_ok(self) -> bool {
        matches!(self, Self::Good | Self::Suboptimal)
    }
}

/// Why there is no swapchain.
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "the portable backend only ever fails"))]
pub(super) enum Refusal {
    /// The window has no area just now.
    Empty,
    /// This backend cannot serve the window.
    Unsuited(Error),
    Failed(Error),
}
