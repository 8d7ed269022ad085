use crate::base::invalid;
use framefan::Result;
use std::{ffi::OsString, fmt, net::SocketAddr, ops::RangeInclusive};

const TOKEN_LENGTHS: RangeInclusive<usize> = 12..=256;

/// What to serve, and where. Nothing is bound but the addresses given here.
#[derive(Clone, Default)]
pub struct Remote {
    pub(crate) web: Option<SocketAddr>,
    pub(crate) osc: Option<SocketAddr>,
    pub(crate) osc_out: Vec<SocketAddr>,
    pub(crate) token: Option<String>,
    pub(crate) hosts: Vec<String>,
    pub(crate) source: OsString,
    pub(crate) settings: Vec<(String, OsString)>,
}

impl Remote {
    /// Serves nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Serves the console, the viewers and the HTTP API. Off loopback it needs a [token](Self::token).
    pub fn web(self, address: impl Into<Option<SocketAddr>>) -> Self {
        Self { web: address.into(), ..self }
    }

    /// Takes OSC over UDP. OSC has no authentication: whoever reaches the address controls the show.
    pub fn osc(self, address: impl Into<Option<SocketAddr>>) -> Self {
        Self { osc: address.into(), ..self }
    }

    /// Sends the show's state to this address over OSC, so that a controller's buttons light. It may be repeated.
    pub fn osc_out(mut self, address: SocketAddr) -> Self {
        self.osc_out.push(address);
        self
    }

    /// Makes every HTTP request need this secret: 12 to 256 letters, digits or any of `-._~`.
    pub fn token(self, token: impl Into<Option<String>>) -> Self {
        Self { token: token.into(), ..self }
    }

    /// Accepts this name in `Host` headers, besides `localhost` and the address itself.
    pub fn host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// What the engine plays, as it was given to [`framefan_show::open`]. The console shows its
    /// name, and pages draw it themselves where they can.
    pub fn source(self, source: impl Into<OsString>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// What was given to [`framefan_show::Options::set`], so that pages draw with the same images.
    pub fn source_setting(mut self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        self.settings.push((name.into(), value.into()));
        self
    }

    /// Fails as [`start`](Self::start) would on a wrong setting, without binding anything.
    pub fn check(&self) -> Result<()> {
        let is_plain = |text: &str, also: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || also.contains(c));
        let is_host = |name: &&String| {
            name.trim_matches(['[', ']']).parse::<std::net::IpAddr>().is_ok()
                || !name.is_empty() && is_plain(name, "-._")
        };
        if let Some(name) = self.hosts.iter().find(|name| !is_host(name)) {
            return Err(invalid(format!("'{name:.80}' is not a host name; write one like stage.local, with no port")));
        }
        let is_own = |to: &SocketAddr| {
            self.osc.is_some_and(|own| {
                own == *to || (own.port() == to.port() && own.ip().is_unspecified() && to.ip().is_loopback())
            })
        };
        if self.osc_out.iter().any(is_own) {
            return Err(invalid("the state would come back as commands; send OSC to the controller's own port"));
        }
        match (&self.token, self.web) {
            (Some(token), _) if !(TOKEN_LENGTHS.contains(&token.len()) && is_plain(token, "-._~")) => {
                Err(invalid("a token must be 12 to 256 letters, digits or any of - . _ ~"))
            }
            (None, Some(address)) if !address.ip().to_canonical().is_loopback() => {
                Err(invalid(format!("other machines can reach {address}, so serving it needs a token")))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("web", &self.web).field("osc", &self.osc).finish_non_exhaustive()
    }
}
