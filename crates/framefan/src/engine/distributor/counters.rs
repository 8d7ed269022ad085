use crate::smooth::SmoothingCounters;
use framefan_time::Histogram;
use std::time::Duration;

/// What the render thread did in the sampling window.
#[derive(Clone, Default)]
pub(crate) struct RenderCounters {
    pub smoothing: Option<SmoothingCounters>,
    pub(super) frames: u64,
    pub(super) render_micros: Histogram,
    pub(super) latency_micros: Option<Histogram>,
}

impl RenderCounters {
    pub(crate) fn record_latency(&mut self, latency: Duration) {
        self.latency_micros.get_or_insert_default().add(latency.as_micros() as u64, 1);
    }

    pub(crate) fn record_frame(&mut self, took: Duration) {
        self.frames += 1;
        self.render_micros.add(took.as_micros() as u64, 1);
    }
}
