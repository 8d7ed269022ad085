//! Puts a node's commands into the log, and its snapshots where the others find them.

use super::{Event, Shared};
use crate::{
    base::failure,
    connection::{ANY_RECORD, Connection, SNAPSHOT, last},
    messages::{Commands, MOST_COMMANDS, Record, encode},
};
use async_nats::jetstream::message::PublishMessage;
use framefan::{CommandHandle, CommandRequest};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::Receiver;

/// Servers that have lost their leader need up to nine seconds for another.
const PATIENCE: Duration = Duration::from_secs(12);
const RETRY_AFTER: Duration = Duration::from_millis(100);
/// Well below the megabyte that a server takes in one message.
const FULL_RECORD: usize = 256 << 10;
const KEPT_RECORDS: usize = 256;

pub(super) struct Order {
    pub start: Duration,
    pub command: CommandRequest,
    pub handle: CommandHandle,
}

/// One record is on its way at a time, which keeps the order. What comes meanwhile shares the next.
pub(super) async fn send_commands(connection: &Connection, shared: &Shared, mut orders: Receiver<Order>) {
    let mut next = None;
    while let Some(first) = if next.is_some() { next.take() } else { orders.recv().await } {
        let (start, mut size) = (first.start, 0);
        let (mut commands, mut handles) = (Vec::new(), Vec::new());
        next = Some(first);
        while let Some(order) =
            next.take_if(|next| next.start == start && size < FULL_RECORD && (commands.len() as u64) < MOST_COMMANDS)
        {
            size += encode(&order.command).len();
            commands.push(order.command);
            handles.push(order.handle);
            next = orders.try_recv().ok();
        }
        let id = fastrand::u64(..1 << 53);
        {
            let mut sent = shared.sent.lock();
            sent.insert(0, (id, handles.clone()));
            sent.truncate(KEPT_RECORDS);
        }
        let began = Instant::now();
        let outcome = loop {
            // Each try has a new time, and the id has the server keep only one.
            let record = Commands { id, start, at: shared.clock.now() + shared.lead, commands: commands.clone() };
            let outcome = match connection.is_up() {
                true => connection.append(&Record::Commands(record), id).await,
                false => Err(failure("it is out of reach")),
            };
            if outcome.is_ok() || began.elapsed() > PATIENCE {
                break outcome;
            }
            tokio::time::sleep(RETRY_AFTER).await;
        };
        match outcome {
            Ok(_) => handles.iter().for_each(|handle| handle.report_relayed(true)),
            Err(error) => {
                let reason = format!("the server has not confirmed it, so its outcome is unknown: {error}");
                handles.iter().for_each(|handle| handle.report_waiting(&reason));
                let behind = next.take().into_iter().chain(std::iter::from_fn(|| orders.try_recv().ok()));
                behind.for_each(|order| order.handle.report_refused("the cluster's server does not answer"));
            }
        }
    }
}

pub(super) async fn offer_snapshots(connection: &Connection, shared: &Shared) {
    let mut offers = shared.offer.subscribe();
    while offers.changed().await.is_ok() {
        let Some((saved, heard)) = offers.borrow_and_update().clone().filter(|_| connection.is_up()) else { continue };
        let end = last(&connection.log, ANY_RECORD).await.map(|latest| latest.map_or(0, |latest| latest.sequence));
        if end.is_ok_and(|end| end <= heard) {
            let message = PublishMessage::build().payload(encode(&saved).into());
            connection
                .store(SNAPSHOT.to_owned(), message)
                .await
                .err()
                .into_iter()
                .map(Event::Incident)
                .for_each(&shared.listener);
        }
    }
}
