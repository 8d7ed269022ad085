use crate::core::{Easing, Parameter, ParameterKind};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A parameter on its way to a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Glide {
    pub(super) name: String,
    from: Vec<f64>,
    to: Vec<f64>,
    is_whole: bool,
    start: Duration,
    span: Duration,
    easing: Easing,
}

impl Glide {
    pub(super) fn new(from: Parameter, to: Vec<f64>, start: Duration, span: Duration, easing: Easing) -> Self {
        Self {
            is_whole: from.kind == ParameterKind::Integer,
            name: from.name,
            from: from.value,
            to,
            start,
            span,
            easing,
        }
    }

    pub(super) fn value_at(&self, time: Duration) -> Vec<f64> {
        let share = if self.is_over(time) { 1.0 } else { time.saturating_sub(self.start).div_duration_f64(self.span) };
        let mut value = self.easing.between(&self.from, &self.to, share);
        if self.is_whole {
            value.iter_mut().for_each(|part| *part = part.round());
        }
        value
    }

    /// Also after a seek to well before it.
    pub(super) fn is_over(&self, time: Duration) -> bool {
        time.saturating_sub(self.start) >= self.span || time + Duration::from_secs(1) < self.start
    }
}
