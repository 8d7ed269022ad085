use crate::{access::Role, base::invalid};
use framefan::Result;
use framefan_show::timeline::ShowFile;
use std::{
    ffi::OsString,
    fmt,
    net::SocketAddr,
    ops::RangeInclusive,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
};

const TOKEN_LENGTHS: RangeInclusive<usize> = 12..=256;

/// What to serve, and where. Nothing is bound but the addresses given here.
#[derive(Clone, Default)]
pub struct Remote {
    pub(crate) web: Option<SocketAddr>,
    pub(crate) osc: Option<SocketAddr>,
    pub(crate) osc_out: Vec<SocketAddr>,
    /// By [`Role`].
    pub(crate) tokens: [Option<String>; 3],
    pub(crate) edits: bool,
    pub(crate) upload_limit: Option<u64>,
    pub(crate) tls: Option<(PathBuf, PathBuf)>,
    pub(crate) show_file: Option<ShowFile>,
    pub(crate) hosts: Vec<String>,
    pub(crate) source: OsString,
    pub(crate) options: framefan_show::Options,
}

// Released programs may rely on these. The show file's plan is only ever replaced whole.
impl UnwindSafe for Remote {}
impl RefUnwindSafe for Remote {}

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

    /// A secret that allows viewing and commands: 12 to 256 letters, digits or any of `-._~`. Once there is a token
    /// of any kind, every request needs one.
    pub fn token(self, token: impl Into<Option<String>>) -> Self {
        self.with_token(Role::Operate, token.into())
    }

    /// One that allows viewing only.
    pub fn view_token(self, token: impl Into<Option<String>>) -> Self {
        self.with_token(Role::View, token.into())
    }

    /// One that also allows [editing](Self::edit).
    pub fn edit_token(self, token: impl Into<Option<String>>) -> Self {
        self.with_token(Role::Edit, token.into())
    }

    fn with_token(mut self, role: Role, token: Option<String>) -> Self {
        self.tokens[role as usize] = token;
        self
    }

    /// Lets the console change the show file that is the [source](Self::source), and add media to its folder.
    /// With any token or [host](Self::host), that needs an [`edit_token`](Self::edit_token).
    pub fn edit(self, edits: bool) -> Self {
        Self { edits, ..self }
    }

    /// The most bytes of one upload. The default is 8 GB.
    pub fn upload_limit(self, bytes: u64) -> Self {
        Self { upload_limit: Some(bytes), ..self }
    }

    /// Serves HTTPS in place of HTTP, from the PEM files of a certificate chain and of its key.
    pub fn tls(self, certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { tls: Some((certificate.into(), key.into())), ..self }
    }

    /// The show file that the engine plays, so that the console has a picture of the cue that stands by.
    pub fn show_file(self, show_file: impl Into<Option<ShowFile>>) -> Self {
        Self { show_file: show_file.into(), ..self }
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
    pub fn source_setting(self, name: impl Into<String>, value: impl Into<OsString>) -> Self {
        Self { options: self.options.set(name, value), ..self }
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
        let tokens: Vec<_> = self.tokens.iter().flatten().collect();
        let exposed = self.web.filter(|address| !address.ip().to_canonical().is_loopback());
        let has_edit_token = self.tokens[Role::Edit as usize].is_some();
        Err(invalid(match exposed {
            _ if !tokens.iter().all(|token| TOKEN_LENGTHS.contains(&token.len()) && is_plain(token, "-._~")) => {
                "a token must be 12 to 256 letters, digits or any of - . _ ~".to_owned()
            }
            _ if (1..tokens.len()).any(|index| tokens[..index].contains(&tokens[index])) => {
                "the tokens must differ".to_owned()
            }
            _ if self.edits
                && !has_edit_token
                && (exposed.is_some() || !tokens.is_empty() || !self.hosts.is_empty()) =>
            {
                "others can reach the console, so editing needs a token of its own".to_owned()
            }
            _ if has_edit_token && !self.edits => "there is a token for editing, but editing is off".to_owned(),
            Some(address) if tokens.is_empty() => {
                format!("other machines can reach {address}, so serving it needs a token")
            }
            _ => return Ok(()),
        }))
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Remote").field("web", &self.web).field("osc", &self.osc).finish_non_exhaustive()
    }
}
