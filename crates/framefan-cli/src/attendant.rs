use crate::{args::RunArgs, interrupt};
use framefan::{Command, Engine, ErrorKind, Stats};
use framefan_show::Hud;
use std::{
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::SeqCst},
        mpsc::{Receiver, TryRecvError, channel},
    },
    time::{Duration, Instant},
};

const HUD_INTERVAL: Duration = Duration::from_millis(200);
const CHECK_INTERVAL: Duration = Duration::from_millis(25);
const WARMUP: Duration = Duration::from_secs(1);

/// Does what goes by the clock, so that the UI thread has only events to handle: it ends the
/// warm-up, refreshes the HUD, tells of a lost signal and ends the show.
pub(crate) struct Attendant<'a> {
    engine: &'a Engine,
    /// Those of outputs with sources of their own.
    pub others: Arc<Mutex<Vec<Arc<Engine>>>>,
    duration: Duration,
    warmup: Duration,
    is_supervised: bool,
    hud_wanted: AtomicBool,
    /// When the outputs were open, and their scale factor.
    begun: OnceLock<(Instant, f64)>,
    final_stats: OnceLock<Stats>,
}

impl<'a> Attendant<'a> {
    pub(crate) fn new(engine: &'a Engine, args: &RunArgs, hud: bool) -> Self {
        let duration = args.duration.unwrap_or(Duration::MAX);
        let warmup = args.warmup.unwrap_or(WARMUP.min(duration / 5));
        Self {
            engine,
            others: Arc::default(),
            duration,
            warmup,
            is_supervised: args.supervised,
            hud_wanted: hud.into(),
            begun: OnceLock::new(),
            final_stats: OnceLock::new(),
        }
    }

    pub(crate) fn begin(&self, scale_factor: f64) {
        self.begun.get_or_init(|| (Instant::now(), scale_factor));
    }

    /// Looks after these engines too, in place of those given before.
    pub(crate) fn attend<'e>(&self, engines: impl Iterator<Item = &'e Arc<Engine>>) {
        let mut others: Vec<_> = engines.filter(|other| !std::ptr::eq(&***other, self.engine)).cloned().collect();
        others.sort_by_key(Arc::as_ptr);
        others.dedup_by_key(|other| Arc::as_ptr(other));
        *self.others.lock().unwrap_or_else(PoisonError::into_inner) = others;
    }

    fn others(&self) -> Vec<Arc<Engine>> {
        self.others.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Pause and blackout are told to the main engine, and hold for all.
    fn align_others(&self) {
        for other in self.others() {
            let main = self.engine.state();
            other.send(Command::blackout(main.blackout)).and_then(|()| other.send(Command::pause(main.paused))).ok();
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        self.engine.joint_stats(self.others().iter().map(|other| &**other))
    }

    pub(crate) fn is_over(&self) -> bool {
        self.final_stats.get().is_some() || interrupt::requested()
    }

    pub(crate) fn toggle_hud(&self) {
        self.hud_wanted.fetch_not(SeqCst);
    }

    /// Closes the sampling window, before the outputs go.
    pub(crate) fn end(&self) {
        self.final_stats();
    }

    pub(crate) fn final_stats(&self) -> &Stats {
        self.final_stats.get_or_init(|| self.stats())
    }

    /// Returns when the show is over.
    pub(crate) fn run(&self) {
        let (mut warm, mut hud, mut hud_due) = (false, None, Duration::ZERO);
        let (mut notice, mut has_overlay) = (None, false);
        let orders = self.is_supervised.then(lines_of_input);
        while !self.is_over() {
            std::thread::sleep(CHECK_INTERVAL);
            let Some(&(begun, scale_factor)) = self.begun.get() else { continue };
            let elapsed = begun.elapsed();
            let order = orders.as_ref().map(Receiver::try_recv);
            if elapsed >= self.duration || order == Some(Err(TryRecvError::Disconnected)) {
                break;
            }
            // With no warm-up, a still picture that came before this loop began counts too.
            let ends_warmup = !self.warmup.is_zero() && elapsed >= self.warmup && !std::mem::replace(&mut warm, true);
            if ends_warmup || order == Some(Ok(())) {
                self.engine.restart_stats();
                self.others().iter().for_each(|other| other.restart_stats());
            }
            self.align_others();
            let lost =
                self.engine.error().filter(|error| matches!(error.kind(), ErrorKind::NoSignal | ErrorKind::Sharing));
            let is_news = std::mem::replace(&mut notice, lost) != notice;
            let panel = match (&notice, self.hud_wanted.load(SeqCst)) {
                (Some(error), _) if is_news => {
                    hud.get_or_insert_with(|| Hud::new(scale_factor)).notice(&error.to_string()).ok()
                }
                (None, true) if elapsed >= hud_due => {
                    hud_due = (hud_due + HUD_INTERVAL).max(elapsed + HUD_INTERVAL / 2);
                    hud.get_or_insert_with(|| Hud::new(scale_factor)).panel(&self.stats()).ok()
                }
                (None, false) if has_overlay => None,
                _ => continue,
            };
            has_overlay = panel.is_some();
            self.engine.set_overlay(panel).ok();
        }
        self.end();
    }
}

fn lines_of_input() -> Receiver<()> {
    let (sender, lines) = channel();
    std::thread::spawn(move || std::io::stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(())));
    lines
}
