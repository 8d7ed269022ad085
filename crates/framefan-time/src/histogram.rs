use std::collections::BTreeMap;

/// Values keep this many leading bits, so they are right to 0.05% and the map stays small.
const PRECISION_BITS: u32 = 11;

/// Counts whole numbers in bounded memory, however long a show runs.
#[derive(Clone, Debug, Default)]
pub struct Histogram {
    counts: BTreeMap<u64, u64>,
    len: u64,
    sum: u128,
    max: u64,
}

impl Histogram {
    /// Counts `value`, `times` times.
    pub fn add(&mut self, value: u64, times: u64) {
        if times == 0 {
            return;
        }
        let dropped = (u64::BITS - value.leading_zeros()).saturating_sub(PRECISION_BITS);
        let rounded = value.saturating_add((1 << dropped) >> 1) >> dropped << dropped;
        *self.counts.entry(rounded).or_default() += times;
        self.len += times;
        self.sum += u128::from(value) * u128::from(times);
        self.max = self.max.max(value);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        for (&value, &times) in &other.counts {
            *self.counts.entry(value).or_default() += times;
        }
        self.len += other.len;
        self.sum += other.sum;
        self.max = self.max.max(other.max);
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn max(&self) -> u64 {
        self.max
    }

    pub(crate) fn mean(&self) -> f64 {
        self.sum as f64 / self.len.max(1) as f64
    }

    /// The value below which `share` of the values lie, or zero if there are none.
    pub(crate) fn quantile(&self, share: f64) -> u64 {
        let rank = (self.len.saturating_sub(1) as f64 * share) as u64;
        let mut seen = 0;
        let found = self.counts.iter().find(|&(_, &times)| {
            seen += times;
            seen > rank
        });
        found.map_or(0, |(&value, _)| value.min(self.max))
    }
}
