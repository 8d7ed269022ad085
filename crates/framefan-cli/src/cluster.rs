//! `framefan cluster`, and `show --cluster`.

use crate::{
    args::{SourceArgs, WrongCall},
    console::print,
    interrupt,
    open::Opened,
};
use anyhow::{Result, ensure};
use clap::{Args, Subcommand, ValueHint};
use framefan::{NodeState, Smoothing};
use framefan_cluster::{Cluster, Joining, Node, Publication, Publishing};
use framefan_show::Permission;
use framefan_time::parse_seconds as seconds;
use std::{path::PathBuf, time::Duration};

const URL_VARIABLE: &str = "FRAMEFAN_CLUSTER";
const POLL: Duration = Duration::from_millis(50);

#[derive(Args)]
pub(crate) struct ClusterArgs {
    #[command(subcommand)]
    action: Action,
    /// The NATS servers, with commas between [default: $FRAMEFAN_CLUSTER, else nats://127.0.0.1:4222]
    #[arg(long, global = true, value_name = "URL")]
    cluster: Option<String>,
    #[command(flatten)]
    access: AccessArgs,
}

#[derive(Subcommand)]
enum Action {
    /// Send a show and its media to all nodes, and have them switch to it on the same frame
    Publish {
        /// The show file
        show: PathBuf,
        #[command(flatten)]
        switch: SwitchArgs,
    },
    /// Return to the show before
    Rollback(SwitchArgs),
    /// List each node's show, clip, rate, clock offset and errors
    Status {
        /// Print JSON in place of a table
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct SwitchArgs {
    /// How long nodes get to fetch the show, before the others switch without them
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    wait: Duration,
    /// Switch even if a node refuses the show
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
struct AccessArgs {
    /// A NATS .creds file
    #[arg(long, global = true, value_name = "FILE")]
    cluster_creds: Option<PathBuf>,
    /// Demand TLS, and trust this PEM certificate in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    cluster_ca: Option<PathBuf>,
    /// Demand TLS, and show the server this PEM certificate
    #[arg(long, global = true, value_name = "FILE", requires = "cluster_key")]
    cluster_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, global = true, value_name = "FILE", requires = "cluster_cert")]
    cluster_key: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct NodeArgs {
    /// Play what is published on these NATS servers, in place of a source
    #[arg(long, value_name = "URL", requires = "node")]
    cluster: Option<String>,
    /// This machine's name in the show file's outputs
    #[arg(long, value_name = "NAME")]
    #[arg(conflicts_with_all = ["sources", "grid", "labels", "each", "fade", "shuffle", "effect", "set", "epoch", "resume", "timecode", "armed"])]
    node: Option<String>,
    /// Where shows are kept [default: framefan/NAME among the user's caches]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, requires = "node")]
    cache: Option<PathBuf>,
    /// The most that they may take, such as 500MB or 40GB
    #[arg(long, value_name = "SIZE", default_value = "20GB", requires = "node")]
    cache_limit: bytesize::ByteSize,
    /// Let shows use this machine's cameras, screens, microphones, pages, recording, osc or midi
    #[arg(long, value_name = "WHAT,WHAT", value_delimiter = ',', requires = "node")]
    allow: Vec<Permission>,
    /// How long after it is given here a command applies everywhere
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0.1", requires = "node")]
    lead: Duration,
    #[command(flatten)]
    access: AccessArgs,
}

impl AccessArgs {
    fn cluster(&self, url: Option<&String>) -> Cluster {
        let url = url.cloned().or_else(|| std::env::var(URL_VARIABLE).ok().filter(|url| !url.is_empty()));
        let cluster = Cluster::new(url.unwrap_or("nats://127.0.0.1:4222".to_owned()));
        let cluster = cluster.credentials(self.cluster_creds.clone()).authority(self.cluster_ca.clone());
        self.cluster_cert
            .iter()
            .zip(&self.cluster_key)
            .fold(cluster, |cluster, (cert, key)| cluster.identity(cert, key))
    }
}

impl NodeArgs {
    pub(crate) fn is_wanted(&self) -> bool {
        self.node.is_some()
    }

    /// Waits for a show. `None` if the user gives up first.
    pub(crate) fn open(&self, source: &SourceArgs, watches_nodes: bool) -> Result<Option<(Opened, Joining)>> {
        ensure!(
            source.smoothing.smooth == Smoothing::Off,
            WrongCall("a node takes no --smooth; give its clips `smooth = true`".into())
        );
        let (cluster, name) = (self.access.cluster(self.cluster.as_ref()), self.node.as_deref().unwrap_or_default());
        let node = Node::new(cluster.clone(), name).cache(self.cache.clone()).cache_limit(self.cache_limit.as_u64());
        let node = self.allow.iter().copied().fold(node.lead(self.lead).watch_nodes(watches_nodes), Node::allow);
        let mut joining = node.join()?;
        tracing::info!("node {name} waits for the show of the cluster at {cluster}");
        let wait = || loop {
            ensure!(!interrupt::requested(), "interrupted");
            if let Some((source, show_file)) = joining.wait_for_show(POLL) {
                return Ok((source, Some(show_file)));
            }
        };
        match source.open_by(wait, true) {
            Err(_) if interrupt::requested() => Ok(None),
            opened => Ok(Some((opened?, joining))),
        }
    }
}

pub(crate) fn run(args: &ClusterArgs) -> Result<()> {
    let cluster = args.access.cluster(args.cluster.as_ref());
    let publishing = |switch: &SwitchArgs| Publishing::new().wait(switch.wait).force(switch.force);
    print(&match &args.action {
        Action::Publish { show, switch } => describe(&cluster.publish(show, &publishing(switch))?),
        Action::Rollback(switch) => describe(&cluster.rollback(&publishing(switch))?),
        Action::Status { json: true } => serde_json::to_string_pretty(&cluster.status()?)?,
        Action::Status { json: false } => table(&cluster.status()?),
    });
    Ok(())
}

fn describe(Publication { show, version, uploaded, ready, late, .. }: &Publication) -> String {
    let mut lines =
        vec![format!("{show} ({version:.8}) goes on air; {} uploaded", bytesize::ByteSize(*uploaded).display().si())];
    lines.extend((!ready.is_empty()).then(|| format!("On the same frame: {}", ready.join(", "))));
    lines.extend((!late.is_empty()).then(|| format!("Not ready, and to join later: {}", late.join(", "))));
    lines.extend((ready.is_empty() && late.is_empty()).then(|| "No node is up yet".to_owned()));
    lines.join("\n")
}

fn table(nodes: &[NodeState]) -> String {
    if nodes.is_empty() {
        return "No node has been heard from".to_owned();
    }
    let row = |node: &NodeState| {
        let show =
            node.show.as_ref().zip(node.version.as_ref()).map(|(show, version)| format!("{show} ({version:.8})"));
        let [show, clip] = [show, node.clip.clone()].map(|text| text.unwrap_or("-".to_owned()));
        let offset = format!("{:+.1} ±{:.1}", node.offset * 1e3, node.uncertainty * 1e3);
        let state = if node.is_up { "up" } else { "down" }.to_owned();
        [node.name.clone(), state, show, clip, format!("{:.1}", node.fps), offset, node.errors.join("; ")]
    };
    let head = ["Node", "State", "Show", "Clip", "fps", "Offset in ms", "Errors"].map(str::to_owned);
    let rows: Vec<_> = [head].into_iter().chain(nodes.iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
    let widths: [usize; 7] = std::array::from_fn(width);
    let line = |row: &[String; 7]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{:width$}  ", cell.replace(char::is_control, " ")));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
