//! Accepts connections, up to the limits.

use super::{Site, router};
use crate::connection::Connection;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use std::{
    sync::{Arc, Weak},
    time::Duration,
};
use tokio::net::TcpListener;

const MOST_CONNECTIONS: usize = 512;
/// Loopback is exempt, since a wall of pages or a proxy all come from there.
const MOST_FROM_ONE_ADDRESS: usize = 128;
const LARGEST_HEAD: usize = 32 * 1024;
/// For a handshake, for a request's head, and for the silence between requests.
const HEAD_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) async fn serve(listener: TcpListener, site: Arc<Site>) {
    let router = TowerToHyperService::new(router(site.clone()));
    let mut open = Vec::<Weak<Connection>>::new();
    loop {
        let accepted = listener.accept().await.and_then(|(stream, peer)| Ok((stream.local_addr()?, peer, stream)));
        let Ok((local, peer, stream)) = accepted else {
            // Such as no file descriptor left, which trying again at once would not mend.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let peer = peer.ip().to_canonical();
        let local = local.ip().to_canonical();
        open.retain(|connection| connection.strong_count() > 0);
        let from_peer = || open.iter().filter_map(Weak::upgrade).filter(|other| other.peer == peer).count();
        if open.len() >= MOST_CONNECTIONS || !peer.is_loopback() && from_peer() >= MOST_FROM_ONE_ADDRESS {
            site.traffic.http_refused.count();
            refuse(stream);
            continue;
        }
        let connection = Arc::new(Connection { peer, local });
        let router = router.clone();
        open.push(Arc::downgrade(&connection));
        stream.set_nodelay(true).ok();
        let service = hyper::service::service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(connection.clone());
            hyper::service::Service::call(&router, request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).max_buf_size(LARGEST_HEAD);
        let tls = site.tls.clone();
        tokio::spawn(async move {
            let Some(tls) = tls else {
                return http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok();
            };
            let stream = tokio::time::timeout(HEAD_PATIENCE, tls.accept(stream)).await.ok()?.ok()?;
            http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok()
        });
    }
}

/// A new socket has room for this, so it does not wait.
fn refuse(stream: tokio::net::TcpStream) {
    let body = format!(
        r#"{{"error":"the limits are {MOST_CONNECTIONS} connections, and {MOST_FROM_ONE_ADDRESS} from one address"}}"#
    );
    let head = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: application/json";
    let response = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.into_std().and_then(|mut stream| std::io::Write::write_all(&mut stream, response.as_bytes())).ok();
}
