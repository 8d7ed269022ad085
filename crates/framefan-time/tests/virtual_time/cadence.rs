use crate::*;
use framefan_time::Cadence;
use proptest::prelude::*;

/// The frame on each tick, with tick times that wobble by up to 2 ms.
fn frames(content: Rate, display: Rate, ticks: u64) -> Vec<u64> {
    let mut cadence = Cadence::new(content);
    (0..ticks).map(|tick| cadence.frame_at(display.time_of(tick) + ms(2.0 * noise(tick)), display.period())).collect()
}

fn holds(frames: &[u64]) -> Vec<usize> {
    let holds: Vec<_> = frames.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
    holds[1..holds.len() - 1].to_vec()
}

#[test]
fn film_on_60_hz_alternates_three_and_two() {
    let holds = holds(&frames(rate("24"), rate("60"), 36_000));
    assert!(holds.windows(2).all(|pair| pair == [2, 3] || pair == [3, 2]));
}

#[test]
fn pal_on_60_hz_repeats_every_five_frames() {
    let holds = holds(&frames(rate("25"), rate("60"), 36_000));
    assert!(holds.windows(5).all(|five| five.iter().sum::<usize>() == 12));
}

#[test]
fn ntsc_on_60_hz_repeats_once_in_1001_and_never_skips() {
    let frames = frames(rate("59.94"), rate("60"), 36_000);
    assert!(frames.windows(2).all(|pair| pair[1] - pair[0] <= 1));
    let repeats: Vec<_> = (1..frames.len()).filter(|&tick| frames[tick] == frames[tick - 1]).collect();
    assert!((35..=37).contains(&repeats.len()), "{}", repeats.len());
    assert!(repeats.windows(2).all(|pair| pair[1] - pair[0] > 800));
}

#[test]
fn jumps_in_time_are_followed_at_once() {
    let mut cadence = Cadence::new(rate("25"));
    let tick = rate("60").period();
    assert_eq!([0.0, 100_000.0, 2000.0].map(|time| cadence.frame_at(ms(time), tick)), [0, 2500, 50]);
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn frames_stay_in_order_and_near_their_time(content in 1_000u32..240_000, display in 24_000u32..240_000) {
        let [content, display] = [content, display].map(|rate| Rate::from_millihertz(rate).unwrap());
        let frames = frames(content, display, 3000);
        prop_assert!(frames.is_sorted());
        for (tick, &frame) in frames.iter().enumerate() {
            let error = content.time_of(frame).abs_diff(display.time_of(tick as u64));
            prop_assert!(error <= content.period() + ms(6.0), "tick {tick}: {error:?}");
        }
    }

    #[test]
    fn common_rates_hold_each_frame_for_one_of_two_lengths(
        content in prop::sample::select(vec!["23.976", "24", "25", "29.97", "30", "50"]),
        display in prop::sample::select(vec!["59.94", "60", "75", "120", "144", "165"]),
    ) {
        let holds = holds(&frames(rate(content), rate(display), 6000));
        let ratio = rate(display).hz() / rate(content).hz();
        prop_assert!(holds.iter().all(|&hold| (hold as f64 - ratio).abs() < 1.01));
    }
}
