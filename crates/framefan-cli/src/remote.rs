//! `--web`, OSC, MIDI and timecode.

use crate::args::{RemoteArgs, SourceArgs, WrongCall};
use framefan::Engine;
use framefan_show::{Controls, RunningControls, timeline::ShowFile};
use framefan_web::{Remote, Server};
use std::sync::Arc;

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

    /// Fails if the options do not go together.
    pub(crate) fn check(&self) -> Result<(), WrongCall> {
        let of_web = [&self.web_token, &self.web_view_token, &self.web_edit_token].iter().any(|token| token.is_some())
            || self.edit
            || self.web_cert.is_some()
            || !self.web_host.is_empty();
        if of_web && self.web.is_none() {
            return Err(WrongCall("the console's options need --web <ADDRESS>".into()));
        }
        self.remote().check().map_err(|error| {
            let (flag, variable) = if self.edit { ("edit-token", "EDIT_TOKEN") } else { ("token", "TOKEN") };
            let advice = if error.to_string().contains("needs a token") {
                format!("; give --web-{flag} or set FRAMEFAN_WEB_{variable}")
            } else {
                String::new()
            };
            WrongCall(format!("{error}{advice}"))
        })
    }

    /// For viewing, for commands and for editing.
    fn tokens(&self) -> [Option<String>; 3] {
        let inherited = |name| {
            std::env::var(format!("FRAMEFAN_WEB_{name}")).ok().filter(|token| self.web.is_some() && !token.is_empty())
        };
        [
            self.web_view_token.clone().or(inherited("VIEW_TOKEN")),
            self.web_token.clone().or(inherited("TOKEN")),
            self.web_edit_token.clone().or(inherited("EDIT_TOKEN").filter(|_| self.edit)),
        ]
    }

    fn remote(&self) -> Remote {
        let [view, operate, edit] = self.tokens();
        let remote =
            Remote::new().web(self.web).osc(self.osc).view_token(view).token(operate).edit_token(edit).edit(self.edit);
        let remote = self.upload_limit.iter().fold(remote, |remote, limit| remote.upload_limit(limit.as_u64()));
        let remote = self.web_cert.iter().zip(&self.web_key).fold(remote, |remote, (cert, key)| remote.tls(cert, key));
        self.osc_out.iter().copied().fold(self.web_host.iter().fold(remote, Remote::host), Remote::osc_out)
    }

    /// It serves until the result is dropped.
    pub(crate) fn start(
        &self,
        engine: &Arc<Engine>,
        source: &SourceArgs,
        show_file: Option<ShowFile>,
    ) -> anyhow::Result<Server> {
        let server = self.remote().source(source.title()).show_file(show_file).start(engine)?;
        if let Some(address) = server.web_address() {
            let scheme = if self.web_cert.is_some() { "https" } else { "http" };
            let query = if self.tokens().iter().any(Option::is_some) { "?token=TOKEN" } else { "" };
            let page = if self.edit { "#build" } else { "" };
            tracing::info!("the console is at {scheme}://{address}/{query}{page}, and viewers at /view and /draw");
        }
        if let Some(address) = server.osc_address() {
            let exposed = if address.ip().is_loopback() { "" } else { ", from anyone who can reach it" };
            tracing::info!("OSC is taken at udp://{address}{exposed}");
        }
        Ok(server)
    }
}
