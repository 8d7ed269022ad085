//! How long a cue takes to reach every one of many nodes that have no pictures, beside a plain NATS message.
//!
//! `scripts/measure-cluster` runs it with a server's address and the count of nodes.

use framefan_cluster::{Cluster, Event, Session};
use futures_util::StreamExt;
use std::{
    process::ExitCode,
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

const CUES: usize = 100;
const TARGET: Duration = Duration::from_millis(100);

/// Until the last of `count` has heard of each cue, sorted.
fn delays(count: usize, heard: &Receiver<Instant>, mut send: impl FnMut()) -> Vec<Duration> {
    let one = |_| {
        std::thread::sleep(Duration::from_millis(100));
        let sent = Instant::now();
        send();
        (0..count)
            .map(|_| heard.recv_timeout(Duration::from_secs(20)).expect("a cue was lost") - sent)
            .max()
            .unwrap_or_default()
    };
    let mut delays: Vec<_> = (0..CUES).map(one).collect();
    delays.sort();
    delays
}

fn of_nodes(url: &str, count: usize) -> Vec<Duration> {
    let ((joined, joins), (hears, heard)) = (channel(), channel());
    let start = |number| {
        let (joined, hears) = (joined.clone(), hears.clone());
        let listener = move |event| match event {
            Event::Connected(_) => joined.send(()).unwrap_or(()),
            Event::Record(..) => hears.send(Instant::now()).unwrap_or(()),
            _ => {}
        };
        let session = Session::start(&Cluster::new(url), &format!("node{number}"), (Duration::ZERO, false), listener);
        joins.recv_timeout(Duration::from_secs(20)).expect("a node did not connect");
        session.unwrap()
    };
    let sessions: Vec<_> = (0..count).map(start).collect();
    std::thread::sleep(Duration::from_secs(3));
    heard.try_iter().count();
    let cue = || serde_json::from_str(r#"{"command": "next"}"#).unwrap();
    delays(count, &heard, || sessions[0].send(Duration::ZERO, cue(), Default::default()))
}

/// A thread and a connection for each, as the nodes have.
fn of_plain_messages(url: &str, count: usize) -> Vec<Duration> {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (hears, heard) = channel();
    for _ in 0..count {
        let (url, hears) = (url.to_owned(), hears.clone());
        let listen = async move {
            let client = async_nats::connect(url).await.unwrap();
            let mut cues = client.subscribe("cues").await.unwrap();
            client.flush().await.unwrap();
            while hears.send(Instant::now()).is_ok() && cues.next().await.is_some() {}
        };
        std::thread::spawn(move || runtime().block_on(listen));
        heard.recv().unwrap();
    }
    let own = runtime();
    let client = own.block_on(async_nats::connect(url)).unwrap();
    let send = async || {
        client.publish("cues", "next".into()).await.unwrap();
        client.flush().await.unwrap();
    };
    delays(count, &heard, || own.block_on(send()))
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, count] = &arguments[..] else {
        eprintln!("it needs a server's address and a count of nodes");
        return ExitCode::FAILURE;
    };
    let count = count.parse().expect("a count of nodes");
    let [own, plain] =
        [of_nodes(url, count), of_plain_messages(url, count)].map(|delays| [delays[CUES / 2], delays[CUES - 1]]);
    let ratio = own[0].div_duration_f64(plain[0]);
    let verdict = if own[1] <= TARGET { "" } else { "  MISSED" };
    println!(
        "{count} nodes: a cue reaches all in {:.1?}, at worst {:.1?}; {ratio:.1} times a plain message's {:.1?}{verdict}",
        own[0], own[1], plain[0]
    );
    if verdict.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
