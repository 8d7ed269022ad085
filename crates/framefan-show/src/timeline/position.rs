//! Where a show stands: its sequencer, with the state and the facts that conditions read.

mod saved;

pub(super) use saved::SavedPosition;

use super::{
    carried::Carried,
    condition::Facts,
    edit,
    plan::{ClipPlan, LinkPlan, Plan},
    recipe::Recipe,
    state::State,
};
use crate::{base::calendar, media::PLAY};
use framefan::{CommandHandle, Parameter, Step};
use framefan_time::{Conditions, REPLAYED, Sequencer, Visit};
use jiff::civil::DateTime;
use std::{
    collections::{HashMap, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

/// In milliseconds, of the sources that have been loaded. `None` is endless.
pub(super) type Lengths = HashMap<Recipe, Option<u64>>;

pub(super) struct Position {
    pub plan: Arc<Plan>,
    pub sequencer: Sequencer,
    pub state: State,
    /// The outgoing clip's.
    pub left_state: State,
    /// Of the current clip, and of the one before.
    pub carried: [Carried; 2],
    /// By their names, what had been set in the clips that keep that.
    kept: HashMap<String, Vec<Parameter>>,
    /// The scheduled clips that are not due.
    pub barred: Vec<usize>,
    /// Whether a cue or a parameter has made it depend on more than time.
    is_steered: bool,
    /// The latest link that fired and the clip that it left, as they were then.
    crossing: Option<(Arc<LinkPlan>, Arc<ClipPlan>)>,
    /// The sequencer's cues, by name.
    pub waiting: VecDeque<(String, CommandHandle)>,
    /// The show as it is written, while `plan` also has a clip that was removed on air.
    written: Option<Arc<Plan>>,
}

struct World<'a> {
    plan: &'a Plan,
    state: &'a mut State,
    left_state: &'a mut State,
    carried: &'a mut [Carried; 2],
    kept: &'a mut HashMap<String, Vec<Parameter>>,
    barred: &'a [usize],
    lengths: &'a Lengths,
    /// The one that the sequencer has last asked about.
    visit: Visit,
    crossing: &'a mut Option<(Arc<LinkPlan>, Arc<ClipPlan>)>,
    waiting: &'a mut VecDeque<(String, CommandHandle)>,
    step: &'a Step,
}

impl Position {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        let sequencer = Sequencer::new(plan.passages(), Visit { clip: plan.start, ..Visit::default() }, 0);
        let state = State::new(&plan.clips[plan.start].state);
        Self {
            plan,
            sequencer,
            state,
            left_state: State::default(),
            carried: Default::default(),
            kept: HashMap::new(),
            barred: Vec::new(),
            is_steered: false,
            crossing: None,
            waiting: VecDeque::new(),
            written: None,
        }
    }

    pub(super) fn clip(&self) -> &Arc<ClipPlan> {
        &self.plan.clips[self.sequencer.current().clip]
    }

    /// The link that is being crossed, and the clip that goes out with its visit.
    pub(super) fn transition(&self) -> Option<(&LinkPlan, &Arc<ClipPlan>, Visit)> {
        let ((link, clip), (_, visit)) = self.crossing.as_ref().zip(self.sequencer.transition())?;
        Some((link, clip, visit))
    }

    pub(super) fn is_removed(&self) -> bool {
        self.written.is_some()
    }

    /// Returns false if it has to wait for the current clip's length.
    pub(super) fn advance(&mut self, step: &Step, lengths: &Lengths) -> bool {
        let is_paused = step.playhead().rate() == 0.0;
        let (sequencer, mut world) = self.split(step, lengths);
        sequencer.set_paused(is_paused);
        let has_arrived = sequencer.advance(milliseconds(step.time()), &mut world);
        let why = if is_paused { "the show is paused" } else { "a transition, or the hold after it, has yet to end" };
        self.waiting.iter().for_each(|(_, handle)| handle.report_waiting(why));
        let clip = self.sequencer.current().clip;
        if let Some(written) = self.written.take_if(|written| clip < written.clips.len()) {
            self.relink(written, clip);
        }
        has_arrived
    }

    fn split<'a>(&'a mut self, step: &'a Step, lengths: &'a Lengths) -> (&'a mut Sequencer, World<'a>) {
        let Self { plan, sequencer, state, left_state, carried, kept, barred, crossing, waiting, .. } = self;
        let visit = sequencer.current();
        (sequencer, World { plan, state, left_state, carried, kept, barred, lengths, step, visit, crossing, waiting })
    }

    /// Crosses a link that is none of the file's, at the show's `time`.
    pub(super) fn jump(&mut self, link: &Arc<LinkPlan>, time: u64, step: &Step) {
        self.is_steered = true;
        let lengths = Lengths::new();
        let (sequencer, mut world) = self.split(step, &lengths);
        world.enter(link, sequencer.jump(&link.passage, time));
    }

    /// Puts the clip at its own time `at`.
    pub(super) fn seek(&mut self, at: Duration) -> Visit {
        self.is_steered = true;
        self.carried = Default::default();
        self.sequencer.seek(milliseconds(at));
        self.sequencer.current()
    }

    /// The show's time at which the clip ends, if that is known.
    pub(super) fn end(&self, lengths: &Lengths) -> Option<u64> {
        let (clip, visit) = (self.clip(), self.sequencer.current());
        Some(visit.entered + clip.duration.or_else(|| *lengths.get(&clip.recipe)?)?.saturating_sub(visit.at))
    }

    pub(super) fn cue(&mut self, name: &str, time: Duration, handle: CommandHandle) {
        self.is_steered = true;
        match self.plan.graph.cues.iter().position(|known| known == name) {
            None => handle.report_refused("the show has no such cue"),
            Some(cue) if self.sequencer.cue(cue, milliseconds(time)) => {
                self.waiting.push_back((name.to_owned(), handle))
            }
            Some(_) => handle.report_refused(&format!("{} cues are waiting already", self.waiting.len())),
        }
    }

    pub(super) fn cancel_cues(&mut self) {
        self.sequencer.cancel_cues();
        self.waiting.drain(..).for_each(|(_, handle)| handle.report_refused("it was cancelled"));
    }

    pub(super) fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) -> Option<&Parameter> {
        self.is_steered = true;
        self.state.set(name, value, text)
    }

    /// Takes an edited show. The clip on air, its transition, its state and the waiting cues go on.
    pub(super) fn replan(&mut self, plan: Arc<Plan>, step: &Step) {
        // Machines that start later will work it out from the beginning, so this one does too.
        if step.epoch().is_some() && !self.is_steered && plan.fingerprint != self.plan.fingerprint {
            *self = Self::new(plan);
            return;
        }
        let on_air = self.sequencer.current().clip;
        self.written = None;
        match edit::find_again(&self.plan, on_air, &plan) {
            Some(clip) => {
                self.state.redeclare(&self.plan.clips[on_air].state, &plan.clips[clip].state);
                let [before, after] = [&self.plan.clips[on_air], &plan.clips[clip]];
                self.state.parameters.retain(|known| before.recipe == after.recipe || !after.has_set(&known.name));
                self.relink(plan, clip);
            }
            None if edit::is_another_show(&self.plan, &plan) => {
                self.waiting.iter().for_each(|(_, handle)| handle.report_refused("an edit has replaced the show"));
                let now = milliseconds(step.time());
                let sequencer = Sequencer::new(plan.passages(), Visit { clip: plan.start, entered: now, at: 0 }, now);
                *self = Self { sequencer, is_steered: self.is_steered, ..Self::new(plan) };
            }
            None => {
                self.relink(Arc::new(edit::with_removed(&self.plan, on_air, &plan)), plan.clips.len());
                self.written = Some(plan);
            }
        }
    }

    fn relink(&mut self, plan: Arc<Plan>, clip: usize) {
        let number = |name: &String| plan.graph.cues.iter().position(|known| known == name);
        self.sequencer.relink(plan.passages(), clip, |cue| number(&self.plan.graph.cues[cue]));
        let is_gone = |(name, _): &&(String, CommandHandle)| number(name).is_none();
        self.waiting.iter().filter(is_gone).for_each(|(_, handle)| handle.report_refused("an edit has removed it"));
        self.waiting.retain(|waiting| !is_gone(&waiting));
        self.barred =
            self.barred.iter().filter_map(|&clip| plan.clip_named(&self.plan.clips.get(clip)?.name)).collect();
        self.plan = plan;
    }
}

pub(super) fn milliseconds(time: Duration) -> u64 {
    time.as_millis() as u64
}

impl World<'_> {
    fn enter(&mut self, link: &Arc<LinkPlan>, entered: Visit) {
        let clip = &self.plan.clips[entered.clip];
        let leaving = &self.plan.clips[self.visit.clip];
        if leaving.keeps {
            self.kept
                .insert(leaving.name.clone(), self.state.parameters.iter().filter(|own| own.is_set).cloned().collect());
        }
        let is_own = |name: &str| clip.owns(name) || name.starts_with(PLAY);
        let mut state = self.state.bequeath(&clip.state, &link.inherit, |name| clip.has_set(name), is_own);
        self.kept.get(&clip.name).filter(|_| clip.keeps).inspect(|kept| state.assign(kept));
        *self.left_state = std::mem::replace(self.state, state);
        let left = std::mem::replace(&mut self.visit, entered);
        let keys = clip
            .shared
            .iter()
            .copied()
            .filter(|key| entered.at == 0 && self.plan.clips[left.clip].shared.contains(key));
        self.carried[1] = self.carried[0].pass_on(keys, left, entered.entered);
        self.carried.swap(0, 1);
        *self.crossing = Some((link.clone(), self.plan.clips[left.clip].clone()));
    }

    /// The wall clock at the show's `time`. Long ago it stands still, so that loops repeat.
    fn calendar(&self, time: u64) -> DateTime {
        let now = self.step.time();
        let time = Duration::from_millis(time.max(milliseconds(now).saturating_sub(REPLAYED)));
        calendar(self.step, time, now.saturating_sub(time)).datetime()
    }
}

impl Conditions for World<'_> {
    fn holds(&mut self, link: usize, visit: Visit, time: u64) -> Option<bool> {
        self.visit = visit;
        if self.barred.contains(&self.plan.links[link].passage.to) {
            return Some(false);
        }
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
        self.enter(&self.plan.links[link], entered);
    }

    fn cue_taken(&mut self, is_fired: bool) {
        let Some((name, handle)) = self.waiting.pop_front() else { return };
        if is_fired {
            return handle.report_applied();
        }
        let Plan { links, clips, graph, .. } = self.plan;
        let has_link = links.iter().any(|link| {
            link.passage.leaves(self.visit.clip) && link.passage.cue.is_some_and(|cue| graph.cues[cue] == name)
        });
        let why = if has_link { "its link's condition does not hold in" } else { "no link with it leaves" };
        handle.report_refused(&format!("{why} clip '{}'", clips[self.visit.clip].name));
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.state
            .parameters
            .iter()
            .flat_map(|parameter| &parameter.value)
            .for_each(|value| value.to_bits().hash(&mut hasher));
        self.state.parameters.iter().for_each(|parameter| parameter.text.hash(&mut hasher));
        self.carried[0].hash_into(&mut hasher);
        hasher.finish()
    }
}
