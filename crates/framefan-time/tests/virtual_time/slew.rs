use framefan_time::slew;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(16);

#[test]
fn a_clock_correction_is_taken_in_gently_and_a_large_one_at_once() {
    let start = Duration::from_secs(500);
    for corrected in [start + Duration::from_secs(1), start - Duration::from_secs(1)] {
        let mut time = start;
        for tick in 1..=1300 {
            let next = slew(time, TICK, corrected + TICK * tick);
            assert!((next - time).abs_diff(TICK) <= TICK / 20);
            time = next;
        }
        assert_eq!(time, corrected + TICK * 1300);
    }
    assert_eq!(slew(start, TICK, start * 2), start * 2);
    assert_eq!(slew(Duration::ZERO, TICK, Duration::from_secs(5)), Duration::from_secs(5));
    assert_eq!(slew(Duration::ZERO, TICK, Duration::ZERO), Duration::ZERO);
}
