use framefan::Step;
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use std::time::{Duration, SystemTime};

/// Where `render`'s calendar starts, so that it is the same on every run.
pub(crate) const OFFLINE_DATE: DateTime = DateTime::constant(2000, 1, 1, 12, 0, 0, 0);

/// The local time at the show's `time`, which is `ago` before the step.
pub(crate) fn calendar(step: &Step, time: Duration, ago: Duration) -> DateTime {
    let wall = match step.epoch() {
        Some(epoch) => epoch.checked_add(time),
        None if step.is_offline() => {
            return OFFLINE_DATE.saturating_add(SignedDuration::try_from(time).unwrap_or_default());
        }
        None => SystemTime::now().checked_sub(ago),
    };
    TimeZone::system().to_datetime(wall.and_then(|wall| Timestamp::try_from(wall).ok()).unwrap_or_default())
}
