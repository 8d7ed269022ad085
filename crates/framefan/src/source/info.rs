use crate::core::{Rate, Size};
use std::time::Duration;

/// When a [`Receiver`](crate::share::Receiver) shows the frames that it gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timing {
    /// Evenly, in the sender's cadence, for up to one refresh of latency.
    #[default]
    Cadence,
    /// As soon as each arrives, with all the jitter of its way.
    Latest,
}

/// What a [`Source`](crate::Source) says of itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceInfo {
    /// Its own size, which is the canvas unless another is set.
    pub size: Size,
    /// The rate of its frames, if it has pictures only at regular times, as video does.
    pub rate: Option<Rate>,
    /// Its length, if it has an end.
    pub duration: Option<Duration>,
    /// Whether a drawn picture depends on those drawn before, as with feedback buffers.
    pub keeps_state: bool,
    /// Whether it can draw any time without being advanced to it.
    pub draws_ahead: bool,
    /// Whether it asks for [deep colour](crate::Settings::deep_color), if an engine is started with it.
    pub deep_color: bool,
    /// The rate that it asks to be drawn at, as by [`Settings::fps`](crate::Settings::fps), which comes first.
    pub fps: Option<Rate>,
    /// Set if pictures come by another clock, so that the engine asks for them late or on a signal.
    pub(crate) live: Option<Timing>,
}

impl SourceInfo {
    /// An endless source whose picture depends on the time alone.
    pub fn new(size: impl Into<Size>) -> Self {
        Self {
            size: size.into(),
            rate: None,
            duration: None,
            keeps_state: false,
            draws_ahead: true,
            deep_color: false,
            fps: None,
            live: None,
        }
    }

    /// Sets [`rate`](Self::rate).
    pub fn rate(self, rate: impl Into<Option<Rate>>) -> Self {
        Self { rate: rate.into(), ..self }
    }

    /// Sets [`duration`](Self::duration).
    pub fn duration(self, duration: impl Into<Option<Duration>>) -> Self {
        Self { duration: duration.into(), ..self }
    }

    /// Sets [`keeps_state`](Self::keeps_state).
    pub fn keeps_state(self, keeps_state: bool) -> Self {
        Self { keeps_state, ..self }
    }

    /// Sets [`fps`](Self::fps).
    pub fn fps(self, fps: impl Into<Option<Rate>>) -> Self {
        Self { fps: fps.into(), ..self }
    }

    /// Sets [`deep_color`](Self::deep_color).
    pub fn deep_color(self, deep_color: bool) -> Self {
        Self { deep_color, ..self }
    }

    /// Sets [`draws_ahead`](Self::draws_ahead).
    pub fn draws_ahead(self, draws_ahead: bool) -> Self {
        Self { draws_ahead, ..self }
    }
}
