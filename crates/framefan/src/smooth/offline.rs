//! Main frames in a render, where each is made when it is needed.

use super::{
    interpolator::Interpolator,
    method::Method,
    renderer::{MainFrame, MainFrameRenderer},
};
use crate::{
    core::Result,
    source::{SAME_TIME, SourceInfo, Step},
};
use std::{collections::VecDeque, time::Duration};

pub(super) struct OfflineMains {
    /// How many frames apart they are.
    every: u32,
    origin: Option<Duration>,
}

impl OfflineMains {
    pub(super) fn new(every: u32) -> Self {
        Self { every, origin: None }
    }

    /// Brings `mains` up to the step: the last whose time has come, and those after it that the method needs.
    pub(super) fn supply(
        &mut self,
        mains: &mut VecDeque<MainFrame>,
        (renderer, source): (&MainFrameRenderer, &SourceInfo),
        method: &mut Method,
        step: &Step,
    ) -> Result<()> {
        let now = step.time() + SAME_TIME;
        if mains.front().is_some_and(|main| main.step.time() > now) {
            mains.clear();
            self.origin = None;
        }
        let slower = source.rate.filter(|rate| rate.period() > step.period + SAME_TIME / 100);
        let (first, spacing) =
            slower.map_or((step.time(), step.period), |rate| (rate.time_of(rate.frame_at(now)), rate.period()));
        let origin = *self.origin.get_or_insert(first);
        let spacing = spacing * self.every;
        let index = now.saturating_sub(origin).div_duration_f64(spacing).floor();
        let at = |ahead: usize| origin + spacing.mul_f64(index + ahead as f64);
        let make = |mains: &mut VecDeque<MainFrame>, time: Duration| -> Result<()> {
            if mains.back().is_none_or(|last| last.step.time() + SAME_TIME < time) {
                let later = time.saturating_sub(step.time()).div_duration_f64(step.period).round() as u64;
                let time = if time.abs_diff(step.time()) <= SAME_TIME { step.time() } else { time };
                mains.extend(renderer.make(step.at(step.number + later, time, spacing), Duration::ZERO)?);
            }
            Ok(())
        };
        make(mains, at(0))?;
        mains.iter().rfind(|main| main.step.time() <= now).inspect(|main| method.suit(main, source.keeps_state));
        if !method.interpolates() || step.time() <= at(0) + SAME_TIME {
            return Ok(());
        }
        // A video's frame after next tells how its motion bends. Any other source would take commands too late.
        let is_video = source.rate.is_some() && !source.keeps_state;
        let count = if is_video && method.flows_on_cpu() { Interpolator::PICTURES } else { 2 };
        (1..count).try_for_each(|ahead| make(mains, at(ahead)))
    }
}
