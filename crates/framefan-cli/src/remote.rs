//! `--web` and `--osc`.

use crate::{
    args::{SourceArgs, WrongCall},
    attendant::Attendant,
};
use framefan::Engine;
use framefan_web::{Remote, Server, parse_address};
use std::{net::SocketAddr, sync::Arc};

const TOKEN_VARIABLE: &str = "FRAMEFAN_WEB_TOKEN";

#[derive(clap::Args)]
pub(crate) struct RemoteArgs {
    /// Serve the console, the viewers and the HTTP API; a bare port means loopback
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    web: Option<SocketAddr>,
    /// The secret that HTTP requests need; required off loopback [default: $FRAMEFAN_WEB_TOKEN]
    #[arg(long, value_name = "TOKEN", requires = "web")]
    web_token: Option<String>,
    /// A name by which browsers reach this machine, such as stage.local; may be repeated
    #[arg(long, value_name = "NAME", requires = "web")]
    web_host: Vec<String>,
    /// Take OSC over UDP, with no authentication; a bare port means loopback
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    osc: Option<SocketAddr>,
}

impl RemoteArgs {
    /// Whether it is a reason to run with no window.
    pub(crate) fn is_wanted(&self) -> bool {
        self.web.is_some() || self.osc.is_some()
    }

    /// It serves until the result is dropped.
    pub(crate) fn start(
        &self,
        engine: &Arc<Engine>,
        attendant: &Attendant,
        source: &SourceArgs,
    ) -> anyhow::Result<Server> {
        let inherited = std::env::var(TOKEN_VARIABLE).ok().filter(|token| self.web.is_some() && !token.is_empty());
        let token = self.web_token.clone().or(inherited);
        let (query, advice) = match token {
            Some(_) => ("?token=TOKEN", String::new()),
            None => ("", format!("; give --web-token or set {TOKEN_VARIABLE}")),
        };
        let remote = Remote::new().web(self.web).osc(self.osc).token(token).source(&source.source);
        remote.check().map_err(|error| WrongCall(format!("{error}{advice}")))?;
        let remote = self.web_host.iter().fold(remote, Remote::host);
        let remote = source.set.iter().fold(remote, |remote, (name, value)| remote.source_setting(name, value));

        let server = remote.others(attendant.others.clone()).start(engine)?;
        if let Some(address) = server.web_address() {
            tracing::info!("the console is at http://{address}/{query}, and viewers at /view and /draw");
        }
        if let Some(address) = server.osc_address() {
            let exposed = if address.ip().is_loopback() { "" } else { ", from anyone who can reach it" };
            tracing::info!("OSC is taken at udp://{address}{exposed}");
        }
        Ok(server)
    }
}
