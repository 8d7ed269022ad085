//! Where a show stands in its cue list. It decides, and the player carries out.

use super::{
    plan::{CuePlan, Follow, LinkPlan, Plan},
    state::{self, SavedValues},
};
use framefan::{CommandHandle, Parameter};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, SystemTime},
};

/// A second press within this time is the same one.
const DOUBLE_PRESS: Duration = Duration::from_millis(300);

/// A snapshot has how so many cues before the current one were left.
const MOST_SAVED: usize = 32;

/// Cues go by their places in the list, and times are the show's milliseconds.
#[derive(Default)]
pub(super) struct CueList {
    pub current: Option<usize>,
    pub standby: usize,
    /// The cue that waits, until when, and the fade that its command gave.
    pub waiting: Option<(usize, u64, Option<u64>, CommandHandle)>,
    /// When the current cue began, if the next is to follow by itself.
    followed_from: Option<u64>,
    /// The clip whose end that waits for.
    followed_clip: Option<String>,
    /// By each cue, and by none for the time before the first: the clip and what had been set as it was left.
    left: HashMap<Option<usize>, (String, Vec<Parameter>)>,
    /// Whether it was `next`, and when.
    pressed: Option<(bool, u64, SystemTime)>,
}

/// A cue list as a cluster's snapshot has it.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedCues {
    current: Option<usize>,
    standby: usize,
    waiting: Option<(usize, u64, Option<u64>)>,
    followed_from: Option<u64>,
    followed_clip: Option<String>,
    /// By the cues' numbers from 1.
    left: BTreeMap<usize, (String, SavedValues)>,
    pressed: Option<(bool, u64, SystemTime)>,
}

/// A change of clip, of state, or of both.
pub(super) struct Change {
    pub time: u64,
    pub link: Option<Arc<LinkPlan>>,
    /// Whether all state is first put back to what the file declares.
    pub resets: bool,
    pub state: Vec<Parameter>,
}

/// What is on air.
pub(super) struct OnAir<'a> {
    pub clip: usize,
    pub entered: u64,
    pub state: &'a [Parameter],
    /// The show's time at which the clip ends, if that is known.
    pub end: Option<u64>,
}

impl CueList {
    /// In a pause only the wall clock tells two presses apart.
    pub(super) fn is_double_press(&mut self, is_next: bool, now: u64, wall: Option<SystemTime>) -> bool {
        let is_near = |&(was_next, then, at): &(bool, u64, SystemTime)| {
            let by_show = Duration::from_millis(now.saturating_sub(then));
            was_next == is_next
                && wall.map_or(by_show, |wall| wall.duration_since(at).unwrap_or(Duration::MAX)) < DOUBLE_PRESS
        };
        let is_double = self.pressed.as_ref().is_some_and(is_near);
        self.pressed =
            self.pressed.filter(|_| is_double).or(Some((is_next, now, wall.unwrap_or_else(SystemTime::now))));
        is_double
    }

    /// Sets the standby cue going. One that waits already begins at once instead.
    pub(super) fn next(&mut self, plan: &Plan, now: u64, fade: Option<u64>, handle: CommandHandle) {
        if let Some((_, at, ..)) = &mut self.waiting {
            *at = now;
            return handle.report_applied();
        }
        let Some(cue) = plan.cues.get(self.standby) else { return handle.report_refused("the cue list is at its end") };
        if cue.wait > 0 {
            handle.report_waiting(&format!("cue '{}' has a wait before it", cue.name));
        }
        self.waiting = Some((self.standby, now + cue.wait, fade, handle));
        self.standby += 1;
        self.followed_from = None;
    }

    /// When the next cue follows by itself, if it does and that is known.
    fn follows_at(&mut self, plan: &Plan, on_air: &OnAir<'_>) -> Option<u64> {
        let (began, clip) = (self.followed_from?, &plan.clips[on_air.clip].name);
        match plan.cues[self.current?].follow? {
            Follow::After(span) => Some(began + span),
            // A link has left it.
            Follow::End if *self.followed_clip.get_or_insert_with(|| clip.clone()) != *clip => {
                Some(on_air.entered.max(began))
            }
            Follow::End => Some(on_air.end?.max(began)),
        }
    }

    /// When it next does something by itself.
    pub(super) fn next_time(&mut self, plan: &Plan, on_air: &OnAir<'_>) -> Option<u64> {
        self.follows_at(plan, on_air).into_iter().chain(self.waiting.as_ref().map(|&(_, time, ..)| time)).min()
    }

    pub(super) fn waits_for_end(&self, plan: &Plan) -> bool {
        self.followed_from.and(self.current).is_some_and(|cue| matches!(plan.cues[cue].follow, Some(Follow::End)))
    }

    /// The next that is due by `now`.
    pub(super) fn take_due(&mut self, plan: &Plan, now: u64, on_air: &OnAir<'_>) -> Option<Change> {
        let clip = &plan.clips[on_air.clip].name;
        if let Some(time) = self.follows_at(plan, on_air).filter(|&time| time <= now) {
            self.followed_from = None;
            // It fires the cue after it, whichever the operator has put on standby.
            let after = self.current.map_or(0, |cue| cue + 1);
            let chosen = Some(std::mem::replace(&mut self.standby, after)).filter(|&chosen| chosen != after);
            self.next(plan, time, None, CommandHandle::default());
            self.standby = chosen.unwrap_or(self.standby);
        }
        let (index, time, fade, handle) = self.waiting.take_if(|(_, time, ..)| *time <= now)?;
        handle.report_applied();
        let set = on_air.state.iter().filter(|parameter| parameter.is_set).cloned().collect();
        self.left.insert(self.current, (clip.clone(), set));
        self.current = Some(index);
        (self.followed_from, self.followed_clip) = (Some(time), None);
        let CuePlan { link, state, .. } = &plan.cues[index];
        Some(Change { time, link: link.as_ref().map(|link| link.with_fade(fade)), resets: false, state: state.clone() })
    }

    /// Back to how the cue before was left, or else to how it begins. A cue that waits is only called off.
    pub(super) fn previous(
        &mut self,
        plan: &Plan,
        now: u64,
        fade: Option<u64>,
        on_air: usize,
    ) -> Result<Option<Change>, &'static str> {
        if self.waiting.is_some() {
            self.cancel();
            return Ok(None);
        }
        self.standby = self.current.ok_or("no cue has fired yet")?;
        self.current = self.standby.checked_sub(1);
        self.followed_from = None;
        let so_far = &plan.cues[..self.standby];
        let link = so_far.iter().rev().find_map(|cue| cue.link.clone()).unwrap_or_else(|| plan.way_to(plan.start));
        let left = self.left.get(&self.current).and_then(|(clip, state)| Some((plan.clip_named(clip)?, state.clone())));
        let (clip, state) =
            left.unwrap_or_else(|| (link.passage.to, so_far.iter().flat_map(|cue| cue.state.clone()).collect()));
        let link = if clip == link.passage.to { link } else { plan.way_to(clip) };
        Ok(Some(Change { time: now, link: (clip != on_air).then(|| link.with_fade(fade)), resets: true, state }))
    }

    /// Calls off the cue that waits, which stands by again, and an automatic follow.
    pub(super) fn cancel(&mut self) {
        self.followed_from = None;
        if let Some((cue, .., handle)) = self.waiting.take() {
            self.standby = cue;
            handle.report_refused("it was cancelled");
        }
    }

    pub(super) fn stand_by(&mut self, plan: &Plan, name: &str) -> Option<()> {
        let named = |is_same: fn(&str, &str) -> bool| plan.cues.iter().position(|cue| is_same(&cue.name, name));
        self.standby = named(|a, b| a == b).or_else(|| named(|a, b| a.to_lowercase() == b.to_lowercase()))?;
        self.pressed = None;
        Some(())
    }

    /// As if that cue had begun at `now`.
    pub(super) fn stand_after(&mut self, plan: &Plan, name: &str, now: u64) -> Option<()> {
        self.stand_by(plan, name)?;
        (self.current, self.standby) = (Some(self.standby), self.standby + 1);
        (self.followed_from, self.followed_clip) = (Some(now), None);
        Some(())
    }

    /// For when something else than the list or a link has changed the clip.
    pub(super) fn stop_following(&mut self) {
        self.followed_from = None;
    }

    pub(super) fn save(&self) -> SavedCues {
        let number = |cue: Option<usize>| cue.map_or(0, |cue| cue + 1);
        let near = self.left.iter().filter(|(cue, _)| number(**cue).abs_diff(number(self.current)) <= MOST_SAVED);
        SavedCues {
            current: self.current,
            standby: self.standby,
            waiting: self.waiting.as_ref().map(|&(cue, time, fade, _)| (cue, time, fade)),
            followed_from: self.followed_from,
            followed_clip: self.followed_clip.clone(),
            left: near
                .map(|(&cue, (clip, values))| (number(cue), (clip.clone(), state::save(values.iter()))))
                .collect(),
            pressed: self.pressed,
        }
    }

    /// `None` if it has cues that the show has not.
    pub(super) fn restored(plan: &Plan, saved: SavedCues) -> Option<Self> {
        let SavedCues { current, standby, waiting, followed_from, followed_clip, left, pressed } = saved;
        let is_whole = current.into_iter().chain(waiting.map(|(cue, ..)| cue)).all(|cue| cue < plan.cues.len());
        let left =
            left.into_iter().map(|(number, (clip, values))| (number.checked_sub(1), (clip, state::restored(values))));
        let waiting = waiting.map(|(cue, time, fade)| (cue, time, fade, CommandHandle::default()));
        is_whole.then(|| Self {
            current,
            standby,
            waiting,
            followed_from,
            followed_clip,
            left: left.collect(),
            pressed,
        })
    }

    /// Finds its cues again after an edit.
    pub(super) fn renumber(&mut self, old: &Plan, new: &Plan) {
        let places: HashMap<_, _> = new.cues.iter().map(|cue| &cue.name).zip(0..).collect();
        let find = |cue: usize| places.get(&old.cues.get(cue)?.name).copied();
        let was_in_turn =
            self.standby == self.waiting.as_ref().map(|(cue, ..)| *cue).or(self.current).map_or(0, |cue| cue + 1);
        self.followed_from.take_if(|_| self.current.and_then(find).is_none());
        self.current = self.current.and_then(|current| (0..=current).rev().find_map(find));
        self.left = self
            .left
            .drain()
            .filter_map(|(cue, left)| Some((cue.map_or(Some(None), |cue| find(cue).map(Some))?, left)))
            .collect();
        if let Some((.., handle)) = self.waiting.take_if(|(cue, ..)| find(*cue).map(|new| *cue = new).is_none()) {
            handle.report_refused("an edit has removed it");
        }
        let in_turn = self.waiting.as_ref().map(|(cue, ..)| *cue).or(self.current).map_or(0, |cue| cue + 1);
        self.standby = find(self.standby).filter(|_| !was_in_turn).unwrap_or(in_turn);
    }
}
