//! Where a show stands: its sequencer, with the state and the facts that conditions read.

use super::{
    condition::Facts,
    plan::{ClipPlan, Plan},
    recipe::Recipe,
    state::State,
};
use framefan::Step;
use framefan_time::{Conditions, REPLAYED, Sequencer, Visit};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::{Duration, SystemTime},
};

/// In milliseconds, of the sources that have been loaded. `None` is endless.
pub(super) type Lengths = HashMap<Recipe, Option<u64>>;

pub(super) struct Position {
    pub plan: Arc<Plan>,
    pub sequencer: Sequencer,
    pub state: State,
    /// The outgoing clip's.
    pub left_state: State,
    /// Whether a cue or a parameter has made it depend on more than time.
    is_steered: bool,
}

struct World<'a> {
    plan: &'a Plan,
    state: &'a mut State,
    left_state: &'a mut State,
    lengths: &'a Lengths,
    step: &'a Step,
}

impl Position {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        let sequencer = Sequencer::new(plan.passages(), Visit { clip: plan.start, ..Visit::default() }, 0);
        let state = State::new(&plan.clips[plan.start].state);
        Self { plan, sequencer, state, left_state: State::default(), is_steered: false }
    }

    pub(super) fn clip(&self) -> &Arc<ClipPlan> {
        &self.plan.clips[self.sequencer.current().clip]
    }

    /// Returns false if it has to wait for the current clip's length.
    pub(super) fn advance(&mut self, step: &Step, lengths: &Lengths) -> bool {
        let Self { plan, sequencer, state, left_state, .. } = self;
        sequencer.advance(milliseconds(step.time()), &mut World { plan, state, left_state, lengths, step })
    }

    /// Returns false if too many cues wait already.
    pub(super) fn cue(&mut self, name: &str, time: Duration) -> bool {
        self.is_steered = true;
        let cue = self.plan.graph.cues.iter().position(|known| known == name);
        cue.is_none_or(|cue| self.sequencer.cue(cue, milliseconds(time)))
    }

    pub(super) fn set(&mut self, name: &str, value: &[f64]) {
        self.is_steered = true;
        self.state.set(name, value);
    }

    /// Goes on in the same clip, if the edited show still has it.
    pub(super) fn replan(&mut self, plan: Arc<Plan>, step: &Step) {
        // Machines that start later will work it out from the beginning, so this one does too.
        if step.epoch().is_some() && !self.is_steered {
            *self = Self::new(plan);
            return;
        }
        let now = milliseconds(step.time());
        let old = self.clip().clone();
        let visit = match plan.clip_named(&old.name) {
            Some(clip) => {
                self.state.redeclare(&old.state, &plan.clips[clip].state);
                self.state.parameters.retain(|known| !plan.clips[clip].has_set(&known.name));
                Visit { clip, ..self.sequencer.current() }
            }
            None => {
                self.state = State::new(&plan.clips[plan.start].state);
                Visit { clip: plan.start, entered: now, at: 0 }
            }
        };
        self.sequencer = Sequencer::new(plan.passages(), visit, now);
        self.plan = plan;
    }
}

pub(super) fn milliseconds(time: Duration) -> u64 {
    time.as_millis() as u64
}

impl World<'_> {
    /// The wall clock at the show's `time`. Long ago it stands still, so that loops repeat.
    fn calendar(&self, time: u64) -> DateTime {
        let now = self.step.time();
        let time = Duration::from_millis(time.max(milliseconds(now).saturating_sub(REPLAYED)));
        let wall = match self.step.epoch() {
            Some(epoch) => epoch.checked_add(time),
            None if self.step.is_offline() => {
                return crate::base::OFFLINE_DATE.saturating_add(SignedDuration::try_from(time).unwrap_or_default());
            }
            None => SystemTime::now().checked_sub(now.saturating_sub(time)),
        };
        TimeZone::system().to_datetime(wall.and_then(|wall| Timestamp::try_from(wall).ok()).unwrap_or_default())
    }
}

impl Conditions for World<'_> {
    fn holds(&mut self, link: usize, visit: Visit, time: u64) -> Option<bool> {
        let Some(condition) = &self.plan.links[link].condition else { return Some(true) };
        let clip = &self.plan.clips[visit.clip];
        let length = match clip.duration {
            None if condition.needs_length() => *self.lengths.get(&clip.recipe)?,
            length => length,
        };
        let calendar = &|| self.calendar(time);
        let state = &self.state.parameters;
        Some(condition.evaluate(&Facts { time: time - visit.entered + visit.at, length, calendar, state }) == Ok(true))
    }

    fn fired(&mut self, link: usize, entered: Visit) {
        let clip = &self.plan.clips[entered.clip];
        let state = self.state.bequeath(&clip.state, &self.plan.links[link].inherit, |name| clip.has_set(name));
        *self.left_state = std::mem::replace(self.state, state);
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.state
            .parameters
            .iter()
            .flat_map(|parameter| &parameter.value)
            .for_each(|value| value.to_bits().hash(&mut hasher));
        hasher.finish()
    }
}
