use super::{
    message::{Message, receive_until},
    status::Status,
};
use crate::{
    AnySource, Error, ErrorKind, Rate, Result, Settings, Step, clock,
    gpu::contain,
    lock,
    share::Timing,
    source::{Live, Wake},
    stage::{Ledger, Stage},
};
use framefan_time::{Delays, Flights, Pacer, Tick};
use std::{
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender},
    },
    time::{Duration, SystemTime},
};

/// A source that failed is left alone this long, so that it cannot flood the log.
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// While a live source sends nothing, windows are still repainted this often.
const IDLE_TICK: Duration = Duration::from_millis(50);
/// On a tick, a live picture is taken this long before it would have to be.
const LATCH_MARGIN: Duration = Duration::from_micros(1500);

/// Submits a frame, waits for its deadline, hands it to every output, and submits the next. It
/// hears from other threads when the GPU has finished one.
pub(super) struct RenderLoop {
    stage: Stage,
    source: AnySource,
    pacer: Pacer,
    messages: Receiver<Message>,
    own_messages: Sender<Message>,
    /// Each with its step's number.
    flights: Flights<u64>,
    /// The costs of the frames that were finished since the last step.
    finished: Vec<(u64, Duration)>,
    ledger: Arc<Mutex<Ledger>>,
    status: Arc<Mutex<Status>>,
    show_time: Duration,
    epoch: Option<SystemTime>,
    /// A paused show is drawn once more, after a command or on a new device.
    is_stale: bool,
    /// The source has yet to be prepared for a new device.
    unprepared: bool,
    last_tick_time: Option<Duration>,
    steps: u64,
    retry_at: Duration,
    is_capped: bool,
    wake: Wake,
    woken: bool,
    /// The last step was left out, because the GPU had its fill of frames.
    is_step_owed: bool,
    /// About the most that a picture has cost lately.
    peak_cost: Duration,
}

impl RenderLoop {
    pub(super) fn new(
        stage: Stage,
        source: AnySource,
        settings: &Settings,
        (own_messages, messages): (Sender<Message>, Receiver<Message>),
        (ledger, status): (Arc<Mutex<Ledger>>, Arc<Mutex<Status>>),
    ) -> Self {
        let is_software = stage.is_software();
        let render_loop = Self {
            pacer: Pacer::new(settings.fps, source.info().rate),
            stage,
            source,
            messages,
            flights: Flights::new(is_software),
            finished: Vec::new(),
            ledger,
            status,
            show_time: Duration::ZERO,
            epoch: settings.epoch,
            is_stale: false,
            unprepared: false,
            last_tick_time: None,
            steps: 0,
            retry_at: Duration::ZERO,
            is_capped: settings.fps.is_some(),
            wake: Message::waker(&own_messages, || Message::Wake),
            own_messages,
            woken: false,
            is_step_owed: false,
            peak_cost: Duration::ZERO,
        };
        render_loop.publish(None);
        render_loop
    }

    pub(super) fn run(mut self) {
        while self.turn().is_continue() {}
    }

    fn turn(&mut self) -> ControlFlow<()> {
        while self.last_tick_time.is_none() && !self.stage.has_outputs() {
            self.obey(self.messages.recv().unwrap_or(Message::Stop))?;
        }
        self.stage.guide(&mut self.pacer);
        let (tick, mut live) = self.schedule()?;
        let delays = self.make_way(tick)?;
        let made = contain(|| self.recover().and_then(|()| self.make_picture(tick, delays, &mut live)));
        self.wait_until(
            live.present_at.map_or(tick.present_at, |at| at + clock::now().saturating_sub(tick.present_at)),
        )?;
        let presented = contain(|| self.stage.present());
        if let Some(written_at) = live.written_at {
            let ledger = self.ledger.clone();
            self.stage.after_work(move |_| lock(&ledger).record_latency(clock::now().saturating_sub(written_at)));
        }
        self.stage.take_troubles().iter().for_each(|error| self.record(error));
        self.report(made.and_then(|is_new| presented.map(|()| is_new)));
        ControlFlow::Continue(())
    }

    /// Fixes the next tick. For a live source it returns only when it is time to take a picture.
    fn schedule(&mut self) -> ControlFlow<(), (Tick, Live)> {
        let (info, (view, to_gpu)) = (self.source.info(), self.stage.demand());
        let mut live = Live { wake: Some(self.wake.clone()), view, to_gpu: Some(to_gpu), ..Live::default() };
        let Some(timing) = info.live else { return ControlFlow::Continue((self.pacer.next_tick(clock::now()), live)) };

        live.at_once = !self.is_capped && (timing == Timing::Latest || self.stage.refresh().is_none());
        if live.at_once {
            if !std::mem::take(&mut self.woken)
                && let Ok(message) = self.messages.recv_timeout(IDLE_TICK)
            {
                self.obey(message)?;
                self.woken = false;
            }
            let (now, period) = (clock::now(), info.rate.unwrap_or(Rate::DEFAULT).period());
            return ControlFlow::Continue((Tick { present_at: now, time: now, period }, live));
        }
        let tick = self.pacer.next_tick(clock::now());
        // In quarters of a tick, so that it seldom moves: a move would shift the cadence.
        let quarter = tick.period / 4;
        let lead = quarter * ((self.peak_cost + LATCH_MARGIN).div_duration_f64(quarter).ceil() as u32).min(4);
        self.wait_until(*live.latched_at.insert(tick.present_at.saturating_sub(lead)))?;
        ControlFlow::Continue((tick, live))
    }

    /// Lets the frames before go ahead.
    fn make_way(&mut self, tick: Tick) -> ControlFlow<(), Delays> {
        let started = clock::now();
        self.wait_while(tick.present_at.saturating_sub(tick.period / 8), |this| this.stage.is_presenting())?;
        let (queued, halfway) = (clock::now(), tick.present_at.saturating_sub(tick.period / 2));
        self.wait_until(halfway.min(started + self.pacer.head_start(tick.period)))?;
        let delays = Delays { presents: queued - started, copies: clock::now() - queued };
        self.wait_while(tick.present_at, |this| !this.flights.has_room())?;
        ControlFlow::Continue(delays)
    }

    /// Moves to another device if this one is lost. The source, and so the show's position, stays.
    fn recover(&mut self) -> Result<()> {
        let is_lost = self.stage.needs_device();
        if !(is_lost || self.unprepared) || clock::now() < self.retry_at {
            return Ok(());
        }
        self.retry_at = clock::now() + RETRY_AFTER;
        if is_lost {
            self.stage.replace_device()?;
            (self.is_stale, self.unprepared) = (true, true);
            self.record(&Error::gpu("the device was lost, and a new one has taken over"));
        }
        self.source.prepare(&self.stage.canvas_and_shop()?.1.gpu)?;
        (self.retry_at, self.unprepared) = (Duration::ZERO, false);
        Ok(())
    }

    /// Moves the show's time to the tick's, and carries out the commands that are due. Returns
    /// whether the show is paused.
    fn move_on(&mut self, tick: Tick) -> bool {
        let elapsed = tick.time.saturating_sub(self.last_tick_time.replace(tick.time).unwrap_or(tick.time));
        let wall = SystemTime::now() + tick.time - clock::now();
        let mut status = lock(&self.status);
        let (due, paused, black) = (status.take_due(wall), status.state.paused, status.state.blackout);
        drop(status);
        let since = |later: SystemTime, earlier| later.duration_since(earlier).unwrap_or_default();
        self.show_time = match self.epoch {
            _ if paused => self.show_time,
            Some(epoch) => framefan_time::slew(self.show_time, elapsed, since(wall, epoch)),
            None => self.show_time + elapsed,
        };
        self.stage.is_black = black;
        for (at, action) in due {
            // Under an epoch, every machine gives a timed cue the same show time.
            let time = at.zip(self.epoch).map_or(self.show_time, |(at, epoch)| since(at, epoch).min(self.show_time));
            self.source.obey(&action, time).unwrap_or_else(|error| self.record(&error));
            self.is_stale = true;
        }
        paused
    }

    fn publish(&self, shown_at: Option<Duration>) {
        let (parameters, timeline) = (self.source.parameters(), self.source.timeline());
        let mut status = lock(&self.status);
        (status.state.parameters, status.state.timeline) = (parameters, timeline);
        (status.state.time, status.shown_at) = (self.show_time.as_secs_f64(), shown_at);
    }

    fn record(&self, error: &Error) {
        lock(&self.status).state.record(error);
        match error.kind() {
            ErrorKind::NoSignal => tracing::warn!("{error}"),
            _ => tracing::error!("{error}"),
        }
    }

    /// Returns whether there is a new picture.
    fn make_picture(&mut self, tick: Tick, delays: Delays, live: &mut Live) -> Result<bool> {
        let (started, serial) = (clock::now(), self.stage.canvas.serial());
        let paused = self.move_on(tick);
        let mut step = Step { epoch: self.epoch, ..Step::new(self.steps, self.show_time, tick.period) };
        let mut updated = Ok(());
        let is_due = (!paused || self.is_stale || serial == 0) && started >= self.retry_at;
        self.is_step_owed = is_due && !self.flights.has_room();
        if is_due && !self.is_step_owed {
            live.tick = Some((tick.present_at, self.pacer.nominal_period()));
            live.finished = std::mem::take(&mut self.finished);
            (step.live, step.pointer) = (std::mem::take(live), self.stage.pointer);
            updated = self
                .stage
                .canvas_and_shop()
                .and_then(|(canvas, shop)| canvas.update(shop, &mut self.source, &mut step));
            *live = std::mem::take(&mut step.live);
            if live.costs_change {
                self.pacer.forget_costs();
            }
            (self.steps, self.retry_at) = (self.steps + 1, Duration::ZERO);
            self.is_stale &= updated.is_err() || live.is_pending;
        }
        self.publish(Some(tick.time));
        step.errors.iter().for_each(|error| self.record(error));
        let nominal = if live.at_once { tick.period } else { self.pacer.nominal_period() };
        self.stage.open_turns(tick.time, tick.period, nominal, step.skipped);
        if let Some(report) = &step.smoothing {
            lock(&self.ledger).smoothing.get_or_insert_default().record(report);
        }
        if updated.is_err() {
            self.retry_at = started + RETRY_AFTER;
        }
        updated?;
        self.stage.prepare()?;
        if self.stage.canvas.serial() == serial {
            return Ok(false);
        }
        self.flights.submit(delays, started, clock::now(), step.number);
        let messages = self.own_messages.clone();
        self.stage.after_work(move |outcome| messages.send(Message::Finished(clock::now(), outcome)).unwrap_or(()));
        lock(&self.ledger).canvas = self.stage.canvas.size();
        Ok(true)
    }

    fn finish_frame(&mut self, at: Duration, outcome: Result<()>) {
        let Some((cost, number)) = self.flights.finish(at) else { return };
        self.woken |= self.is_step_owed;
        if outcome.is_err() {
            return self.report(outcome.map(|()| false));
        }
        let presenting = self.stage.take_present_time().inspect(|&took| self.pacer.record_presenting(took));
        self.pacer.record_cost(cost.tick.max(self.stage.copy_time()).max(presenting.unwrap_or_default()));
        self.peak_cost = cost.whole.max(self.peak_cost.mul_f64(0.995));
        self.finished.push((number, cost.whole));
        lock(&self.ledger).record_frame(cost.whole);
    }

    /// Obeys messages for as long as `is_blocked` says, and until `deadline` at most.
    fn wait_while(&mut self, deadline: Duration, is_blocked: impl Fn(&Self) -> bool) -> ControlFlow<()> {
        while is_blocked(self)
            && let Some(message) = receive_until(&self.messages, deadline)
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
            Message::Change(change) => self.stage.apply(change),
            Message::Finished(at, outcome) => self.finish_frame(at, outcome),
            Message::Deliver => {
                if let Err(error) = contain(|| self.stage.deliver()) {
                    self.report(Err(error));
                }
            }
            Message::Wake => (self.woken, self.retry_at) = (true, Duration::ZERO),
            Message::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    fn report(&self, outcome: Result<bool>) {
        let mut status = lock(&self.status);
        match outcome {
            // A live source can be back with nothing new to show.
            Ok(false) if self.retry_at.is_zero() => {
                drop(status.error.take_if(|error| error.kind() == ErrorKind::NoSignal))
            }
            Ok(false) => {}
            Ok(true) => status.error = None,
            Err(error) => {
                if status.error.replace(error.clone()).as_ref() != Some(&error) {
                    drop(status);
                    self.record(&error);
                }
            }
        }
    }
}
