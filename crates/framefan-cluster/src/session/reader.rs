//! Follows the log and the snapshots, and finds its place again after a break.

use super::{Event, RETRY_AFTER, Shared};
use crate::{
    base::{Cannot, failure},
    connection::{ANY_NODE, ANY_RECORD, Connection, LAST_PREPARE, LAST_START, SNAPSHOT, STORED, found, last},
    messages::{MOST_COMMANDS, Record, Saved, decode},
};
use framefan::Result;
use futures_util::{StreamExt, TryStreamExt};
use std::{convert::Infallible, sync::atomic::Ordering::SeqCst, time::Duration};

/// The last record before a silence may have been lost on its way, so the log is looked at this often.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A longer gap is bridged by a snapshot.
const LONGEST_GAP: u64 = 256;
const MOST_UNCERTAIN: Duration = Duration::from_millis(4);
const FEWEST_PROBES: usize = 8;

pub(super) async fn follow(connection: &Connection, shared: &Shared, watches_nodes: bool) {
    loop {
        let Err(error) = follow_once(connection, shared, watches_nodes).await;
        // Servers that are electing a leader take commands again in a moment.
        shared
            .is_connected
            .send_if_modified(|is_connected| std::mem::replace(is_connected, *is_connected && connection.is_up()));
        (shared.listener)(Event::Disconnected(error));
        tokio::time::sleep(RETRY_AFTER / 2).await;
    }
}

async fn follow_once(connection: &Connection, shared: &Shared, watches_nodes: bool) -> Result<Infallible> {
    let check = || connection.is_up().then_some(()).ok_or_else(|| failure("the cluster's server is out of reach"));
    check()?;
    let connects = connection.client.statistics().connects.load(SeqCst);
    connection.set_up().await?;
    let subscribe = async |subject| connection.client.subscribe(subject).await.cannot("listen to the cluster");
    let (mut records, mut snapshots) = (subscribe(STORED).await?, subscribe(SNAPSHOT).await?);
    let mut nodes =
        if watches_nodes { subscribe(ANY_NODE).await?.boxed() } else { futures_util::stream::pending().boxed() };
    let reader = Reader { connection, shared };
    reader.catch_up().await?;
    let knows_time =
        || shared.clock.uncertainty().is_some_and(|(own, count)| own < MOST_UNCERTAIN || count >= FEWEST_PROBES);
    while !knows_time() {
        check()?;
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    shared.is_connected.send_replace(true);
    (shared.listener)(Event::Connected(shared.heard.load(SeqCst)));

    let listen = async {
        loop {
            tokio::select! {
                Some(message) = records.next() => {
                    let place = message.headers.as_ref().and_then(|headers| headers.get("Nats-Sequence")?.as_str().parse().ok());
                    let Some(place @ 1..) = place else { continue };
                    reader.bridge(place - 1).await?;
                    reader.take_next(place, &message.payload);
                }
                Some(message) = snapshots.next() => reader.pass_on(decode(&message.payload).map(Event::Snapshot)),
                Some(message) = nodes.next() => decode(&message.payload).into_iter().map(Event::Node).for_each(&shared.listener),
                else => return Err(failure("the connection to the cluster has ended")),
            }
        }
    };
    let look = async {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            check()?;
            let heard = shared.heard.load(SeqCst);
            let end = reader.end().await?;
            if end < heard || connection.client.statistics().connects.load(SeqCst) != connects {
                return Err(failure("the connection to the cluster was broken"));
            }
            reader.bridge(end).await?;
        }
    };
    tokio::select! { ended = listen => ended, ended = look => ended }
}

struct Reader<'a> {
    connection: &'a Connection,
    shared: &'a Shared,
}

impl Reader<'_> {
    /// Passes on the latest start, its latest snapshot, and all that came after those.
    async fn catch_up(&self) -> Result<()> {
        let Connection { log, snapshots, .. } = self.connection;
        let (start, prepare, snapshot) =
            tokio::try_join!(last(log, LAST_START), last(log, LAST_PREPARE), last(snapshots, SNAPSHOT))?;
        let mut heard = start.as_ref().map_or(0, |start| start.sequence);
        match &start {
            Some(start) => self.take(start.sequence, &start.payload),
            None => (self.shared.listener)(Event::NoShow),
        }
        prepare.iter().filter(|own| own.sequence > heard).for_each(|own| self.take(own.sequence, &own.payload));
        let at =
            start.and_then(
                |start| if let Ok(Record::Start(start)) = decode(&start.payload) { Some(start.at) } else { None },
            );
        if let Some(saved) =
            snapshot.and_then(|own| decode::<Saved>(&own.payload).ok()).filter(|saved| Some(saved.start) == at)
        {
            heard = heard.max(saved.snapshot.after / MOST_COMMANDS);
            (self.shared.listener)(Event::Snapshot(saved));
        }
        let end = self.end().await?;
        self.shared.heard.store(heard.min(end), SeqCst);
        self.read_to(end).await
    }

    async fn end(&self) -> Result<u64> {
        Ok(last(&self.connection.log, ANY_RECORD).await?.map_or(0, |latest| latest.sequence))
    }

    /// Fetches what it has missed, up to the place `end`.
    async fn bridge(&self, end: u64) -> Result<()> {
        if end > self.shared.heard.load(SeqCst) + LONGEST_GAP {
            return Err(failure("this node has fallen behind the cluster's log"));
        }
        self.read_to(end).await
    }

    async fn read_to(&self, end: u64) -> Result<()> {
        let places = futures_util::stream::iter(self.shared.heard.load(SeqCst) + 1..=end);
        let mut messages =
            places.map(async |place| found(self.connection.log.get_raw_message(place).await)).buffered(32);
        while let Some(message) = messages.try_next().await? {
            message.iter().for_each(|message| self.take_next(message.sequence, &message.payload));
        }
        self.shared.heard.fetch_max(end, SeqCst);
        Ok(())
    }

    /// Unless it has been heard already.
    fn take_next(&self, place: u64, payload: &[u8]) {
        if self.shared.heard.fetch_max(place, SeqCst) < place {
            self.take(place, payload);
        }
    }

    fn take(&self, place: u64, payload: &[u8]) {
        self.pass_on(decode(payload).map(|record| {
            let is_own = |(id, _): &mut (u64, _)| matches!(&record, Record::Commands(commands) if commands.id == *id);
            let handles = self.shared.sent.lock().extract_if(.., is_own).flat_map(|(_, handles)| handles).collect();
            Event::Record(place, record, handles)
        }));
    }

    fn pass_on(&self, event: Result<Event>) {
        (self.shared.listener)(event.unwrap_or_else(Event::Incident));
    }
}
