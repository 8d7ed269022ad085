use crate::{Rate, Tally};
use std::{collections::VecDeque, time::Duration};

const SAMPLE: Duration = Duration::from_millis(200);
const SAMPLES_PER_SECOND: u64 = 5;
const RECENT: usize = 120;
const STALL: Duration = Duration::from_millis(500);

/// Counts what one output displays.
#[derive(Clone, Debug)]
pub struct Meter {
    refresh: Option<Rate>,
    window_start: Duration,
    sample_start: Duration,
    in_sample: u64,
    last_picture: Option<Duration>,
    recent: VecDeque<Duration>,
    tally: Tally,
    resting_since: Option<Duration>,
}

impl Meter {
    /// A meter whose sampling window opens at `now`.
    pub fn new(now: Duration, refresh: Option<Rate>) -> Self {
        let tally = Tally { outputs: 1, ..Tally::default() };
        let recent = VecDeque::new();
        Self {
            refresh,
            window_start: now,
            sample_start: now,
            in_sample: 0,
            last_picture: None,
            recent,
            tally,
            resting_since: None,
        }
    }

    /// Forgets everything and opens a new sampling window at `now`.
    pub fn restart(&mut self, now: Duration) {
        *self = Self { resting_since: self.resting_since.map(|_| now), ..Self::new(now, self.refresh) };
    }

    /// The refresh rate that caps each sample.
    pub fn refresh(&self) -> Option<Rate> {
        self.refresh
    }

    /// Changes the cap for the samples to come.
    pub fn set_refresh(&mut self, refresh: Option<Rate>) {
        self.refresh = refresh;
    }

    /// A new picture was displayed at `at`, on an output that could take one every `turn`.
    pub fn shown(&mut self, at: Duration, turn: Duration) {
        if at < self.window_start {
            return;
        }
        if self.resting_since.is_some() {
            self.tally.pictures += 1;
            return;
        }
        self.close_samples(at);
        self.in_sample += 1;
        self.tally.pictures += 1;
        if let Some(last) = self.last_picture.replace(at) {
            let interval = at.saturating_sub(last);
            self.recent.drain(..self.recent.len().saturating_sub(RECENT - 1));
            self.recent.push_back(interval);
            self.tally.interval_micros.add(interval.as_micros() as u64, 1);
            self.tally.repeats += (interval.div_duration_f64(turn).round() as u64).saturating_sub(1);
        }
    }

    /// While it rests, as in a pause, time does not count.
    pub fn rest(&mut self, now: Duration, rests: bool) {
        if rests {
            self.close_samples(now);
            self.resting_since.get_or_insert(now);
            self.tally.latest_millihertz = 0;
        } else if let Some(since) = self.resting_since.take() {
            self.sample_start += now.saturating_sub(since);
            (self.window_start, self.last_picture) = (now, None);
        }
    }

    /// The latest intervals between pictures, oldest first, to a hundredth of a millisecond.
    pub fn recent_ms(&self) -> Vec<f64> {
        self.recent.iter().map(|interval| (interval.as_micros() / 10) as f64 / 100.0).collect()
    }

    /// `count` pictures were due but will never be displayed.
    pub fn skipped(&mut self, count: u64) {
        self.tally.skips += count;
    }

    /// The counts up to the last sample that is complete at `now`.
    pub fn tally(&self, now: Duration) -> Tally {
        let mut meter = self.clone();
        meter.close_samples(now);
        meter.tally
    }

    /// Works by arithmetic, since a still picture may leave days of empty samples to close.
    fn close_samples(&mut self, now: Duration) {
        let whole_samples = |span: Duration| (span.as_nanos() / SAMPLE.as_nanos()) as u64;
        let complete = whole_samples(self.resting_since.unwrap_or(now).saturating_sub(self.sample_start));
        if complete == 0 {
            return;
        }
        let cap = self.refresh.map_or(u64::MAX, |rate| (rate.hz() * 1000.0).round() as u64);
        let millihertz = (std::mem::take(&mut self.in_sample) * SAMPLES_PER_SECOND * 1000).min(cap);
        self.tally.sample_millihertz.add(millihertz, 1);
        self.tally.sample_millihertz.add(0, complete - 1);
        self.tally.latest_millihertz = if complete == 1 { millihertz } else { 0 };

        let stalled_from = self.last_picture.unwrap_or(self.window_start) + STALL;
        let ending_earlier = whole_samples(stalled_from.saturating_sub(self.sample_start + Duration::from_nanos(1)));
        self.tally.stalled_samples += complete.saturating_sub(ending_earlier);
        self.sample_start += Duration::from_nanos(complete * SAMPLE.as_nanos() as u64);
    }
}
