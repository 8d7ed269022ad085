use serde::{Deserialize, Serialize};

/// The cluster that an engine is a node of.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClusterState {
    /// Whether it reaches the server. While it does not, it plays on and takes no commands.
    pub is_connected: bool,
    /// This node.
    pub node: NodeState,
    /// All nodes by name, if this one has been asked to watch them.
    pub nodes: Vec<NodeState>,
}

/// What one node of a cluster last said of itself. Times are in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NodeState {
    /// What outputs name it by.
    pub name: String,
    /// Whether it has been heard from in the last five seconds.
    pub is_up: bool,
    /// The name of the show file that it plays.
    pub show: Option<String>,
    /// The hash of that file and of all its media.
    pub version: Option<String>,
    /// The version that it has fetched and opened, to play next.
    pub ready: Option<String>,
    /// The version that it will not play. Its `errors` say why.
    pub refused: Option<String>,
    /// The place in the log of the request that `ready` and `refused` answer.
    #[doc(hidden)]
    pub prepared: u64,
    /// The clip on air.
    pub clip: Option<String>,
    /// New pictures a second, on its slowest output.
    pub fps: f64,
    /// How far its own clock is ahead of the cluster's. The show is not affected by that.
    pub offset: f64,
    /// By how much the offset may be wrong.
    pub uncertainty: f64,
    /// How many commands have reached it after their time. It has carried them out as of that time.
    pub late_commands: u64,
    /// What is wrong now.
    pub errors: Vec<String>,
}
