use super::Server;
use crate::{core::clock, sink::OutputTracker};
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
    let with_tracker = |window, act: &dyn Fn(&OutputTracker)| {
        if let Some(tracker) = server.trackers.lock().get(&window).and_then(Weak::upgrade) {
            act(&tracker);
        }
    };
    let mut idle_since = Duration::ZERO;
    loop {
        match server.connection.wait_for_event() {
            Ok(Event::ClientMessage(message)) if message.window == server.mailbox => {
                if message.data.as_data32()[0] == STOP {
                    return;
                }
                let Some((sent_at, puts)) = server.rounds.lock().pop_front() else { continue };
                let now = clock::now();
                *server.copy_time.lock() = now - sent_at.max(idle_since);
                idle_since = now;
                puts.into_iter().for_each(|put| put.in_flight.confirm(now));
            }
            Ok(Event::Expose(event)) => with_tracker(event.window, &|tracker| tracker.exposed.store(true, SeqCst)),
            Ok(Event::DestroyNotify(event)) => with_tracker(event.window, &|tracker| tracker.gone.store(true, SeqCst)),
            Ok(Event::PresentCompleteNotify(event)) if event.kind == CompleteKind::NOTIFY_MSC => {
                let at = Duration::from_micros(event.ust);
                if at.abs_diff(clock::now()) < SAME_CLOCK {
                    with_tracker(event.window, &|tracker| tracker.report_vblank(at));
                }
            }
            // Errors come from windows that closed while a request was on its way.
            Ok(_) => {}
            Err(error) => {
                tracing::error!("the connection to the X server broke: {error}");
                server
                    .trackers
                    .lock()
                    .values()
                    .filter_map(Weak::upgrade)
                    .for_each(|tracker| tracker.gone.store(true, SeqCst));
                return;
            }
        }
    }
}
