use crate::base::invalid;
use framefan::Result;
use std::net::{Ipv4Addr, SocketAddr};

/// Reads `8080`, `localhost:8080`, `192.168.1.5:8080` or `[::1]:8080`. A bare port means loopback,
/// and port 0 any free one. No name is looked up, so that it is plain what gets bound.
pub fn parse_address(text: &str) -> Result<SocketAddr> {
    let lower = text.trim().to_ascii_lowercase();
    let port = lower.strip_prefix("localhost:").or(lower.strip_prefix(':')).unwrap_or(&lower);
    port.parse().map(|port| (Ipv4Addr::LOCALHOST, port).into()).or(lower.parse()).map_err(|_| {
        invalid(format!("'{text:.80}' is not an address; write a port up to 65535, or one like 192.168.1.5:8080"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_written_address_leaves_loopback() {
        for text in ["8080", ":8080", " LocalHost:8080 ", "127.0.0.1:8080"] {
            assert_eq!(parse_address(text).unwrap().to_string(), "127.0.0.1:8080");
        }
        assert_eq!(parse_address("0.0.0.0:1").unwrap().to_string(), "0.0.0.0:1");
        assert_eq!(parse_address("[::1]:0").unwrap().to_string(), "[::1]:0");
        for text in ["", "65536", "-1", "127.0.0.1", "stage:80", "http://127.0.0.1:80"] {
            assert!(parse_address(text).is_err(), "{text}");
        }
    }
}
