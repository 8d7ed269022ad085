use super::SmoothingStats;
use crate::source::{FrameKind, SmoothingReport};
use framefan_time::Histogram;

/// Adds up the reports of a sampling window.
#[derive(Clone, Default)]
pub(crate) struct SmoothingCounters {
    stats: SmoothingStats,
    latency_micros: Histogram,
    error_micros: Histogram,
}

impl SmoothingCounters {
    pub(crate) fn record(&mut self, report: &SmoothingReport) {
        *match report.kind {
            FrameKind::Main => &mut self.stats.main,
            FrameKind::Generated => &mut self.stats.generated,
            FrameKind::Repeated => &mut self.stats.repeated,
        } += 1;
        self.stats.reserve = report.reserve;
        report.step.clone_into(&mut self.stats.step);
        self.latency_micros.add(report.added_latency.as_micros() as u64, 1);
        self.error_micros.add(report.time_error.as_micros() as u64, 1);
    }

    pub(crate) fn stats(&self) -> SmoothingStats {
        SmoothingStats {
            added_latency_ms: self.latency_micros.spread(),
            time_error_ms: self.error_micros.spread(),
            ..self.stats.clone()
        }
    }
}
