//! Which way frames are generated at the moment.

use super::{Smoothing, SmoothingSettings, renderer::MainFrame};
use crate::source::{SourceInfo, Step};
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
    cpu_flow: bool,
    /// Offline, a true frame from memory stands in for a candidate, so that the methods can be judged.
    stands_in: bool,
    is_auto: bool,
    quarter_only: bool,
    rungs: Vec<Rung>,
    /// A live show's.
    ladder: Option<Ladder>,
    borrowings: VecDeque<Duration>,
    /// The step number and rung of each generated frame that is not yet finished.
    unfinished: VecDeque<(u64, usize)>,
    /// No generated frame is on the GPU after this time.
    quiet_from: Duration,
}

impl Method {
    /// `has_key` is whether the source can draw candidates as it is now.
    pub(super) fn new(
        source: &SourceInfo,
        has_key: bool,
        settings: &SmoothingSettings,
        is_live: bool,
        is_software: bool,
    ) -> Self {
        let is_auto = settings.method == Smoothing::Auto;
        let stands_in = !is_live && settings.main_every > 1 && !is_auto;
        // A show keeps state, and may still come to a clip that has candidates.
        let preferred = match settings.method {
            Smoothing::Off => Smoothing::Off,
            Smoothing::Auto if source.draws_ahead || source.keeps_state => Smoothing::Candidate,
            asked if source.draws_ahead || source.keeps_state || stands_in => asked,
            Smoothing::Candidate | Smoothing::Blend => {
                tracing::warn!("this source cannot draw candidates, so it is smoothed by flow");
                Smoothing::Flow
            }
            _ => Smoothing::Flow,
        };
        let mut method = Self {
            current: preferred,
            preferred,
            on_cpu: is_software && (is_live || is_auto) && preferred == Smoothing::Candidate && !settings.overlay,
            // A render has the time for the CPU's best flow. `auto` there is what a live show would do.
            cpu_flow: !settings.overlay && (is_software || !(is_live || is_auto)),
            stands_in,
            is_auto,
            quarter_only: settings.quarter_candidates,
            rungs: Vec::new(),
            ladder: is_live.then(|| Ladder::new(0, 0.0)),
            borrowings: VecDeque::new(),
            unfinished: VecDeque::new(),
            quiet_from: Duration::ZERO,
        };
        method.switch(method.choice(has_key || stands_in));
        method
    }

    fn choice(&self, has_candidates: bool) -> Smoothing {
        if has_candidates || self.preferred == Smoothing::Off { self.preferred } else { Smoothing::Flow }
    }

    /// Offline, takes the method that suits the main frame whose time has come.
    pub(super) fn suit(&mut self, main: &MainFrame, keeps_state: bool) {
        let wanted = self.choice(main.key.is_some() || (self.stands_in && (main.is_from_memory || !keeps_state)));
        if wanted != self.current {
            self.switch(wanted);
        }
    }

    /// The rung that a render takes, if it is to be like a live show.
    pub(super) fn offline_rung(&self) -> Option<usize> {
        self.is_auto.then_some(0)
    }

    pub(super) fn budget(&self) -> f64 {
        if self.is_auto { Ladder::BALANCED } else { Ladder::GENEROUS }
    }

    /// Whether the interpolator makes the frames, and chooses its own rung.
    pub(super) fn flows_on_cpu(&self) -> bool {
        self.interpolates() && self.cpu_flow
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
        self.ladder = self.ladder.take().map(|_| Ladder::new(self.rungs.len(), self.budget()));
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
    pub(super) fn rung(&mut self, step: &Step, now: Duration) -> Option<Rung> {
        let forced = step.live.rung.map(|rung| rung.min(self.rungs.len().saturating_sub(1)));
        let place = forced.or_else(|| self.place(now))?;
        self.rungs.get(place).copied()
    }

    fn place(&mut self, now: Duration) -> Option<usize> {
        self.ladder.as_mut().map_or(Some(0), |ladder| ladder.rung(now))
    }

    /// Step `number` gets a generated frame.
    pub(super) fn begin(&mut self, number: u64, now: Duration) {
        if let Some(place) = self.place(now).filter(|_| self.ladder.is_some() && !self.flows_on_cpu()) {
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
        if let Some(ladder) = &mut self.ladder
            && ladder.rung(now) == place
        {
            ladder.record(cost, main_cost, period, now);
        }
        true
    }

    /// Learns from a main frame, of which there is one every `spacing` at most. Returns whether the method has changed.
    pub(super) fn observe(&mut self, main: &MainFrame, spacing: Duration, period: Duration, now: Duration) -> bool {
        if let Some(ladder) = self.ladder.as_mut().filter(|_| main.begun >= self.quiet_from) {
            ladder.record_alone(main.took.max(spacing), now);
        }
        self.borrowings.truncate(BORROWINGS - 1);
        self.borrowings.push_front(main.borrowed);
        let limit = period.mul_f64(if self.current == self.preferred { BUSY_SOURCE.0 } else { BUSY_SOURCE.1 });
        let is_busy = self.borrowings.iter().filter(|&&borrowed| borrowed > limit).count() > BORROWINGS / 2;
        let wanted = self.choice(!is_busy && main.key.is_some());
        let changes = wanted != self.current;
        if changes {
            self.switch(wanted);
            self.quiet_from = now;
        }
        changes
    }
}
