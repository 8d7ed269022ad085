//! The sender's side of its connections. Each has a thread, so a stopped receiver blocks only that.

use super::{
    Transport,
    hub::{Hub, Medium, Publication},
    os::{Listener, Stream},
    protocol::{self, Reply, Request, VERSION, Welcome},
};
use crate::core::spawn;
use std::{io, sync::Arc, time::Duration};

const MOST_RECEIVERS: usize = 200;

/// Ends at the first connection after the hub has closed.
pub(super) fn accept(mut listener: Listener, hub: &Arc<Hub>) {
    let sessions = Arc::new(());
    for reader in 0.. {
        let accepted = listener.accept();
        if hub.state.lock().closed {
            return;
        }
        match accepted {
            Ok(mut stream) if Arc::strong_count(&sessions) > MOST_RECEIVERS => {
                let reason = format!("it has {MOST_RECEIVERS} receivers already, which is the limit");
                protocol::send(&mut stream, &Reply::Refused { reason }, &[]).ok();
            }
            Ok(mut stream) => {
                let hub = hub.clone();
                let counted = sessions.clone();
                let session = move || {
                    serve(&mut stream, &hub, reader)
                        .inspect_err(|error| tracing::debug!("a receiver left: {error}"))
                        .ok();
                    hub.leave(reader);
                    drop(counted);
                };
                spawn("framefan-session", session).ok();
            }
            // Out of descriptors, most likely, which a busy loop would not mend.
            Err(_) => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

fn serve(stream: &mut Stream, hub: &Hub, reader: u64) -> io::Result<()> {
    // A newer receiver learns our version from the welcome, and keeps to it.
    let (Request::Hello { gpu, .. }, _) = protocol::receive(stream)? else { return Ok(()) };
    let welcome = welcome(hub, gpu);
    let medium = if welcome.transport == Transport::Gpu { Medium::Textures } else { Medium::Memory };
    protocol::send(stream, &Reply::Welcome(welcome), &[])?;

    let mut last: Option<Arc<Publication>> = None;
    while let (Request::Next { view, again }, _) = protocol::receive(stream)?
        && let Some(frame) = hub.next(reader, medium, view, last.as_ref().filter(|_| !again))
    {
        let Some(frame) = frame else {
            protocol::send(stream, &Reply::Idle, &[])?;
            continue;
        };
        if last.is_none_or(|last| !Arc::ptr_eq(&last.slot_set, &frame.slot_set)) {
            protocol::send(stream, &Reply::Pool, &Vec::from_iter(&frame.slot_set.handles))?;
        }
        protocol::send(stream, &Reply::Frame(frame.note.clone()), &Vec::from_iter(&frame.fence))?;
        last = Some(frame);
    }
    Ok(())
}

fn welcome(hub: &Hub, receivers_gpu: Option<String>) -> Welcome {
    let state = hub.state.lock();
    let (transport, fallback) = match (hub.transport, &state.gpu, receivers_gpu) {
        (Transport::Shm | Transport::Thumbnail, ..) => (hub.transport, None),
        // A software adapter's textures are memory too, only dearer to get at.
        (Transport::Auto, ..) if hub.software => (Transport::Shm, None),
        (_, Ok(ours), Some(theirs)) if *ours == theirs => (Transport::Gpu, None),
        (_, Ok(_), Some(_)) => (Transport::Shm, Some("the two are on different GPUs or drivers".to_owned())),
        (_, Ok(_), None) => (Transport::Shm, Some("the receiver cannot use shared textures".to_owned())),
        (_, Err(cause), _) => (Transport::Shm, Some(format!("the sender cannot share textures: {cause}"))),
    };
    Welcome {
        version: VERSION,
        name: hub.name.clone(),
        process: std::process::id(),
        canvas: state.canvas,
        rate: state.rate.to_string(),
        receivers: state.listeners.len(),
        offered: hub.transport,
        transport,
        fallback,
    }
}
