use super::{
    Handoff, Offer, Presenters,
    presenter::Presenter,
    thread::{Closed, Request},
    window::{Move, SharedWindow},
};
use crate::{
    core::{Result, Size},
    display::native::{PresentFeedback, Window},
    gpu::Gpu,
    sink::OutputTracker,
};
use std::{
    sync::{Arc, Weak, mpsc::Sender},
    time::Duration,
};

/// One waits for its turn, one for the GPU, and one takes the first one's place.
const MOST_OFFERS: usize = 3;

/// The render thread's side of a window on the GPU route. No method waits for the driver.
pub(crate) struct Swapchain {
    window: Arc<SharedWindow>,
    presenters: Presenters,
    presenter: Weak<Presenter>,
    size: Size,
    is_unsuited: bool,
    is_held_up: bool,
    tickets: Arc<()>,
}

impl Swapchain {
    pub(crate) fn new(
        gpu: &Gpu,
        presenters: &Presenters,
        window: Arc<dyn Window>,
        tracker: &Arc<OutputTracker>,
        feedback: Option<Box<dyn PresentFeedback>>,
    ) -> Result<Self> {
        let window = Arc::new(SharedWindow::new(gpu, window, tracker.clone(), feedback)?);
        Ok(Self {
            window,
            presenters: presenters.clone(),
            presenter: Default::default(),
            size: Default::default(),
            is_unsuited: false,
            is_held_up: false,
            tickets: Default::default(),
        })
    }

    /// The size that its pictures must have, which trails the window's during a resize. Empty at first.
    pub(crate) fn size(&self) -> Size {
        self.size
    }

    /// Whether its presenter is blocked inside the driver.
    pub(crate) fn is_held_up(&self) -> bool {
        self.is_held_up
    }

    /// Whether its pictures go to another device.
    pub(crate) fn crosses(&self) -> bool {
        self.presenter.upgrade().is_some_and(|presenter| presenter.has_own_device)
    }

    /// Finds it a presenter, and tells that the window's size. Returns true if it needs a picture
    /// even though nothing has changed.
    pub(crate) fn maintain(&mut self, wanted: Size, now: Duration) -> Result<bool> {
        let mut state = self.window.state.lock();
        let moves = state.moves.take();
        let is_resized = std::mem::replace(&mut state.wanted, wanted) != wanted;
        self.size = state.configured;
        drop(state);
        self.is_unsuited |= moves == Some(Move::Unsuited);
        let presenter = match self.presenter.upgrade() {
            Some(presenter) if moves.is_none() => presenter,
            last => {
                let after = last.filter(|_| moves == Some(Move::Blocks));
                let presenter = self.presenters.find(!self.is_unsuited, after.as_deref())?;
                presenter.send(Request::Attach(self.window.clone()));
                self.presenter = Arc::downgrade(&presenter);
                presenter
            }
        };
        if is_resized {
            presenter.send(Request::Look);
        }
        let is_held_up = presenter.is_held_up(now);
        Ok(std::mem::replace(&mut self.is_held_up, is_held_up) != is_held_up)
    }

    /// Its pictures cannot be exported, so it has to be presented from the device that draws them.
    pub(crate) fn stop_crossing(&mut self) {
        self.detach();
        self.is_unsuited = true;
    }

    /// Whether it has room for another picture.
    pub(crate) fn is_ready(&self) -> bool {
        Arc::strong_count(&self.tickets) <= MOST_OFFERS
    }

    /// `new_picture` is the window's usual time between pictures, unless this is a repaint.
    pub(crate) fn offer(&self, picture: Handoff, new_picture: Option<Duration>) {
        let offer = Offer { picture, tracker: self.window.tracker.clone(), new_picture, _ticket: self.tickets.clone() };
        if let Some(presenter) = self.presenter.upgrade() {
            self.presenters.add(&presenter, offer);
        }
    }

    /// [`Presenters::send_closed`] must follow. `done` is dropped once the presenter has let go of the window.
    pub(crate) fn close(&mut self, done: Sender<()>) {
        if let Some(presenter) = std::mem::take(&mut self.presenter).upgrade() {
            presenter.add_closed(Closed(self.window.tracker.clone(), Some(done)));
        }
    }

    fn detach(&mut self) {
        if let Some(presenter) = std::mem::take(&mut self.presenter).upgrade() {
            presenter.send(Request::Detach(vec![Closed(self.window.tracker.clone(), None)]));
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.detach();
    }
}
