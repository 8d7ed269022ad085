//! The slot protocol: which of three slots to write, and how a reader knows that its copy is whole.

use std::{
    sync::atomic::{self, AtomicU64, Ordering},
    time::Duration,
};

pub(super) const SLOTS: usize = 3;
/// After this long the writer takes no more notice of a reader's hold.
const HOLD_EXPIRY: Duration = Duration::from_millis(100);

/// A slot's sequence number, which is odd while the slot is being written. It is a trait so
/// that the model checker runs this very code.
pub(super) trait Sequence {
    fn get(&self) -> u64;
    fn set(&self, value: u64);
    fn fence(order: Ordering);

    fn begin_write(&self) {
        // An abandoned write leaves it odd already.
        self.set(self.get() | 1);
        Self::fence(Ordering::Release);
    }

    /// Gives the number that readers must find.
    fn end_write(&self) -> u64 {
        Self::fence(Ordering::Release);
        let published = (self.get() | 1) + 1;
        self.set(published);
        published
    }

    /// What `copy` gave, unless the slot was written since it was `published`.
    fn read<T>(&self, published: u64, copy: impl FnOnce() -> T) -> Option<T> {
        let before = self.get();
        Self::fence(Ordering::Acquire);
        let copied = (before == published && published.is_multiple_of(2)).then(copy);
        Self::fence(Ordering::Acquire);
        copied.filter(|_| self.get() == published)
    }
}

/// Readers map it read-only, where only relaxed loads are allowed. The fences do the ordering.
macro_rules! sequence_for {
    ($atomic:ty, $fence:path) => {
        impl Sequence for $atomic {
            fn get(&self) -> u64 {
                self.load(Ordering::Relaxed)
            }
            fn set(&self, value: u64) {
                self.store(value, Ordering::Relaxed);
            }
            fn fence(order: Ordering) {
                $fence(order);
            }
        }
    };
}
sequence_for!(AtomicU64, atomic::fence);

/// The writer's view of the slots. It never waits, and never takes the published one.
#[derive(Clone, Debug, Default)]
pub(super) struct Ring {
    published: Option<usize>,
    /// When each was published, counted in frames.
    ages: [u64; SLOTS],
    being_written: [bool; SLOTS],
    holds: Vec<Hold>,
}

#[derive(Clone, Debug)]
struct Hold {
    reader: u64,
    slot: usize,
    until: Duration,
}

impl Ring {
    /// The oldest slot that nobody holds or, if all are held, the oldest. `None` only while the
    /// writer's own earlier frames are unfinished.
    pub(super) fn claim(&mut self, now: Duration) -> Option<usize> {
        let free = (0..SLOTS).filter(|&slot| Some(slot) != self.published && !self.being_written[slot]);
        let is_held = |slot| self.holds.iter().any(|hold| hold.slot == slot && now < hold.until);
        free.min_by_key(|&slot| (is_held(slot), self.ages[slot])).inspect(|&slot| self.being_written[slot] = true)
    }

    pub(super) fn publish(&mut self, slot: usize) {
        self.ages[slot] = self.published.map_or(0, |last| self.ages[last]) + 1;
        self.published = Some(slot);
        self.being_written[slot] = false;
    }

    /// Gives `reader` the published slot.
    pub(super) fn hold(&mut self, reader: u64, now: Duration) {
        self.release(reader);
        self.holds.extend(self.published.map(|slot| Hold { reader, slot, until: now + HOLD_EXPIRY }));
    }

    pub(super) fn release(&mut self, reader: u64) {
        self.holds.retain(|hold| hold.reader != reader);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use loom::sync::{Arc, atomic::AtomicU64 as Modelled};

    sequence_for!(Modelled, loom::sync::atomic::fence);

    #[test]
    fn under_every_interleaving_and_reordering_an_accepted_copy_is_whole() {
        static OUTCOMES: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
        loom::model(|| {
            let slot = Arc::new([0; 3].map(Modelled::new));
            let mapped = slot.clone();
            let reader = loom::thread::spawn(move || mapped[0].read(2, || [mapped[1].get(), mapped[2].get()]));
            for frame in 1..=2 {
                slot[0].begin_write();
                slot[1..].iter().for_each(|pixel| pixel.set(frame));
                slot[0].end_write();
            }
            let copy = reader.join().unwrap();
            assert!(copy.is_none_or(|pixels| pixels == [1, 1]), "{copy:?}");
            OUTCOMES[usize::from(copy.is_some())].fetch_add(1, Ordering::Relaxed);
        });
        assert!(OUTCOMES.iter().all(|count| count.get() > 0), "copies are both accepted and dropped");
    }

    /// Tries every order of a writer's, two readers' and the clock's next `depth` moves.
    fn explore(ring: &Ring, now: Duration, depth: u32) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let branch = |change: &dyn Fn(&mut Ring)| {
            let mut next = ring.clone();
            change(&mut next);
            explore(&next, now, depth);
        };
        let live: Vec<_> = ring.holds.iter().filter(|hold| now < hold.until).map(|hold| hold.slot).collect();
        match ring.being_written.iter().position(|&busy| busy) {
            Some(slot) => branch(&|next| next.publish(slot)),
            None => branch(&|next| {
                let slot = next.claim(now).expect("readers never starve the writer");
                assert_ne!(Some(slot), ring.published);
                assert!(
                    !live.contains(&slot) || (live.len() == 2 && live[0] != live[1]),
                    "a hold was broken needlessly"
                );
            }),
        }
        for reader in 0..2 {
            let holds = ring.holds.iter().any(|hold| hold.reader == reader);
            branch(&|next| if holds { next.release(reader) } else { next.hold(reader, now) });
        }
        if !live.is_empty() {
            explore(ring, now + HOLD_EXPIRY, depth);
        }
    }

    #[test]
    fn the_writer_always_has_an_unpublished_slot_and_spares_held_ones() {
        explore(&Ring::default(), Duration::ZERO, 11);
    }
}
