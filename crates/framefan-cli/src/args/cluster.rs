use clap::{Args, Subcommand, ValueHint};
use framefan_show::Permission;
use framefan_time::parse_seconds as seconds;
use std::{path::PathBuf, time::Duration};

#[derive(Args)]
pub(crate) struct ClusterArgs {
    #[command(subcommand)]
    pub action: Action,
    /// The NATS servers, with commas between [default: $FRAMEFAN_CLUSTER, else nats://127.0.0.1:4222]
    #[arg(long, global = true, value_name = "URL")]
    pub cluster: Option<String>,
    #[command(flatten)]
    pub access: AccessArgs,
}

#[derive(Subcommand)]
pub(crate) enum Action {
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
pub(crate) struct SwitchArgs {
    /// How long nodes get to fetch the show, before the others switch without them
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    pub wait: Duration,
    /// Switch even if a node refuses the show
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
pub(crate) struct AccessArgs {
    /// A NATS .creds file
    #[arg(long, global = true, value_name = "FILE")]
    pub cluster_creds: Option<PathBuf>,
    /// Demand TLS, and trust this PEM certificate in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    pub cluster_ca: Option<PathBuf>,
    /// Demand TLS, and show the server this PEM certificate
    #[arg(long, global = true, value_name = "FILE", requires = "cluster_key")]
    pub cluster_cert: Option<PathBuf>,
    /// That certificate's key
    #[arg(long, global = true, value_name = "FILE", requires = "cluster_cert")]
    pub cluster_key: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct NodeArgs {
    /// Play what is published on these NATS servers, in place of a source
    #[arg(long, value_name = "URL", requires = "node")]
    pub cluster: Option<String>,
    /// This machine's name in the show file's outputs
    #[arg(long, value_name = "NAME")]
    #[arg(conflicts_with_all = ["sources", "grid", "labels", "each", "fade", "shuffle", "effect", "set", "epoch", "resume", "timecode", "armed", "edit"])]
    pub node: Option<String>,
    /// Where shows are kept [default: framefan/NAME among the user's caches]
    #[arg(long, value_name = "FOLDER", value_hint = ValueHint::DirPath, requires = "node")]
    pub cache: Option<PathBuf>,
    /// The most that they may take, such as 500MB or 40GB
    #[arg(long, value_name = "SIZE", default_value = "20GB", requires = "node")]
    pub cache_limit: bytesize::ByteSize,
    /// Let shows use this machine's cameras, screens, microphones, pages, recording, osc or midi
    #[arg(long, value_name = "WHAT,WHAT", value_delimiter = ',', requires = "node")]
    pub allow: Vec<Permission>,
    /// How long after it is given here a command applies everywhere
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0.1", requires = "node")]
    pub lead: Duration,
    #[command(flatten)]
    pub access: AccessArgs,
}
