use crate::*;
use framefan_time::{Backlog, Backoff, Blanks, Delays, Flights, LeadMonitor, StallSearch, hold_until};
use proptest::prelude::*;

/// A FIFO swapchain whose display misses the refreshes in `stalls`. Gives, for each refresh that it
/// does not miss, the age of the picture that appears, and how many pictures were left out.
fn fifo(stalls: &[u32], looks_full: impl Fn(usize) -> bool) -> (Vec<Option<u32>>, u32) {
    let mut backlog = Backlog::default();
    let mut queue = std::collections::VecDeque::new();
    let mut ages = Vec::new();
    let mut skipped = 0;
    for refresh in 0..3600 {
        if backlog.skips() {
            skipped += 1;
        } else if queue.len() < 2 {
            queue.push_back(refresh);
            backlog.observe(looks_full(queue.len()));
        }
        if !stalls.contains(&refresh) {
            ages.push(queue.pop_front().map(|presented| refresh - presented));
        }
    }
    (ages, skipped)
}

#[test]
fn a_queue_that_has_filled_drains_with_no_gap_on_screen() {
    let (ages, skipped) = fifo(&[100, 500, 501, 502, 900], |queued| queued == 2);
    assert!(ages.iter().all(Option::is_some) && skipped == 3);
    assert!(ages.iter().filter(|&&age| age != Some(0)).count() <= 3 * 6);
    assert_eq!(fifo(&[], |queued| queued == 2).1, 0);
}

#[test]
fn a_driver_that_always_looks_full_loses_few_pictures() {
    assert_eq!(fifo(&[], |_| true).1, 4);
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn no_blank_falls_between_the_presents_of_one_monitor(
        now in 100.0..200.0,
        span in 0.1..11.0,
        offset in 0.0..16.0,
        apart in 5.0..11.0,
        jitter in prop::collection::vec(0.0..1.0f64, 8),
    ) {
        let blanks = |at: f64| Blanks { at: ms(at), period: ms(16.667) };
        let lead = LeadMonitor { reported: blanks(20.0), actual: blanks(20.0 + offset) };
        let reports = jitter.iter().enumerate().map(|(index, late)| match index {
            0 => None,
            1..4 => Some(blanks(20.0 + late)),
            _ => Some(blanks(20.0 + apart + late / 4.0)),
        });
        let holds = hold_until(ms(now), ms(span), Some(lead), &Vec::from_iter(reports.map(|own| (own, false))));
        for (holds, actual) in holds.chunks(4).zip([lead.actual, blanks(20.0 + apart)]) {
            prop_assert!(holds.iter().all(|hold| *hold == holds[0]));
            let start = holds[0].unwrap_or(ms(now));
            prop_assert!(actual.next(start) >= start + ms(span) && start < ms(now + span + 2.0));
        }
    }
}

/// Presents 600 rounds, where window 2 of 10 takes `took_ms(round)`. Gives the round in which it was
/// found, and how many rounds had a call for each window.
fn search(took_ms: impl Fn(u32) -> f64) -> (Option<u32>, u32) {
    let mut search = StallSearch::default();
    let mut strikes = [0; 10];
    let mut singly = 0;
    let period = ms(16.667);
    for round in 0..600 {
        let took = |window| ms(if window == 2 { took_ms(round) } else { 0.1 });
        if !search.is_on() {
            search.record_joint((0..10).map(took).sum(), 10, period);
            continue;
        }
        singly += 1;
        let mut windows: Vec<_> =
            strikes.iter_mut().enumerate().map(|(window, strikes)| (took(window), strikes)).collect();
        match search.record_each(&mut windows, period)[..] {
            [] => {}
            [2] => return (Some(round), singly),
            ref others => panic!("{others:?} are not to blame"),
        }
    }
    (None, singly)
}

#[test]
fn a_window_that_blocks_is_found_and_a_lone_hiccup_blames_none() {
    assert_eq!(search(|round| if round >= 50 { 1000.0 } else { 0.1 }), (Some(51), 1));
    assert_eq!(search(|round| if round >= 50 { 15.0 } else { 0.1 }), (Some(53), 3));
    assert_eq!(search(|round| if round % 100 == 50 { 200.0 } else { 0.1 }).0, Some(150));
    assert_eq!(search(|round| if round == 50 { 30.0 } else { 0.1 }), (None, 2));
}

#[test]
fn a_frames_cost_leaves_out_its_wait_behind_the_one_before() {
    let mut flights = Flights::new(false);
    flights.submit(Delays::default(), ms(0.0), ms(2.0), 'a');
    assert!(flights.has_room());
    flights.submit(Delays::default(), ms(16.0), ms(18.0), 'b');
    assert!(!flights.has_room());
    for (at, frame) in [(32.0, 'a'), (62.0, 'b')] {
        let (cost, finished) = flights.finish(ms(at)).unwrap();
        assert_eq!((finished, cost.whole, cost.tick), (frame, ms(32.0), ms(30.0)));
    }
    assert!(flights.has_room() && flights.finish(ms(70.0)).is_none());
}

#[test]
fn presents_overlap_with_drawing_and_copies_do_not() {
    let tick = |presents, copies, is_software| {
        let mut flights = Flights::new(is_software);
        flights.submit(Delays { presents: ms(presents), copies: ms(copies) }, ms(0.0), ms(1.0), ());
        flights.finish(ms(13.0)).unwrap().0.tick
    };
    assert_eq!([tick(4.0, 0.0, false), tick(0.0, 4.0, false), tick(4.0, 0.0, true)], [12.0, 16.0, 17.0].map(ms));
}

#[test]
fn tries_grow_rarer_up_to_a_limit_and_only_the_first_failure_is_told() {
    let mut backoff = Backoff::new(ms(100.0), ms(400.0));
    let tries = [(); 5].map(|()| (backoff.fail(backoff.due()), backoff.due().as_millis()));
    assert_eq!(tries, [(true, 100), (false, 300), (false, 700), (false, 1100), (false, 1500)]);
    assert!(backoff.succeed() && !backoff.succeed() && backoff.due().is_zero());
}

#[test]
fn a_driver_whose_first_call_waits_for_the_gpu_gets_no_window_blamed() {
    let mut search = StallSearch::default();
    let mut strikes = [0; 4];
    let mut joint = 0;
    let period = ms(16.667);
    for _ in 0..3000 {
        if !search.is_on() {
            search.record_joint(ms(120.0), 4, period);
            joint += 1;
            continue;
        }
        let times = [120.0, 0.1, 0.1, 0.1].map(ms);
        assert_eq!(search.record_each(&mut Vec::from_iter(times.into_iter().zip(&mut strikes)), period), []);
        strikes.rotate_left(1);
    }
    assert!(joint > 2200, "{joint}");
}
