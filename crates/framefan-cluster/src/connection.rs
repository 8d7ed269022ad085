//! The way to the server, and the streams there.

use crate::{
    base::{Cannot, failure, invalid},
    messages::{Record, decode, encode},
};
use async_nats::{
    Client, ConnectOptions, ServerAddr,
    jetstream::{
        self, Context,
        message::{PublishMessage, StreamMessage},
        stream::{self, RawMessageErrorKind, Republish, StorageType, Stream},
    },
};
use framefan::{NodeState, Result};
use futures_util::{StreamExt, TryStreamExt};
use percent_encoding::percent_decode_str;
use std::{
    fmt,
    path::PathBuf,
    time::{Duration, SystemTime},
};

const LOG: &str = "FRAMEFAN_LOG";
const SNAPSHOTS: &str = "FRAMEFAN_SNAPSHOT";
const NODES: &str = "FRAMEFAN_NODES";
pub(crate) const ANY_RECORD: &str = "framefan.log.>";
pub(crate) const LAST_PREPARE: &str = "framefan.log.prepare";
pub(crate) const LAST_START: &str = "framefan.log.start";
/// Where the server repeats each record once it is stored, so that a node needs no consumer.
pub(crate) const STORED: &str = "framefan.stored.>";
pub(crate) const SNAPSHOT: &str = "framefan.snapshot";
pub(crate) const ANY_NODE: &str = "framefan.nodes.*";
/// For those that read the clock and are no node.
const CLOCK: &str = "framefan.clock";

/// A node that has been silent for this long is down.
pub(crate) const DOWN_AFTER: Duration = Duration::from_secs(5);
const NODE_FORGOTTEN_AFTER: Duration = Duration::from_secs(24 * 3600);
const KEPT_RECORDS: i64 = 100_000;
const ANSWER_PATIENCE: Duration = Duration::from_secs(2);
/// Two of these without an answer end a connection.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const RECONNECT_AFTER: Duration = Duration::from_millis(250);

/// Where a cluster's servers are, and how to get in.
#[derive(Clone)]
pub struct Cluster {
    urls: String,
    credentials: Option<PathBuf>,
    authority: Option<PathBuf>,
    identity: Option<(PathBuf, PathBuf)>,
}

#[derive(Clone)]
pub(crate) struct Connection {
    pub client: Client,
    pub jetstream: Context,
    pub log: Stream<()>,
    pub snapshots: Stream<()>,
    nodes: Stream<()>,
}

impl Cluster {
    /// `nats://HOST:PORT`, `tls://HOST:PORT`, or several with commas between. `USER:PASSWORD@` or `TOKEN@` may precede the host.
    pub fn new(urls: impl Into<String>) -> Self {
        Self { urls: urls.into(), credentials: None, authority: None, identity: None }
    }

    /// A NATS `.creds` file.
    pub fn credentials(self, file: impl Into<Option<PathBuf>>) -> Self {
        Self { credentials: file.into(), ..self }
    }

    /// Demands TLS, and trusts the certificates in this PEM file in place of the system's.
    pub fn authority(self, file: impl Into<Option<PathBuf>>) -> Self {
        Self { authority: file.into(), ..self }
    }

    /// Demands TLS, and shows the server this certificate. Both files are PEM.
    pub fn identity(self, certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { identity: Some((certificate.into(), key.into())), ..self }
    }

    pub(crate) fn check(&self) -> Result<Vec<ServerAddr>> {
        let files =
            self.credentials.iter().chain(&self.authority).chain(self.identity.iter().flat_map(|(a, b)| [a, b]));
        if let Some(file) = files.into_iter().find(|file| !file.is_file()) {
            return Err(invalid(format!("there is no file {}", file.display())));
        }
        let parse =
            |url: &str| url.trim().parse().ok().filter(|own: &ServerAddr| ["nats", "tls"].contains(&own.scheme()));
        let addresses: Option<_> = self.urls.split(',').map(parse).collect();
        addresses.ok_or_else(|| invalid("write the cluster's address like nats://stage.local:4222"))
    }

    pub(crate) async fn connect(&self) -> Result<Connection> {
        let addresses = self.check()?;
        let needs_tls =
            self.authority.is_some() || self.identity.is_some() || addresses.iter().any(ServerAddr::tls_required);
        let mut options = ConnectOptions::new()
            .name("framefan")
            .require_tls(needs_tls)
            .ping_interval(PING_INTERVAL)
            .connection_timeout(ANSWER_PATIENCE)
            .reconnect_delay_callback(|attempts| if attempts > 1 { RECONNECT_AFTER } else { Duration::ZERO });
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        options = match addresses.iter().find_map(|own| Some((own.username()?, own.password()))) {
            Some((user, Some(password))) => options.user_and_password(plain(user), plain(password)),
            Some((token, None)) => options.token(plain(token)),
            None => options,
        };
        options = self.authority.iter().cloned().fold(options, ConnectOptions::add_root_certificates);
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        if let Some(file) = &self.credentials {
            options = options.credentials_file(file).await.cannot(format!("use {}", file.display()))?;
        }
        let client = options.connect(addresses).await.cannot(format!("reach the cluster at {self}"))?;
        let jetstream = jetstream::ContextBuilder::new()
            .timeout(ANSWER_PATIENCE)
            .ack_timeout(ANSWER_PATIENCE)
            .build(client.clone());
        let stream = async |name| jetstream.get_stream_no_info(name).await.cannot("name a stream");
        let (log, snapshots, nodes) = (stream(LOG).await?, stream(SNAPSHOTS).await?, stream(NODES).await?);
        Ok(Connection { client, jetstream, log, snapshots, nodes })
    }
}

impl Connection {
    pub(crate) fn is_up(&self) -> bool {
        self.client.connection_state() == async_nats::connection::State::Connected
    }

    /// Servers that are clustered keep three copies of everything.
    pub(crate) fn replicas(&self) -> usize {
        if self.client.server_info().cluster.is_some() { 3 } else { 1 }
    }

    /// Creates the streams that are missing.
    pub(crate) async fn set_up(&self) -> Result<()> {
        let config = |name: &str, subjects: &[&str], kept| stream::Config {
            name: name.to_owned(),
            subjects: subjects.iter().map(ToString::to_string).collect(),
            max_messages_per_subject: kept,
            num_replicas: self.replicas(),
            ..Default::default()
        };
        let republish = Republish { source: ANY_RECORD.into(), destination: STORED.into(), headers_only: false };
        for config in [
            stream::Config { republish: Some(republish), ..config(LOG, &[ANY_RECORD], KEPT_RECORDS) },
            config(SNAPSHOTS, &[SNAPSHOT], 1),
            stream::Config {
                storage: StorageType::Memory,
                max_age: NODE_FORGOTTEN_AFTER,
                ..config(NODES, &[ANY_NODE, CLOCK], 1)
            },
        ] {
            let created = self.jetstream.get_or_create_stream(config).await;
            created.cannot(if self.client.server_info().jetstream {
                "open the cluster's streams"
            } else {
                "use a server without JetStream; start it with -js"
            })?;
        }
        Ok(())
    }

    /// Returns once it is stored. One whose `id` the server has had lately is not stored again.
    pub(crate) async fn append(&self, record: &Record, id: u64) -> Result<u64> {
        let subject = match record {
            Record::Prepare(_) | Record::Withdraw => LAST_PREPARE,
            Record::Start(_) => LAST_START,
            Record::Commands(_) => "framefan.log.commands",
        };
        self.store(
            subject.to_owned(),
            PublishMessage::build().message_id(id.to_string()).payload(encode(record).into()),
        )
        .await
    }

    /// Gives its place in its stream.
    pub(crate) async fn store(&self, subject: String, message: PublishMessage) -> Result<u64> {
        let what = "store a message in the cluster";
        Ok(self.jetstream.send_publish(subject, message).await.cannot(what)?.await.cannot(what)?.sequence)
    }

    /// Stores a node's state, or with none only a mark. The server notes its time, for [`Self::stamp`].
    pub(crate) async fn tell(&self, state: Option<&NodeState>) -> Result<u64> {
        let subject = state.map_or(CLOCK.to_owned(), |state| ANY_NODE.replace('*', &state.name));
        self.store(subject, PublishMessage::build().payload(state.map(encode).unwrap_or_default().into())).await
    }

    pub(crate) async fn stamp(&self, sequence: u64) -> Result<Duration> {
        let message = found(self.nodes.get_raw_message(sequence).await)?;
        message.as_ref().map(time_of).ok_or_else(|| failure("another machine has the same node name"))
    }

    /// The cluster's time a moment ago.
    pub(crate) async fn now(&self) -> Result<Duration> {
        self.tell(None).await?;
        last(&self.nodes, CLOCK)
            .await?
            .as_ref()
            .map(time_of)
            .ok_or_else(|| failure("the cluster's clock cannot be read"))
    }

    /// By name.
    pub(crate) async fn node_states(&self) -> Result<Vec<NodeState>> {
        let (what, now) = ("list the nodes", self.now().await?);
        let subjects: Vec<_> =
            self.nodes.info_with_subjects(ANY_NODE).await.cannot(what)?.try_collect().await.cannot(what)?;
        let read =
            futures_util::stream::iter(subjects).map(|(subject, _)| async move { last(&self.nodes, &subject).await });
        let messages: Vec<_> = read.buffered(32).try_collect().await?;
        let state = |message: StreamMessage| {
            let mut state: NodeState = decode(&message.payload).unwrap_or_else(|error| {
                let mut state = NodeState::default();
                (state.name, state.is_up) = (message.subject.rsplit('.').take(1).collect(), true);
                state.errors.push(error.to_string());
                state
            });
            state.is_up &= now < time_of(&message) + DOWN_AFTER;
            state
        };
        let mut states: Vec<_> = messages.into_iter().flatten().map(state).collect();
        states.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(states)
    }
}

pub(crate) async fn last(stream: &Stream<()>, subject: &str) -> Result<Option<StreamMessage>> {
    found(stream.get_last_raw_message_by_subject(subject).await)
}

pub(crate) fn found(answer: Result<StreamMessage, stream::RawMessageError>) -> Result<Option<StreamMessage>> {
    match answer {
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        answer => answer.map(Some).cannot("read from the cluster"),
    }
}

fn time_of(message: &StreamMessage) -> Duration {
    SystemTime::from(message.time).duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// With no secret in it.
impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let addresses = self.check().unwrap_or_default();
        Vec::from_iter(addresses.iter().map(|own| format!("{}:{}", own.host(), own.port()))).join(", ").fmt(f)
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cluster").field(&self.to_string()).finish()
    }
}
