//! The queue between a thread that gets frames and the source that shows them.

use super::{Step, Timing, VideoFrame};
use crate::core::{Error, ErrorKind, Rate, Waker, clock};
use framefan_time::Follower;
use parking_lot::{Condvar, Mutex};
use std::{collections::VecDeque, time::Duration};

/// The oldest frames past this many are dropped. Following 240 Hz at 60 Hz needs them all.
const QUEUE_FRAMES: usize = 8;
/// A longer delay gets room for frames at this rate.
const FASTEST_HZ: f64 = 240.0;
/// A frame that is this much later or earlier than the one before it is on a new clock.
const CLOCK_JUMP: f64 = 3.0;
/// What a delay may grow to where nobody watches.
const RECORDED_DELAY: Duration = Duration::from_millis(250);

pub(crate) struct Arrival {
    pub frame: VideoFrame,
    /// A gap in the numbers counts as skips.
    pub number: u64,
    pub arrived_at: Duration,
    /// When another process wrote it.
    pub written_at: Option<Duration>,
    /// Its time says nothing of those to come, as with a still picture that a sender has kept.
    pub is_first: bool,
}

#[derive(Default)]
pub(crate) struct LiveQueue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    frames: VecDeque<Arrival>,
    /// Why no frames come, until the next one does.
    trouble: Option<Error>,
    waker: Option<Waker>,
    /// The most that a frame is held back. Without one, jitter is covered up to a refresh.
    max_delay: Option<Duration>,
    is_only_recorded: bool,
    follower: Follower,
    /// How many of the waiting frames the follower has yet to learn from.
    unobserved: usize,
    /// The latest frame's arrival less its time, in seconds.
    lateness: Option<f64>,
    /// The number of the frame on screen.
    shown: Option<u64>,
}

impl LiveQueue {
    pub(crate) fn set_max_delay(&self, max_delay: Duration) {
        self.state.lock().max_delay = Some(max_delay);
    }

    /// It never waits.
    pub(crate) fn push(&self, arrival: Arrival) {
        let mut state = self.state.lock();
        let room = match arrival.frame.time {
            Some(_) => QUEUE_FRAMES + (state.most_delay().unwrap_or_default().as_secs_f64() * FASTEST_HZ) as usize,
            None => 1,
        };
        // While a show is paused, those that its next tick would pass over only take up memory.
        let is_overdue = |frame: &Arrival| {
            state.waker.is_some()
                && state.most_delay().is_some_and(|most| arrival.arrived_at >= frame.arrived_at + most)
        };
        let excess =
            (state.frames.len() + 1).saturating_sub(room).max(state.frames.iter().rposition(is_overdue).unwrap_or(0));
        let dropped: Vec<_> = state.frames.drain(..excess).collect();
        state.frames.push_back(arrival);
        state.unobserved = (state.unobserved + 1).min(state.frames.len());
        let has_returned = state.trouble.take().is_some();
        // A source with a delay of its own is asked on ticks.
        let waker = state.waker.clone().filter(|_| has_returned || state.max_delay.is_none());
        // Freeing a large frame takes a while, and the render thread may want the lock.
        drop(state);
        drop(dropped);
        waker.inspect(|waker| waker.wake());
        self.changed.notify_all();
    }

    pub(crate) fn report(&self, trouble: Error) {
        self.state.lock().trouble = Some(trouble);
        self.changed.notify_all();
    }

    pub(crate) fn trouble(&self) -> Option<Error> {
        self.state.lock().trouble.clone()
    }

    pub(crate) fn clear(&self) {
        let mut state = self.state.lock();
        state.frames.clear();
        state.unobserved = 0;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.state.lock().frames.is_empty()
    }

    /// The oldest frame. It waits `patience` for one, unless the trouble is more than a lost signal.
    pub(crate) fn take_oldest(&self, patience: Duration) -> Option<VideoFrame> {
        let is_awaited = |state: &mut State| {
            state.frames.is_empty()
                && state.trouble.as_ref().is_none_or(|trouble| trouble.kind() == ErrorKind::NoSignal)
        };
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, is_awaited, patience);
        state.unobserved = state.unobserved.min(state.frames.len().saturating_sub(1));
        state.frames.pop_front().map(|arrival| arrival.frame)
    }

    /// The frame for a live step, if one is due. It tells the step of skips, latency and when to present.
    pub(crate) fn take_due(&self, step: &mut Step, timing: Timing) -> Option<VideoFrame> {
        let state = &mut *self.state.lock();
        let now = clock::now();
        state.waker.clone_from(&step.live.waker);
        state.is_only_recorded = step.live.is_only_recorded;
        let at_once = step.live.at_once;
        let refresh = if at_once { step.period.min(Rate::DEFAULT.period()) } else { step.period };
        state.observe(refresh);
        // By the clock, a frame that is due right on a tick would go by turns to that one and the next.
        let begun = step.live.tick.map(|(present_at, nominal)| present_at.saturating_sub(nominal).min(now));
        let due = match timing {
            Timing::Latest => state.frames.len(),
            Timing::Cadence if at_once => state.frames.len().saturating_sub(1).max(1).min(state.frames.len()),
            Timing::Cadence => state.due(step.live.latched_at.or(begun).unwrap_or(now), step.period),
        };
        let Arrival { frame, number, written_at, is_first, .. } = state.frames.drain(..due).next_back()?;
        let before = state.shown.replace(number);
        if !is_first {
            step.live.written_at = written_at.or(step.live.written_at);
            if let Some(time) = frame.time.filter(|_| at_once && timing == Timing::Cadence) {
                step.live.present_at = Some(state.follower.release_time(time).min(now + refresh));
            }
            step.report_skipped(before.map_or(0, |shown| number.saturating_sub(shown).saturating_sub(1).min(1 << 20)));
        }
        if at_once && !state.frames.is_empty() {
            state.waker.iter().for_each(Waker::wake);
        }
        Some(frame)
    }
}

impl State {
    fn most_delay(&self) -> Option<Duration> {
        self.max_delay.map(|most| if self.is_only_recorded { most.max(RECORDED_DELAY) } else { most })
    }

    fn observe(&mut self, refresh: Duration) {
        let jitter = self.most_delay().unwrap_or(refresh);
        // Each change of the delay costs a frame.
        let reserve =
            if self.is_only_recorded && self.max_delay.is_some() { RECORDED_DELAY / 3 } else { Duration::ZERO };
        for arrival in self.frames.range(self.frames.len() - std::mem::take(&mut self.unobserved)..) {
            let lateness = arrival.frame.time.map(|time| arrival.arrived_at.as_secs_f64() - time.as_secs_f64());
            let before = std::mem::replace(&mut self.lateness, lateness);
            if arrival.is_first || before.zip(lateness).is_none_or(|(before, now)| (now - before).abs() > CLOCK_JUMP) {
                self.follower = Follower::default();
            }
            if let Some(time) = arrival.frame.time.filter(|_| !arrival.is_first) {
                self.follower.observe_with_reserve(time, arrival.arrived_at, jitter, reserve);
            }
        }
    }

    /// How many frames are due on the tick at `now`.
    fn due(&mut self, now: Duration, tick: Duration) -> usize {
        let times = self.frames.iter().map(|arrival| arrival.frame.time.unwrap_or_default());
        let in_cadence = self.follower.due(times, now, tick);
        let has_waited = |arrival: &Arrival| {
            arrival.frame.time.is_none() || self.most_delay().is_some_and(|most| now >= arrival.arrived_at + most)
        };
        in_cadence.max(self.frames.iter().rposition(has_waited).map_or(0, |last| last + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::Pixels;
    use proptest::{prelude::*, test_runner::RngSeed};

    const TICK: u64 = 10;
    const MAX_DELAY: u64 = 100;

    /// Plays frames that are meant for, and arrive at, these milliseconds. Gives each shown one's
    /// index, with the tick that it was shown on.
    fn play(frames: &[(u64, u64)]) -> Vec<(usize, u64)> {
        play_for(frames, false)
    }

    fn play_for(frames: &[(u64, u64)], is_only_recorded: bool) -> Vec<(usize, u64)> {
        let ms = Duration::from_millis;
        let queue = LiveQueue::default();
        queue.set_max_delay(ms(MAX_DELAY));
        let pixels = Pixels::from_rgba((1, 1), vec![0; 4]).unwrap();
        let mut coming = frames.iter().zip(0..).peekable();
        let mut shown = Vec::new();
        for now in (0..frames[frames.len() - 1].1 + 10 * MAX_DELAY).step_by(TICK as usize) {
            while let Some((&(time, at), number)) = coming.next_if(|((_, at), _)| *at <= now) {
                let frame = VideoFrame::new(pixels.clone(), ms(time));
                queue.push(Arrival { frame, number, arrived_at: ms(at), written_at: None, is_first: false });
            }
            let mut step = Step::new(0, ms(now), ms(TICK));
            step.live.latched_at = Some(ms(now));
            step.live.is_only_recorded = is_only_recorded;
            if queue.take_due(&mut step, Timing::Cadence).is_some() {
                shown.push((queue.state.lock().shown.unwrap() as usize, now));
            }
        }
        shown
    }

    #[test]
    fn frames_that_come_in_bursts_are_shown_evenly() {
        let frames: Vec<_> = (0..300).map(|index| (index * 20, (index / 3 + 1) * 60 + 3)).collect();
        let shown = play(&frames);
        assert!(shown[30..].windows(2).all(|pair| pair[1] == (pair[0].0 + 1, pair[0].1 + 20)), "{shown:?}");
    }

    #[test]
    fn a_recording_loses_no_frame_to_jitter_that_comes_and_goes() {
        let late = |index: u64| if index / 300 % 2 == 1 { (6 - index % 7) * 9 } else { 0 };
        let frames: Vec<_> = (0..1200).map(|index| (index * TICK, (index + 1) * TICK + late(index))).collect();
        let shown = play_for(&frames, true);
        assert!(shown.windows(2).all(|pair| pair[1] == (pair[0].0 + 1, pair[0].1 + TICK)), "{shown:?}");
    }

    #[test]
    fn the_delay_shrinks_again_after_a_stall() {
        let stalled = |time: u64| if (2000..3000).contains(&time) { 3000 } else { time };
        let frames: Vec<_> = (0..400).map(|index| (index * 20, stalled(index * 20) + 3)).collect();
        let shown = play(&frames);
        let delay = |&(index, at): &(usize, u64)| at - frames[index].1;
        assert!(shown.iter().map(delay).max() > Some(MAX_DELAY / 2), "the stall made it grow");
        assert!(shown[shown.len() - 50..].iter().all(|frame| delay(frame) <= 2 * TICK), "{shown:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn whatever_their_times_frames_stay_in_order_and_none_waits_past_the_limit(
            steps in prop::collection::vec((prop_oneof![9 => 0..40i64, 1 => -9000..9000i64], 0..60u64), 1..100),
        ) {
            let frames: Vec<_> = steps.iter().scan((1_000_000u64, 0), |frame, &(time, wait)| {
                *frame = (frame.0.saturating_add_signed(time), frame.1 + wait);
                Some(*frame)
            }).collect();
            let shown = play(&frames);
            prop_assert!(shown.is_sorted_by(|a, b| a.0 < b.0));
            for (index, &(_, arrived)) in frames.iter().enumerate() {
                let passed = shown.iter().find(|(later, _)| *later >= index);
                prop_assert!(passed.is_some_and(|&(_, at)| at <= arrived + MAX_DELAY + TICK));
            }
        }
    }
}
