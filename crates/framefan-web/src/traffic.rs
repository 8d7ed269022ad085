use parking_lot::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const KEPT_REFUSALS: usize = 5;
const SECONDS_LISTED: f64 = 60.0;
/// A runaway sender must not flood the log.
const SECONDS_BETWEEN_REFUSALS: f64 = 1.0;

/// What has come and gone, for the metrics and the console.
#[derive(Default)]
pub(crate) struct Traffic {
    pub http_refused: Counter,
    pub osc_accepted: Counter,
    pub osc_refused: Counter,
    pub frames_encoded: Counter,
    pub frames_sent: Counter,
    /// Unix times and reasons. OSC has no reply, so the operator has to be told.
    osc_refusals: Mutex<Vec<(f64, String)>>,
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn count(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub(crate) fn total(&self) -> f64 {
        self.0.load(Relaxed) as f64
    }
}

impl Traffic {
    pub(crate) fn recent_osc_refusals(&self) -> Vec<(f64, String)> {
        let now = crate::base::unix_time();
        self.osc_refusals.lock().iter().filter(|(time, _)| now - time < SECONDS_LISTED).cloned().collect()
    }

    pub(crate) fn refuse_osc(&self, reason: String) {
        self.osc_refused.count();
        let now = crate::base::unix_time();
        let mut refusals = self.osc_refusals.lock();
        if refusals.last().is_none_or(|(last, _)| (now - last).abs() >= SECONDS_BETWEEN_REFUSALS) {
            tracing::warn!("{}", reason.replace(char::is_control, " "));
            let surplus = refusals.len().saturating_sub(KEPT_REFUSALS - 1);
            refusals.drain(..surplus);
            refusals.push((now, reason));
        }
    }
}
