use super::{ms, noise, seeded};
use framefan_time::ClockOffset;
use proptest::prelude::*;

/// The error in milliseconds after probes a tenth of a second apart, each way taking up to 20 ms.
fn error_after(offset: &mut ClockOffset, probes: std::ops::Range<u64>, ahead: f64, seed: u64) -> f64 {
    for probe in probes {
        let sent = 5000.0 + probe as f64 * 100.0;
        let [out, back] = [0, 1].map(|way| 20.0 * noise(seed * 1000 + probe * 2 + way));
        offset.observe(ms(sent), ms(sent + out + ahead), ms(sent + out + back));
    }
    let (nanos, uncertainty) = offset.estimate().unwrap();
    let error = (nanos as f64 / 1e6 - ahead).abs();
    assert!(ms(error) <= uncertainty + ms(0.001));
    error
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn jitter_is_taken_out(ahead in -2000.0..2000.0, seed in 0..1000_u64) {
        prop_assert!(error_after(&mut ClockOffset::default(), 0..100, ahead, seed) < 2.0);
    }

    #[test]
    fn a_clock_that_is_set_is_followed_at_once(seed in 0..1000_u64) {
        let mut offset = ClockOffset::default();
        error_after(&mut offset, 0..50, 0.0, seed);
        prop_assert!(error_after(&mut offset, 50..51, 700.0, seed) <= 10.0);
    }
}
