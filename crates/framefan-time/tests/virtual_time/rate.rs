use crate::*;
use proptest::prelude::*;

#[test]
fn ntsc_names_are_exact_ratios() {
    assert_eq!(rate("59.94").to_string(), "60000/1001");
    assert_eq!(rate("23.976").to_string(), "24000/1001");
    assert_eq!(rate(" 120 / 2 ").to_string(), "60");
    assert_eq!(rate("12.5").to_string(), "25/2");
}

#[test]
fn nonsense_is_refused() {
    for text in ["", "0", "-5", "nan", "inf", "1/0", "0/1", "fast", "1e30", "0.0001"] {
        assert!(text.parse::<Rate>().is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn frame_numbers_survive_years(frames in 1u32..240_000, seconds in 1u32..1002, frame in 0u64..10_000_000) {
        let rate = Rate::new(frames, seconds).unwrap();
        prop_assert_eq!(rate.frame_at(rate.time_of(frame)), frame);
    }
}
