//! Rate limits, as token buckets that hold two seconds' worth.

use std::{collections::HashMap, net::IpAddr, time::Instant};

const BURST_SECONDS: f64 = 2.0;
const MOST_PEERS: usize = 1024;

pub(crate) struct Allowance {
    per_second: f64,
    left: f64,
    filled_at: Instant,
}

/// An allowance for each address, so that one runaway sender leaves the others alone.
pub(crate) struct Allowances {
    per_second: u32,
    by_peer: HashMap<IpAddr, Allowance>,
}

impl Allowance {
    pub(crate) fn new(per_second: u32, now: Instant) -> Self {
        Self { per_second: per_second.into(), left: f64::from(per_second) * BURST_SECONDS, filled_at: now }
    }

    pub(crate) fn take(&mut self, count: usize, now: Instant) -> bool {
        let earned = now.saturating_duration_since(self.filled_at).as_secs_f64() * self.per_second;
        self.left = (self.left + earned).min(self.per_second * BURST_SECONDS);
        self.filled_at = now;
        let has_enough = self.left >= count as f64;
        self.left -= if has_enough { count as f64 } else { 0.0 };
        has_enough
    }
}

impl Allowances {
    pub(crate) fn new(per_second: u32) -> Self {
        Self { per_second, by_peer: HashMap::new() }
    }

    pub(crate) fn take(&mut self, peer: IpAddr, count: usize, now: Instant) -> bool {
        if self.by_peer.len() >= MOST_PEERS && !self.by_peer.contains_key(&peer) {
            self.by_peer.clear();
        }
        self.by_peer.entry(peer).or_insert_with(|| Allowance::new(self.per_second, now)).take(count, now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::time::Duration;

    proptest! {
        #![proptest_config(crate::base::seeded())]

        #[test]
        fn a_flood_gets_its_rate_and_a_steady_peer_gets_everything(gaps in prop::collection::vec(0..20u64, 1..400)) {
            let start = Instant::now();
            let mut allowances = Allowances::new(10);
            let mut now = start;
            let mut granted = 0.0;
            let mut steady_due = start;
            for gap in gaps {
                now += Duration::from_millis(gap);
                granted += f64::from(allowances.take([10, 0, 0, 1].into(), 1, now));
                if now >= steady_due {
                    steady_due = now + Duration::from_millis(101);
                    prop_assert!(allowances.take([10, 0, 0, 2].into(), 1, now));
                }
            }
            prop_assert!(granted >= 1.0 && granted <= 20.001 + 10.0 * (now - start).as_secs_f64());
        }
    }
}
