//! What other threads tell the render thread.

use super::{
    CanvasId,
    distributor::Change,
    replica::{Follower, Instruction},
};
use crate::{
    core::{Result, Waker, clock::Clock},
    source::AnySource,
};
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, Sender, channel},
    },
    time::Duration,
};

pub(super) enum Message {
    Change(Change),
    /// The source of a canvas that was added.
    Play(CanvasId, Box<AnySource>),
    /// Hands a canvas's source back, since dropping it may take a while.
    Release(CanvasId, Sender<AnySource>),
    StartClock,
    /// Makes the engine a replica.
    Follow(Box<Follower>),
    Instruct(Box<Instruction>),
    /// The oldest frame in flight was finished at this time.
    Finished(Duration, Result<()>),
    /// The distributor has bitmaps to hand out, or has done presenting.
    Deliver,
    /// A canvas's live source has a new picture.
    Wake(CanvasId),
    Stop,
}

/// The render thread's end of the messages.
pub(super) struct Inbox {
    pub sender: Sender<Message>,
    messages: Receiver<Message>,
}

impl Inbox {
    pub(super) fn new() -> Self {
        let (sender, messages) = channel();
        Self { sender, messages }
    }

    pub(super) fn waker(&self, message: impl Fn() -> Message + Send + Sync + 'static) -> Waker {
        let sender = self.sender.clone();
        Waker(Arc::new(move || sender.send(message()).unwrap_or(())))
    }

    pub(super) fn receive(&self) -> Message {
        self.messages.recv().unwrap_or(Message::Stop)
    }

    /// The next message, or `None` precisely at `deadline`.
    pub(super) fn receive_until(&self, clock: &dyn Clock, deadline: Duration) -> Option<Message> {
        let mut message = None;
        clock.wait_until(deadline, &mut |span| self.poll(span, &mut message));
        message
    }

    /// The next message, or `None` after about `span`.
    pub(super) fn receive_within(&self, clock: &dyn Clock, span: Duration) -> Option<Message> {
        let mut message = None;
        clock.wait_for(span, &mut |span| self.poll(span, &mut message));
        message
    }

    fn poll(&self, span: Duration, message: &mut Option<Message>) -> bool {
        *message = self.messages.recv_timeout(span).ok();
        message.is_some()
    }
}
