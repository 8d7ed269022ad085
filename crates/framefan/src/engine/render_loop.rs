use super::{
    CanvasId, Settings,
    distributor::{Distributor, OutputRegistry, RenderCounters},
    message::{Inbox, Message},
    player::{Player, RETRY_AFTER},
    show_time::ShowTime,
    status::Status,
};
use crate::{
    core::{Error, Rate, Result, Size, clock::Clock},
    gpu::{Gpu, contain},
    sound::SoundOutput,
    source::{FrameKind, Live, Step, Timing},
};
use framefan_time::{Delays, Flights, Pacer, Tick};
use parking_lot::Mutex;
use std::{collections::BTreeMap, ops::ControlFlow, sync::Arc, time::Duration};

/// While a live source sends nothing, windows are still repainted this often.
const IDLE_TICK: Duration = Duration::from_millis(50);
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
    time: ShowTime,
    is_started: bool,
    steps: u64,
    device_retry_at: Duration,
    fps: Option<Rate>,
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
            time: ShowTime::new(registry.clock.clone(), status.clone(), settings),
            status,
            is_started: false,
            steps: 0,
            device_retry_at: Duration::ZERO,
            fps: settings.fps,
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

    /// Steps each source that is due, and sets about scaling. `live` gets what the sources answer.
    fn make_pictures(&mut self, tick: Tick, delays: Delays, live: &mut Live) -> Result<()> {
        let started = self.clock.now();
        let playhead = self.time.advance(tick, &mut self.players, &mut self.distributor, &self.inbox);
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
            let mut step =
                Step { shown, live: asked, sound: self.sound.recent(), ..self.time.step(number, playhead, period) };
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
                health.extend(self.sound.update(|| source.sounds(), self.time.playhead(), volume, is_black));
            }
            let mut status = self.status.lock();
            status.playhead = self.time.playhead();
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
            Message::Follow(follower) => self.time.follow(follower),
            Message::Instruct(instruction) => self.time.instruct(*instruction, &self.players),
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
