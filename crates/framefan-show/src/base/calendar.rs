use framefan::Step;
use jiff::{SignedDuration, Timestamp, Zoned, civil::DateTime, tz::TimeZone};
use std::time::{Duration, SystemTime};

/// Where `render`'s calendar starts, so that it is the same on every run.
pub(crate) const OFFLINE_DATE: DateTime = DateTime::constant(2000, 1, 1, 12, 0, 0, 0);
pub(crate) const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// The local time at the show's `time`, which is `ago` before the step.
pub(crate) fn calendar(step: &Step, time: Duration, ago: Duration) -> Zoned {
    let wall = match step.epoch() {
        Some(epoch) => epoch.checked_add(time),
        None if step.is_offline() => {
            let date = OFFLINE_DATE.saturating_add(SignedDuration::try_from(time).unwrap_or_default());
            return date.to_zoned(TimeZone::UTC).unwrap_or_default();
        }
        None => SystemTime::now().checked_sub(ago),
    };
    wall.and_then(|wall| Timestamp::try_from(wall).ok()).unwrap_or_default().to_zoned(TimeZone::system())
}
