//! One show from its start: the log's entries, carried out in the order of their times.

use super::{
    data::{Entry, Moment, Outputs, Snapshot},
    switches::Switches,
};
use crate::{
    core::{Action, Command, CommandHandle, CommandRequest, Error, Playhead, Rate},
    source::{AnySource, InCluster, Step},
};
use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, SystemTime},
};

const SNAPSHOT_SECONDS: u64 = 2;
const KEPT_SNAPSHOTS: usize = 4;
/// An entry waits this long for the clip before it to load, where that may have ended meanwhile.
const PATIENCE: Duration = Duration::from_secs(2);
/// Other equipment is not told of a cue that is older than this.
const STALE: Duration = Duration::from_secs(1);
/// The time stands still while the clock makes up a step back of less than this.
const LONGEST_STANDSTILL: Duration = Duration::from_millis(250);

/// It reads no clock.
pub struct Run {
    pub(super) start: Duration,
    frames: Rate,
    sends_messages: bool,
    /// What all machines have agreed on.
    base: Snapshot,
    /// The entries after that, by time and number.
    queue: Vec<Queued>,
    /// How many of them have been carried out.
    done: usize,
    latest_number: u64,
    /// Whether it has to go back to the base first.
    must_rewind: bool,
    /// Anchored on the cluster's clock, at the latest change of rate.
    playhead: Playhead,
    since: Duration,
    pub(super) switches: Switches,
    /// The furthest that the source has been.
    reached: Duration,
    /// Whether the source has gone back from there.
    is_behind: bool,
    held_since: Option<Duration>,
    /// Its own latest, to hold against those of the others.
    taken: VecDeque<Snapshot>,
}

struct Queued {
    due: Duration,
    entry: Entry,
    /// Until it has been carried out once.
    handle: Option<CommandHandle>,
}

/// What a run has come to on one tick.
#[derive(Default)]
pub struct Progress {
    /// Whether the source needs a step even in a pause.
    pub has_changed: bool,
    /// One that it has taken.
    pub snapshot: Option<Snapshot>,
    /// What the source has reported.
    pub errors: Vec<Error>,
}

impl Run {
    /// Entries apply at the beginnings of `frames`.
    pub fn new(start: Duration, frames: Rate, outputs: Arc<Outputs>, sends_messages: bool) -> Self {
        Self {
            start,
            frames,
            sends_messages,
            base: Snapshot { at: start, moment: Moment { since: start, ..Moment::default() }, ..Snapshot::default() },
            queue: Vec::new(),
            done: 0,
            latest_number: 0,
            must_rewind: true,
            playhead: Playhead::new(start, Duration::ZERO),
            since: start,
            switches: Switches::new(outputs, &[]),
            reached: Duration::ZERO,
            is_behind: false,
            held_since: None,
            taken: VecDeque::new(),
        }
    }

    /// Has it begin in black, unless the others have said how it goes on.
    pub(super) fn begin_black(&mut self) {
        if self.base.at == self.start {
            self.base.moment.switches = vec![CommandRequest::new(&Command::blackout(true), None)];
        }
    }

    /// Returns whether it has come after its time.
    pub fn push(&mut self, entry: Entry, handle: CommandHandle) -> bool {
        self.latest_number = self.latest_number.max(entry.number);
        let timed = entry.command.to_command().ok().and_then(|command| command.at);
        let at = timed.and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok()).unwrap_or_default().max(entry.at);
        if at > entry.at {
            handle.report_waiting("its time has not come");
        }
        // At the start of a frame, so that machines whose ticks differ in phase show it on the same one.
        let frame = self.frames.frame_at(at.saturating_sub(self.start));
        let due = self.start.saturating_add(self.frames.time_of(frame.saturating_add(1))).max(self.base.at);
        let place = self.queue.partition_point(|other| (other.due, other.entry.number) < (due, entry.number));
        self.queue.insert(place, Queued { due, entry, handle: Some(handle) });
        self.taken.retain(|own| own.at < due);
        self.must_rewind |= due <= self.reached;
        due <= self.reached
    }

    /// Takes a snapshot that all machines go by, and goes back to it unless its own was the same.
    pub fn adopt(&mut self, snapshot: Snapshot) {
        if snapshot.at < self.base.at || snapshot.after < self.base.after {
            return;
        }
        let is_covered = |queued: &Queued| {
            queued.entry.number <= snapshot.after
                && snapshot.waiting.iter().all(|own| own.number != queued.entry.number)
        };
        let agrees = self.taken.iter().any(|own| (own.at, &own.moment) == (snapshot.at, &snapshot.moment));
        self.done -= self.queue[..self.done].iter().filter(|queued| is_covered(queued)).count();
        self.queue
            .extract_if(.., |queued| is_covered(queued))
            .filter_map(|queued| queued.handle)
            .for_each(|handle| handle.report_applied());
        self.must_rewind |= !agrees || self.queue.first().is_some_and(|queued| queued.due <= snapshot.at);
        self.queue.iter_mut().for_each(|queued| queued.due = queued.due.max(snapshot.at));
        self.queue.sort_by_key(|queued| (queued.due, queued.entry.number));
        let known = std::mem::replace(&mut self.latest_number, snapshot.after);
        self.base = snapshot;
        for entry in self.base.waiting.clone().into_iter().filter(|entry| entry.number > known) {
            self.push(entry, CommandHandle::default());
        }
        self.latest_number = self.latest_number.max(known);
    }

    /// Takes `source` through all that is due by `now`. Gives the step that its next picture is for,
    /// which is earlier while a clip has to load.
    pub fn advance(&mut self, now: Duration, source: &mut AnySource, progress: &mut Progress) -> Step {
        let now = now.max(self.base.at);
        if now + LONGEST_STANDSTILL < self.reached {
            (self.must_rewind, self.reached) = (true, now);
        }
        let now = now.max(self.reached);
        if std::mem::take(&mut self.must_rewind) {
            self.rewind(source);
            self.catch_up(source, self.base.at, true, progress);
            progress.has_changed = true;
        }
        let mut snapshot_at = Some(Duration::from_secs(now.as_secs() / SNAPSHOT_SECONDS * SNAPSHOT_SECONDS))
            .filter(|&at| at > self.reached && at > self.base.at && !self.is_behind);
        loop {
            let due = self.queue.get(self.done).map(|queued| queued.due).filter(|&due| due <= now);
            if let Some(at) = snapshot_at.take_if(|at| due.is_none_or(|due| due > *at)) {
                progress.snapshot =
                    self.catch_up(source, at, false, progress).then(|| self.take_snapshot(source, at)).flatten();
            }
            let Some(due) = due else { break };
            progress.has_changed = true;
            if !self.carry_out(source, due, now, progress) {
                return self.step(due, true);
            }
        }
        if std::mem::take(&mut self.is_behind) {
            self.catch_up(source, now, true, progress);
        }
        self.reached = now;
        self.step(now, false)
    }

    fn rewind(&mut self, source: &mut AnySource) {
        let moment = &self.base.moment;
        self.switches = Switches::new(self.switches.outputs.clone(), &moment.switches);
        self.playhead = Playhead::new(moment.since, moment.time);
        self.since = moment.since;
        self.playhead.set_rate(self.switches.rate());
        source.restore(&moment.source);
        source.glides.clone_from(&moment.glides);
        (self.done, self.is_behind, self.held_since) = (0, true, None);
    }

    /// Carries out the next entry. Returns false if it has to wait.
    fn carry_out(&mut self, source: &mut AnySource, due: Duration, now: Duration, progress: &mut Progress) -> bool {
        let has_arrived = self.catch_up(source, due, self.is_behind, progress);
        let action = self.switches.resolve(&self.queue[self.done].entry.command, source.timeline().as_ref());
        let is_for_source = action.as_ref().is_ok_and(Action::is_for_source);
        if !has_arrived && is_for_source && now < *self.held_since.get_or_insert(now) + PATIENCE {
            return false;
        }
        self.held_since.take_if(|_| has_arrived);
        let Queued { entry: Entry { number, .. }, handle, .. } = &mut self.queue[self.done];
        let (number, is_repeat) = (*number, handle.is_none());
        let handle = handle.take().unwrap_or_default();
        self.done += 1;
        match action {
            Err(error) => handle.report_refused(&error.to_string()),
            Ok(action) if self.switches.obey(&action) => handle.report_applied(),
            Ok(action) => {
                if action == Action::Cancel {
                    self.cancel(number);
                }
                progress.errors.extend(source.obey(&action, self.playhead.position_at(due), handle).err());
            }
        }
        if self.playhead.rate() != self.switches.rate() {
            self.playhead.advance(due);
            self.since = self.since.max(due);
            self.playhead.set_rate(self.switches.rate());
        }
        // One that is late and has others after it is only part of the way back to now.
        let is_last = self.queue.get(self.done).is_none_or(|next| next.due > self.reached);
        let mut step = self.step(due, is_repeat || !is_last || now >= due + STALE);
        step.cluster = step.cluster.map(|cluster| InCluster { is_repeat, ..cluster });
        source.catch_up(&mut step);
        progress.errors.append(&mut step.errors);
        true
    }

    /// Drops the timed cues that were given before the entry of this number.
    fn cancel(&mut self, number: u64) {
        let is_cue = |queued: &mut Queued| {
            let command = queued.entry.command.to_command();
            queued.entry.number < number && command.is_ok_and(|command| command.is_cue())
        };
        let cancelled = self.queue.extract_if(self.done.., is_cue).filter_map(|queued| queued.handle);
        cancelled.for_each(|handle| handle.report_refused("it was cancelled"));
    }

    fn catch_up(&self, source: &mut AnySource, to: Duration, is_replay: bool, progress: &mut Progress) -> bool {
        let mut step = self.step(to, is_replay);
        let has_arrived = source.catch_up(&mut step);
        progress.errors.append(&mut step.errors);
        has_arrived
    }

    fn take_snapshot(&mut self, source: &AnySource, at: Duration) -> Option<Snapshot> {
        let moment = Moment {
            time: self.playhead.position(),
            since: self.since,
            switches: self.switches.save(),
            glides: source.glides.clone(),
            source: source.save()?,
        };
        let waiting = self.queue[self.done..].iter().map(|queued| queued.entry.clone()).collect();
        self.taken.drain(..self.taken.len().saturating_sub(KEPT_SNAPSHOTS - 1));
        Some(self.taken.push_back_mut(Snapshot { at, after: self.latest_number, waiting, moment }).clone())
    }

    fn step(&self, at: Duration, is_replay: bool) -> Step {
        let time = self.playhead.position_at(at);
        let mut step = Step::new(0, time, self.frames.period());
        step.playhead.set_rate(self.playhead.rate());
        step.epoch = SystemTime::UNIX_EPOCH.checked_add(at.saturating_sub(time));
        step.cluster =
            Some(InCluster { is_replay, is_repeat: false, sends_messages: self.sends_messages && !is_replay });
        step
    }

    pub(super) fn waiting(&self) -> usize {
        self.queue.len().saturating_sub(self.done)
    }

    /// For when another show takes over.
    pub(super) fn abandon(self) {
        let handles = self.queue.into_iter().filter_map(|queued| queued.handle);
        handles.for_each(|handle| handle.report_refused("another show has started"));
    }
}
