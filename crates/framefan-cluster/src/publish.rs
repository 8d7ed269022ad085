//! Publishing a show, going back to the one before, and asking how the nodes are.

use crate::{
    base::{Cannot, block_on, failure, refusal},
    connection::{Cluster, Connection, LAST_PREPARE, LAST_START, last},
    messages::{Manifest, Record, Start, Version, decode, encode},
    store::{Store, describe},
};
use framefan::{NodeState, Result};
use framefan_show::Packed;
use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

const KEPT_VERSIONS: usize = 5;
/// From the word to switch to the new show's first frame.
const START_LEAD: Duration = Duration::from_millis(500);
const POLL: Duration = Duration::from_millis(200);
/// A server that was started by the line before may not listen yet.
const LISTEN_PATIENCE: Duration = Duration::from_secs(3);
/// Servers take some seconds to find each other, or to elect a leader.
const SET_UP_PATIENCE: Duration = Duration::from_secs(10);

/// How a [`Cluster`] goes over to another show.
#[derive(Clone, Debug)]
pub struct Publishing {
    wait: Duration,
    force: bool,
}

/// A show that a cluster has gone over to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Publication {
    /// The show file's name.
    pub show: String,
    /// The hash of that file and of all its media.
    pub version: String,
    /// The bytes that the server lacked.
    pub uploaded: u64,
    /// The nodes that switch on the same frame.
    pub ready: Vec<String>,
    /// Those that join when they are ready.
    pub late: Vec<String>,
}

impl Default for Publishing {
    fn default() -> Self {
        Self { wait: Duration::from_secs(60), force: false }
    }
}

impl Publishing {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long nodes get to fetch and open the show, before the others switch without them. The default is a minute.
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Switches even if a node refuses the show. That one goes on with what it has.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }
}

impl Cluster {
    /// Stores a show file and its media, and has all nodes switch to it. It blocks until they have been told to.
    pub fn publish(&self, show: impl AsRef<Path>, publishing: &Publishing) -> Result<Publication> {
        let show = show.as_ref();
        self.check()?;
        let contents = framefan_show::gather(show)?;
        let name = text_of(Path::new(show.file_name().unwrap_or_default()))?;
        block_on(async {
            let connection = self.open().await?;
            let store = Store::create(&connection).await?;
            let (show, uploaded) = upload(&store, name, contents).await?;
            let mut earlier =
                latest_start(&connection).await?.map_or(Vec::new(), |start| [vec![start.show], start.earlier].concat());
            earlier.retain(|version| *version != show);
            earlier.truncate(KEPT_VERSIONS);
            let kept = earlier.iter().chain([&show]).map(|version| version.hash.clone()).collect();
            let publication = switch(&connection, show, earlier, publishing).await?;
            let cleared = async { store.keep_only(kept, connection.now().await?).await };
            cleared.await.unwrap_or_else(|error| tracing::warn!("{error}"));
            Ok(Publication { uploaded, ..publication })
        })
    }

    /// Has all nodes switch to the show before, which starts from its beginning. Five are kept.
    pub fn rollback(&self, publishing: &Publishing) -> Result<Publication> {
        block_on(async {
            let connection = self.open().await?;
            let earlier = latest_start(&connection).await?.map(|start| start.earlier).unwrap_or_default();
            let (show, earlier) =
                earlier.split_first().ok_or_else(|| refusal("there is no earlier show to return to"))?;
            switch(&connection, show.clone(), earlier.to_vec(), publishing).await
        })
    }

    /// The nodes that have been heard from within a day, by name.
    pub fn status(&self) -> Result<Vec<NodeState>> {
        block_on(async { self.open().await?.node_states().await })
    }

    async fn open(&self) -> Result<Connection> {
        self.check()?;
        let began = Instant::now();
        let connection = loop {
            match self.connect().await {
                Err(_) if began.elapsed() < LISTEN_PATIENCE => tokio::time::sleep(POLL).await,
                connection => break connection?,
            }
        };
        while let Err(error) = connection.set_up().await {
            if connection.replicas() == 1 || began.elapsed() > SET_UP_PATIENCE {
                return Err(error);
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(connection)
    }
}

/// With the bytes that were sent.
async fn upload(store: &Store, name: String, contents: BTreeMap<PathBuf, Packed>) -> Result<(Version, u64)> {
    let (mut stored, mut uploaded) = (store.list().await?, 0);
    let mut manifest = Manifest { show: name.clone(), ..Manifest::default() };
    let mut put = async |content: &Packed, place: &str| {
        let what = format!("read {place}");
        let (object, reader): (_, Box<dyn tokio::io::AsyncRead + Send + Unpin>) = match content {
            Packed::File(path) => {
                let path = path.clone();
                let file = tokio::fs::File::open(&path).await.cannot(&what)?;
                let described = tokio::task::spawn_blocking(|| File::open(path).and_then(describe)).await;
                (described.cannot(&what)?.cannot(&what)?, Box::new(file))
            }
            Packed::Text(text) => {
                (describe(text.as_bytes()).cannot(&what)?, Box::new(std::io::Cursor::new(text.clone())))
            }
            Packed::Folder => return Ok(None),
        };
        if stored.insert(object.hash.clone(), None).is_none() {
            store.put(&object, reader, place).await?;
            uploaded += object.size;
        }
        Result::<_>::Ok(Some(object))
    };
    for (place, content) in &contents {
        let place = text_of(place)?;
        match put(content, &place).await? {
            Some(object) => drop(manifest.files.insert(place, object)),
            None => manifest.folders.push(place),
        }
    }
    let text = Packed::Text(String::from_utf8_lossy(&encode(&manifest)).into_owned());
    let hash = put(&text, "the list of files").await?.map(|object| object.hash).unwrap_or_default();
    Ok((Version { name, hash }, uploaded))
}

fn text_of(place: &Path) -> Result<String> {
    let parts: Option<Vec<_>> = place.iter().map(|part| part.to_str()).collect();
    parts
        .map(|parts| parts.join("/"))
        .ok_or_else(|| refusal(format!("the name {} is not Unicode. Rename it", place.display())))
}

async fn latest_start(connection: &Connection) -> Result<Option<Start>> {
    let record = last(&connection.log, LAST_START).await?.map(|message| decode(&message.payload)).transpose()?;
    Ok(record.and_then(|record| if let Record::Start(start) = record { Some(start) } else { None }))
}

async fn switch(
    connection: &Connection,
    show: Version,
    earlier: Vec<Version>,
    publishing: &Publishing,
) -> Result<Publication> {
    let asked = connection.append(&Record::Prepare(show.clone()), fastrand::u64(..)).await?;
    let began = Instant::now();
    let is_about = |hash: &Option<String>| hash.as_ref() == Some(&show.hash);
    let (ready, late) = loop {
        tokio::time::sleep(POLL).await;
        let nodes = connection.node_states().await?.into_iter().filter(|node| node.is_up);
        let (ready, late): (Vec<_>, Vec<_>) = nodes.partition(|node| node.prepared >= asked && is_about(&node.ready));
        let refuses = |node: &NodeState| node.prepared >= asked && is_about(&node.refused);
        let refusals = late.iter().filter(|node| refuses(node));
        let refusals: Vec<_> =
            refusals.map(|node| format!("node {}: {}", node.name, node.errors.first().map_or("", |own| own))).collect();
        if !refusals.is_empty() && !publishing.force {
            connection.append(&Record::Withdraw, fastrand::u64(..)).await?;
            return Err(refusal(format!(
                "{} is refused, and the show on air goes on\n{}",
                show.title(),
                refusals.join("\n")
            )));
        }
        if late.iter().all(refuses) || began.elapsed() >= publishing.wait {
            break (ready, late);
        }
    };
    if last(&connection.log, LAST_PREPARE).await?.is_some_and(|latest| latest.sequence != asked) {
        return Err(failure("someone has published another show meanwhile"));
    }
    let start = Start { at: connection.now().await? + START_LEAD, show: show.clone(), earlier };
    connection.append(&Record::Start(start), fastrand::u64(..)).await?;
    let [ready, late] = [ready, late].map(|nodes| nodes.into_iter().map(|node| node.name).collect());
    Ok(Publication { show: show.name, version: show.hash, uploaded: 0, ready, late })
}
