use crate::core::{Size, Waker};
use std::time::Duration;

/// What a step carries between the engine and a source whose pictures come by another clock.
/// Times are the engine's own clock's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Live {
    pub waker: Option<Waker>,
    /// The largest output.
    pub view: Option<Size>,
    /// Whether any output takes its picture from the GPU.
    pub to_gpu: Option<bool>,
    /// The picture is presented as soon as it is made, not on a tick.
    pub at_once: bool,
    /// Whether all outputs are recorders, to which every frame matters more than its delay.
    pub is_only_recorded: bool,
    /// When this step was scheduled, which has less jitter than the clock.
    pub latched_at: Option<Duration>,
    /// When the tick is presented, and the period that ticks would have if frames cost nothing.
    pub tick: Option<(Duration, Duration)>,
    /// The frames that were finished since the last step: each one's step number and cost.
    pub finished: Vec<(u64, Duration)>,
    /// A render generates frames as a live show would on this rung.
    pub rung: Option<usize>,
    /// From the source: its frames will cost something else from now on.
    pub costs_change: bool,
    /// From the source: its picture is still to come, so a paused show has to ask again.
    pub is_pending: bool,
    /// From the source: hold the picture until then, plus the time that making it takes.
    pub present_at: Option<Duration>,
    /// From the source: when the other process wrote the picture.
    pub written_at: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameKind {
    Main,
    Generated,
    Repeated,
}

/// What one tick got from smoothing.
#[derive(Clone, Debug)]
pub(crate) struct SmoothingReport {
    pub kind: FrameKind,
    pub step: &'static str,
    pub reserve: usize,
    pub added_latency: Duration,
    pub time_error: Duration,
    /// What generating costs a tick, where the CPU does it all.
    pub cost: Option<Duration>,
    /// The share of a tick that it may take.
    pub budget: f64,
}

impl SmoothingReport {
    pub(crate) fn new(kind: FrameKind, step: &'static str) -> Self {
        Self {
            kind,
            step,
            reserve: 0,
            added_latency: Duration::ZERO,
            time_error: Duration::ZERO,
            cost: None,
            budget: 0.0,
        }
    }
}
