use super::*;
use framefan_time::Playhead;
use proptest::prelude::*;

#[test]
fn a_pause_holds_the_position_and_only_a_seek_is_a_new_generation() {
    let mut playhead = Playhead::new(ms(1000.0), Duration::ZERO);
    playhead.advance(ms(1500.0));
    playhead.set_rate(0.0);
    playhead.advance(ms(9000.0));
    playhead.set_rate(2.0);
    assert_eq!([playhead.position_at(ms(8875.0)), playhead.position_at(ms(9250.0))], [ms(250.0), ms(1000.0)]);
    playhead.correct(ms(501.0));
    assert_eq!(playhead.generation(), 0);
    playhead.seek(ms(40.0));
    playhead.advance(ms(10.0));
    assert_eq!((playhead.generation(), playhead.position()), (1, ms(40.0)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn at_the_usual_rate_no_nanosecond_is_lost(steps in prop::collection::vec(0..1u64 << 55, 1..50)) {
        let mut playhead = Playhead::new(Duration::ZERO, Duration::ZERO);
        let mut now = Duration::ZERO;
        for step in steps {
            now += Duration::from_nanos(step);
            playhead.advance(now);
        }
        prop_assert_eq!(playhead.position(), now);
    }

    #[test]
    fn whatever_the_rate_it_never_runs_back(rate in prop::num::f64::ANY, position: Duration, time: Duration) {
        let mut playhead = Playhead::new(Duration::ZERO, position);
        playhead.set_rate(rate);
        prop_assert!(playhead.position_at(time) >= position);
    }
}
