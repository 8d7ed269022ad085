use super::{
    CanvasId, Settings,
    distributor::{Distributor, OutputRegistry, RenderCounters},
    message::{Inbox, Message},
    player::{Player, RETRY_AFTER},
    replica::Follower,
    status::{Status, Waiting},
};
use crate::{
    core::{Error, Playhead, Rate, Result, Size, clock::Clock},
    gpu::{Gpu, contain},
    sound::SoundOutput,
    source::{FrameKind, InCluster, Live, Step, Timing},
};
use framefan_time::{Delays, Flights, Pacer, Tick};
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    sync::Arc,
    time::{Duration, SystemTime},
};

/// While a live source sends nothing, windows are still repainted this often.
const IDLE_TICK: Duration = Duration::from_millis(50);
/// Timecode that is further off than this has jumped.
const LARGEST_CHASED: Duration = Duration::from_millis(250);
/// What a source that nobody sees is told, so that it takes little work.
const UNSEEN_SIZE: Size = Size::new(64, 64);
/// On a tick, a live picture is taken this long before it would have to be.
const LATCH_MARGIN: Duration = Duration::from_micros(1500);

/// Submits a frame of every canvas, waits for its deadline, hands it to every output, and submits
/// the next. It hears from other threads when the GPU has finished one.
pub(super) struct RenderLoop {
    clock: Arc<dyn Clock>,
    distributor: Distributor,
    players: BTreeMap<CanvasId, Player>,
    sound: SoundOutput,
    pacer: Pacer,
    inbox: Inbox,
    /// Each with its step's number.
    flights: Flights<u64>,
    counters: Arc<Mutex<RenderCounters>>,
    status: Arc<Mutex<Status>>,
    /// Anchored at the latest tick's display time.
    playhead: Option<Playhead>,
    epoch: Option<SystemTime>,
    /// Present in a cluster.
    follower: Option<Box<Follower>>,
    cluster: Option<InCluster>,
    is_started: bool,
    steps: u64,
    device_retry_at: Duration,
    fps: Option<Rate>,
    /// Of the latest `reload`, if edits wait for one.
    reloaded_at: Option<SystemTime>,
    is_woken: bool,
    /// The last step was left out, because the GPU had its fill of frames.
    is_step_owed: bool,
    /// About the most that a picture has cost lately.
    peak_cost: Duration,
    /// About what the CPU has lately spent on generating one.
    generating: Option<Duration>,
}

impl RenderLoop {
    pub(super) fn new(
        gpu: &Gpu,
        registry: &OutputRegistry,
        settings: &Settings,
        inbox: Inbox,
        status: Arc<Mutex<Status>>,
    ) -> Result<Self> {
        let sound = SoundOutput::new(&settings.sound, status.lock().sound.clone());
        Ok(Self {
            clock: registry.clock.clone(),
            distributor: Distributor::new(gpu, registry, inbox.waker(|| Message::Deliver))?,
            players: BTreeMap::new(),
            sound,
            pacer: Pacer::new(settings.fps, None),
            inbox,
            flights: Flights::new(gpu.adapter().software),
            counters: registry.counters.clone(),
            status,
            playhead: None,
            epoch: settings.epoch,
            follower: None,
            cluster: None,
            is_started: false,
            steps: 0,
            device_retry_at: Duration::ZERO,
            fps: settings.fps,
            reloaded_at: settings.manual_reload.then_some(SystemTime::UNIX_EPOCH),
            is_woken: false,
            is_step_owed: false,
            peak_cost: Duration::ZERO,
            generating: None,
        })
    }

    /// One tick. Before the first, it waits for the show's time to start.
    pub(super) fn turn(&mut self) -> ControlFlow<()> {
        while !self.is_started {
            self.obey(self.inbox.receive())?;
        }
        self.status.lock().progress.turns += 1;
        self.distributor.guide(&mut self.pacer);
        let (tick, mut live) = self.schedule()?;
        let delays = self.make_way(tick)?;
        let made = contain(|| self.recover().and_then(|()| self.make_pictures(tick, delays, &mut live)));
        let late = self.clock.now().saturating_sub(tick.present_at);
        self.wait_until(live.present_at.map_or(tick.present_at, |at| at + late))?;
        let presented = contain(|| self.distributor.present());
        if let Some(written_at) = live.written_at {
            let counters = self.counters.clone();
            let clock = self.clock.clone();
            self.distributor
                .after_work(move |_| counters.lock().record_latency(clock.now().saturating_sub(written_at)));
        }

        self.report(&made.and(presented));
        ControlFlow::Continue(())
    }

    /// Fixes the next tick. With a live source it returns only when it is time to take a picture.
    fn schedule(&mut self) -> ControlFlow<(), (Tick, Live)> {
        let mut live = Live::default();
        let infos: Vec<_> = self.players.values().map(|player| player.source.info()).collect();
        let cap = self.fps.or(infos.first().and_then(|main| main.fps)).or(self.distributor.recorded_rate());
        self.pacer.set_cap(cap);
        // Where no display sets the pace, the fastest source does. One with no rate counts as the default.
        let fastest = infos.iter().filter_map(|info| info.rate).max();
        self.pacer
            .set_content(fastest.filter(|&rate| rate > Rate::DEFAULT || infos.iter().all(|info| info.rate.is_some())));
        let Some(info) = infos.into_iter().find(|info| info.live.is_some()) else {
            return ControlFlow::Continue((self.pacer.next_tick(self.clock.now()), live));
        };

        // One source cannot set the pace for others.
        let is_alone = self.players.len() == 1 && cap.is_none();
        live.at_once = is_alone && (info.live == Some(Timing::Latest) || self.distributor.refresh().is_none());
        if live.at_once {
            if !std::mem::take(&mut self.is_woken)
                && let Some(message) = self.inbox.receive_within(&*self.clock, IDLE_TICK)
            {
                self.obey(message)?;
                self.is_woken = false;
            }
            let now = self.clock.now();
            let period = info.rate.unwrap_or(Rate::DEFAULT).period();
            return ControlFlow::Continue((Tick { present_at: now, time: now, period }, live));
        }
        let tick = self.pacer.next_tick(self.clock.now());
        // In quarters of a tick, so that it seldom moves: a move would shift the cadence.
        let quarter = tick.period / 4;
        let lead = quarter * ((self.peak_cost + LATCH_MARGIN).div_duration_f64(quarter).ceil() as u32).min(4);
        self.wait_until(*live.latched_at.insert(tick.present_at.saturating_sub(lead)))?;
        ControlFlow::Continue((tick, live))
    }

    /// Lets the frames before go ahead.
    fn make_way(&mut self, tick: Tick) -> ControlFlow<(), Delays> {
        let started = self.clock.now();
        self.wait_while(tick.present_at.saturating_sub(tick.period / 8), |this| this.distributor.is_presenting())?;
        let queued = self.clock.now();
        let halfway = tick.present_at.saturating_sub(tick.period / 2);
        // Generating takes all cores, so with time to spare it lets the display server have the last picture first.
        let spare = self.generating.map(|cost| (tick.period * 3 / 4).saturating_sub(cost).min(tick.period / 6));
        self.wait_until(halfway.min(started + self.pacer.head_start(tick.period).max(spare.unwrap_or_default())))?;
        let delays = Delays { presents: queued - started, copies: self.clock.now() - queued };
        self.wait_while(tick.present_at, |this| !this.flights.has_room())?;
        ControlFlow::Continue(delays)
    }

    /// Moves to another device if this one is lost. The sources, and so the show's position, stay.
    fn recover(&mut self) -> Result<()> {
        if self.distributor.needs_device() && self.clock.now() >= self.device_retry_at {
            self.device_retry_at = self.clock.now() + RETRY_AFTER;
            self.distributor.replace_device()?;
            self.device_retry_at = Duration::ZERO;
            self.players.values_mut().for_each(Player::change_device);
            self.status
                .lock()
                .record(Error::gpu("the device was lost, and a new one has taken over"), self.clock.wall());
        }
        Ok(())
    }

    /// Moves the playhead to the tick, and carries out the commands that are due.
    fn move_on(&mut self, tick: Tick) -> Playhead {
        let wall = self.clock.wall() + tick.time - self.clock.now();
        let mut status = self.status.lock();
        let due = status.take_due(wall);
        let is_paused = status.show.paused || status.time_holds > 0;
        let chased = status.chased.filter(|_| !is_paused);
        let rate = chased.map_or(status.show.rate.unwrap_or(1.0), |chased| chased.rate());
        self.distributor.follow(&status.show);
        if self.reloaded_at.as_mut().is_some_and(|known| std::mem::replace(known, status.reloaded_at) != *known) {
            self.players.values_mut().for_each(Player::make_stale);
        }
        drop(status);

        let since = |later: SystemTime, earlier| later.duration_since(earlier).unwrap_or_default();
        let playhead = self.playhead.get_or_insert(Playhead::new(tick.time, Duration::ZERO));
        let before = playhead.position();
        playhead.set_rate(if is_paused { 0.0 } else { rate });
        playhead.advance(tick.time);
        if let Some(epoch) = self.epoch.filter(|_| !is_paused) {
            let elapsed = playhead.position() - before;
            let wanted = framefan_time::slew(before, elapsed, since(wall, epoch));
            if wanted.abs_diff(playhead.position()) > elapsed {
                playhead.seek(wanted)
            } else {
                playhead.correct(wanted)
            }
        }
        if let Some(wanted) = chased.map(|chased| chased.position_at(tick.time)) {
            if wanted.abs_diff(playhead.position()) > LARGEST_CHASED {
                playhead.seek(wanted);
                self.players.values_mut().for_each(Player::make_stale);
            } else {
                playhead.correct(framefan_time::slew(before, playhead.position() - before, wanted));
            }
        }
        for Waiting { at, canvas, action, handle } in due {
            let now = playhead.position();
            if let Some(target) =
                self.players.get(&canvas).and_then(|player| player.seek_target(&action, now, tick.period))
            {
                if self.players.values().any(|player| player.source.timeline().is_some()) {
                    handle.report_refused("all canvases have one time, and a show on another would be moved too");
                    continue;
                }
                playhead.seek(target);
                self.players.values_mut().for_each(Player::make_stale);
                handle.report_applied();
                continue;
            }
            // Under an epoch, every machine gives a timed cue the same show time.
            let time = at.zip(self.epoch).map_or(now, |(at, epoch)| since(at, epoch).min(now));
            match self.players.get_mut(&canvas) {
                Some(player) => {
                    player.obey(&action, time, handle).unwrap_or_else(|error| self.status.lock().record(error, wall))
                }
                None => handle.report_refused("its canvas was removed"),
            }
        }
        *playhead
    }

    /// As [`move_on`](Self::move_on), for a replica.
    fn follow_cluster(&mut self, tick: Tick) -> Option<Playhead> {
        let follower = self.follower.as_mut()?;
        let now = follower.read_clock(tick.time);
        follower.switch(now, |source| {
            let player = Player::new(source, self.inbox.waker(|| Message::Wake(CanvasId::MAIN)));
            self.players.insert(CanvasId::MAIN, player).map(|before| before.source)
        });
        let main = self.players.get_mut(&CanvasId::MAIN)?;
        let (step, has_changed, errors) = follower.advance(now, &mut main.source)?;
        if has_changed {
            main.make_stale();
        }
        let mut status = self.status.lock();
        errors.into_iter().for_each(|error| status.record(error, self.clock.wall()));
        let Status { show, relay, .. } = &mut *status;
        follower.show_in(show, relay.as_mut());
        self.distributor.follow(&status.show);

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

    /// Steps each source that is due, and sets about scaling. `live` gets what the sources answer.
    fn make_pictures(&mut self, tick: Tick, delays: Delays, live: &mut Live) -> Result<()> {
        let started = self.clock.now();
        let playhead = self.follow_cluster(tick).unwrap_or_else(|| self.move_on(tick));
        let (all, named) = {
            let show = &self.status.lock().show;
            (show.frozen, show.frozen_outputs.clone())
        };
        let frozen = self.distributor.freeze(all, &named);
        let number = self.steps;
        let period = if playhead.rate() > 0.0 { tick.period.mul_f64(playhead.rate()) } else { tick.period };
        live.tick = Some((tick.present_at, self.pacer.nominal_period()));
        self.is_step_owed = false;
        let mut is_any_new = false;
        let is_only_recorded = self.distributor.recorded_rate().is_some();
        let generated_before = self.generating.take();
        for (&id, player) in &mut self.players {
            let (view, to_gpu) = self.distributor.demand(id);
            let is_unseen = self.distributor.is_unseen(id);
            let shown = if is_unseen { Some(UNSEEN_SIZE) } else { self.distributor.shown_size(id) };
            let Some((canvas, batch)) = self.distributor.canvas_and_batch(id) else { continue };
            canvas.is_unseen = is_unseen;
            if !player.is_due(canvas, playhead.rate() == 0.0, started) {
                continue;
            }
            if !self.flights.has_room() {
                self.is_step_owed = true;
                break;
            }
            let asked = Live {
                view,
                to_gpu: Some(to_gpu),
                at_once: live.at_once,
                latched_at: live.latched_at,
                tick: live.tick,
                is_only_recorded,
                ..Live::default()
            };
            let mut step = Step {
                playhead,
                shown,
                epoch: self.epoch,
                cluster: self.cluster,
                reloaded_at: self.reloaded_at,
                live: asked,
                sound: self.sound.recent(),
                ..Step::new(number, playhead.position(), period)
            };
            is_any_new |= player.step(canvas, batch, &mut step, started);
            self.steps = number + 1;
            live.present_at = live.present_at.or(step.live.present_at);
            live.written_at = live.written_at.or(step.live.written_at);
            if step.live.costs_change {
                self.pacer.forget_costs();
            }
            if let Some(report) = &step.smoothing {
                let own = report.cost.filter(|_| report.kind == FrameKind::Generated);
                self.generating = own.or(generated_before.filter(|_| report.cost.is_some())).or(self.generating);
                self.counters.lock().smoothing.get_or_insert_default().record(report);
            }
            step.errors.into_iter().for_each(|error| self.status.lock().record(error, self.clock.wall()));
            self.distributor.count_source_skips(id, step.skipped);
        }
        self.publish();
        let nominal = if live.at_once { tick.period } else { self.pacer.nominal_period() };
        self.distributor.open_turns(tick.time, tick.period, nominal);
        let prepared = frozen.and(self.distributor.prepare());
        if is_any_new {
            self.flights.submit(delays, started, self.clock.now(), number);
            self.status.lock().progress.submitted += 1;
            let messages = self.inbox.sender.clone();
            let clock = self.clock.clone();
            self.distributor
                .after_work(move |outcome| messages.send(Message::Finished(clock.now(), outcome)).unwrap_or(()));
        }
        prepared
    }

    fn publish(&mut self) {
        for (id, Player { source, .. }) in &self.players {
            let parameters = source.parameters();
            let timeline = source.timeline();
            let length = timeline.is_none().then(|| source.info().duration).flatten();
            let mut health = source.health();
            if *id == CanvasId::MAIN {
                let (volume, is_black) = {
                    let show = &self.status.lock().show;
                    (show.volume, show.blackout)
                };
                health.extend(self.sound.update(|| source.sounds(), self.playhead, volume, is_black));
            }
            let mut status = self.status.lock();
            status.playhead = self.playhead;
            if let Some(own) = status.canvases.get_mut(id) {
                own.parameters = parameters;
                own.timeline = timeline;
                own.length = length;
                own.health = health;
                own.is_unseen = self.distributor.is_unseen(*id);
            }
        }
    }

    fn finish_frame(&mut self, at: Duration, outcome: Result<()>) {
        self.status.lock().progress.finished += 1;
        let Some((cost, number)) = self.flights.finish(at) else { return };
        self.is_woken |= self.is_step_owed;
        if outcome.is_err() {
            return self.report(&outcome);
        }
        let presenting = self.distributor.take_present_time().inspect(|&took| self.pacer.record_presenting(took));
        self.pacer.record_cost(cost.tick.max(self.distributor.copy_time()).max(presenting.unwrap_or_default()));
        self.peak_cost = cost.whole.max(self.peak_cost.mul_f64(0.995));
        self.players.values_mut().for_each(|player| player.record_cost(number, cost.whole));
        self.counters.lock().record_frame(cost.whole);
    }

    /// Obeys messages for as long as `is_blocked` says, and until `deadline` at most.
    fn wait_while(&mut self, deadline: Duration, is_blocked: impl Fn(&Self) -> bool) -> ControlFlow<()> {
        while is_blocked(self)
            && let Some(message) = self.inbox.receive_until(&*self.clock, deadline)
        {
            self.obey(message)?;
        }
        ControlFlow::Continue(())
    }

    fn wait_until(&mut self, deadline: Duration) -> ControlFlow<()> {
        self.wait_while(deadline, |_| true)
    }

    fn obey(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::Change(change) => {
                self.distributor.apply(change);
                self.is_started |= self.distributor.has_outputs();
            }
            Message::Play(id, source) => {
                self.players.insert(id, Player::new(*source, self.inbox.waker(move || Message::Wake(id))));
            }
            Message::Release(id, taker) => {
                self.players.remove(&id).map(|player| taker.send(player.source).ok());
            }
            Message::StartClock => self.is_started = true,
            Message::Follow(follower) => self.follower = Some(follower),
            Message::Instruct(instruction) => {
                if let Some((follower, main)) = self.follower.as_mut().zip(self.players.get(&CanvasId::MAIN)) {
                    follower.obey(*instruction, &main.source);
                }
            }
            Message::Finished(at, outcome) => self.finish_frame(at, outcome),
            Message::Deliver => {
                if let failed @ Err(_) = contain(|| self.distributor.deliver()) {
                    self.report(&failed);
                }
            }
            Message::Wake(id) => {
                self.is_woken = true;
                self.players.get_mut(&id).into_iter().for_each(Player::wake);
            }
            Message::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    /// Gives each canvas its error, or takes that away. `shared` is the outcome of the work for all.
    fn report(&mut self, shared: &Result<()>) {
        let mut status = self.status.lock();
        for (id, player) in &mut self.players {
            status.canvases.get_mut(id).into_iter().for_each(|own| player.report(shared, own));
        }
        status.follow_air(self.clock.wall());
    }
}
