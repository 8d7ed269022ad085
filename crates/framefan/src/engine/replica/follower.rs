//! The render thread's side of a replica: the cluster's clock, and the change from one show to the next.

use super::{
    Listener, Relay,
    data::{Entry, Outputs, Report, Snapshot},
    run::{Progress, Run},
};
use crate::{
    core::{CommandHandle, Error, Rate, State},
    source::{AnySource, InCluster, Step},
};
use std::{sync::Arc, time::Duration};

/// A correction of the clock that is smaller than this is spread over ticks.
const LARGEST_SLEWED: i128 = 50_000_000;
/// The clock then runs fast or slow by one part in so many.
const SLEW: i128 = 20;

/// The first time in each names a show by its start.
pub(crate) enum Instruction {
    /// The engine's clock read the one, and the cluster's the other.
    Clock(Duration, Duration),
    Start(Duration, Option<AnySource>, Arc<Outputs>, Option<Snapshot>, Vec<Entry>),
    Push(Duration, Entry, CommandHandle),
    Adopt(Duration, Snapshot),
}

pub(crate) struct Follower {
    listener: Listener,
    sends_messages: bool,
    /// In nanoseconds, how far the cluster's clock is ahead of the engine's, and how far it is taken to be.
    offset: [i128; 2],
    ticked_at: Option<Duration>,
    run: Option<Run>,
    next: Option<(Run, Option<AnySource>)>,
}

impl Follower {
    pub(crate) fn new(listener: Listener, sends_messages: bool) -> Self {
        Self { listener, sends_messages, offset: [0; 2], ticked_at: None, run: None, next: None }
    }

    /// `main` is the source that plays.
    pub(crate) fn obey(&mut self, instruction: Instruction, main: &AnySource) {
        match instruction {
            Instruction::Clock(own, cluster) => self.offset[0] = nanos(cluster) - nanos(own),
            Instruction::Start(at, source, outputs, snapshot, entries) => {
                let frames = source.as_ref().unwrap_or(main).info().fps.unwrap_or(Rate::DEFAULT);
                let mut run = Run::new(at, frames, outputs, self.sends_messages);
                snapshot.into_iter().for_each(|snapshot| run.adopt(snapshot));
                entries.into_iter().for_each(|entry| _ = run.push(entry, CommandHandle::default()));
                if let Some((passed_over, source)) = self.next.replace((run, source)) {
                    (self.listener)(Report::Started(Duration::ZERO, source));
                    passed_over.abandon();
                }
            }
            Instruction::Push(start, entry, handle) => match self.find(start) {
                Some(run) => {
                    if run.push(entry, handle) {
                        (self.listener)(Report::Late);
                    }
                }
                None => handle.report_refused("another show has started"),
            },
            Instruction::Adopt(start, snapshot) => {
                self.find(start).into_iter().for_each(|run| run.adopt(snapshot.clone()))
            }
        }
    }

    fn find(&mut self, start: Duration) -> Option<&mut Run> {
        self.run.iter_mut().chain(self.next.as_mut().map(|(run, _)| run)).find(|run| run.start == start)
    }

    /// The cluster's time at a tick.
    pub(crate) fn read_clock(&mut self, tick: Duration) -> Duration {
        let [wanted, known] = &mut self.offset;
        let most = self.ticked_at.replace(tick).map(|before| nanos(tick.saturating_sub(before)) / SLEW);
        let most = most.filter(|_| (*wanted - *known).abs() < LARGEST_SLEWED);
        *known = most.map_or(*wanted, |most| (*wanted).clamp(*known - most, *known + most));
        Duration::from_nanos_u128((nanos(tick) + *known).max(0).cast_unsigned())
    }

    /// Goes on to the next show if that is due by `now`. `exchange` puts its source on air, and gives the one before.
    pub(crate) fn switch(&mut self, now: Duration, exchange: impl FnOnce(AnySource) -> Option<AnySource>) {
        let Some((mut run, source)) = self.next.take_if(|(next, _)| next.start <= now || self.run.is_none()) else {
            return;
        };
        if let Some(before) = self.run.take() {
            if before.switches.state.blackout {
                run.begin_black();
            }
            before.abandon();
        }
        (self.listener)(Report::Started(run.start, source.and_then(exchange)));
        self.run = Some(run);
    }

    /// Takes `source` to `now`. Gives what its step is to have, whether a command has changed it, and what went wrong.
    pub(crate) fn advance(&mut self, now: Duration, source: &mut AnySource) -> Option<(Step, bool, Vec<Error>)> {
        let (run, mut progress) = (self.run.as_mut()?, Progress::default());
        let mut step = run.advance(now, source, &mut progress);
        // Whatever its time, this step makes a picture.
        step.cluster = step.cluster.map(|cluster| InCluster { is_replay: false, ..cluster });
        progress.snapshot.into_iter().for_each(|snapshot| (self.listener)(Report::Snapshot(run.start, snapshot)));
        Some((step, progress.has_changed, progress.errors))
    }

    pub(crate) fn show_in(&self, state: &mut State, relay: Option<&mut Relay>) {
        if let Some((run, relay)) = self.run.as_ref().zip(relay) {
            run.switches.show_in(state);
            (relay.outputs, relay.waiting) = (run.switches.outputs.clone(), run.waiting());
        }
    }
}

fn nanos(time: Duration) -> i128 {
    time.as_nanos().cast_signed()
}
