//! `framefan cluster`, and `show --cluster`.

use crate::{
    args::{
        SourceArgs, WrongCall,
        cluster::{AccessArgs, Action, ClusterArgs, NodeArgs, SwitchArgs},
    },
    console::print,
    interrupt,
    open::Opened,
};
use anyhow::{Result, ensure};
use framefan::{NodeState, Smoothing};
use framefan_cluster::{Cluster, Joining, Node, Publication, Publishing};
use std::time::Duration;

const URL_VARIABLE: &str = "FRAMEFAN_CLUSTER";
const POLL: Duration = Duration::from_millis(50);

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
