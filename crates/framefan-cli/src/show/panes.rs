//! Keeps a window open for each output, as outputs and monitors come and go.

use super::{
    arrange::arrange,
    pane::Pane,
    switchboard::{Place, Spot},
};
use crate::monitors::{self, Monitor};
use anyhow::Result;
use framefan::Route;
use framefan_show::Hud;
use std::{collections::HashMap, sync::Arc};
use winit::event_loop::ActiveEventLoop;

#[derive(Default)]
pub(super) struct Panes {
    pub open: Vec<Pane>,
    pub monitors: Vec<Monitor>,
    pub wanted: Vec<Spot>,
    route: Option<Route>,
    /// Sets the outputs' names, while those are shown.
    namer: Option<Hud>,
}

impl Panes {
    pub(super) fn new(wanted: Vec<Spot>, route: Option<Route>) -> Self {
        Self { wanted, route, ..Self::default() }
    }

    /// A monitor that a flag names must be there at the start. From then on it goes by its name.
    pub(super) fn find_monitors(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.monitors = monitors::all(event_loop);
        for spot in &mut self.wanted {
            let Place::Monitor(choice) = &mut spot.place else { continue };
            match monitors::find(&self.monitors, choice) {
                Ok(monitor) if !spot.is_from_file => {
                    (spot.name, *choice) = (monitor.name.clone(), monitor.name.clone())
                }
                Ok(_) => {}
                Err(error) if spot.is_from_file => {
                    tracing::warn!("output '{}' waits for its monitor: {error}", spot.name)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    pub(super) fn has_pinned(&self) -> bool {
        self.wanted.iter().any(|spot| matches!(spot.place, Place::Monitor(_)))
    }

    /// Takes an edited show file's outputs. Those of the flags stay, unless they were a default.
    pub(super) fn want(&mut self, spots: Vec<Spot>) {
        let is_pinned_by_flag = |spot: &Spot| !spot.is_from_file && matches!(spot.place, Place::Monitor(_));
        self.wanted.retain(is_pinned_by_flag);
        self.wanted.extend(spots.into_iter().filter(|spot| !is_pinned_by_flag(spot)));
    }

    /// Closes a window. Unless it is `dismissed`, the next update opens it again.
    pub(super) fn close(&mut self, index: usize, dismissed: bool) {
        let mut pane = self.open.remove(index);
        self.wanted.retain(|spot| !(dismissed && spot.is_same_window(&pane.spot)));
        pane.detach();
    }

    /// Returns the new windows, which have no picture until they are attached.
    pub(super) fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<Vec<Pane>> {
        let Self { open, monitors, wanted, .. } = self;
        let monitor = |spot: &Spot| match &spot.place {
            Place::Monitor(choice) => Some(monitors::find(monitors, choice).ok()),
            Place::Window(_) => None,
        };
        open.retain_mut(|pane| {
            let spot = wanted.iter().find(|spot| spot.is_same_window(&pane.spot));
            let stays = spot.is_some_and(|spot| {
                monitor(spot).is_none_or(|monitor| monitor.map(|monitor| monitor.area) == pane.pinned_to)
            });
            match spot {
                Some(spot) if stays => pane.take_over(spot, monitors),
                Some(spot) => tracing::warn!("the monitor of '{}' has gone or changed", spot.name),
                None => {}
            }
            stays || {
                pane.detach();
                false
            }
        });
        let is_open = |spot: &Spot| open.iter().any(|pane| pane.spot.is_same_window(spot));
        if wanted.iter().all(|spot| is_open(spot) || monitor(spot) == Some(None)) {
            return Ok(Vec::new());
        }
        let mut canvases = HashMap::new();
        wanted.iter().for_each(|spot| {
            _ = canvases.entry(Arc::as_ptr(&spot.engine)).or_insert_with(|| spot.engine.stats().canvas)
        });
        let areas = arrange(wanted, monitors, |spot| canvases[&Arc::as_ptr(&spot.engine)]);
        let new = wanted.iter().zip(areas).filter(|(spot, _)| !is_open(spot)).filter_map(|(spot, area)| {
            let fills = monitor(spot).flatten();
            Some(Pane::open(event_loop, spot.clone(), area.or(fills.map(|monitor| monitor.area))?, fills, self.route))
        });
        new.collect()
    }

    pub(super) fn attach(&mut self, panes: Vec<Pane>) -> Result<()> {
        for mut pane in panes {
            pane.attach(&self.monitors)?;
            pane.show_name(self.namer.as_mut());
            self.open.push(pane);
        }
        Ok(())
    }

    pub(super) fn toggle_names(&mut self) {
        self.namer = self.namer.is_none().then(|| Hud::new(1.0));
        self.open.iter().for_each(|pane| pane.show_name(self.namer.as_mut()));
    }
}
