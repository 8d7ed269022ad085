//! Which clip plays when.
//!
//! Times are whole milliseconds of the show. A link fires at the first one at which it holds, so
//! the outcome does not depend on the frame rate, or on when a machine joined.

use std::collections::{HashMap, VecDeque};

/// Conditions are looked at this often across a gap, or a thousand times in a longer stay.
const STRIDE: u64 = 50;
/// One call does no more work than this, and the next goes on from there.
const MOST_PROBES: u32 = 100_000;
const MOST_WAITING_CUES: usize = 64;
/// The last minute before now is always played out, never skipped as a repeat.
pub const REPLAYED: u64 = 60_000;

/// A way from some clips to another.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// `None` is every clip but the one that it leads to.
    pub from: Option<Vec<usize>>,
    /// The incoming clip.
    pub to: usize,
    /// The incoming clip's own time as it enters.
    pub at: u64,
    /// How long both clips run.
    pub fade: u64,
    /// How long after that no link fires.
    pub hold: u64,
    /// Without this cue it does not fire.
    pub cue: Option<usize>,
}

/// One stay in a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Visit {
    /// The clip.
    pub clip: usize,
    /// The show's time when it began.
    pub entered: u64,
    /// The clip's own time then.
    pub at: u64,
}

/// What links depend on.
pub trait Conditions {
    /// Whether `link` holds at the show's `time`, or `None` until that can be known.
    fn holds(&mut self, link: usize, visit: Visit, time: u64) -> Option<bool>;
    /// Tells that `link` has fired.
    fn fired(&mut self, link: usize, entered: Visit);
    /// Equal whenever the state that conditions read is equal.
    fn fingerprint(&self) -> u64;
    /// Tells that the oldest cue waits no longer, and whether a link takes it.
    fn cue_taken(&mut self, _is_fired: bool) {}
}

/// The timeline's state machine.
#[derive(Clone, Debug)]
pub struct Sequencer {
    links: Vec<Passage>,
    /// The links that leave the current clip, in order of precedence.
    exits: Vec<usize>,
    current: Visit,
    /// The link that led here, and from where.
    entry: Option<(usize, Visit)>,
    /// That link's, as it was when it fired.
    fade: u64,
    is_paused: bool,
    /// No link fires before this.
    free_at: u64,
    /// The first time that has not been looked at.
    unseen: u64,
    now: u64,
    cues: VecDeque<(usize, u64)>,
}

impl Passage {
    /// Whether it is a way out of `clip`.
    pub fn leaves(&self, clip: usize) -> bool {
        self.from.as_ref().map_or(self.to != clip, |from| from.contains(&clip))
    }
}

impl Sequencer {
    /// One that is in `visit` at the show's time `now`.
    pub fn new(links: Vec<Passage>, visit: Visit, now: u64) -> Self {
        let exits = exits(&links, visit.clip);
        let unseen = now.max(visit.entered + 1);
        Self {
            links,
            exits,
            current: visit,
            entry: None,
            fade: 0,
            is_paused: false,
            free_at: now,
            unseen,
            now,
            cues: VecDeque::new(),
        }
    }

    /// The clip that plays, or comes in.
    pub fn current(&self) -> Visit {
        self.current
    }

    /// The links that may fire next.
    pub fn exits(&self) -> &[usize] {
        &self.exits
    }

    /// The link that is being crossed, and the clip that goes out, by their numbers when it fired.
    pub fn transition(&self) -> Option<(usize, Visit)> {
        self.entry.filter(|_| self.now < self.current.entered + self.fade)
    }

    /// Queues a cue that was fired at `time`. It returns false if too many wait already.
    pub fn cue(&mut self, cue: usize, time: u64) -> bool {
        let has_room = self.cues.len() < MOST_WAITING_CUES;
        self.cues.extend(has_room.then_some((cue, time)));
        has_room
    }

    /// Crosses a way that is none of its links, even during a transition. It gives the visit that begins.
    pub fn jump(&mut self, passage: &Passage, time: u64) -> Visit {
        self.now = self.now.max(time);
        self.cross(usize::MAX, passage.clone(), time.max(self.current.entered));
        self.current
    }

    /// Puts the current clip at its own time `at`, and ends a transition.
    pub fn seek(&mut self, at: u64) {
        self.jump(&Passage { to: self.current.clip, at, ..Passage::default() }, self.now);
    }

    /// When the hold after a transition ends, if it has yet to.
    pub fn hold(&self) -> Option<u64> {
        Some(self.free_at).filter(|&end| end > self.now)
    }

    /// Lets no link fire before `end`.
    pub fn hold_until(&mut self, end: u64) {
        self.free_at = self.free_at.max(end);
    }

    /// Drops the cues that wait.
    pub fn cancel_cues(&mut self) {
        self.cues.clear();
    }

    /// While the time stands still, a cue that would begin a transition waits.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// Takes other links, among which the current clip has the number `clip`. A transition and its hold
    /// go on. `renumber` is asked about each waiting cue in turn, and those that it has no number for are dropped.
    pub fn relink(&mut self, links: Vec<Passage>, clip: usize, mut renumber: impl FnMut(usize) -> Option<usize>) {
        self.current.clip = clip;
        self.exits = exits(&links, clip);
        self.links = links;
        self.cues.retain_mut(|(cue, _)| renumber(*cue).map(|new| *cue = new).is_some());
    }

    /// Fires every link that is due by `now`, and returns whether it got that far. Time never
    /// goes back.
    pub fn advance(&mut self, now: u64, conditions: &mut impl Conditions) -> bool {
        self.now = self.now.max(now);
        let mut seen = HashMap::new();
        for _ in 0..MOST_PROBES {
            let from = self.unseen.max(self.free_at);
            let cue = self.cues.front().map(|&(cue, time)| (cue, time.max(self.free_at).max(self.unseen - 1)));
            let cue = cue.filter(|&(_, time)| time <= self.now);
            let stride = STRIDE.max((from - self.current.entered) / 1000);
            let until = (from + stride).min(cue.map_or(self.now, |(_, time)| time.saturating_sub(1)));
            let (link, time) = if from <= until {
                match self.first_between(from, until, conditions) {
                    None => return false,
                    Some(Some(found)) => found,
                    Some(None) => {
                        self.unseen = until + 1;
                        continue;
                    }
                }
            } else if let Some((cue, time)) = cue {
                let link = self.first_at(time, Some(cue), conditions).flatten();
                if self.is_paused && link.is_some_and(|link| self.links[link].fade > 0) {
                    return true;
                }
                // A cue that lost to an earlier link in the file is kept for the next clip.
                if link.is_none_or(|link| self.links[link].cue.is_some()) {
                    self.cues.pop_front();
                    conditions.cue_taken(link.is_some());
                }
                let Some(link) = link else { continue };
                (link, time)
            } else {
                return true;
            };
            self.fire(link, time, conditions);
            if self.cues.is_empty()
                && let Some(earlier) = seen.insert((link, conditions.fingerprint()), time)
            {
                self.skip_rounds(time - earlier, &mut seen);
            }
        }
        false
    }

    /// A late starter need not play out every round of a loop.
    fn skip_rounds(&mut self, round: u64, seen: &mut HashMap<(usize, u64), u64>) {
        let behind = self.now.saturating_sub(self.current.entered + REPLAYED);
        let skipped = behind.checked_div(round).unwrap_or(0) * round;
        if skipped > 0 {
            let left = self.entry.iter_mut().map(|(_, left)| &mut left.entered);
            left.chain([&mut self.current.entered, &mut self.free_at, &mut self.unseen])
                .for_each(|time| *time += skipped);
            seen.clear();
        }
    }

    fn first_between(
        &self,
        mut from: u64,
        mut until: u64,
        conditions: &mut impl Conditions,
    ) -> Option<Option<(usize, u64)>> {
        if from == self.free_at.max(self.current.entered + 1)
            && let Some(link) = self.first_at(from, None, conditions)?
        {
            return Some(Some((link, from)));
        }
        let Some(mut link) = self.first_at(until, None, conditions)? else { return Some(None) };
        while from < until {
            let middle = from.midpoint(until);
            match self.first_at(middle, None, conditions)? {
                Some(earlier) => {
                    link = earlier;
                    until = middle;
                }
                None => from = middle + 1,
            }
        }
        Some(Some((link, until)))
    }

    /// An operator's cue does not wait for a condition that cannot be known yet.
    fn first_at(&self, time: u64, cue: Option<usize>, conditions: &mut impl Conditions) -> Option<Option<usize>> {
        for &link in &self.exits {
            let is_open = self.links[link].cue.map_or(time > self.current.entered, |own| Some(own) == cue);
            if is_open && conditions.holds(link, self.current, time).or((!self.cues.is_empty()).then_some(false))? {
                return Some(Some(link));
            }
        }
        Some(None)
    }

    fn fire(&mut self, link: usize, time: u64, conditions: &mut impl Conditions) {
        self.cross(link, Passage { from: None, ..self.links[link] }, time);
        conditions.fired(link, self.current);
    }

    fn cross(&mut self, link: usize, Passage { to, at, fade, hold, .. }: Passage, time: u64) {
        let left = std::mem::replace(&mut self.current, Visit { clip: to, entered: time, at });
        self.entry = Some((link, left));
        self.fade = fade;
        self.free_at = time + fade + hold;
        self.unseen = time + 1;
        self.exits = exits(&self.links, to);
    }
}

fn exits(links: &[Passage], clip: usize) -> Vec<usize> {
    (0..links.len()).filter(|&link| links[link].leaves(clip)).collect()
}
