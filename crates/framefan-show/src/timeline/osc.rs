//! The OSC messages that a cue sends.

use framefan::{Error, ErrorKind};
use rosc::{OscPacket, OscType};
use schemars::JsonSchema;
use serde::Deserialize;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

const LARGEST: usize = 2048;

/// A message to another device, such as a lighting desk.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OscMessage {
    /// An IP address and a UDP port, such as `192.168.1.20:8000`.
    pub to: String,
    /// Such as `/cue/12/fire`.
    pub address: String,
    /// Its arguments. A number with no decimal point is an integer.
    #[serde(default)]
    pub values: Vec<OscValue>,
}

/// An argument of an [`OscMessage`].
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number, true, false or text")]
#[non_exhaustive]
pub enum OscValue {
    /// OSC's `i`.
    Integer(i32),
    /// OSC's `f`.
    Number(f32),
    /// OSC's `T` or `F`.
    Toggle(bool),
    /// OSC's `s`.
    Text(String),
}

#[derive(Clone)]
pub(super) struct Datagram(SocketAddr, Vec<u8>);

impl OscMessage {
    pub(super) fn encode(&self) -> Result<Datagram, &'static str> {
        let to = self.to.trim().parse().map_err(|_| "`to` is an IP address and a port, such as 192.168.1.20:8000")?;
        let argument = |value: &OscValue| match value.clone() {
            OscValue::Integer(number) => OscType::Int(number),
            OscValue::Number(number) => OscType::Float(number),
            OscValue::Toggle(is_on) => OscType::Bool(is_on),
            OscValue::Text(text) => OscType::String(text),
        };
        let message = rosc::OscMessage { addr: self.address.clone(), args: self.values.iter().map(argument).collect() };
        let bytes = rosc::encoder::encode(&OscPacket::Message(message)).ok();
        let bytes = bytes.filter(|bytes| self.address.starts_with('/') && bytes.len() <= LARGEST);
        Ok(Datagram(to, bytes.ok_or("an OSC address begins with /, and a message has 2048 bytes at most")?))
    }
}

impl Datagram {
    /// It does not wait.
    pub(super) fn send(&self) -> framefan::Result<()> {
        let Self(to, bytes) = self;
        let any: IpAddr = if to.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let sent = UdpSocket::bind((any, 0))
            .and_then(|socket| socket.set_nonblocking(true).and_then(|()| socket.send_to(bytes, to)));
        sent.map(drop).map_err(|cause| Error::new(ErrorKind::System, format!("cannot send OSC to {to}: {cause}")))
    }
}
