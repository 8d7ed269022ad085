//! Which way frames are generated at the moment.

use super::{Smoothing, SmoothingSettings, renderer::MainFrame};
use crate::source::SourceInfo;
use framefan_time::Ladder;
use std::{collections::VecDeque, time::Duration};

/// The main frames whose median tells how long they keep the source.
const BORROWINGS: usize = 5;
/// Shares of a tick. Above the first, main frames leave no time to draw candidates, until they are below the second.
const BUSY_SOURCE: (f64, f64) = (0.5, 0.2);
/// After so long with no generated frame, the next is not prepared for.
const RECENT: Duration = Duration::from_millis(250);

/// One way of generating frames.
#[derive(Clone, Copy)]
pub(super) struct Rung {
    pub name: &'static str,
    /// The candidate is this many times smaller than the canvas.
    pub divisor: u32,
    pub cheap: bool,
}

pub(super) struct Method {
    /// What is in use, and what is used whenever the source allows. Neither is `Auto`.
    pub current: Smoothing,
    pub preferred: Smoothing,
    /// Whether candidates get their detail on the CPU.
    pub on_cpu: bool,
    quarter_only: bool,
    rungs: Vec<Rung>,
    /// A live show's, with its budget.
    ladder: Option<(Ladder, f64)>,
    borrowings: VecDeque<Duration>,
    /// The step number and rung of each generated frame that is not yet finished.
    unfinished: VecDeque<(u64, usize)>,
    /// No generated frame is on the GPU after this time.
    quiet_from: Duration,
}

impl Method {
    pub(super) fn new(source: &SourceInfo, settings: &SmoothingSettings, is_live: bool, is_software: bool) -> Self {
        // Offline, a video's true frame stands in for a candidate, so that the methods can be judged.
        let has_candidates = !source.keeps_state && (source.draws_ahead || (!is_live && settings.main_every > 1));
        let preferred = match settings.method {
            Smoothing::Auto if has_candidates && source.draws_ahead => Smoothing::Candidate,
            Smoothing::Auto => Smoothing::Flow,
            Smoothing::Candidate | Smoothing::Blend if !has_candidates => {
                tracing::warn!("this source cannot draw candidates, so it is smoothed by flow");
                Smoothing::Flow
            }
            asked => asked,
        };
        let is_auto = settings.method == Smoothing::Auto;
        let budget = if is_auto { Ladder::BALANCED } else { Ladder::GENEROUS };
        let mut method = Self {
            current: preferred,
            preferred,
            on_cpu: is_software && (is_live || is_auto) && preferred == Smoothing::Candidate && !settings.overlay,
            quarter_only: settings.quarter_candidates,
            rungs: Vec::new(),
            ladder: is_live.then(|| (Ladder::new(0, budget), budget)),
            borrowings: VecDeque::new(),
            unfinished: VecDeque::new(),
            quiet_from: Duration::ZERO,
        };
        method.switch(preferred);
        method
    }

    fn switch(&mut self, method: Smoothing) {
        let rung = |name, divisor, cheap| Rung { name, divisor, cheap };
        self.rungs = match method {
            Smoothing::Candidate if self.on_cpu => vec![
                rung("candidate, half size, on the CPU", 2, true),
                rung("candidate, quarter size, on the CPU", 4, true),
            ],
            Smoothing::Candidate => vec![
                rung("candidate, half size", 2, false),
                rung("candidate, quarter size", 4, false),
                rung("candidate, quarter size, cheap filter", 4, true),
            ],
            Smoothing::Blend => vec![rung("blend, half size", 2, false), rung("blend, quarter size", 4, false)],
            Smoothing::Flow => vec![rung("flow", 2, false), rung("flow, cheap filter", 4, true)],
            _ => Vec::new(),
        };
        self.rungs.retain(|rung| rung.divisor == 4 || !self.quarter_only || method == Smoothing::Flow);
        if let Some((ladder, budget)) = &mut self.ladder {
            *ladder = Ladder::new(self.rungs.len(), *budget);
        }
        self.current = method;
        self.unfinished = VecDeque::new();
    }

    pub(super) fn interpolates(&self) -> bool {
        self.current == Smoothing::Flow
    }

    /// Whether a live show has lately generated frames from candidates on the GPU.
    pub(super) fn is_drawing_candidates(&self, now: Duration) -> bool {
        let is_recent = self.quiet_from > now.saturating_sub(RECENT);
        is_recent && self.ladder.is_some() && self.current == Smoothing::Candidate && !self.on_cpu
    }

    /// The rung to use at `now`, or `None` to generate nothing.
    pub(super) fn rung(&mut self, now: Duration) -> Option<Rung> {
        self.place(now).and_then(|place| self.rungs.get(place)).copied()
    }

    fn place(&mut self, now: Duration) -> Option<usize> {
        self.ladder.as_mut().map_or(Some(0), |(ladder, _)| ladder.rung(now))
    }

    /// Step `number` gets a generated frame.
    pub(super) fn begin(&mut self, number: u64, now: Duration) {
        if let Some(place) = self.place(now).filter(|_| self.ladder.is_some()) {
            self.unfinished.truncate(2);
            self.unfinished.push_front((number, place));
            self.quiet_from = Duration::MAX;
        }
    }

    /// The frame of step `number` cost `cost`, beside main frames of `main_cost`. Returns whether it was generated.
    pub(super) fn finish(
        &mut self,
        (number, cost): (u64, Duration),
        main_cost: Duration,
        period: Duration,
        now: Duration,
    ) -> bool {
        let Some(index) = self.unfinished.iter().position(|&(known, _)| known == number) else { return false };
        let place = self.unfinished.drain(index..).next().map(|(_, place)| place);
        if self.unfinished.is_empty() {
            self.quiet_from = now;
        }
        if let Some((ladder, _)) = &mut self.ladder
            && ladder.rung(now) == place
        {
            ladder.record(cost, main_cost, period, now);
        }
        true
    }

    /// Learns from a main frame, of which there is one every `spacing` at most. Returns whether the method has changed.
    pub(super) fn observe(&mut self, main: &MainFrame, spacing: Duration, period: Duration, now: Duration) -> bool {
        if let Some((ladder, _)) = self.ladder.as_mut().filter(|_| main.begun >= self.quiet_from) {
            ladder.record_alone(main.took.max(spacing), now);
        }
        self.borrowings.truncate(BORROWINGS - 1);
        self.borrowings.push_front(main.borrowed);
        let limit = period.mul_f64(if self.current == self.preferred { BUSY_SOURCE.0 } else { BUSY_SOURCE.1 });
        let is_busy = self.borrowings.iter().filter(|&&borrowed| borrowed > limit).count() > BORROWINGS / 2;
        let wanted = if is_busy { Smoothing::Flow } else { self.preferred };
        let changes = wanted != self.current;
        if changes {
            self.switch(wanted);
            self.quiet_from = now;
        }
        changes
    }
}
