use std::{collections::VecDeque, time::Duration};

const MOST_PROBES: usize = 128;
/// Two clocks drift apart by no more than one part in so many, as a rule.
const DRIFT: i128 = 20_000;

/// Estimates how far another clock is ahead of this one.
///
/// The other's stamp lies between a probe's sending and its answer, so each probe bounds the offset on both sides.
/// The quickest way out gives the one bound and the quickest way back the other, which takes the jitter out.
#[derive(Clone, Debug, Default)]
pub struct ClockOffset {
    /// When each was answered, and its bounds. All in nanoseconds.
    probes: VecDeque<(i128, [i128; 2])>,
}

impl ClockOffset {
    /// The other clock read `stamp` between `sent` and `answered` on this one.
    pub fn observe(&mut self, sent: Duration, stamp: Duration, answered: Duration) {
        let [sent, stamp, answered] = [sent, stamp, answered].map(|time| time.as_nanos().cast_signed());
        self.probes.push_front((answered, [stamp - answered, stamp - sent]));
        // Those that contradict later ones are from before the other clock was set.
        self.probes.truncate(self.bounds().count().min(MOST_PROBES));
    }

    /// How many probes it goes by.
    pub fn count(&self) -> usize {
        self.probes.len()
    }

    /// The offset in nanoseconds, and by how much that may be wrong.
    pub fn estimate(&self) -> Option<(i128, Duration)> {
        let [low, high] = self.bounds().last()?;
        Some((low.midpoint(high), Duration::from_nanos_u128(high.abs_diff(low) / 2)))
    }

    /// As they narrow from the latest probe back, for as long as all agree.
    fn bounds(&self) -> impl Iterator<Item = [i128; 2]> {
        let now = self.probes.front().map_or(0, |&(at, _)| at);
        self.probes.iter().scan([i128::MIN, i128::MAX], move |known, &(at, [low, high])| {
            let drift = (now - at) / DRIFT;
            *known = [known[0].max(low - drift), known[1].min(high + drift)];
            (known[0] <= known[1]).then_some(*known)
        })
    }
}
