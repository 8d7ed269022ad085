//! Where the layers were at the last few steps, so that a candidate can be drawn for a time between those.

use super::layer::{Layer, LayerSettings};
use std::{collections::VecDeque, sync::Arc, time::Duration};

/// Smoothing is no further ahead of its candidates than this many steps.
const STEPS: usize = 6;

/// What tells a layer's picture from others. One from memory has a geometry of its own.
type Identity = (usize, Option<u64>);

/// The latest is first.
#[derive(Default)]
pub(super) struct History(VecDeque<(Duration, Vec<(Identity, LayerSettings)>)>);

fn identity(layer: &Layer) -> Identity {
    (Arc::as_ptr(&layer.source).addr(), layer.source.pixels().and(layer.source.serial()))
}

impl History {
    pub(super) fn record(&mut self, time: Duration, layers: &[Layer]) {
        self.0.retain(|(known, _)| *known < time);
        let mut entries = self.0.drain(self.0.len().min(STEPS - 1)..).next().unwrap_or_default().1;
        entries.clear();
        entries.extend(layers.iter().map(|layer| (identity(layer), layer.settings)));
        self.0.push_front((time, entries));
    }

    /// The latest `layers` as they lie at `time`.
    pub(super) fn at(&self, time: Duration, layers: &[Layer]) -> Vec<Layer> {
        let moved = |(index, layer): (usize, &Layer)| {
            let own = identity(layer);
            let known =
                self.0.iter().map_while(|(at, all)| Some((*at, all.get(index).filter(|entry| entry.0 == own)?.1)));
            let mut pairs = known.clone().zip(known.skip(1));
            let around = pairs.clone().find(|(_, earlier)| earlier.0 <= time).or_else(|| pairs.by_ref().last());
            let settings = around.map_or(layer.settings, |(later, earlier)| {
                let share = (time.as_secs_f64() - earlier.0.as_secs_f64()) / (later.0 - earlier.0).as_secs_f64();
                between(earlier.1, later.1, share.clamp(-1.0, 2.0))
            });
            Layer { settings, ..layer.clone() }
        };
        layers.iter().enumerate().map(moved).collect()
    }
}

fn between(earlier: LayerSettings, later: LayerSettings, share: f64) -> LayerSettings {
    let mix = |from: f64, to: f64| from + (to - from) * share;
    LayerSettings {
        rect: std::array::from_fn(|index| mix(earlier.rect[index], later.rect[index])),
        crop: std::array::from_fn(|index| mix(earlier.crop[index], later.crop[index])),
        rotate: mix(earlier.rotate, later.rotate),
        opacity: mix(earlier.opacity, later.opacity),
        ..later
    }
}
