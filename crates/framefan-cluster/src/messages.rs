//! All that goes through the server, as `docs/cluster-protocol.md` describes it. Times are the cluster's, since 1970.

use crate::base::refusal;
use framefan::{CommandRequest, Result, replica::Snapshot};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, time::Duration};

/// Fields may be added within a version.
const VERSION: u32 = 1;
/// In one record of the log.
pub(crate) const MOST_COMMANDS: u64 = 64;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    framefan: u32,
    #[serde(flatten)]
    body: T,
}

/// What the log holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Record {
    /// Nodes are to fetch and open a show.
    Prepare(Version),
    /// They are not to play it after all.
    Withdraw,
    /// They are to play it.
    Start(Start),
    /// They are to carry these out.
    Commands(Commands),
}

/// One published state of a show and its media.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// The show file's.
    pub name: String,
    /// Of its manifest.
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// It also tells this run of the show from others.
    pub at: Duration,
    pub show: Version,
    /// What a rollback returns to, the latest first.
    pub earlier: Vec<Version>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commands {
    /// By which the sender knows them again.
    pub id: u64,
    /// Of the show that they are for.
    pub start: Duration,
    pub at: Duration,
    pub commands: Vec<CommandRequest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    /// Of the show that it is of.
    pub start: Duration,
    pub snapshot: Snapshot,
}

/// The files of a version. Paths have `/` between their parts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub show: String,
    pub files: BTreeMap<String, Object>,
    pub folders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Object {
    /// SHA-256, in lower-case hex.
    pub hash: String,
    pub size: u64,
}

impl Version {
    /// As logs and tables have it.
    pub(crate) fn title(&self) -> String {
        format!("{:.80} ({:.8})", self.name.escape_debug().to_string(), self.hash)
    }
}

pub(crate) fn encode(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { framefan: VERSION, body }).unwrap_or_default()
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let damaged = |cause| refusal(format!("a message of the cluster cannot be read: {cause:.200}"));
    match serde_json::from_slice(bytes).map_err(|cause| damaged(cause.to_string()))? {
        Versioned { framefan: VERSION, body: serde::de::IgnoredAny } => {}
        Versioned { framefan, .. } => {
            return Err(refusal(format!(
                "the cluster's messages have version {framefan}, and this Framefan reads version {VERSION}"
            )));
        }
    }
    serde_json::from_slice(bytes).map_err(|cause| damaged(cause.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_of_version_1_are_read_and_written_as_they_were() {
        for text in [
            r#"{"framefan":1,"kind":"prepare","name":"wall.toml","hash":"ab"}"#,
            r#"{"framefan":1,"kind":"start","at":{"secs":9,"nanos":5},"show":{"name":"wall.toml","hash":"ab"},"earlier":[]}"#,
            r#"{"framefan":1,"kind":"commands","id":7,"start":{"secs":9,"nanos":5},"at":{"secs":11,"nanos":0},"commands":[{"command":"set","name":"a","value":[0.5]}]}"#,
        ] {
            assert_eq!(encode(&decode::<Record>(text.as_bytes()).unwrap()), text.as_bytes());
        }
    }

    #[test]
    fn another_version_is_named() {
        let error = decode::<Record>(br#"{"framefan":2,"kind":"wholly new"}"#).unwrap_err();
        assert!(error.to_string().contains("version 2"), "{error}");
    }
}
