use framefan_time::Drift;

const BLOCK: f64 = 256.0 / 48_000.0;

#[test]
fn sound_stays_within_a_few_milliseconds_for_an_hour_on_a_clock_that_is_200_ppm_off() {
    for error in [-200e-6, 200e-6] {
        let (mut drift, mut played, mut worst) = (Drift::default(), 0.0, 0.0f64);
        for block in 0..(3600.0 / BLOCK) as u64 {
            let behind = block as f64 * BLOCK * (1.0 + error) - played;
            // The device reports ten times a second, with up to 5 ms of noise.
            let noise = ((block / 19).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as f64 / 102_400.0 - 0.005;
            played += BLOCK * drift.speed(behind + noise, BLOCK).expect("no jump");
            worst = worst.max(behind.abs());
        }
        assert!(worst < 0.003, "{worst}");
    }
}

#[test]
fn an_offset_that_would_be_heard_is_a_jump() {
    let mut drift = Drift::default();
    assert!((0..100).any(|_| drift.speed(0.03, BLOCK).is_none()));
    assert_eq!(Drift::default().speed(-1.0, BLOCK), None);
}
