use framefan_time::{FlowLoad, Ladder, Rate, Reserve};
use std::time::Duration;

const SLICE: Duration = Duration::from_micros(100);

#[derive(Debug, Default)]
struct Outcome {
    main: u32,
    generated: u32,
    missed: u32,
    /// From a main frame's start to its display, less the one refresh that any frame takes.
    added_latency: Duration,
}

/// A minute at 60 Hz on one GPU, where a candidate goes first and holds the main frame up.
fn simulate(depth: u32, cost_ms: impl Fn(u64) -> f64, with_candidates: bool) -> Outcome {
    let period = SLICE * 167;
    let mut reserve = Reserve::new(depth, false, None);
    let mut outcome = Outcome::default();
    let mut ready = Vec::new();
    let mut drawing = None::<(Duration, Duration, Duration)>;
    let mut drawn = 0;
    for tick in 0..3600 {
        let asked = period * (tick + 1);
        let candidate_cost = Duration::from_secs_f64(cost_ms(u64::from(tick)) / 4000.0);
        let mut candidate = None::<Duration>;
        for now in (0..167).map(|slice| period * tick + SLICE * slice) {
            let is_ready = ready.iter().any(|&(time, _)| time == asked);
            // As in the engine, a frame within budget is waited for until half of the tick is gone.
            if with_candidates && !is_ready && (reserve.is_over_budget() || asked - now <= period / 2) {
                candidate.get_or_insert(candidate_cost);
            }
            if drawing.is_none()
                && let Some(time) = reserve.next(asked, asked - now, period)
            {
                drawing = Some((time, now, Duration::from_secs_f64(cost_ms(drawn) / 1000.0)));
                drawn += 1;
            }
            let work = candidate.as_mut().filter(|left| !left.is_zero()).or(drawing.as_mut().map(|(.., left)| left));
            work.into_iter().for_each(|left| *left = left.saturating_sub(SLICE));
            if let Some((time, started, _)) = drawing.take_if(|(.., left)| left.is_zero()) {
                reserve.record(now + SLICE - started, period);
                ready.push((time, started));
            }
        }
        match ready.iter().find(|&&(time, _)| time == asked) {
            Some(&(_, started)) => {
                outcome.main += 1;
                outcome.added_latency = outcome.added_latency.max((asked - started).saturating_sub(period));
            }
            None if candidate.is_some_and(|left| left.is_zero()) => outcome.generated += 1,
            None => outcome.missed += 1,
        }
        ready.retain(|&(time, _)| time > asked);
        assert!(ready.len() <= depth as usize + 1);
    }
    outcome
}

#[test]
fn the_reserve_alone_absorbs_spikes_for_its_depth_in_latency() {
    let spiky = |frame| if frame % 10 == 9 { 30.0 } else { 12.0 };
    assert!(simulate(0, spiky, false).missed >= 360);
    for depth in 1..=3 {
        let outcome = simulate(depth, spiky, false);
        assert!(outcome.missed == 0 && outcome.added_latency <= SLICE * 167 * depth, "{outcome:?}");
    }
}

#[test]
fn candidates_fill_every_refresh_under_overload_and_are_not_made_otherwise() {
    let outcome =
        simulate(2, |frame| 10.0 + (frame.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes() % 201) as f64 / 10.0, true);
    assert!(outcome.missed == 0 && outcome.main > 1200 && outcome.generated > 0, "{outcome:?}");
    assert_eq!(simulate(2, |_| 7.0, true).generated, 0);
}

#[test]
fn film_is_fetched_frame_by_frame_and_one_ahead() {
    let film = Rate::new(24, 1).unwrap();
    let period = Rate::DEFAULT.period();
    let mut reserve = Reserve::new(1, true, Some(film));
    let mut fetched = Vec::new();
    for asked in (0..600).map(|tick| Rate::DEFAULT.time_of(tick)) {
        fetched.extend(std::iter::from_fn(|| reserve.next(asked, period, period)));
        assert!((asked..=asked + period + film.period()).contains(fetched.last().unwrap()));
    }
    assert!((0..).zip(fetched).all(|(frame, time)| time == film.time_of(frame)));
}

/// The rung of each of 600 ticks, given each rung's cost in milliseconds.
fn climb(ladder: &mut Ladder, from_second: u64, costs: [f64; 3], main: u64) -> Vec<Option<usize>> {
    let step = |tick: u64| {
        let now = Duration::from_secs(from_second) + Rate::DEFAULT.time_of(tick);
        let noise = 0.93 + 0.14 * (tick * 7 % 13) as f64 / 12.0;
        ladder.record_alone(Duration::from_millis(main), now);
        let cost = |rung: usize| Duration::from_secs_f64(costs[rung] * noise / 1000.0);
        ladder
            .rung(now)
            .inspect(|&rung| ladder.record(cost(rung), Duration::from_millis(main), Rate::DEFAULT.period(), now))
    };
    let mut rungs: Vec<_> = (0..600).map(step).collect();
    rungs.dedup();
    rungs
}

#[test]
fn the_ladder_steps_down_in_order_stays_and_climbs_back() {
    let mut ladder = Ladder::new(3, Ladder::BALANCED);
    assert_eq!(climb(&mut ladder, 0, [24.0, 14.0, 10.0], 40), [Some(0), Some(1), Some(2)]);
    assert_eq!(climb(&mut ladder, 10, [17.0, 10.0, 7.0], 40), [Some(2)]);
    assert_eq!(climb(&mut ladder, 20, [6.0, 3.5, 2.5], 40), [Some(2), Some(0)]);
}

#[test]
fn a_step_that_is_no_faster_is_undone_and_off_beats_frames_as_dear_as_main_ones() {
    assert_eq!(climb(&mut Ladder::new(3, Ladder::BALANCED), 0, [14.0, 16.0, 13.5], 40).last(), Some(&Some(0)));
    let mut ladder = Ladder::new(3, Ladder::BALANCED);
    assert_eq!(climb(&mut ladder, 0, [30.0, 26.0, 22.0], 20).last(), Some(&None));
    assert_eq!(climb(&mut ladder, 30, [3.0, 2.6, 2.2], 20).last(), Some(&Some(0)));
}

#[test]
fn a_rung_that_costs_frames_stays_only_if_the_source_alone_is_slower() {
    // Beside generated frames a main frame takes 200 ms, whatever it takes alone.
    for (alone, kept) in [(20.0, None), (27.0, None), (60.0, Some(0))] {
        let mut ladder = Ladder::new(2, Ladder::GENEROUS);
        let period = Rate::DEFAULT.period();
        for now in (0..300).map(|tick| Rate::DEFAULT.time_of(tick)) {
            match ladder.rung(now) {
                Some(_) => ladder.record(crate::ms(25.0), crate::ms(200.0), period, now),
                None => ladder.record_alone(crate::ms(alone), now),
            }
        }
        assert_eq!(ladder.rung(Duration::from_secs(5)), kept, "{alone}");
    }
}

#[test]
fn flow_gives_way_to_a_decoder_that_it_starves_but_not_to_one_that_is_only_starting() {
    let [spacing, period] = [crate::ms(41.7), Rate::DEFAULT.period()];
    let rung_after = |is_late: fn(Duration) -> bool| {
        let mut load = FlowLoad::new(2);
        for now in (60..360).map(|tick| Rate::DEFAULT.time_of(tick)) {
            let cost = load.rung(now).filter(|_| !is_late(now)).map(|_| crate::ms(4.0));
            load.record(cost, is_late(now), [spacing, period], now);
        }
        load.rung(Duration::from_secs(6))
    };
    assert_eq!(rung_after(|now| now < crate::ms(1400.0)), Some(0));
    assert_eq!(rung_after(|now| now > crate::ms(2000.0)), None);
}
