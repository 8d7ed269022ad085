//! Tells controllers of the show's state, at the addresses that they send to.

use framefan::{Engine, State};
use rosc::{OscMessage, OscPacket, OscType};
use std::{collections::BTreeMap, sync::Arc, time::Duration};
use tokio::net::UdpSocket;

const INTERVAL: Duration = Duration::from_millis(50);
/// Everything is sent again after so many of those, for a controller that has started later.
const REPEAT_AFTER: usize = 40;
/// Only the first clips have a button.
const MOST_BUTTONS: usize = 256;
const LONGEST_TEXT: usize = 400;

type Values = BTreeMap<String, Vec<OscType>>;

pub(crate) async fn send(sockets: Vec<(UdpSocket, std::net::SocketAddr)>, engine: Arc<Engine>) {
    let mut known = Values::new();
    for round in (0..REPEAT_AFTER).cycle() {
        let now = values(&engine.state());
        for (address, args) in now.iter().filter(|(address, args)| round == 0 || known.get(*address) != Some(args)) {
            let message = OscMessage { addr: format!("/framefan/{address}"), args: args.clone() };
            let bytes = rosc::encoder::encode(&OscPacket::Message(message)).unwrap_or_default();
            for (socket, to) in &sockets {
                // A controller may be off.
                socket.send_to(&bytes, to).await.ok();
            }
        }
        known = now;
        tokio::time::sleep(INTERVAL).await;
    }
}

fn values(state: &State) -> Values {
    let number = |value: f64| vec![OscType::Float(value as f32)];
    let text =
        |text: &str| vec![OscType::String(text.chars().filter(|&letter| letter != '\0').take(LONGEST_TEXT).collect())];
    let numbers = [
        ("pause", state.paused.into()),
        ("blackout", state.blackout.into()),
        ("freeze", state.frozen.into()),
        ("volume", state.volume),
        ("rate", state.rate.unwrap_or(1.0)),
        ("state/healthy", state.health.failure().is_none().into()),
    ];
    let mut values = Values::from(numbers.map(|(address, value)| (address.to_owned(), number(value))));
    for parameter in &state.parameters {
        let numbers = || parameter.value.iter().flat_map(|&value| number(value)).collect();
        values.insert(format!("set/{}", parameter.name), parameter.text.as_deref().map_or_else(numbers, text));
    }
    if let Some(timeline) = &state.timeline {
        let names =
            [("clip", Some(&timeline.clip)), ("cue", timeline.cue.as_ref()), ("standby", timeline.standby.as_ref())];
        values.extend(names.map(|(key, name)| (format!("state/{key}"), text(name.map_or("", String::as_str)))));
        let buttons = timeline.graph.clips.iter().take(MOST_BUTTONS);
        values.extend(buttons.map(|clip| (format!("go/{clip}"), number((*clip == timeline.clip).into()))));
    }
    values
}
