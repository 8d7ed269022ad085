//! Decides each tick's show time: by the playhead, an epoch, timecode or a cluster.

use super::{
    CanvasId, Settings,
    distributor::Distributor,
    message::{Inbox, Message},
    player::Player,
    replica::{Follower, Instruction},
    status::{Status, Waiting},
};
use crate::{
    core::{Playhead, clock::Clock},
    source::{InCluster, Step},
};
use framefan_time::{Tick, slew};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

/// Timecode or a cluster that is further off than this has jumped.
const LARGEST_CHASED: Duration = Duration::from_millis(250);

type Players = BTreeMap<CanvasId, Player>;

pub(super) struct ShowTime {
    clock: Arc<dyn Clock>,
    status: Arc<Mutex<Status>>,
    /// Anchored at the latest tick's display time.
    playhead: Option<Playhead>,
    epoch: Option<SystemTime>,
    /// Present in a cluster.
    follower: Option<Box<Follower>>,
    cluster: Option<InCluster>,
    /// Of the latest `reload`, if edits wait for one.
    reloaded_at: Option<SystemTime>,
}

impl ShowTime {
    pub(super) fn new(clock: Arc<dyn Clock>, status: Arc<Mutex<Status>>, settings: &Settings) -> Self {
        let reloaded_at = settings.manual_reload.then_some(SystemTime::UNIX_EPOCH);
        Self { clock, status, playhead: None, epoch: settings.epoch, follower: None, cluster: None, reloaded_at }
    }

    /// There is none before the first tick.
    pub(super) fn playhead(&self) -> Option<Playhead> {
        self.playhead
    }

    /// A step that has all that a source is told of time.
    pub(super) fn step(&self, number: u64, playhead: Playhead, period: Duration) -> Step {
        let Self { epoch, cluster, reloaded_at, .. } = *self;
        Step { playhead, epoch, cluster, reloaded_at, ..Step::new(number, playhead.position(), period) }
    }

    pub(super) fn follow(&mut self, follower: Box<Follower>) {
        self.follower = Some(follower);
    }

    pub(super) fn instruct(&mut self, instruction: Instruction, players: &Players) {
        if let Some((follower, main)) = self.follower.as_mut().zip(players.get(&CanvasId::MAIN)) {
            follower.obey(instruction, &main.source);
        }
    }

    /// Moves the playhead to the tick, and carries out the commands that are due.
    pub(super) fn advance(
        &mut self,
        tick: Tick,
        players: &mut Players,
        outputs: &mut Distributor,
        inbox: &Inbox,
    ) -> Playhead {
        self.advance_with_cluster(tick, players, outputs, inbox)
            .unwrap_or_else(|| self.advance_alone(tick, players, outputs))
    }

    fn advance_alone(&mut self, tick: Tick, players: &mut Players, outputs: &mut Distributor) -> Playhead {
        let wall = self.clock.wall() + tick.time - self.clock.now();
        let mut status = self.status.lock();
        let due = status.take_due(wall);
        let is_paused = status.show.paused || status.time_holds > 0;
        let chased = status.chased.filter(|_| !is_paused);
        let rate = chased.map_or(status.show.rate.unwrap_or(1.0), |chased| chased.rate());
        // Under this lock, so that a blackout does not end a frame before the cue that came ahead of that.
        outputs.follow(&status.show);
        if self.reloaded_at.as_mut().is_some_and(|known| std::mem::replace(known, status.reloaded_at) != *known) {
            make_stale(players);
        }
        drop(status);

        let since = |later: SystemTime, earlier| later.duration_since(earlier).unwrap_or_default();
        let playhead = self.playhead.get_or_insert(Playhead::new(tick.time, Duration::ZERO));
        let before = playhead.position();
        playhead.set_rate(if is_paused { 0.0 } else { rate });
        playhead.advance(tick.time);
        if let Some(epoch) = self.epoch.filter(|_| !is_paused) {
            let elapsed = playhead.position() - before;
            let wanted = slew(before, elapsed, since(wall, epoch));
            if wanted.abs_diff(playhead.position()) > elapsed {
                playhead.seek(wanted)
            } else {
                playhead.correct(wanted)
            }
        }
        if let Some(wanted) = chased.map(|chased| chased.position_at(tick.time)) {
            if wanted.abs_diff(playhead.position()) > LARGEST_CHASED {
                playhead.seek(wanted);
                make_stale(players);
            } else {
                playhead.correct(slew(before, playhead.position() - before, wanted));
            }
        }
        for Waiting { at, canvas, action, handle } in due {
            let now = playhead.position();
            if let Some(target) = players.get(&canvas).and_then(|player| player.seek_target(&action, now, tick.period))
            {
                if players.values().any(|player| player.source.timeline().is_some()) {
                    handle.report_refused("all canvases have one time, and a show on another would be moved too");
                    continue;
                }
                playhead.seek(target);
                make_stale(players);
                handle.report_applied();
                continue;
            }
            // Under an epoch, every machine gives a timed cue the same show time.
            let time = at.zip(self.epoch).map_or(now, |(at, epoch)| since(at, epoch).min(now));
            match players.get_mut(&canvas) {
                Some(player) => {
                    player.obey(&action, time, handle).unwrap_or_else(|error| self.status.lock().record(error, wall))
                }
                None => handle.report_refused("its canvas was removed"),
            }
        }
        *playhead
    }

    fn advance_with_cluster(
        &mut self,
        tick: Tick,
        players: &mut Players,
        outputs: &mut Distributor,
        inbox: &Inbox,
    ) -> Option<Playhead> {
        let follower = self.follower.as_mut()?;
        let now = follower.read_clock(tick.time);
        follower.switch(now, |source| {
            let player = Player::new(source, inbox.waker(|| Message::Wake(CanvasId::MAIN)));
            players.insert(CanvasId::MAIN, player).map(|before| before.source)
        });
        let main = players.get_mut(&CanvasId::MAIN)?;
        let (step, has_changed, errors) = follower.advance(now, &mut main.source)?;
        if has_changed {
            main.make_stale();
        }
        let mut status = self.status.lock();
        errors.into_iter().for_each(|error| status.record(error, self.clock.wall()));
        let Status { show, relay, .. } = &mut *status;
        follower.show_in(show, relay.as_mut());
        outputs.follow(&status.show);

        (self.epoch, self.cluster) = (step.epoch, step.cluster);
        let playhead = self.playhead.get_or_insert(Playhead::new(tick.time, step.time()));
        playhead.advance(tick.time);
        if playhead.position().abs_diff(step.time()) > LARGEST_CHASED {
            playhead.seek(step.time())
        } else {
            playhead.correct(step.time())
        }
        playhead.set_rate(step.playhead.rate());
        Some(*playhead)
    }
}

fn make_stale(players: &mut Players) {
    players.values_mut().for_each(Player::make_stale);
}
