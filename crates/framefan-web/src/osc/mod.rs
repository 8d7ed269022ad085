//! Open Sound Control over UDP.

pub(crate) mod feedback;
mod packet;

use crate::{allowance::Allowances, traffic::Traffic};
use framefan::Engine;
use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};
use tokio::net::UdpSocket;

const MESSAGES_PER_SECOND: u32 = 5000;

pub(crate) async fn serve(socket: UdpSocket, engine: Arc<Engine>, traffic: Arc<Traffic>) {
    let mut buffer = vec![0; 1 << 16];
    let mut allowances = Allowances::new(MESSAGES_PER_SECOND);
    loop {
        let Ok((length, peer)) = socket.recv_from(&mut buffer).await else {
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let mut allow = |count| {
            let is_allowed = allowances.take(peer.ip(), count, Instant::now());
            is_allowed
                .then_some(())
                .ok_or_else(|| format!("it is past the limit of {MESSAGES_PER_SECOND} messages a second"))
        };
        let refuse = |reason: String| traffic.refuse_osc(format!("OSC from {} was refused: {reason}", peer.ip()));
        let read = allow(1)
            .and_then(|()| packet::read(&buffer[..length], SystemTime::now()))
            .and_then(|commands| allow(commands.len().saturating_sub(1)).map(|()| commands));
        for command in read.unwrap_or_else(|reason| vec![Err(reason)]) {
            match command.and_then(|command| engine.send(command).map_err(|error| error.to_string())) {
                Ok(()) => traffic.osc_accepted.count(),
                Err(reason) => refuse(reason),
            }
        }
    }
}
