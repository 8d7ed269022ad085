//! Checks every request's rate, `Host`, `Origin` and token before any route sees it.

use super::{Site, assets};
use crate::{access::Role, allowance::Allowances, connection::Connection, refusal::Refusal, remote::Remote};
use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header, uri::Authority},
    middleware::Next,
    response::{Html, IntoResponse, Response},
};
use parking_lot::Mutex;
use std::{
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};
use subtle::ConstantTimeEq;

const REQUESTS_PER_SECOND: u32 = 1000;
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const COOKIE_SECONDS: u32 = 365 * 86_400;

pub(super) struct Guard {
    /// Each with the start of its cookie. Cookies ignore ports, so the name tells two shows on one machine apart.
    tokens: Vec<(Role, String, String)>,
    is_secure: bool,
    hosts: Vec<String>,

    allowances: Mutex<Allowances>,
}

impl Guard {
    pub(super) fn new(remote: &Remote, address: SocketAddr) -> Self {
        // A viewer's address, opened in the operator's browser, must not take the operator's rights away.
        let with_cookie = |(role, token): (Role, &Option<String>)| {
            Some((
                role,
                token.clone()?,
                format!("framefan-{}{}=", address.port(), ["-view", "", "-edit"][role as usize]),
            ))
        };
        Self {
            tokens: Role::ALL.into_iter().zip(&remote.tokens).filter_map(with_cookie).collect(),
            is_secure: remote.tls.is_some(),
            hosts: remote
                .hosts
                .iter()
                .map(|name| bare(name))
                .chain(["localhost".into(), address.ip().to_string()])
                .collect(),

            allowances: Mutex::new(Allowances::new(REQUESTS_PER_SECOND)),
        }
    }

    /// Gives what the request may do, and the cookie to set if a token came in the URL.
    fn check(
        &self,
        uri: &Uri,
        headers: &HeaderMap,
        connection: &Connection,
    ) -> Result<(Role, Option<String>), Refusal> {
        if !self.allowances.lock().take(connection.peer, 1, Instant::now()) {
            let message = format!("the limit is {REQUESTS_PER_SECOND} requests a second from one address");
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        let all = |name: HeaderName| headers.get_all(name).into_iter().map(|value| value.to_str().unwrap_or_default());
        // A name that is not ours may have been rebound to this address by another site.
        let host = match all(header::HOST).collect::<Vec<_>>()[..] {
            [host] if self.is_own(host, connection.local) => host,
            _ => return Err(Refusal::new(StatusCode::FORBIDDEN, "the Host is foreign; allow a name with --web-host")),
        };
        let is_same = |origin: &str| {
            let authority = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
            authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
        };
        if !all(header::ORIGIN).all(is_same) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "the Origin is foreign"));
        }

        if self.tokens.is_empty() {
            return Ok((Role::Edit, None));
        }
        let (mut granted, mut to_set) = (None, None);
        for (role, token, cookie) in &self.tokens {
            let is_right = |offered: &str| bool::from(offered.as_bytes().ct_eq(token.as_bytes()));
            let in_url = uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.strip_prefix("token="));
            let is_in_url = in_url.map(|offered| offered.replace("%7E", "~")).any(|offered| is_right(&offered));
            let bearers = all(header::AUTHORIZATION).filter_map(|value| {
                value
                    .split_once(' ')
                    .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                    .map(|(_, token)| token)
            });
            let cookies =
                all(header::COOKIE).flat_map(|line| line.split(';')).filter_map(|own| own.trim().strip_prefix(cookie));
            if is_in_url {
                let secure = if self.is_secure { "; Secure" } else { "" };
                to_set = Some(format!(
                    "{cookie}{token}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict{secure}"
                ));
            }
            granted = (is_in_url || bearers.chain(cookies).any(is_right)).then_some(*role).or(granted);
        }
        // A frame in another site gets no cookie, and these are the same for everyone.
        if let Some(role) = granted.or(assets::is_public(uri.path()).then_some(Role::View)) {
            return Ok((role, to_set));
        }
        let message = "it needs the token: add ?token=TOKEN to the address, or send Authorization: Bearer TOKEN";
        Err(Refusal::new(StatusCode::UNAUTHORIZED, message))
    }

    /// Any port passes, since tunnels and proxies change it.
    fn is_own(&self, host: &str, local: IpAddr) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else { return false };
        let name = bare(authority.host());
        self.hosts.contains(&name)
            || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.to_canonical() == local)
    }
}

fn bare(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

pub(super) async fn admit(
    State(site): State<Arc<Site>>,
    Extension(connection): Extension<Arc<Connection>>,
    mut request: Request,
    next: Next,
) -> Response {
    let path = request.uri().path().to_owned();
    // Another site may frame a viewer, but not the console's buttons.
    let policy = match path.trim_end_matches('/') {
        "/view" | "/draw" => "default-src 'self'; base-uri 'none'",
        _ => "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'",
    };
    let is_browser =
        request.headers().get(header::ACCEPT).is_some_and(|kinds| kinds.as_bytes().starts_with(b"text/html"));
    let mut response = match site.guard.check(request.uri(), request.headers(), &connection) {
        Ok((role, cookie)) => {
            request.extensions_mut().insert(role);
            // An upload has a limit of its own on how long it may stall.
            let patience = if request.method() == Method::PUT { Duration::MAX } else { BODY_PATIENCE };
            let response = tokio::time::timeout(patience, next.run(request)).await;
            let response =
                response.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took over 10 s"));
            (cookie.map(|cookie| [(header::SET_COOKIE, cookie)]), response).into_response()
        }
        Err(refusal) if refusal.status == StatusCode::UNAUTHORIZED => {
            let body = if is_browser {
                (refusal.status, Html(assets::SIGN_IN)).into_response()
            } else {
                refusal.into_response()
            };
            ([(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
        }
        Err(refusal) => refusal.into_response(),
    };
    if response.status().is_client_error() {
        site.traffic.http_refused.count();
    }
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const TOKEN: &str = "correct-horse";

    /// The status of a request that arrives on 192.0.2.5 from another machine.
    fn status(uri: &str, headers: &[(&'static str, &str)]) -> u16 {
        let remote = Remote::new().token(TOKEN.to_owned()).host("Stage.local");
        let guard = Guard::new(&remote, ([0, 0, 0, 0], 80).into());
        let headers = headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
        let connection = Connection { peer: [192, 0, 2, 9].into(), local: [192, 0, 2, 5].into() };
        let checked = guard.check(&uri.parse().unwrap(), &headers.collect(), &connection);
        checked.map_or_else(|refusal| refusal.status.as_u16(), |_| 200)
    }

    #[test]
    fn only_its_own_hosts_and_origin_pass() {
        let uri = "/?token=correct-horse";
        for host in ["192.0.2.5", "192.0.2.5:80", "STAGE.local.:9", "localhost:1", "[::1]:80"] {
            assert_eq!(status(uri, &[("host", host), ("origin", &format!("http://{host}"))]), 200, "{host}");
        }
        for host in ["", "192.0.2.6", "stage.local.example", "localhost.example", "example@localhost"] {
            assert_eq!(status(uri, &[("host", host)]), 403, "{host}");
        }
        for origin in ["null", "", "http://localhost:2", "http://localhost:1.example", "file://localhost:1"] {
            assert_eq!(status(uri, &[("host", "localhost:1"), ("origin", origin)]), 403, "{origin}");
        }
        assert_eq!(status(uri, &[]), 403);
        assert_eq!(status(uri, &[("host", "localhost"), ("host", "example")]), 403);
    }

    #[test]
    fn requests_past_the_rate_are_refused() {
        let guard = Guard::new(&Remote::new(), ([127, 0, 0, 1], 80).into());
        let connection = Connection { peer: [127, 0, 0, 1].into(), local: [127, 0, 0, 1].into() };
        let headers = HeaderMap::from_iter([(header::HOST, HeaderValue::from_static("localhost"))]);
        let refused = |count| Some((count, guard.check(&Uri::default(), &headers, &connection).err()?.status));
        let (admitted, status) = (0..1_000_000).find_map(refused).unwrap();
        assert!(admitted >= 2 * REQUESTS_PER_SECOND && status == StatusCode::TOO_MANY_REQUESTS);
    }

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn only_the_whole_token_passes(offered in "(correct-horse|correct-hors|)[a-z]?") {
            let expected = if offered == TOKEN { 200 } else { 401 };
            let host = ("host", "localhost");
            prop_assert_eq!(status(&format!("/?a=b&token={offered}"), &[host]), expected);
            prop_assert_eq!(status("/", &[host, ("authorization", &format!("Bearer {offered}"))]), expected);
            prop_assert_eq!(status("/", &[host, ("cookie", &format!("a=b; framefan-80={offered}"))]), expected);
            prop_assert_eq!(status("/", &[host, ("cookie", &format!("framefan-81={offered}"))]), 401);
        }
    }
}
