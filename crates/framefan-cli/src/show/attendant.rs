use crate::{args::ShowArgs, interrupt};
use framefan::{Engine, Stats};
use framefan_show::Hud;
use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

const HUD_INTERVAL: Duration = Duration::from_millis(200);
const CHECK_INTERVAL: Duration = Duration::from_millis(25);
const WARMUP: Duration = Duration::from_secs(1);

/// Does what goes by the clock, so that the UI thread has only events to handle: it ends the
/// warm-up, refreshes the HUD and ends the show.
pub(super) struct Attendant<'a> {
    engine: &'a Engine,
    duration: Duration,
    warmup: Duration,
    hud_wanted: AtomicBool,
    /// When the outputs were open, and their scale factor.
    begun: OnceLock<(Instant, f64)>,
    final_stats: OnceLock<Stats>,
}

impl<'a> Attendant<'a> {
    pub(super) fn new(engine: &'a Engine, args: &ShowArgs) -> Self {
        let duration = args.duration.unwrap_or(Duration::MAX);
        let warmup = args.warmup.unwrap_or(WARMUP.min(duration / 5));
        Self {
            engine,
            duration,
            warmup,
            hud_wanted: args.hud.into(),
            begun: OnceLock::new(),
            final_stats: OnceLock::new(),
        }
    }

    pub(super) fn begin(&self, scale_factor: f64) {
        self.begun.get_or_init(|| (Instant::now(), scale_factor));
    }

    pub(super) fn toggle_hud(&self) {
        self.hud_wanted.fetch_not(SeqCst);
    }

    /// Closes the sampling window, before the outputs go.
    pub(super) fn end(&self) {
        self.final_stats();
    }

    pub(super) fn final_stats(&self) -> &Stats {
        self.final_stats.get_or_init(|| self.engine.stats())
    }

    /// Returns when the show is over.
    pub(super) fn run(&self) {
        let (mut warm, mut hud, mut hud_due) = (false, None, Duration::ZERO);
        while self.final_stats.get().is_none() && !interrupt::requested() {
            std::thread::sleep(CHECK_INTERVAL);
            let Some(&(begun, scale_factor)) = self.begun.get() else { continue };
            let elapsed = begun.elapsed();
            if elapsed >= self.duration {
                break;
            }
            if elapsed >= self.warmup && !std::mem::replace(&mut warm, true) {
                self.engine.restart_stats();
            }
            if !self.hud_wanted.load(SeqCst) {
                hud.take().map(|_| self.engine.set_overlay(None));
            } else if elapsed >= hud_due {
                hud_due = (hud_due + HUD_INTERVAL).max(elapsed + HUD_INTERVAL / 2);
                let panel = hud.get_or_insert_with(|| Hud::new(scale_factor)).panel(&self.engine.stats());
                self.engine.set_overlay(panel.ok()).ok();
            }
        }
        self.end();
    }
}
