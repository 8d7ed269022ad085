//! What a command comes to, and the part of that which the engine carries out itself.

use super::{Adjustment, Easing, Navigation, State};
use std::{sync::Arc, time::Duration};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action<Value = Vec<f64>> {
    Set(String, Value),
    Glide(String, Value, Duration, Easing),
    SetText(String, String),
    Cue(String),
    Navigate(Navigation),
    /// In seconds, until it has been checked.
    Seek(f64),
    Rate(f64),
    Volume(f64),
    Cancel,
    Reload,
    Pause(bool),
    /// With the outputs' names, or none for all.
    Blackout(bool, Vec<String>),
    Freeze(bool, Vec<String>),
    /// A setting and its value, until they have been checked.
    Adjust(String, String),
    Adjusted(Vec<Adjustment>),
    /// With the recorders' names, once it has been checked.
    Record {
        is_stream: bool,
        is_on: bool,
        names: Vec<String>,
    },
}

impl Action {
    /// Whether a fader may send it many times a second.
    pub(crate) fn is_continuous(&self) -> bool {
        self.parameter().is_some() || matches!(self, Self::Volume(_) | Self::Adjusted(_))
    }

    /// Whether the source has a part in it.
    pub(crate) fn is_for_source(&self) -> bool {
        self.parameter().is_some() || matches!(self, Self::Cue(_) | Self::Navigate(_))
    }

    /// The parameter that it sets.
    pub(crate) fn parameter(&self) -> Option<&str> {
        match self {
            Self::Set(name, _) | Self::Glide(name, ..) | Self::SetText(name, _) => Some(name),
            _ => None,
        }
    }
}

impl<Value> Action<Value> {
    /// Whether `cancel` drops it while it waits.
    pub(crate) fn is_cue(&self) -> bool {
        matches!(self, Self::Cue(_) | Self::Navigate(Navigation::Go(..) | Navigation::Next(_)))
    }
}

impl State {
    /// Carries out an action that changes only this. Returns false if the source has a part in it.
    pub(crate) fn obey(&mut self, action: &Action) -> bool {
        match action {
            Action::Pause(paused) => self.paused = *paused,
            Action::Volume(volume) => self.volume = *volume,
            &Action::Rate(rate) => self.rate = (rate != 1.0).then_some(rate),
            Action::Navigate(Navigation::Step(_)) => {
                self.paused = true;
                return false;
            }
            Action::Blackout(black, names) => switch(&mut self.blackout, &mut self.blackout_outputs, *black, names),
            Action::Freeze(frozen, names) => switch(&mut self.frozen, &mut self.frozen_outputs, *frozen, names),
            Action::Adjusted(adjustments) => {
                adjustments.iter().for_each(|own| own.add_to(Arc::make_mut(&mut self.adjustments)))
            }
            Action::Record { is_on, names, .. } => {
                self.recorders.iter_mut().filter(|own| names.contains(&own.name)).for_each(|own| own.is_on = *is_on)
            }
            _ => return false,
        }
        true
    }
}

/// Off for all is off for each too.
fn switch(all: &mut bool, each: &mut Vec<String>, on: bool, names: &[String]) {
    if names.is_empty() {
        *all = on;
        each.retain(|_| on);
    } else {
        each.retain(|known| !names.contains(known));
        each.extend(names.iter().filter(|_| on).cloned());
    }
}
