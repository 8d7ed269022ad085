use super::Server;
use crate::{clock, lock, output::Link};
use std::{
    sync::{Weak, atomic::Ordering::SeqCst},
    time::Duration,
};
use x11rb::{
    connection::Connection,
    protocol::{Event, present::CompleteKind},
};

pub(super) const ROUND_DONE: u32 = 1;
pub(super) const STOP: u32 = 2;

/// A timestamp further from now than this is on another machine's clock.
const SAME_CLOCK: Duration = Duration::from_secs(1);

/// Handles events until the writer says to stop or the connection breaks.
pub(super) fn read(server: &Server) {
    let with_link = |window, act: &dyn Fn(&Link)| {
        if let Some(link) = lock(&server.links).get(&window).and_then(Weak::upgrade) {
            act(&link);
        }
    };
    let mut idle_since = Duration::ZERO;
    loop {
        match server.connection.wait_for_event() {
            Ok(Event::ClientMessage(message)) if message.window == server.mailbox => {
                if message.data.as_data32()[0] == STOP {
                    return;
                }
                let Some((sent_at, puts)) = lock(&server.rounds).pop_front() else { continue };
                let now = clock::now();
                *lock(&server.copy_time) = now - sent_at.max(idle_since);
                idle_since = now;
                puts.into_iter().for_each(|put| put.receipt.confirm(now));
            }
            Ok(Event::Expose(event)) => with_link(event.window, &|link| link.exposed.store(true, SeqCst)),
            Ok(Event::DestroyNotify(event)) => with_link(event.window, &|link| link.gone.store(true, SeqCst)),
            Ok(Event::PresentCompleteNotify(event)) if event.kind == CompleteKind::NOTIFY_MSC => {
                let at = Duration::from_micros(event.ust);
                if at.abs_diff(clock::now()) < SAME_CLOCK {
                    with_link(event.window, &|link| link.report_vblank(at));
                }
            }
            // Errors come from windows that closed while a request was on its way.
            Ok(_) => {}
            Err(error) => {
                tracing::error!("the connection to the X server broke: {error}");
                lock(&server.links).values().filter_map(Weak::upgrade).for_each(|link| link.gone.store(true, SeqCst));
                return;
            }
        }
    }
}
