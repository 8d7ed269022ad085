use std::net::IpAddr;

/// It counts against the limits for as long as anything holds it, as a WebSocket does.
pub(crate) struct Connection {
    pub peer: IpAddr,
    pub local: IpAddr,
}
