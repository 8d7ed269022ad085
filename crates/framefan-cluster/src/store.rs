//! The server's object store, in which each file lies under the hash of its content.

use crate::{
    base::{Cannot, failure, refusal},
    connection::Connection,
    messages::{Manifest, Object, decode},
};
use async_nats::jetstream::object_store::{Config, GetErrorKind, ObjectStore};
use framefan::Result;
use futures_util::TryStreamExt;
use ring::digest::{Context, SHA256};
use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    time::{Duration, SystemTime},
};
use tokio::io::{AsyncRead, AsyncReadExt};

const BUCKET: &str = "framefan";
const LARGEST_MANIFEST: u64 = 64 << 20;
/// A transfer that brings nothing for this long has failed.
const STALL: Duration = Duration::from_secs(10);
const TRIES: usize = 5;
/// A younger object may be part of a show that someone else is publishing.
const SPARED_FOR: Duration = Duration::from_secs(3600);

pub(crate) struct Store(ObjectStore);

impl Store {
    pub(crate) async fn open(connection: &Connection) -> Result<Self> {
        connection.jetstream.get_object_store(BUCKET).await.map(Self).cannot("open the cluster's object store")
    }

    pub(crate) async fn create(connection: &Connection) -> Result<Self> {
        let config = Config { bucket: BUCKET.to_owned(), num_replicas: connection.replicas(), ..Config::default() };
        match Self::open(connection).await {
            Err(_) => connection
                .jetstream
                .create_object_store(config)
                .await
                .map(Self)
                .cannot("create the cluster's object store"),
            open => open,
        }
    }

    /// Each object's hash, with when it was stored.
    pub(crate) async fn list(&self) -> Result<BTreeMap<String, Option<SystemTime>>> {
        let objects = self.0.list().await.cannot("list the cluster's files")?;
        objects
            .map_ok(|info| (info.name, info.modified.map(Into::into)))
            .try_collect()
            .await
            .cannot("list the cluster's files")
    }

    /// `name` is for messages.
    pub(crate) async fn put(&self, object: &Object, mut content: impl AsyncRead + Unpin, name: &str) -> Result<()> {
        use base64::Engine;
        let info = self.0.put(&*object.hash, &mut content).await.cannot(format!("store {name} in the cluster"))?;
        let digest =
            info.digest.and_then(|text| base64::prelude::BASE64_URL_SAFE.decode(text.strip_prefix("SHA-256=")?).ok());
        if digest.is_some_and(|digest| hex::encode(digest) == object.hash) {
            return Ok(());
        }
        self.0.delete(&object.hash).await.ok();
        Err(failure(format!("{name} has changed while it was being published")))
    }

    /// It reads no more than `most` bytes, and fails unless they have the hash.
    pub(crate) async fn get(&self, hash: &str, most: u64, to: &mut impl Write) -> Result<()> {
        let what = format!("fetch file {hash:.8} from the cluster");
        let mut found = self.0.get(hash).await;
        // Servers may give the transfer to one that has just gone.
        for _ in 1..TRIES {
            if found.as_ref().is_err_and(|error| error.kind() == GetErrorKind::TimedOut) {
                found = self.0.get(hash).await;
            }
        }
        let mut content = match found {
            Err(error) if error.kind() == GetErrorKind::NotFound => {
                return Err(refusal(format!("the cluster lacks file {hash:.8}. Publish the show again")));
            }
            content => content.cannot(&what)?.take(most),
        };
        let (mut hasher, mut buffer) = (Hasher::default(), vec![0; 1 << 17]);
        while let length @ 1.. =
            tokio::time::timeout(STALL, content.read(&mut buffer)).await.cannot(&what)?.cannot(&what)?
        {
            hasher
                .write_all(&buffer[..length])
                .and_then(|()| to.write_all(&buffer[..length]))
                .cannot("write to the cache")?;
        }
        if hasher.finish().hash == hash {
            Ok(())
        } else {
            Err(refusal(format!("the cluster's file {hash:.8} is damaged")))
        }
    }

    /// With its bytes.
    pub(crate) async fn manifest(&self, hash: &str) -> Result<(Manifest, Vec<u8>)> {
        let mut bytes = Vec::new();
        self.get(hash, LARGEST_MANIFEST, &mut bytes).await?;
        Ok((decode(&bytes)?, bytes))
    }

    /// Deletes what is not part of the versions with these hashes.
    pub(crate) async fn keep_only(&self, versions: Vec<String>, now: Duration) -> Result<()> {
        let mut needed = BTreeSet::new();
        for hash in versions {
            needed.extend(self.manifest(&hash).await?.0.files.into_values().map(|object| object.hash).chain([hash]));
        }
        let is_old = |stored: SystemTime| stored + SPARED_FOR < SystemTime::UNIX_EPOCH + now;
        for (hash, stored) in self.list().await? {
            if !needed.contains(&hash) && stored.is_some_and(is_old) {
                self.0.delete(&hash).await.cannot("delete an old file from the cluster")?;
            }
        }
        Ok(())
    }
}

pub(crate) fn describe(mut content: impl io::Read) -> io::Result<Object> {
    let mut hasher = Hasher::default();
    io::copy(&mut content, &mut hasher).map(|_| hasher.finish())
}

struct Hasher(Context, u64);

impl Default for Hasher {
    fn default() -> Self {
        Self(Context::new(&SHA256), 0)
    }
}

impl Hasher {
    fn finish(self) -> Object {
        Object { hash: hex::encode(self.0.finish()), size: self.1 }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        self.1 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
