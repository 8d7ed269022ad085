//! Tells the server how the node is. The time that the server notes for each message is a probe of its clock.

use super::{RETRY_AFTER, Shared};
use crate::connection::Connection;
use framefan::Result;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(1);
/// Probes follow each other at once until the clock is known this well, or there are so many.
const CLOSE_ENOUGH: Duration = Duration::from_millis(1);
const ENOUGH_PROBES: usize = 64;
/// Where the network jitters, only many probes include quick ones.
const JITTERY_INTERVAL: Duration = Duration::from_millis(250);
const JITTERY: Duration = Duration::from_millis(2);

pub(super) async fn beat(connection: &Connection, shared: &Shared) {
    let mut changes = shared.state.subscribe();
    loop {
        let outcome = if connection.is_up() { probe(connection, shared).await.ok() } else { None };
        let pause = match outcome.and(shared.clock.uncertainty()) {
            None => RETRY_AFTER / 5,
            Some((uncertainty, count)) if uncertainty > CLOSE_ENOUGH && count < ENOUGH_PROBES => {
                Duration::from_millis(2)
            }
            Some((uncertainty, _)) if uncertainty > JITTERY => JITTERY_INTERVAL,
            Some(_) => INTERVAL,
        };
        // Nodes that were started together do not stay in step.
        tokio::time::timeout(pause.mul_f64(0.75 + fastrand::f64() / 2.0), changes.changed()).await.ok();
    }
}

async fn probe(connection: &Connection, shared: &Shared) -> Result<()> {
    let (state, sent) = (shared.state.borrow().clone(), Instant::now());
    let place = connection.tell(Some(&state)).await?;
    let answered = Instant::now();
    shared.clock.observe(sent, connection.stamp(place).await?, answered);
    shared.state.send_if_modified(|state| {
        state.offset = shared.clock.ahead();
        state.uncertainty = shared.clock.uncertainty().map_or(0.0, |(uncertainty, _)| uncertainty.as_secs_f64());
        false
    });
    Ok(())
}

/// So that publishing does not wait for it.
pub(super) async fn take_leave(connection: &Connection, shared: &Shared) {
    let mut state = shared.state.borrow().clone();
    state.is_up = false;
    if connection.is_up() {
        tokio::time::timeout(RETRY_AFTER, connection.tell(Some(&state))).await.ok();
    }
}
