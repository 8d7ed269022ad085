//! Blackout, freeze and adjustments, and the outputs that mirror others.

use super::{Distributor, Overlaid, device::Device, output_state::OutputState, overlay::Overlay, scaled::PictureSpec};
use crate::{
    core::{Calibration, Result, State},
    engine::{CanvasId, ids::unique},
};
use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::SeqCst},
};

impl Distributor {
    /// Takes which outputs are black, and how they are adjusted.
    pub(crate) fn follow(&mut self, state: &State) {
        self.is_black = state.blackout;
        // Holding it makes each change a new one.
        let have_changed =
            !Arc::ptr_eq(&std::mem::replace(&mut self.adjustments, state.adjustments.clone()), &state.adjustments);
        for output in self.outputs.values_mut() {
            output.is_black = state.blackout_outputs.contains(&output.name);
            output.follow(&state.adjustments, have_changed);
        }
    }

    /// Gives each output that is newly frozen a copy of its canvas, which it can be resized and repainted from.
    pub(crate) fn freeze(&mut self, all: bool, named: &[String]) -> Result<()> {
        let Some(Device { batch, importer, .. }) = &mut self.device else { return Ok(()) };
        let mut copies = BTreeMap::new();
        for output in self.outputs.values_mut().filter(|output| output.mirrors.is_none()) {
            let is_wanted = all || named.contains(&output.name);
            // A drawn copy goes with a lost device.
            let is_lost = |copy: &CanvasId| self.canvases.get(copy).is_none_or(|own| own.canvas.lacks_picture());
            if output.frozen.take_if(|copy| !is_wanted || is_lost(copy)).is_some() {
                output.tracker.exposed.store(true, SeqCst);
            }
            let live = self
                .canvases
                .get_mut(&output.canvas)
                .filter(|live| !live.canvas.is_unseen && !live.canvas.lacks_picture());
            let Some(live) = live.filter(|_| is_wanted && output.frozen.is_none()) else { continue };
            output.frozen = copies.get(&output.canvas).copied();
            if output.frozen.is_none() {
                let canvas = live.canvas.snapshot(batch, importer)?;
                let id = *self.snapshots.push_mut(CanvasId(unique()));
                self.canvases.insert(id, Overlaid { canvas, overlay: Overlay::default() });
                copies.insert(output.canvas, id);
                output.frozen = Some(id);
            }
        }
        for unused in self.snapshots.extract_if(.., |id| self.outputs.values().all(|output| output.frozen != Some(*id)))
        {
            self.canvases.remove(&unused);
        }
        self.update_mirrors();
        Ok(())
    }

    /// One whose output has gone is black.
    fn update_mirrors(&mut self) {
        let mirrors: Vec<_> = self.outputs.iter().filter_map(|(&id, output)| Some((id, output.mirrors?))).collect();
        for (id, other) in mirrors {
            let (own, other) = (&self.outputs[&id], self.outputs.get(&other));
            let black = PictureSpec { canvas: CanvasId::MAIN, is_black: true, calibration: None, ..own.spec() };
            let spec = other.map_or(black, OutputState::spec);
            let calibration = own
                .lies_otherwise(&spec)
                .then(|| other.map_or_else(Calibration::new, |other| other.calibration().clone()));
            self.outputs.entry(id).and_modify(|own| own.mirror(spec, calibration));
        }
    }
}
