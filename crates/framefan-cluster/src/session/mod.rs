//! A node's life on the network: its clock, the log, its commands and the snapshots. It knows nothing of pictures.

mod clock;
mod heartbeat;
mod reader;
mod writer;

use crate::{
    base::{block_on, spawn},
    connection::{Cluster, Connection},
    messages::{Record, Saved},
};
pub(crate) use clock::Clock;
use framefan::{CommandHandle, CommandRequest, NodeState, Result};
use parking_lot::Mutex;
use std::{
    sync::{Arc, atomic::AtomicU64},
    thread::JoinHandle,
    time::Duration,
};
use tokio::sync::{mpsc, oneshot, watch};
use writer::Order;

const RETRY_AFTER: Duration = Duration::from_millis(500);
const MOST_WAITING: usize = 4096;

/// What a session has heard.
pub enum Event {
    /// The record at this place in the log, with the handles of its commands if they are this node's.
    /// After a break, records may come again.
    Record(u64, Record, Vec<CommandHandle>),
    /// The log has no show, as after the server has lost its store.
    NoShow,
    /// The snapshot that all go by.
    Snapshot(Saved),
    /// It has heard all that there is, up to this place in the log, and knows the cluster's time.
    Connected(u64),
    /// Why it hears nothing.
    Disconnected(framefan::Error),
    /// A message that could not be read, or stored.
    Incident(framefan::Error),
    /// Another node's state, or its own.
    Node(NodeState),
}

/// It connects, and goes on trying, until it is dropped.
pub struct Session {
    shared: Arc<Shared>,
    orders: mpsc::Sender<Order>,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    clock: Clock,
    lead: Duration,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    state: watch::Sender<NodeState>,
    is_connected: watch::Sender<bool>,
    /// The place of the latest record that has been passed on.
    heard: AtomicU64,
    /// This node's commands that have yet to come back, by their record's id.
    sent: Mutex<Vec<(u64, Vec<CommandHandle>)>>,
    /// The latest that this node has to offer.
    offer: watch::Sender<Option<(Saved, u64)>>,
}

impl Session {
    /// Its commands apply `lead` after they are sent. With `watches_nodes`, it hears how all nodes are.
    pub fn start(
        cluster: &Cluster,
        name: &str,
        (lead, watches_nodes): (Duration, bool),
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self> {
        cluster.check()?;
        let mut state = NodeState::default();
        (state.name, state.is_up) = (name.to_owned(), true);
        let shared = Arc::new(Shared {
            clock: Clock::new(),
            lead,
            listener: Box::new(listener),
            state: watch::Sender::new(state),
            is_connected: watch::Sender::new(false),
            heard: AtomicU64::new(0),
            sent: Mutex::default(),
            offer: watch::Sender::new(None),
        });
        let ((orders, waiting), (stop, stopped)) = (mpsc::channel(MOST_WAITING), oneshot::channel());
        let (cluster, own) = (cluster.clone(), shared.clone());
        let work = async move {
            let mut stopped = std::pin::pin!(stopped);
            let connection = tokio::select! { connection = connect(&cluster, &own) => connection, _ = &mut stopped => return Ok(()) };
            tokio::select! {
                () = heartbeat::beat(&connection, &own) => {}
                () = reader::follow(&connection, &own, watches_nodes) => {}
                () = writer::send_commands(&connection, &own, waiting) => {}
                () = writer::offer_snapshots(&connection, &own) => {}
                _ = stopped => {}
            }
            heartbeat::take_leave(&connection, &own).await;
            Ok(())
        };
        let thread = spawn("framefan-cluster", || block_on(work).unwrap_or_else(|error| tracing::error!("{error}")))?;
        Ok(Self { shared, orders, thread: Some((stop, thread)) })
    }

    /// Puts a command into the log, for the show that started at `start`.
    pub fn send(&self, start: Duration, command: CommandRequest, handle: CommandHandle) {
        if !*self.shared.is_connected.borrow() {
            return handle.report_refused("this node has lost the cluster's server, and plays on by itself");
        }
        if let Err(full) = self.orders.try_send(Order { start, command, handle }) {
            full.into_inner().handle.report_refused(&format!("{MOST_WAITING} commands are waiting already"));
        }
    }

    /// Stores a snapshot, unless the log has gone past the place `heard` meanwhile.
    pub(crate) fn offer(&self, saved: Saved, heard: u64) {
        self.shared.offer.send_replace(Some((saved, heard)));
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.shared.clock
    }

    /// Changes what it tells the others, and gives all of that. If `change` returns true, they are told at once.
    pub(crate) fn tell(&self, change: impl FnOnce(&mut NodeState) -> bool) -> NodeState {
        self.shared.state.send_if_modified(change);
        self.shared.state.borrow().clone()
    }
}

async fn connect(cluster: &Cluster, shared: &Shared) -> Connection {
    loop {
        match cluster.connect().await {
            Ok(connection) => return connection,
            Err(error) => (shared.listener)(Event::Disconnected(error)),
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}
