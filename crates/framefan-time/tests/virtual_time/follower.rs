use framefan_time::{Follower, Rate};
use proptest::{prelude::*, test_runner::RngSeed};
use std::{collections::VecDeque, time::Duration};

/// The frame on screen at each 60 Hz tick, and the mean wait from arrival to tick. Frames arrive
/// up to 2 ms to either side of their time.
fn watch(sender: &str, seconds: u64, phase_micros: u64, follow: bool) -> (Vec<u64>, Duration) {
    let (sender, tick): (Rate, _) = (sender.parse().unwrap(), Rate::DEFAULT.period());
    let meant_for = |frame| sender.time_of(frame) + Duration::from_micros(phase_micros);
    let arrival = |frame: u64| {
        meant_for(frame)
            + Duration::from_micros((frame + phase_micros).wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes() % 4000)
    };
    let mut follower = Follower::default();
    let mut waiting = VecDeque::new();
    let mut next = 0;
    let mut shown = 0;
    let mut screen = Vec::new();
    let mut waits = Vec::new();
    // The first second, in which the delay is learnt, does not count.
    for now in (0..(seconds + 1) * 60).map(|number| Rate::DEFAULT.time_of(number)) {
        while arrival(next) <= now {
            follower.observe(meant_for(next), arrival(next), tick);
            waiting.push_back(next);
            next += 1;
        }
        let due =
            if follow { follower.due(waiting.iter().map(|&frame| meant_for(frame)), now, tick) } else { waiting.len() };
        if let Some(frame) = waiting.drain(..due).next_back() {
            shown = frame;
            waits.push(now - arrival(frame));
        }
        screen.push(shown);
    }
    (screen.split_off(60), waits.iter().sum::<Duration>() / waits.len() as u32)
}

fn repeats_and_skips(screen: &[u64]) -> (usize, u64) {
    let steps = screen.windows(2).map(|pair| pair[1] - pair[0]);
    (steps.clone().filter(|&step| step == 0).count(), steps.map(|step| step.saturating_sub(1)).sum())
}

#[test]
fn ten_minutes_of_59_94_into_60_repeat_36_times_and_never_skip() {
    let [(followed, followed_wait), (latest, latest_wait)] =
        [true, false].map(|follow| watch("59.94", 600, 5000, follow));
    let [followed, latest] = [followed, latest].map(|screen| repeats_and_skips(&screen));
    println!("repeats and skips: {followed:?} in cadence, {latest:?} for the latest frame");
    println!("mean wait: {followed_wait:?} in cadence, {latest_wait:?} for the latest frame");
    assert_eq!(followed, (36, 0));
    assert!(latest.1 > 1000 && followed_wait < latest_wait + Rate::DEFAULT.period() / 2);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whole_ratios_keep_their_pattern_at_any_phase(phase in 0..17_000u64) {
        for (sender, ticks, frames) in [("60", 1, 1), ("30", 2, 1), ("24", 5, 2), ("120", 1, 2)] {
            let screen = watch(sender, 6, phase, true).0;
            let breaks = screen.windows(ticks + 1).filter(|run| run[ticks] - run[0] != frames).count();
            prop_assert!(breaks <= 2, "{sender}: {breaks}");
        }
    }
}
