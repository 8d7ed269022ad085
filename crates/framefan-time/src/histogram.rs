/// Values are right to 0.1%.
const DIGITS: u8 = 3;

/// Counts whole numbers in bounded memory, however long a show runs. Its mean and maximum are exact.
#[derive(Clone, Debug, Default)]
pub struct Histogram {
    /// Absent while it is empty, since most never hold much and each takes 16 KB or more.
    counts: Option<hdrhistogram::Histogram<u64>>,
    sum: u128,
    min: Option<u64>,
    max: u64,
}

impl Histogram {
    /// Counts `value`, `times` times.
    pub fn add(&mut self, value: u64, times: u64) {
        if times > 0 && self.counts().is_some_and(|counts| counts.record_n(value, times).is_ok()) {
            self.sum += u128::from(value) * u128::from(times);
            self.min = Some(self.min.map_or(value, |min| min.min(value)));
            self.max = self.max.max(value);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        let Some(theirs) = &other.counts else { return };
        if self.counts().is_some_and(|counts| counts.add(theirs).is_ok()) {
            self.sum += other.sum;
            self.min = self.min.into_iter().chain(other.min).min();
            self.max = self.max.max(other.max);
        }
    }

    fn counts(&mut self) -> Option<&mut hdrhistogram::Histogram<u64>> {
        self.counts = self.counts.take().or_else(|| hdrhistogram::Histogram::new(DIGITS).ok());
        self.counts.as_mut()
    }

    pub(crate) fn len(&self) -> u64 {
        self.counts.as_ref().map_or(0, hdrhistogram::Histogram::len)
    }

    pub(crate) fn max(&self) -> u64 {
        self.max
    }

    pub(crate) fn mean(&self) -> f64 {
        self.sum as f64 / self.len().max(1) as f64
    }

    /// The value below which `share` of the values lie, or zero if there are none.
    pub(crate) fn quantile(&self, share: f64) -> u64 {
        let Some(counts) = self.counts.as_ref().filter(|counts| !counts.is_empty()) else { return 0 };
        // Halfway to the rank, so that rounding cannot move it.
        let rank = ((counts.len() - 1) as f64 * share).floor() + 0.5;
        let value = counts.median_equivalent(counts.value_at_quantile(rank / counts.len() as f64));
        value.clamp(self.min.unwrap_or_default(), self.max)
    }
}
