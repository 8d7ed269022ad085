//! What other threads tell the render thread.

use crate::{Result, clock, source::Wake, stage::Change};
use std::{
    sync::{
        Arc,
        mpsc::{Receiver, Sender},
    },
    time::Duration,
};

/// Waiting on the message channel is too coarse for the last stretch before a deadline.
const PRECISE_STRETCH: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 2 });
/// Within that stretch, messages are looked for this often.
const PRECISE_STEP: Duration = Duration::from_millis(1);

pub(super) enum Message {
    Change(Change),
    /// The oldest frame in flight was finished at this time.
    Finished(Duration, Result<()>),
    /// The stage has bitmaps to hand out, or has done presenting.
    Deliver,
    /// A live source has a new picture.
    Wake,
    Stop,
}

impl Message {
    pub(super) fn waker(messages: &Sender<Self>, message: fn() -> Self) -> Wake {
        let messages = messages.clone();
        Wake(Arc::new(move || messages.send(message()).unwrap_or(())))
    }
}

/// The next message, or `None` at `deadline`, which it meets precisely.
pub(super) fn receive_until(messages: &Receiver<Message>, deadline: Duration) -> Option<Message> {
    let left = || deadline.saturating_sub(clock::now());
    loop {
        match messages.recv_timeout(left().saturating_sub(PRECISE_STRETCH)) {
            Ok(message) => return Some(message),
            Err(_) if left().is_zero() => return None,
            Err(_) if left() > 2 * PRECISE_STEP => std::thread::sleep(PRECISE_STEP),
            Err(_) => clock::sleep_until(deadline),
        }
    }
}
