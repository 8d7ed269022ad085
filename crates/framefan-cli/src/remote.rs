//! `--web`, OSC, MIDI and timecode.

use crate::args::{RemoteArgs, SourceArgs, WrongCall};
use framefan::Engine;
use framefan_show::{Controls, RunningControls, timeline::ShowFile};
use framefan_web::{Remote, Server};
use std::sync::Arc;

const TOKEN_VARIABLE: &str = "FRAMEFAN_WEB_TOKEN";

impl RemoteArgs {
    /// Whether it is a reason to run with no window.
    pub(crate) fn is_wanted(&self) -> bool {
        self.web.is_some() || self.osc.is_some()
    }

    /// It listens until the result is dropped.
    pub(crate) fn listen(
        &self,
        engine: &Arc<Engine>,
        show_file: Option<ShowFile>,
    ) -> framefan::Result<RunningControls> {
        let controls = Controls::new().show_file(show_file).midi(self.midi.clone());
        controls.timecode(self.timecode.clone()).timecode_start(self.timecode_start.clone()).start(engine)
    }

    /// It serves until the result is dropped.
    pub(crate) fn start(&self, engine: &Arc<Engine>, source: &SourceArgs) -> anyhow::Result<Server> {
        let inherited = std::env::var(TOKEN_VARIABLE).ok().filter(|token| self.web.is_some() && !token.is_empty());
        let token = self.web_token.clone().or(inherited);
        let (query, advice) = match token {
            Some(_) => ("?token=TOKEN", String::new()),
            None => ("", format!("; give --web-token or set {TOKEN_VARIABLE}")),
        };
        let remote = Remote::new().web(self.web).osc(self.osc).token(token).source(source.title());
        remote.check().map_err(|error| WrongCall(format!("{error}{advice}")))?;
        let remote = self.web_host.iter().fold(remote, Remote::host);
        let remote = self.osc_out.iter().copied().fold(remote, Remote::osc_out);
        let remote = source.set.iter().fold(remote, |remote, (name, value)| remote.source_setting(name, value));

        let server = remote.start(engine)?;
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
