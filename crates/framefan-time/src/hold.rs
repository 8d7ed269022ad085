use crate::Blanks;
use std::time::Duration;

/// Windows whose vertical blanks lie this close are on one monitor.
const SAME_MONITOR: Duration = Duration::from_micros(2500);
/// Presenting must end this long before a blank, and longer if the last round was held.
const MARGIN: [Duration; 2] = [Duration::from_micros(500), Duration::from_micros(1500)];
const AFTER_BLANK: Duration = Duration::from_micros(700);
/// Presenting that fills more of a refresh than this gains nothing from waiting.
const LONGEST_SPAN: f64 = 0.75;

/// The monitor that sets the pace.
#[derive(Clone, Copy, Debug)]
pub struct LeadMonitor {
    /// Its blanks as its windows report them.
    pub reported: Blanks,
    /// Its blanks as they are.
    pub actual: Blanks,
}

/// Keeps the windows of one monitor on one frame. Presenting them all from `now` takes `span`, and
/// a vertical blank within it would show the new frame in only some.
///
/// Each window comes with its monitor's blanks, unless it is taken to be on the `lead` monitor, and
/// with whether its last picture was held. The answer for each is the time to hold it until, and
/// is the same for all windows of a monitor.
pub fn hold_until(
    now: Duration,
    span: Duration,
    lead: Option<LeadMonitor>,
    windows: &[(Option<Blanks>, bool)],
) -> Vec<Option<Duration>> {
    let is_same = |a: Blanks, b: Blanks| {
        a.period.abs_diff(b.period) < a.period / 50 && a.distance(b.next(now)) < SAME_MONITOR.min(a.period / 4)
    };
    let mut monitors = Vec::<(Blanks, Option<Duration>)>::new();
    let decide = |&(own, was_held): &(Option<Blanks>, bool)| {
        let lead = lead.filter(|lead| own.is_none_or(|own| is_same(lead.reported, own)));
        let (reported, actual) = lead.map(|lead| (lead.reported, lead.actual)).or(own.map(|own| (own, own)))?;
        if let Some(&(_, until)) = monitors.iter().find(|(known, _)| is_same(*known, reported)) {
            return until;
        }
        let next = actual.next(now);
        let is_in_the_way = next < now + span + MARGIN[usize::from(was_held)];
        let until = (is_in_the_way && span < actual.period.mul_f64(LONGEST_SPAN)).then_some(next + AFTER_BLANK);
        monitors.push_mut((reported, until)).1
    };
    windows.iter().map(decide).collect()
}
