//! When something is due, in local time.

use super::calendar::WEEKDAYS;
use jiff::{
    Zoned,
    civil::{Date, Time},
};
use std::str::FromStr;

const LONGEST: usize = 1000;

/// It parses from text such as `mon-fri 08:00-18:00 2027-01-01..2027-03-31`, and from several of those with `;` between them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Schedule(Vec<Window>);

/// Its days and dates are those on which its hours begin.
#[derive(Clone, Debug, Default, PartialEq)]
struct Window {
    /// From Monday's 0. Each list allows all if it is empty.
    days: Vec<i8>,
    hours: Vec<[Time; 2]>,
    dates: Vec<[Date; 2]>,
}

impl Schedule {
    pub(crate) fn is_due(&self, now: &Zoned) -> bool {
        let days = [Ok(now.date()), now.date().yesterday()];
        days.into_iter().flatten().any(|day| self.0.iter().any(|window| window.covers(day, now)))
    }
}

impl Window {
    /// Its ends are taken as instants, so that an hour that the clocks repeat does not open it twice.
    fn covers(&self, day: Date, now: &Zoned) -> bool {
        let is_day = self.days.is_empty() || self.days.contains(&day.weekday().to_monday_zero_offset());
        let is_date = self.dates.is_empty() || self.dates.iter().any(|&[first, last]| (first..=last).contains(&day));
        let instant = |day: Date, time: Time| now.time_zone().to_timestamp(day.to_datetime(time)).ok();
        let covers = |&[from, to]: &[Time; 2]| {
            let last_day = if to <= from { day.tomorrow().ok()? } else { day };
            Some((instant(day, from)?..instant(last_day, to)?).contains(&now.timestamp()))
        };
        let hours = if self.hours.is_empty() { &[[Time::MIN; 2]] } else { &self.hours[..] };
        is_day && is_date && hours.iter().any(|hours| covers(hours) == Some(true))
    }

    fn add(&mut self, word: &str) -> Option<()> {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let date = |text: &str, open: Date| {
            if text.is_empty() { Some(open) } else { text.parse().ok().filter(|_| text.len() == 10) }
        };
        if let Some((first, last)) = weekday(first).zip(weekday(last)) {
            self.days.extend((0..=(last - first).rem_euclid(7)).map(|later| (first + later) % 7));
        } else if let Some((from, to)) = time(first).zip(time(last)).filter(|_| first != last) {
            self.hours.push([from, to]);
        } else {
            let (first, last) = word.split_once("..").unwrap_or((word, word));
            self.dates
                .push(Some([date(first, Date::MIN)?, date(last, Date::MAX)?]).filter(|[first, last]| first <= last)?);
        }
        Some(())
    }
}

fn weekday(text: &str) -> Option<i8> {
    const WHOLE: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    (0..7).find(|&day| [WEEKDAYS[day], WHOLE[day]].contains(&text)).map(|day| day as i8)
}

/// A file's name may have no colon.
fn time(text: &str) -> Option<Time> {
    let (hour, minute) = text.split_once([':', '.']).filter(|(_, minute)| minute.len() == 2)?;
    match (hour.parse().ok()?, minute.parse().ok()?) {
        (24, 0) => Some(Time::MIN),
        (hour, minute) => Time::new(hour, minute, 0, 0).ok(),
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const HINT: &str = "write days, hours and dates like mon-fri 08:00-18:00 2027-01-01..2027-03-31";
        if text.len() > LONGEST {
            return Err(format!("a schedule has {LONGEST} characters at most"));
        }
        let window = |part: &str| {
            let mut window = Window::default();
            for word in part.split([' ', ',', '\t']).filter(|word| !word.is_empty()) {
                window.add(word).ok_or_else(|| format!("'{word:.80}' is no part of a schedule; {HINT}"))?;
            }
            Some(window)
                .filter(|window| *window != Window::default())
                .ok_or_else(|| format!("the schedule is empty; {HINT}"))
        };
        text.to_lowercase()
            .replace('–', "-")
            .replace(" - ", "-")
            .split(';')
            .map(window)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::{SignedDuration, Timestamp, tz::TimeZone};

    /// The half hours from `start` on, as `#` where it is due in Berlin.
    fn due(schedule: &str, start: &str, count: i64) -> String {
        let (schedule, start): (Schedule, Timestamp) = (schedule.parse().unwrap(), start.parse().unwrap());
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let at = |half: i64| (start + SignedDuration::from_mins(30 * half)).to_zoned(zone.clone());
        (0..count).map(|half| if schedule.is_due(&at(half)) { '#' } else { '.' }).collect()
    }

    #[test]
    fn hours_cross_midnight_and_belong_to_the_day_on_which_they_begin() {
        assert_eq!(due("Fri 23:00-01:00", "2027-01-01T22:30+01", 6), ".####.");
        assert_eq!(due("sat-thu 23.00 – 1.00", "2027-01-01T22:30+01", 6), "......");
        assert_eq!(due("..2027-01-01", "2027-01-01T22:30+01", 6), "###...");
        assert_eq!(due("2027-01-02 00:30-24:00; friday 22:00-23:00", "2027-01-01T22:30+01", 6), "#...##");
    }

    #[test]
    fn a_change_of_daylight_saving_neither_loses_nor_repeats_a_window() {
        assert_eq!(due("01:00-02:30", "2027-10-31T00:30+02", 8), ".###....");
        assert_eq!(due("02:30-04:00", "2027-10-31T02:00+02", 8), ".#####..");
        assert_eq!(due("02:00-04:00", "2027-03-28T01:30+01", 4), ".##.");
    }

    #[test]
    fn mistakes_are_named() {
        for wrong in ["", "mon;", "8-18", "25:00-26:00", "08:00", "2027-03-01..2027-01-01", "1.1.2027", "幕-幕"] {
            assert!(wrong.parse::<Schedule>().is_err_and(|error| error.contains("mon-fri")), "{wrong}");
        }
    }
}
