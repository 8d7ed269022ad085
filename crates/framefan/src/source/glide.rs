use crate::core::{Easing, Parameter, ParameterKind};
use std::time::Duration;

/// A parameter on its way to a value.
pub(super) struct Glide {
    pub from: Parameter,
    pub to: Vec<f64>,
    pub start: Duration,
    pub span: Duration,
    pub easing: Easing,
}

impl Glide {
    pub(super) fn value_at(&self, time: Duration) -> Vec<f64> {
        let share = if self.is_over(time) { 1.0 } else { time.saturating_sub(self.start).div_duration_f64(self.span) };
        let mut value = self.easing.between(&self.from.value, &self.to, share);
        if self.from.kind == ParameterKind::Integer {
            value.iter_mut().for_each(|part| *part = part.round());
        }
        value
    }

    /// Also after a seek to well before it.
    pub(super) fn is_over(&self, time: Duration) -> bool {
        time.saturating_sub(self.start) >= self.span || time + Duration::from_secs(1) < self.start
    }
}
