//! Lays pictures that come at any times onto a constant rate. It reads no clock.

use std::{collections::VecDeque, time::Duration};

pub(super) struct Slots<Picture> {
    period: Duration,
    /// How many may wait. Past that a new one takes the place of the newest.
    capacity: usize,
    waiting: VecDeque<(Duration, Picture)>,
    current: Option<Picture>,
    /// The time of the latest picture that was left out for lack of room.
    pub dropped_at: Option<Duration>,
}

impl<Picture: Clone> Slots<Picture> {
    pub(super) fn new(period: Duration, capacity: usize) -> Self {
        Self { period, capacity, waiting: VecDeque::new(), current: None, dropped_at: None }
    }

    pub(super) fn push(&mut self, time: Duration, picture: Picture) {
        if self.waiting.len() >= self.capacity {
            self.waiting.pop_back();
            self.dropped_at = Some(time);
        }
        self.waiting.push_back((time, picture));
    }

    /// Forgets all but the newest, and gives the time for a new run's first slot. `None` until there is a picture.
    pub(super) fn restart(&mut self, now: Duration) -> Option<Duration> {
        let newest = self.waiting.drain(..).next_back();
        let is_fresh = |time: &Duration| time.abs_diff(now) < 2 * self.period;
        let time = newest.as_ref().map(|(time, _)| *time).filter(is_fresh);
        self.current = newest.map(|(_, picture)| picture).or(self.current.take());
        self.dropped_at = None;
        self.current.as_ref().map(|_| time.unwrap_or(now))
    }

    /// The picture for the slot at `time`. Between the two limits either slot will do, so jitter repeats none.
    pub(super) fn take(&mut self, time: Duration) -> Option<Picture> {
        let mut limit = time + self.period / 2;
        while let Some((_, picture)) = self.waiting.pop_front_if(|(own, _)| *own <= limit) {
            self.current = Some(picture);
            limit = time.saturating_sub(self.period / 4) + self.period / 2;
        }
        self.current.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};

    const PERIOD: Duration = Duration::from_millis(40);

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_picture_is_early_or_goes_back_however_the_encoder_stalls(gaps in prop::collection::vec((1..90u64, 0..4u32), 1..200)) {
            let mut slots = Slots::new(PERIOD, 5);
            let (mut now, mut slot, mut last) = (Duration::ZERO, 0, Duration::ZERO);
            slots.push(now, now);
            for (gap, taken) in gaps {
                now += Duration::from_millis(gap);
                slots.push(now, now);
                for _ in 0..taken {
                    if PERIOD * (slot + 1) <= now {
                        let picture = slots.take(PERIOD * slot).unwrap();
                        prop_assert!((last..=PERIOD * slot + PERIOD / 2).contains(&picture));
                        (slot, last) = (slot + 1, picture);
                    }
                }
                prop_assert!(slots.waiting.len() <= 5);
            }
            prop_assert_eq!(slots.take(now), Some(now), "the newest picture is never lost");
        }

        #[test]
        fn pictures_at_the_rate_get_a_slot_each_whatever_their_phase(phase in 0..40u64, jitter in prop::collection::vec(0..4u64, 100)) {
            let mut slots = Slots::new(PERIOD, 200);
            (0..).zip(jitter).for_each(|(number, jitter)| slots.push(Duration::from_millis(40 * number + phase + jitter), number));
            let taken: Vec<_> = (1..99).filter_map(|slot| slots.take(PERIOD * slot)).collect();
            prop_assert!(taken.windows(2).filter(|pair| pair[1] != pair[0] + 1).count() <= 1, "{taken:?}");
        }
    }
}
