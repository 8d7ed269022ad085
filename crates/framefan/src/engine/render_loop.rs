use crate::{
    AnySource, Error, Result, Settings, Step, clock, lock,
    stage::{Change, Ledger, Stage},
};
use framefan_time::{Pacer, Tick};
use std::{
    ops::ControlFlow,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender},
    },
    time::Duration,
};

/// Waiting on the command channel is too coarse for the last stretch before a deadline.
const PRECISE_STRETCH: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 2 });
/// A source that failed is left alone this long, so that it cannot flood the log.
const RETRY_AFTER: Duration = Duration::from_millis(250);

pub(super) enum Command {
    Change(Change),
    /// Dropped once the commands before it are done.
    Acknowledge(Sender<()>),
    Stop,
}

#[derive(Default)]
pub(super) struct Status {
    pub paused: bool,
    pub error: Option<Error>,
}

/// Draws a frame, waits for its deadline, hands it to every output, and draws the next.
pub(super) struct RenderLoop {
    stage: Stage,
    source: AnySource,
    pacer: Pacer,
    commands: Receiver<Command>,
    ledger: Arc<Mutex<Ledger>>,
    status: Arc<Mutex<Status>>,
    show_time: Duration,
    last_tick_time: Option<Duration>,
    steps: u64,
    retry_at: Duration,
}

impl RenderLoop {
    pub(super) fn new(
        stage: Stage,
        source: AnySource,
        settings: &Settings,
        commands: Receiver<Command>,
        ledger: Arc<Mutex<Ledger>>,
        status: Arc<Mutex<Status>>,
    ) -> Self {
        Self {
            pacer: Pacer::new(settings.fps, source.info().rate),
            stage,
            source,
            commands,
            ledger,
            status,
            show_time: Duration::ZERO,
            last_tick_time: None,
            steps: 0,
            retry_at: Duration::ZERO,
        }
    }

    pub(super) fn run(mut self) {
        while self.turn().is_continue() {}
    }

    fn turn(&mut self) -> ControlFlow<()> {
        while self.last_tick_time.is_none() && !self.stage.has_outputs() {
            self.obey(self.commands.recv().unwrap_or(Command::Stop))?;
        }
        self.pacer.set_refresh(self.stage.refresh());
        if let Some(vblank) = self.stage.vblank() {
            self.pacer.observe(vblank);
        }
        let tick = self.pacer.next_tick(clock::now());
        let made = self.make_picture(tick);
        self.wait_until(tick.present_at)?;
        let presented = self.stage.present();
        self.report(made.and_then(|is_new| presented.map(|()| is_new)));
        ControlFlow::Continue(())
    }

    /// Returns whether there is a new picture.
    fn make_picture(&mut self, tick: Tick) -> Result<bool> {
        let (started, serial) = (clock::now(), self.stage.canvas.serial());
        let elapsed = tick.time - self.last_tick_time.replace(tick.time).unwrap_or(tick.time);
        let paused = lock(&self.status).paused;
        self.show_time += if paused { Duration::ZERO } else { elapsed };

        let mut step = Step::new(self.steps, self.show_time, tick.period);
        let mut updated = Ok(());
        if (!paused || serial == 0) && started >= self.retry_at {
            updated = self.stage.canvas.update(&mut self.stage.shop, &mut self.source, &mut step);
            self.steps += 1;
        }
        self.stage.open_turns(tick.time, tick.period, self.pacer.nominal_period(), step.skipped);
        if updated.is_err() {
            self.retry_at = started + RETRY_AFTER;
        }
        updated?;
        self.stage.prepare()?;
        if self.stage.canvas.serial() == serial {
            return Ok(false);
        }
        // Waiting keeps work from piling up on the GPU, and tells what the frame really cost.
        self.stage.shop.gpu.wait()?;
        let took = clock::now() - started;
        self.pacer.record_cost(took.max(self.stage.copy_time()));
        lock(&self.ledger).record_frame(took);
        Ok(true)
    }

    fn wait_until(&mut self, deadline: Duration) -> ControlFlow<()> {
        while let Ok(command) = self.commands.recv_timeout(deadline.saturating_sub(clock::now() + PRECISE_STRETCH)) {
            self.obey(command)?;
        }
        clock::sleep_until(deadline);
        ControlFlow::Continue(())
    }

    fn obey(&mut self, command: Command) -> ControlFlow<()> {
        match command {
            Command::Change(change) => self.stage.apply(change),
            Command::Acknowledge(done) => drop(done),
            Command::Stop => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    fn report(&self, outcome: Result<bool>) {
        let mut status = lock(&self.status);
        match outcome {
            Ok(false) => {}
            Ok(true) => status.error = None,
            Err(error) => {
                if status.error.replace(error.clone()).as_ref() != Some(&error) {
                    drop(status);
                    tracing::error!("{error}");
                }
            }
        }
    }
}
