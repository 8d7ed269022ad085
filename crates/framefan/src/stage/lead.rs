//! Which window's monitor sets the pace.

use super::Slot;
use crate::{OutputId, Rate, lock};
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
        slots: &mut BTreeMap<OutputId, Slot>,
        fastest: Rate,
        pacer: &mut Pacer,
        now: Duration,
    ) {
        self.passed_over.retain(|_, until| *until > now);
        let candidates = slots.iter().filter(|(_, slot)| slot.refresh() == Some(fastest) && slot.port.has_native());
        let rank = |&(id, slot): &(&OutputId, &Slot)| {
            (!slot.size().is_empty(), !self.passed_over.contains_key(id), slot.size().area(), Some(*id) == self.id)
        };
        let Some((&id, _)) = candidates.rev().max_by_key(rank) else { return };
        if self.id.replace(id) != Some(id) {
            pacer.change_monitor();
            self.silent_for = 0;
        }
        let (report, flip) = (slots[&id].link.vblank(), lock(&slots[&id].link.flip).take());
        flip.inspect(|&at| pacer.observe_flip(at));
        self.silent_for =
            if report.is_some_and(|vblank| pacer.observe(vblank)) || flip.is_some() { 0 } else { self.silent_for + 1 };
        if self.silent_for > SILENT_TICKS {
            self.passed_over.insert(id, now + PASSED_OVER_FOR);
        }

        // Presenters keep clear of every monitor's blanks.
        let beside = self.next_beside..self.next_beside + ASKED_BESIDE;
        self.next_beside = if beside.end < slots.len() { beside.end } else { 0 };
        for (place, (own, slot)) in slots.iter_mut().enumerate() {
            slot.link.leads.store(*own == id, SeqCst);
            if *own == id || (beside.contains(&place) && slot.refresh().is_some() && slot.port.is_swapchain()) {
                slot.port.native().into_iter().for_each(|native| native.request_vblank());
            }
        }
    }
}
