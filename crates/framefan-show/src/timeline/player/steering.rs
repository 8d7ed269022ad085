//! What moves a show other than its links: commands, its cue list and its schedules.

use super::Player;
use crate::{
    base::calendar,
    timeline::{
        cue_list::{Change, OnAir},
        osc::Datagram,
        playing::Playing,
        position::{Lengths, Position, milliseconds},
        state::State,
    },
};
use framefan::{CommandHandle, Navigation, Step};
use std::time::{Duration, SystemTime};

/// Of cues that follow each other at once, no more fire in one step.
const MOST_AT_ONCE: usize = 100;
/// In a cluster, other equipment is not told of a cue that is so many milliseconds old.
const STALE: u64 = 1000;
/// Seconds. A node that has missed more of its schedules takes its place from a snapshot.
const LONGEST_REPLAYED: f64 = 7.0 * 86_400.0;
const NO_CUE: &str = "the cue list has no such cue";

impl Player {
    /// Before the first step there is no picture to leave, so the show simply starts elsewhere.
    pub(super) fn take_navigation(&mut self, navigation: &Navigation, handle: CommandHandle) {
        let plan = self.position.plan.clone();
        let done = match navigation {
            Navigation::Go(name, _) if self.generation.is_none() => {
                plan.clip_named(name).ok_or("the show has no such clip").map(|clip| {
                    self.start_in(clip, &Step::new(0, Duration::ZERO, Duration::ZERO));
                    self.open_first_clip();
                })
            }
            Navigation::Standby(name) if self.navigations.is_empty() => {
                self.cue_list.stand_by(&plan, name).ok_or(NO_CUE)
            }
            Navigation::After(name) => self.cue_list.stand_after(&plan, name, milliseconds(self.time)).ok_or(NO_CUE),
            _ => return self.navigations.push((navigation.clone(), handle)),
        };
        done.map_or_else(|cause| handle.report_refused(cause), |()| handle.report_applied());
    }

    fn start_in(&mut self, clip: usize, step: &Step) {
        self.position.jump(&self.position.plan.way_to(clip).with_fade(Some(0)), milliseconds(step.time()), step);
        if step.is_replay() {
            return;
        }
        let first = Playing::new(self.position.clip().clone(), self.position.sequencer.current());
        std::mem::replace(&mut self.current, first).retire(&mut self.cache);
    }

    fn steer(&mut self, step: &mut Step) {
        for (navigation, handle) in std::mem::take(&mut self.navigations) {
            match self.carry_out(&navigation, &handle, step) {
                Ok(true) => handle.report_applied(),
                Ok(false) => {}
                Err(cause) => handle.report_refused(cause),
            }
            self.fire_cues(step);
        }
        self.fire_cues(step);
    }

    /// Returns false if another tells `handle`.
    fn carry_out(
        &mut self,
        navigation: &Navigation,
        handle: &CommandHandle,
        step: &mut Step,
    ) -> Result<bool, &'static str> {
        let (plan, now) = (self.position.plan.clone(), milliseconds(step.time()));
        let of_cluster = step.epoch().filter(|_| step.is_in_cluster()).map(|epoch| epoch + step.time());
        let wall = of_cluster.or((!step.is_offline()).then(SystemTime::now));
        match *navigation {
            Navigation::Go(ref name, fade) => {
                let link = plan
                    .way_to(plan.clip_named(name).ok_or("the show has no such clip")?)
                    .with_fade(fade.map(milliseconds));
                self.cue_list.stop_following();
                self.change(Change { time: now, link: Some(link), resets: false, state: Vec::new() }, step);
            }
            Navigation::Standby(ref name) => self.cue_list.stand_by(&plan, name).ok_or(NO_CUE)?,
            Navigation::Next(_) | Navigation::Previous(_) if plan.cues.is_empty() => {
                // What the clip plays has had it already, or gets its place from the next snapshot.
                self.saved_inner = None;
                if !step.is_repeat() {
                    self.current.navigate(navigation, step.time(), handle.clone());
                }
                return Ok(step.is_repeat());
            }
            Navigation::Next(_) | Navigation::Previous(_)
                if self.cue_list.is_double_press(matches!(navigation, Navigation::Next(_)), now, wall) =>
            {
                return Err("it came so soon after the last that it counts as the same press");
            }
            Navigation::Next(fade) => {
                self.cue_list.next(&plan, now, fade.map(milliseconds), handle.clone());
                return Ok(false);
            }
            Navigation::Previous(fade) => {
                let change = self.cue_list.previous(
                    &plan,
                    now,
                    fade.map(milliseconds),
                    self.position.sequencer.current().clip,
                )?;
                change.into_iter().for_each(|change| self.change(change, step));
            }
            _ => {
                let visit = self.position.sequencer.current();
                let source = self.current.source().filter(|_| self.current.clip.name == self.position.clip().name);
                let time =
                    step.time().saturating_sub(Duration::from_millis(visit.entered)) + Duration::from_millis(visit.at);
                let target = navigation.target(time, source.and_then(|nested| nested.info().rate), step.period());
                let sought = self.position.seek(target.ok_or("a show cannot do that")?);
                if self.current.is(self.position.clip(), visit) {
                    self.current.seek(sought);
                }
            }
        }
        Ok(true)
    }

    /// Follows schedules, links and cues up to the step's time. Returns false if that needs a length that is not known yet.
    pub(super) fn move_on(&mut self, step: &mut Step) -> bool {
        if !step.is_in_cluster() {
            self.follow_schedules(step);
            let has_arrived = self.follow_links(step);
            self.steer(step);
            return has_arrived;
        }
        // Each as of its own time, so that the outcome does not depend on when steps come.
        if let Some(time) = self.schedules_time(step) {
            step.nested(time, |step| self.follow_schedules(step));
        }
        for _ in 0..MOST_AT_ONCE {
            let next = self.cue_list.next_time(&self.position.plan, &on_air(&self.position, &self.cache.lengths));
            let Some(time) = next.filter(|&time| time < milliseconds(step.time())) else { break };
            let fire = |step: &mut Step| self.follow_links(step).then(|| self.fire_cues(step));
            if step.nested(Duration::from_millis(time), fire).is_none() {
                break;
            }
        }
        let has_arrived = self.follow_links(step);
        self.steer(step);
        let clip = self.position.clip();
        let knows_end = clip.duration.is_some() || self.cache.lengths.contains_key(&clip.recipe);
        has_arrived && (knows_end || !self.cue_list.waits_for_end(&self.position.plan))
    }

    /// The start of the second since which the same clips have been due, as far back as they have not been followed.
    fn schedules_time(&mut self, step: &Step) -> Option<Duration> {
        let from = std::mem::replace(&mut self.scheduled_to, step.time());
        let plan = Some(&self.position.plan).filter(|plan| !plan.scheduled.is_empty())?;
        let fraction = calendar(step, step.time(), Duration::ZERO).subsec_nanosecond().unsigned_abs();
        let second = step.time().saturating_sub(Duration::new(0, fraction));
        let before = |seconds| second.saturating_sub(Duration::from_secs(seconds));
        let due = |seconds| {
            let then = calendar(step, before(seconds), Duration::ZERO);
            Vec::from_iter(
                plan.scheduled
                    .iter()
                    .map(|&clip| plan.clips[clip].schedule.as_ref().is_some_and(|own| own.is_due(&then))),
            )
        };
        let (most, mut back) = (second.saturating_sub(from).as_secs_f64().ceil().min(LONGEST_REPLAYED) as u64, 0);
        let now = (most > 1).then(|| due(0));
        for stride in [60, 1] {
            while back + stride <= most && now.as_ref().is_some_and(|now| due(back + stride) == *now) {
                back += stride;
            }
        }
        Some(before(back))
    }

    fn fire_cues(&mut self, step: &mut Step) {
        for _ in 0..MOST_AT_ONCE {
            let (position, on_air) = (&self.position, on_air(&self.position, &self.cache.lengths));
            let Some(change) = self.cue_list.take_due(&position.plan, milliseconds(step.time()), &on_air) else {
                return;
            };
            let messages = self
                .cue_list
                .current
                .filter(|_| {
                    step.sends_messages() && (!step.is_in_cluster() || milliseconds(self.time) < change.time + STALE)
                })
                .iter()
                .flat_map(|&cue| &position.plan.cues[cue].osc)
                .map(Datagram::send)
                .collect::<Vec<_>>();
            messages.into_iter().filter_map(Result::err).for_each(|error| step.report_error(error));
            self.change(change, step);
        }
    }

    fn change(&mut self, Change { time, link, resets, state }: Change, step: &mut Step) {
        if let Some(link) = &link {
            let is_mixed = !step.is_replay() && (self.position.transition().is_some() || self.snapshot.is_some());
            let snapshot = is_mixed.then(|| self.view.snapshot(self.position.plan.canvas, step)).flatten();
            self.snapshot_sounds = if snapshot.is_some() { self.sounds_on_air() } else { Vec::new() };
            self.position.jump(link, time, step);
            self.snapshot = snapshot.map(|snapshot| (snapshot, self.position.sequencer.current().entered));
        }
        if resets {
            self.position.state = State::new(&self.position.clip().state);
        }
        self.position.state.assign(&state);
        if self.current.is(self.position.clip(), self.position.sequencer.current()) {
            self.current.apply(&self.position.state, |name| resets || state.iter().any(|given| given.name == name));
        }
        self.follow_links(step);
    }

    /// A clip takes over when it becomes due, and is left when it no longer is.
    fn follow_schedules(&mut self, step: &mut Step) {
        let plan = self.position.plan.clone();
        if plan.scheduled.is_empty() {
            return self.position.barred.clear();
        }
        let now = calendar(step, step.time(), Duration::ZERO);
        let second = now.timestamp().as_second();
        if self.due.as_ref().is_some_and(|(known, _)| *known == second) {
            return;
        }
        let is_due = |clip: &usize| plan.clips[*clip].schedule.as_ref().is_some_and(|schedule| schedule.is_due(&now));
        let (due, barred): (Vec<_>, _) = plan.scheduled.iter().copied().partition(is_due);
        self.position.barred = barred;
        let before = self.due.replace((second, due.iter().map(|&clip| plan.clips[clip].name.clone()).collect()));
        let was_due = |clip: usize| before.as_ref().is_some_and(|(_, names)| names.contains(&plan.clips[clip].name));

        let on_air = self.position.sequencer.current().clip;
        let has_ended = self.position.barred.contains(&on_air) && (before.is_none() || was_due(on_air));
        let begun =
            due.iter().copied().find(|&clip| !was_due(clip)).filter(|_| before.is_some() || !due.contains(&on_air));
        let unscheduled =
            || [plan.start].into_iter().chain(0..plan.written).find(|clip| !plan.scheduled.contains(clip));
        let otherwise = || due.first().copied().or_else(unscheduled).filter(|_| has_ended);
        match begun.or_else(otherwise).filter(|&clip| clip != on_air).inspect(|_| self.cue_list.stop_following()) {
            Some(clip) if before.is_none() && self.previous.is_none() => self.start_in(clip, step),
            Some(clip) => self.change(
                Change {
                    time: milliseconds(step.time()),
                    link: Some(plan.way_to(clip)),
                    resets: false,
                    state: Vec::new(),
                },
                step,
            ),
            None => {}
        }
    }
}

fn on_air<'a>(position: &'a Position, lengths: &Lengths) -> OnAir<'a> {
    let visit = position.sequencer.current();
    OnAir { clip: visit.clip, entered: visit.entered, state: &position.state.parameters, end: position.end(lengths) }
}
