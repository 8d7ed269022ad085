//! One machine of a cluster.

mod director;
mod journal;
mod loader;
mod status;

use crate::{
    base::{Cannot, invalid, spawn},
    cache::Cache,
    connection::Cluster,
};
use director::{Director, Message};
use framefan::{AnySource, Engine, Result};
use framefan_show::{Permission, timeline::ShowFile};
use std::{
    fmt,
    ops::RangeInclusive,
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
    thread::JoinHandle,
    time::Duration,
};

const LEADS: RangeInclusive<Duration> = Duration::ZERO..=Duration::from_secs(10);

/// A machine that is to play a cluster's show.
#[derive(Clone, Debug)]
pub struct Node {
    cluster: Cluster,
    name: String,
    cache: Option<PathBuf>,
    cache_limit: u64,
    allowed: Vec<Permission>,
    lead: Duration,
    watches_nodes: bool,
}

/// A [`Node`] that has no engine yet.
pub struct Joining(Director);

/// A [`Node`] that plays. Once it is dropped, its engine goes on with the show that it has, and takes no commands.
pub struct RunningNode(Sender<Message>, Option<JoinHandle<()>>);

impl Node {
    /// Outputs name it by `name`, in any letter case.
    pub fn new(cluster: Cluster, name: &str) -> Self {
        Self {
            cluster,
            name: name.to_lowercase(),
            cache: None,
            cache_limit: 20_000_000_000,
            allowed: Vec::new(),
            lead: Duration::from_millis(100),
            watches_nodes: false,
        }
    }

    /// A folder for this node alone. The default is `framefan/NAME` among the user's caches.
    pub fn cache(self, folder: impl Into<Option<PathBuf>>) -> Self {
        Self { cache: folder.into(), ..self }
    }

    /// The most bytes of shows and media in the cache. The default is 20 GB.
    pub fn cache_limit(self, bytes: u64) -> Self {
        Self { cache_limit: bytes, ..self }
    }

    /// Lets published shows use something of this machine. It may be repeated.
    pub fn allow(mut self, permission: Permission) -> Self {
        self.allowed.push(permission);
        self
    }

    /// How long after it is given here a command applies, so that it reaches all nodes first. The default is 0.1 s.
    pub fn lead(self, lead: Duration) -> Self {
        Self { lead, ..self }
    }

    /// Lists all nodes in the engine's [`State`](framefan::State), at the cost of a message a second from each.
    pub fn watch_nodes(self, watches_nodes: bool) -> Self {
        Self { watches_nodes, ..self }
    }

    /// Opens the cache and sets about connecting. A server that is out of reach is no error.
    pub fn join(self) -> Result<Joining> {
        use etcetera::BaseStrategy;
        framefan_show::check_node_name(&self.name).map_err(invalid)?;
        self.cluster.check()?;
        if !LEADS.contains(&self.lead) {
            return Err(invalid("the lead is 10 seconds at most"));
        }
        let usual = || {
            etcetera::base_strategy::choose_native_strategy()
                .map(|own| own.cache_dir().join("framefan").join(&self.name))
        };
        let folder = self.cache.clone().map_or_else(usual, Ok).cannot("find a place for the cache")?;
        Director::new(Cache::open(&folder, self.cache_limit)?, self).map(Joining)
    }
}

impl Joining {
    /// The published show, or the cache's if the server is out of reach, for [`Engine::start`] and a
    /// [`Runner`](framefan_show::Runner). The show file follows each show that is published later.
    /// `None` if there is no show within `timeout`; it may be called again.
    pub fn wait_for_show(&mut self, timeout: Duration) -> Option<(AnySource, ShowFile)> {
        self.0.wait_for_show(timeout)
    }

    /// Ties the engine that plays that source to the cluster. Call it before the engine has an output.
    pub fn follow(mut self, engine: &Arc<Engine>) -> Result<RunningNode> {
        let messages = self.0.attach(engine)?;
        Ok(RunningNode(messages, Some(spawn("framefan-node", move || self.0.run())?)))
    }
}

impl Drop for RunningNode {
    fn drop(&mut self) {
        self.0.send(Message::Stop).ok();
        self.1.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Joining {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Joining").finish_non_exhaustive()
    }
}

impl fmt::Debug for RunningNode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunningNode").finish_non_exhaustive()
    }
}
