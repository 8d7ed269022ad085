//! Readiness, status and the watchdog, for systemd.

use framefan::{Engine, HealthState, Subject};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct Service {
    told_at: Option<Instant>,
}

impl Service {
    /// The watchdog is fed for as long as pictures are made. A restart would not mend a source or a monitor.
    pub(crate) fn tell(&mut self, engine: &Engine) {
        if std::env::var_os("NOTIFY_SOCKET").is_none() || self.told_at.is_some_and(|at| at.elapsed() < INTERVAL) {
            return;
        }
        let health = engine.health();
        let hangs =
            health.entries.iter().any(|entry| entry.subject == Subject::Engine && entry.state == HealthState::Failing);
        let status = health
            .failure()
            .and_then(|entry| entry.cause.as_deref())
            .unwrap_or("playing")
            .replace(char::is_control, " ");
        notify(self.told_at.replace(Instant::now()).is_none(), !hangs, &status);
    }
}

#[cfg(unix)]
fn notify(is_first: bool, is_alive: bool, status: &str) {
    use sd_notify::NotifyState::{Ready, Status, Watchdog};
    let states = [is_first.then_some(Ready), is_alive.then_some(Watchdog), Some(Status(status))];
    sd_notify::notify(false, &Vec::from_iter(states.into_iter().flatten())).ok();
}

#[cfg(not(unix))]
fn notify(_is_first: bool, _is_alive: bool, _status: &str) {}
