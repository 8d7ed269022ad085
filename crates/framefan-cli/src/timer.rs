//! `--duration`, `--warmup` and `--supervised`.

use crate::{args::RunArgs, interrupt, service::Service};
use framefan::Engine;
use std::{
    sync::mpsc::{Receiver, TryRecvError, channel},
    time::{Duration, Instant},
};

const CHECK_INTERVAL: Duration = Duration::from_millis(25);
const WARMUP: Duration = Duration::from_secs(1);

/// Returns when the show is over. `goes_on` waits for about the time that it is given, and says whether it does.
pub(crate) fn run(engine: &Engine, args: &RunArgs, mut goes_on: impl FnMut(Duration) -> bool) {
    let duration = args.duration.unwrap_or(Duration::MAX);
    // With no warm-up, a still picture that came before this loop began counts too.
    let mut warmup = Some(args.warmup.unwrap_or(WARMUP.min(duration / 5))).filter(|warmup| !warmup.is_zero());
    let lines = args.supervised.then(lines_of_input);
    let begun = Instant::now();
    let mut service = Service::default();
    while goes_on(CHECK_INTERVAL) && !interrupt::requested() {
        service.tell(engine);
        let elapsed = begun.elapsed();
        let line = lines.as_ref().map(Receiver::try_recv);
        if elapsed >= duration || line == Some(Err(TryRecvError::Disconnected)) {
            break;
        }
        if warmup.take_if(|warmup| elapsed >= *warmup).is_some() || line == Some(Ok(())) {
            engine.restart_stats();
        }
    }
}

fn lines_of_input() -> Receiver<()> {
    let (sender, lines) = channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(())));
    lines
}
