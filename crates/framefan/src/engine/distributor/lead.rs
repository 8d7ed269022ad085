//! Which window's monitor sets the pace.

use super::output_state::OutputState;
use crate::{core::Rate, engine::OutputId, sink::Intake};
use framefan_time::Pacer;
use std::{collections::BTreeMap, sync::atomic::Ordering::SeqCst, time::Duration};

/// A window that has had no usable report for this many ticks is hidden, or its clock is wrong.
const SILENT_TICKS: u32 = 30;
const PASSED_OVER_FOR: Duration = Duration::from_secs(10);
/// So many other windows are asked for their monitor's phase at each tick.
const ASKED_BESIDE: usize = 2;

#[derive(Default)]
pub(super) struct Lead {
    id: Option<OutputId>,
    silent_for: u32,
    /// Until when.
    passed_over: BTreeMap<OutputId, Duration>,
    next_beside: usize,
}

impl Lead {
    /// Has the pacer follow the largest window among those with the `fastest` refresh that report well.
    pub(super) fn follow(
        &mut self,
        outputs: &mut BTreeMap<OutputId, OutputState>,
        fastest: Rate,
        pacer: &mut Pacer,
        now: Duration,
    ) {
        self.passed_over.retain(|_, until| *until > now);
        let candidates = outputs.iter().filter(|(_, output)| output.refresh() == Some(fastest) && output.has_screen);
        let rank = |&(id, output): &(&OutputId, &OutputState)| {
            (!output.size().is_empty(), !self.passed_over.contains_key(id), output.size().area(), Some(*id) == self.id)
        };
        let Some((&id, _)) = candidates.rev().max_by_key(rank) else { return };
        if self.id.replace(id) != Some(id) {
            pacer.change_monitor();
            self.silent_for = 0;
        }
        let report = outputs[&id].tracker.vblank();
        let flip = outputs[&id].tracker.flip.lock().take();
        flip.inspect(|&at| pacer.observe_flip(at));
        self.silent_for =
            if report.is_some_and(|vblank| pacer.observe(vblank)) || flip.is_some() { 0 } else { self.silent_for + 1 };
        if self.silent_for > SILENT_TICKS {
            self.passed_over.insert(id, now + PASSED_OVER_FOR);
        }

        // Presenters keep clear of every monitor's blanks.
        let beside = self.next_beside..self.next_beside + ASKED_BESIDE;
        self.next_beside = if beside.end < outputs.len() { beside.end } else { 0 };
        for (place, (own, output)) in outputs.iter_mut().enumerate() {
            output.tracker.leads.store(*own == id, SeqCst);
            if *own == id
                || (beside.contains(&place) && output.refresh().is_some() && output.sink.intake() != Intake::Bitmap)
            {
                output.sink.screen().into_iter().for_each(|screen| screen.request_vblank());
            }
        }
    }
}
