//! Plays one show on many machines, through a NATS server with JetStream.
//!
//! A [`Cluster`] publishes shows and tells how the nodes are doing. A [`Node`] plays what is published.
//!
//! ```no_run
//! use framefan::{Engine, Gpu, Settings};
//! use framefan_cluster::{Cluster, Node, Publishing};
//! use std::{sync::Arc, time::Duration};
//!
//! let cluster = Cluster::new("nats://stage.local:4222");
//! cluster.publish("wall.toml", &Publishing::new())?;
//!
//! let mut joining = Node::new(cluster, "left").join()?;
//! if let Some((source, show_file)) = joining.wait_for_show(Duration::from_secs(60)) {
//!     let engine = Arc::new(Engine::start(&Gpu::open()?, source, Settings::new())?);
//!     let _node = joining.follow(&engine)?; // The engine's commands now reach every node.
//!     framefan_show::Runner::new().show_file(show_file).start(&engine)?.wait()?;
//! }
//! # Ok::<(), framefan::Error>(())
//! ```

mod base;
mod cache;
mod connection;
mod messages;
mod node;
mod publish;
mod session;
mod store;

#[doc(hidden)]
pub use session::{Event, Session};
pub use {
    connection::Cluster,
    node::{Joining, Node, RunningNode},
    publish::{Publication, Publishing},
};
